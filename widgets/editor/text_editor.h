#pragma once

#include "analysis/model/diagnostic.h"
#include "widgets/editor/code_view.h"

namespace tilescope {

/// Editing that needs no analysis: indentation, brackets, whole lines and several cursors.
class TextEditor : public CodeView {
    Q_OBJECT

public:
    explicit TextEditor(QWidget* parent = nullptr);

    /// Takes on the text's own line ends and indentation. A reload can be undone; the first load cannot.
    void load(const QByteArray& utf8, bool isUndoable);
    using CodeView::replaceText;
    /// It starts with Python's.
    void setLanguage(const QString& syntax, const QByteArray& commentMarker);

    /// Leaves the cursor after it.
    void apply(const TextEdit& edit);
    /// As one step to undo. They are in the order of the text, and the cursor keeps its place.
    void applyAll(std::vector<TextEdit> edits);
    void goTo(int offset);
    /// Column 0 is the line's first character that is no space.
    void goToLine(int line, int column = 0);
    /// In bytes, from 1.
    int cursorColumn() const;

    /// Puts a field over that word. `then` gets its text, unless the user leaves it or changes nothing.
    void askInPlace(Range word, const std::function<void(const QString&)>& then);

    void toggleComment();
    void moveLines(bool upwards);
    void duplicateLines();
    void deleteLines();
    void addCursor(bool above);
    /// At first, the word at the cursor.
    void selectNextOccurrence();
    /// With nothing selected they take the cursor's line. Several selections are a line each.
    void copy() override;
    void cut() override;
    void paste() override;

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    QByteArray lineEnd() const;
    QByteArray bytesIn(Range range) const;
    void replace(Range range, const QByteArray& utf8);
    /// In the order of the text.
    std::vector<Range> selections() const;
    /// Runs of whole lines, without their last line end.
    std::vector<Range> selectedLines() const;
    /// `change` returns how far the selections that begin in `block` are to move.
    void carrySelections(Range block, const std::function<qsizetype()>& change);
    bool isInProse();
    /// Return whether they have dealt with the key.
    bool typePair(char typed);
    bool erasePair();
    bool isOwnCloser(int offset) const;
    void dedentClause();
    void breakLine(QKeyEvent* event);

    QByteArray m_commentMarker = "#";
};

} // namespace tilescope
