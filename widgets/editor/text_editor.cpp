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

void TextEditor::applyAll(std::vector<TextEdit> edits)
{
    std::ranges::stable_sort(edits, {}, &TextEdit::range);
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

bool TextEditor::isOwnCloser(int offset) const
{
    return send(SCI_INDICATORVALUEAT, ownCloser, offset) != 0;
}

bool TextEditor::isInProse()
{
    // The line end of a comment or an open string has no style, so the last thing written is asked.
    int at = cursorOffset() - 1;
    const int lineStart = send(SCI_POSITIONFROMLINE, cursorLine() - 1);
    while (at > 0 && QByteArray(" \t\r\n").contains(static_cast<char>(send(SCI_GETCHARAT, at))))
        --at;
    send(SCI_COLOURISE, send(SCI_POSITIONFROMLINE, send(SCI_LINEFROMPOSITION, send(SCI_GETENDSTYLED))), cursorOffset());
    const auto style = static_cast<TextStyle>(send(SCI_GETSTYLEAT, at));
    const QByteArray before = bytesIn({0, at + 1});
    const bool isQuoted = (before.count(QByteArray(3, '"')) + before.count("'''")) % 2 == 1;
    const bool hasEnded = before.endsWith('"') || before.endsWith('\'') || at < lineStart;
    return isQuoted || (!hasEnded && (style == TextStyle::Comment || style == TextStyle::String));
}

void TextEditor::dedentClause()
{
    static const QRegularExpression clause(R"(^(else|finally|(elif|except)\b.*):$)");
    const int index = cursorLine() - 1;
    int above = index - 1;
    while (above > 0 && lineBytes(above + 1).trimmed().isEmpty())
        --above;
    if (above >= 0 && indentation(index) == indentation(above) && !lineBytes(above + 1).contains(':')
        && clause.match(QString::fromUtf8(lineBytes(index + 1).trimmed())).hasMatch())
        setIndentation(index, std::max(indentation(index) - indentationWidth(), 0));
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
    // On an empty line above ours, it is that one that the user means.
    if (const int below = send(SCI_GETLINEINDENTPOSITION, cursorLine());
        lineBytes(cursorLine()).trimmed().isEmpty() && isOwnCloser(below) && send(SCI_GETCHARAT, below) == typed) {
        send(SCI_INDICATORCLEARRANGE, below, 1);
        deleteLines();
        send(SCI_GOTOPOS, send(SCI_GETLINEINDENTPOSITION, cursorLine() - 1) + 1);
        return true;
    }
    if (closer == '\0')
        return false;
    if (selected.begin == selected.end) {
        static const QRegularExpression mayQuote(R"((^|[^\w"'\\])[rbf]{0,2}$)");
        const QString before = QString::fromUtf8(lineBytes(cursorLine()).left(cursorColumn() - 1));
        if (isInProse() || (closer == typed && !mayQuote.match(before).hasMatch())
            || (next != '\0' && !QByteArray(" \t\r\n)]},:;").contains(next)))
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
        static const QRegularExpression leaving(R"(^(return\b.*[^,(\[{]|return|pass|break|continue)$)");
        const bool leaves = m_commentMarker == "#" && leaving.match(QString::fromUtf8(above)).hasMatch();
        setIndentation(index, std::max(outer + (opens ? 1 : leaves ? -1 : 0) * indentationWidth(), 0));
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
    if (event->matches(QKeySequence::Copy))
        copy();
    else if (event->matches(QKeySequence::Cut))
        cut();
    else if (event->matches(QKeySequence::Paste))
        paste();
    else if (isPlain && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
        breakLine(event);
    else if (!pairs || !(event->key() == Qt::Key_Backspace ? erasePair() : text.size() == 1 && typePair(text.front())))
        CodeView::keyPressEvent(event);
    if (pairs && text == ":")
        dedentClause();
}

void TextEditor::resizeEvent(QResizeEvent* event)
{
    const int row = send(SCI_VISIBLEFROMDOCLINE, cursorLine() - 1) - firstVisibleLine();
    const bool showedCursor = row >= 0 && row * textHeight(0) < event->oldSize().height();
    CodeView::resizeEvent(event);
    if (showedCursor)
        reveal(cursorLine());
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
