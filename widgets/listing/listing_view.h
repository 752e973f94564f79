#pragma once

#include "analysis/snapshot/snapshot.h"
#include "widgets/editor/code_view.h"

namespace tilescope {

class HeatBar;

/// Generated code, each line tinted like the Python line that made it and numbered with it.
class ListingView : public CodeView {
    Q_OBJECT

public:
    explicit ListingView(QWidget* parent = nullptr);

    /// It keeps its place for as long as the kind and the `kernel` stay the same.
    void setListing(const std::shared_ptr<const Listing>& listing, const CompiledView& view, const QString& syntax,
                    const QString& kernel);
    HeatBar& heatBar() const { return *m_heat; }
    void setSelectedLine(int sourceLine);
    /// Scrolls to the selected statement's most telling line: its first matrix or memory instruction.
    void revealSelection();
    /// Goes to the next or previous run of lines from the selected statement.
    void stepThroughSelection(bool forward);

    int sourceLineOf(int line) const;
    bool isSelected(int line) const;
    QSet<int> sourceLines() const;

signals:
    /// The user has moved to a line that this Python line made.
    void sourceLineChosen(int sourceLine);
    /// The user has asked for the statement of another file that made a line.
    void placeChosen(const tilescope::Location& place);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    QColor wash(int line) const override;
    void paintOverlay(QPainter& painter) override;
    bool viewportEvent(QEvent* event) override;

private:
    int siteOf(int line) const;
    /// Returns whether the cursor's line comes from another file.
    bool chooseOtherFile();

    HeatBar* m_heat;
    QString m_kernel;
    std::shared_ptr<const Listing> m_listing;
    CompiledView m_view;
    int m_selectedLine = 0;
    std::vector<Range> m_selectedRuns; ///< Of lines.
    bool m_isUpdating = false;
};

} // namespace tilescope
