#pragma once

#include "analysis/ide/hints.h"
#include "widgets/editor/text_editor.h"
#include "widgets/style/theme.h"

namespace tilescope {

class Assistant;
class HeatBar;

/// The editor of a kernel's file. It shows what a snapshot says of its text, and holds no analysis of its own. Its
/// `actions` are in its context menu.
class SourceEditor : public TextEditor {
    Q_OBJECT

public:
    explicit SourceEditor(QWidget* parent = nullptr);

    Assistant& assistant() const { return *m_assistant; }
    /// For the problems on the cursor's line.
    void offerFixes();

    /// Ignored unless it is about the present text.
    void setSnapshot(const SnapshotPtr& snapshot);
    /// Those of the last snapshot.
    const std::vector<Diagnostic>& problems() const { return m_diagnostics; }
    /// Those on its line, the gravest first.
    std::vector<Diagnostic> problemsAtCursor() const;
    /// The lines that the shown listing has code for, and the one among all lines that is selected.
    void setLinkedLines(const QSet<int>& lines, int selected);
    /// What is painted beside a line.
    QStringList labelsOn(int line) const;
    /// The markup of the tool tip for a place in the text; empty if there is nothing to say.
    QString toolTipAt(int offset) const;

signals:
    /// Of the name at the cursor.
    void definitionRequested();
    void explanationRequested(const QString& code);

protected:
    void applyColours() override;
    QColor wash(int line) const override;
    void paintOverlay(QPainter& painter) override;
    bool viewportEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct Label {
        QString text;
        QColor Theme::*colour;
        bool isStale = false;
    };
    using Labels = std::vector<Label>;
    struct Annotation {
        Labels labels;
        std::vector<Labels> rowsBelow; ///< If there is no room for them after the code.
    };

    QFont labelFont() const;
    qreal widthOf(const Label& label);
    std::vector<Labels> flow(const Labels& labels, qreal room);
    int endOfLine(int line) const;
    void placeAnnotations();
    void paintLabels(QPainter& painter, QRectF box, const Labels& labels) const;
    bool isSnapshotCurrent() const;
    void showSquiggles();
    void addFixes(QMenu& menu);

    Assistant* m_assistant;
    HeatBar* m_heat;
    SnapshotPtr m_snapshot;
    std::vector<Diagnostic> m_diagnostics;
    std::map<int, Annotation> m_annotations;
    QHash<QString, qreal> m_labelWidths;
    QSet<int> m_linkedLines;
    int m_selectedLine = 0;
};

} // namespace tilescope
