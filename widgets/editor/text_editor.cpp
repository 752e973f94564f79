#include "widgets/editor/text_editor.h"

#include "widgets/style/theme.h"

#include <QKeyEvent>
#include <QLineEdit>
#include <QRegularExpression>

#include <ranges>

namespace tilescope {
namespace {

/// An unseen indicator on the closing brackets that nobody has typed yet.
constexpr int ownCloser = 13;

char closerOf(char opener)
{
    const size_t at = std::string_view("([{\"'").find(opener);
    return at == std::string_view::npos ? '\0' : std::string_view(")]}\"'")[at];
}

class FieldInPlace : public QLineEdit {
public:
    FieldInPlace(const QString& word, QWidget* editor, std::function<void(const QString&)> then)
        : QLineEdit(word, editor), m_word(word), m_then(std::move(then))
    {
    }

protected:
    void keyPressEvent(QKeyEvent* event) override
    {
        const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
        if (isEnter || event->key() == Qt::Key_Escape)
            parentWidget()->setFocus();
        else
            QLineEdit::keyPressEvent(event);
        if (isEnter && text() != m_word)
            m_then(text().trimmed());
        event->accept(); // or it would go on to the text below
    }

    void focusOutEvent(QFocusEvent* event) override
    {
        QLineEdit::focusOutEvent(event);
        if (event->reason() != Qt::ActiveWindowFocusReason && event->reason() != Qt::PopupFocusReason) {
            hide();
            deleteLater();
        }
    }

private:
    QString m_word;
    std::function<void(const QString&)> m_then;
};

} // namespace

TextEditor::TextEditor(QWidget* parent) : CodeView(parent)
{
    setSyntax("Python");
    setIndentationWidth(4);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 8);
    send(SCI_SETMULTIPLESELECTION, 1);
    send(SCI_SETADDITIONALSELECTIONTYPING, 1);
    send(SCI_SETMULTIPASTE, SC_MULTIPASTE_EACH);
    indicatorDefine(HiddenIndicator, ownCloser);
    const auto fitMargin = [this] { setMarginWidth(0, QString::number(std::max(lines(), 10)) + "000"); };
    connect(this, &QsciScintilla::linesChanged, this, fitMargin);
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, fitMargin);
    fitMargin();
}

void TextEditor::load(const QByteArray& utf8, bool isUndoable)
{
    const qsizetype windows = utf8.count("\r\n");
    const qsizetype unixEnds = utf8.count('\n') - windows;
    setEolMode(windows > unixEnds ? EolWindows : utf8.count('\r') - windows > unixEnds ? EolMac : EolUnix);
    setIndentationsUseTabs(utf8.count("\n\t") > utf8.count("\n "));

    const int line = cursorLine();
    const int top = firstVisibleLine();
    replaceText(utf8);
    send(SCI_GOTOLINE, line - 1);
    setFirstVisibleLine(top);
    if (!isUndoable)
        send(SCI_EMPTYUNDOBUFFER);
    send(SCI_SETSAVEPOINT);
}

void TextEditor::setLanguage(const QString& syntax, const QByteArray& commentMarker)
{
    setSyntax(syntax);
    m_commentMarker = commentMarker;
}

QByteArray TextEditor::lineEnd() const
{
    return eolMode() == EolWindows ? "\r\n" : eolMode() == EolMac ? "\r" : "\n";
}

QByteArray TextEditor::bytesIn(Range range) const
{
    return utf8().mid(range.begin, range.end - range.begin);
}

void TextEditor::replace(Range range, const QByteArray& utf8)
{
    send(SCI_SETTARGETRANGE, range.begin, range.end);
    SendScintilla(SCI_REPLACETARGET, static_cast<uintptr_t>(utf8.size()), utf8.constData());
}

void TextEditor::apply(const TextEdit& edit)
{
    const QByteArray text = edit.text.toUtf8();
    replace(edit.range, text);
    // A directive with a value left open wants the cursor there.
    const auto gap = QString::fromLatin1(text).indexOf(QRegularExpression("=(?=,|\\s|$)"));
    goTo(edit.range.begin + static_cast<int>(gap < 0 ? text.size() : gap + 1));
}

void TextEditor::applyAll(const std::vector<TextEdit>& edits)
{
    beginUndoAction();
    for (const TextEdit& edit : edits | std::views::reverse)
        replace(edit.range, edit.text.toUtf8());
    endUndoAction();
}

void TextEditor::goTo(int offset)
{
    reveal(send(SCI_LINEFROMPOSITION, offset) + 1);
    if (send(SCI_LINEFROMPOSITION, offset) + 1 != cursorLine())
        send(SCI_SETXOFFSET, 0);
    send(SCI_GOTOPOS, offset);
}

void TextEditor::goToLine(int line, int column)
{
    const int index = std::clamp(line, 1, lines()) - 1;
    goTo(column == 0 ? send(SCI_GETLINEINDENTPOSITION, index)
                     : std::min(send(SCI_POSITIONFROMLINE, index) + column - 1, send(SCI_GETLINEENDPOSITION, index)));
}

int TextEditor::cursorColumn() const
{
    return cursorOffset() - send(SCI_POSITIONFROMLINE, cursorLine() - 1) + 1;
}

void TextEditor::askInPlace(Range word, const std::function<void(const QString&)>& then)
{
    auto* field = new FieldInPlace(text(word.begin, word.end), this, then);
    field->setFont(codeFont());
    field->resize(std::max(field->fontMetrics().horizontalAdvance(field->text()) + 80, 200),
                  field->sizeHint().height());
    field->move(std::max(std::min(send(SCI_POINTXFROMPOSITION, 0, word.begin) - 6, width() - field->width()), 0),
                lineRect(cursorLine()).center().y() - field->height() / 2);
    field->selectAll();
    field->show();
    field->setFocus();
}

Range TextEditor::selectedLines() const
{
    const int first = send(SCI_LINEFROMPOSITION, send(SCI_GETSELECTIONSTART));
    const int last = std::max(first, send(SCI_LINEFROMPOSITION, send(SCI_GETSELECTIONEND) - 1));
    return {send(SCI_POSITIONFROMLINE, first), send(SCI_GETLINEENDPOSITION, last)};
}

void TextEditor::toggleComment()
{
    const int first = send(SCI_LINEFROMPOSITION, selectedLines().begin) + 1;
    const int last = send(SCI_LINEFROMPOSITION, selectedLines().end) + 1;
    bool areComments = true;
    int column = std::numeric_limits<int>::max();
    std::vector<int> filled;
    for (int line = first; line <= last; ++line) {
        if (const QByteArray code = lineBytes(line).trimmed(); !code.isEmpty()) {
            areComments = areComments && code.startsWith(m_commentMarker);
            column = std::min(column, indentation(line - 1));
            filled.push_back(line);
        }
    }
    const QByteArray prefix = m_commentMarker + ' ';
    beginUndoAction();
    for (const int line : filled) {
        if (areComments)
            send(SCI_DELETERANGE, send(SCI_GETLINEINDENTPOSITION, line - 1),
                 lineBytes(line).trimmed().startsWith(prefix) ? prefix.size() : m_commentMarker.size());
        else
            SendScintilla(SCI_INSERTTEXT, static_cast<uintptr_t>(send(SCI_FINDCOLUMN, line - 1, column)),
                          prefix.constData());
    }
    endUndoAction();
}

void TextEditor::moveLines(bool upwards)
{
    // The neighbour changes sides, so the lines keep their breakpoints.
    const Range block = selectedLines();
    const int other = send(SCI_LINEFROMPOSITION, upwards ? block.begin : block.end) + (upwards ? -1 : 1);
    if (other < 0 || other >= lines())
        return;
    const Range neighbour{send(SCI_POSITIONFROMLINE, other), send(SCI_GETLINEENDPOSITION, other)};
    const QByteArray text = bytesIn(neighbour);
    const int anchor = send(SCI_GETANCHOR);
    const int cursor = cursorOffset();
    beginUndoAction();
    if (upwards) {
        replace({block.end, block.end}, lineEnd() + text);
        replace({neighbour.begin, block.begin}, {});
    } else {
        replace({block.end, neighbour.end}, {});
        replace({block.begin, block.begin}, text + lineEnd());
    }
    endUndoAction();
    const qsizetype shift = upwards ? neighbour.begin - block.begin : text.size() + lineEnd().size();
    send(SCI_SETSEL, anchor + shift, cursor + shift);
}

void TextEditor::duplicateLines()
{
    const Range block = selectedLines();
    const QByteArray copy = lineEnd() + bytesIn(block);
    const int anchor = send(SCI_GETANCHOR);
    const int cursor = cursorOffset();
    replace({block.end, block.end}, copy);
    send(SCI_SETSEL, anchor + copy.size(), cursor + copy.size());
}

void TextEditor::addCursor(bool above)
{
    const int line = cursorLine() + (above ? -1 : 1);
    if (line < 1 || line > lines())
        return;
    const int column = send(SCI_GETCOLUMN, send(SCI_GETSELECTIONNCARET, 0));
    const int offset = send(SCI_FINDCOLUMN, line - 1, column);
    send(SCI_ADDSELECTION, offset, offset);
    reveal(line);
}

void TextEditor::selectNextOccurrence()
{
    const bool isWord = send(SCI_ISRANGEWORD, send(SCI_GETSELECTIONNSTART, 0), send(SCI_GETSELECTIONNEND, 0)) != 0;
    send(SCI_TARGETWHOLEDOCUMENT);
    send(SCI_SETSEARCHFLAGS, SCFIND_MATCHCASE | (isWord ? SCFIND_WHOLEWORD : 0));
    send(SCI_MULTIPLESELECTADDNEXT);
}

bool TextEditor::isOwnCloser(int offset) const
{
    return send(SCI_INDICATORVALUEAT, ownCloser, offset) != 0;
}

bool TextEditor::typePair(char typed)
{
    const Range selected{send(SCI_GETSELECTIONSTART), send(SCI_GETSELECTIONEND)};
    const auto next = static_cast<char>(send(SCI_GETCHARAT, selected.end));
    const char closer = closerOf(typed);
    send(SCI_SETINDICATORCURRENT, ownCloser);
    if (selected.begin == selected.end && typed == next && isOwnCloser(selected.end)) {
        send(SCI_INDICATORCLEARRANGE, selected.end, 1);
        send(SCI_GOTOPOS, selected.end + 1);
        return true;
    }
    if (closer == '\0')
        return false;
    if (selected.begin == selected.end) {
        static const QRegularExpression mayQuote(R"((^|[^\w"'\\])[rbf]{0,2}$)");
        const QByteArray before = lineBytes(cursorLine()).left(cursorColumn() - 1);
        const bool isQuoting = before.count(typed) % 2 == 0 && !before.contains(m_commentMarker)
                               && mayQuote.match(QString::fromUtf8(before)).hasMatch();
        if ((closer == typed && !isQuoting) || (next != '\0' && !QByteArray(" \t\r\n)]},:;").contains(next)))
            return false;
    }
    beginUndoAction();
    replace({selected.end, selected.end}, QByteArray(1, closer));
    replace({selected.begin, selected.begin}, QByteArray(1, typed));
    endUndoAction();
    send(SCI_SETINDICATORCURRENT, ownCloser);
    send(SCI_INDICATORCLEARRANGE, selected.begin, 1);
    send(SCI_INDICATORFILLRANGE, selected.end + 1, 1);
    send(SCI_SETSEL, selected.begin + 1, selected.end + 1);
    return true;
}

bool TextEditor::erasePair()
{
    const int at = cursorOffset();
    const bool isPair = at > 0 && !hasSelectedText() && isOwnCloser(at)
                        && closerOf(static_cast<char>(send(SCI_GETCHARAT, at - 1))) == send(SCI_GETCHARAT, at);
    if (isPair)
        replace({at - 1, at + 1}, {});
    return isPair;
}

void TextEditor::breakLine(QKeyEvent* event)
{
    beginUndoAction();
    CodeView::keyPressEvent(event);
    for (int selection = 0; selection < send(SCI_GETSELECTIONS); ++selection) {
        const int index = send(SCI_LINEFROMPOSITION, send(SCI_GETSELECTIONNCARET, selection));
        const QByteArray above = lineBytes(index).trimmed();
        const bool isComment = above.isEmpty() || above.startsWith(m_commentMarker);
        const char last = isComment ? '\0' : above.back();
        const bool opens = !isComment && QByteArray(":([{").contains(last);
        const int outer = indentation(index - 1);
        if (const int rest = send(SCI_GETLINEINDENTPOSITION, index);
            opens && last != ':' && send(SCI_GETCHARAT, rest) == closerOf(last)) {
            replace({rest, rest}, lineEnd());
            setIndentation(index + 1, outer);
        }
        setIndentation(index, outer + (opens ? indentationWidth() : 0));
        for (const unsigned int end : {SCI_SETSELECTIONNCARET, SCI_SETSELECTIONNANCHOR})
            send(end, selection, send(SCI_GETLINEINDENTPOSITION, index));
    }
    endUndoAction();
    send(SCI_CHOOSECARETX);
}

void TextEditor::keyPressEvent(QKeyEvent* event)
{
    const bool isPlain = !event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier);
    const bool pairs = isPlain && send(SCI_GETSELECTIONS) == 1;
    const QByteArray text = event->text().toUtf8();
    if (isPlain && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
        breakLine(event);
    else if (!pairs || !(event->key() == Qt::Key_Backspace ? erasePair() : text.size() == 1 && typePair(text.front())))
        CodeView::keyPressEvent(event);
}

void TextEditor::mousePressEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton || event->modifiers() != Qt::AltModifier)
        return CodeView::mousePressEvent(event);
    const int offset = send(SCI_POSITIONFROMPOINT, event->pos().x(), event->pos().y());
    send(SCI_ADDSELECTION, offset, offset);
    setFocus();
}

} // namespace tilescope
