#pragma once

#include "analysis/ide/hints.h"
#include "widgets/editor/code_view.h"
#include "widgets/style/theme.h"

namespace tilescope {

/// The Python editor. It shows what a snapshot says of its text, and holds no analysis of its own.
class SourceEditor : public CodeView {
    Q_OBJECT

public:
    explicit SourceEditor(QWidget* parent = nullptr);

    /// Takes on the text's own line ends and indentation. A reload can be undone; the first load cannot.
    void load(const QByteArray& utf8, bool isUndoable);
    using CodeView::replaceText;
    void apply(const TextEdit& edit);
    void goTo(int offset);
    void goToLine(int line);
    void complete();
    /// It starts with Python's.
    void setLanguage(const QString& syntax, const QByteArray& commentMarker);
    void toggleComment();

    /// Ignored unless it is about the present text.
    void setSnapshot(const SnapshotPtr& snapshot);
    /// The lines that the shown listing has code for, and the one among all lines that is selected.
    void setLinkedLines(const QSet<int>& lines, int selected);
    /// What is painted beside a line.
    QStringList labelsOn(int line) const;
    /// The markup of the tool tip for a place in the text; empty if there is nothing to say.
    QString toolTipAt(int offset) const;

signals:
    /// Asks for a snapshot of the present text, with no pause.
    void snapshotNeeded();

protected:
    void applyColours() override;
    QColor wash(int line) const override;
    void paintOverlay(QPainter& painter) override;
    bool viewportEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct Label {
        QString text;
        QColor Theme::*colour;
        bool isStale = false;
    };
    struct Annotation {
        std::vector<Label> labels;
        bool isBelow = false; ///< There is no room for it after the code.
    };

    QFont labelFont() const;
    int endOfLine(int line) const;
    void placeAnnotations();
    void paintLabels(QPainter& painter, int line, const Annotation& annotation) const;
    bool isSnapshotCurrent() const;
    void offerCompletions();
    void showSquiggles();
    void characterTyped(int character);

    SnapshotPtr m_snapshot;
    std::optional<int> m_completionFrom; ///< Where completions were asked for, until they are offered.
    QByteArray m_commentMarker = "#";
    std::vector<Diagnostic> m_diagnostics;
    std::map<int, Annotation> m_annotations;
    QSet<int> m_linkedLines;
    int m_selectedLine = 0;
};

} // namespace tilescope
