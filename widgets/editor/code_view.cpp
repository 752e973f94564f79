#include "widgets/editor/code_view.h"

#include "widgets/style/theme.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <Qsci/qscicommandset.h>

namespace tilescope {
namespace {

int& commonZoom()
{
    static int points = 0;
    return points;
}

bool isCommand(const QKeyEvent& key)
{
    return key.modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier);
}

} // namespace

CodeView::CodeView(QWidget* parent) : QsciScintilla(parent)
{
    setUtf8(true);
    setFrameShape(QFrame::NoFrame);
    setTabWidth(4);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setExtraAscent(1);
    setExtraDescent(1);
    setMarginWidth(1, 0);
    send(SCI_SETMARGINLEFT, 0, 4);
    send(SCI_SETLEXER, SCLEX_CONTAINER);
    connect(this, &QsciScintillaBase::SCN_STYLENEEDED, this, &CodeView::styleUpTo);
    // Other editors have taught nobody that these delete, swap or convert text.
    for (const auto surprise : {QsciCommand::LineCut, QsciCommand::LineDelete, QsciCommand::LineTranspose,
                                QsciCommand::SelectionLowerCase, QsciCommand::SelectionUpperCase})
        standardCommands()->find(surprise)->setKey(0);
    zoomTo(zoom());
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, [this] { setZoom(send(SCI_GETZOOM)); });
    CodeView::applyColours();
}

int CodeView::zoom()
{
    return commonZoom();
}

void CodeView::setZoom(int points)
{
    commonZoom() = std::clamp(points, -6, 20);
    for (QWidget* widget : QApplication::allWidgets()) {
        if (auto* view = qobject_cast<CodeView*>(widget); view && view->send(SCI_GETZOOM) != zoom())
            view->zoomTo(zoom());
    }
}

bool CodeView::event(QEvent* event)
{
    // The window's commands come before Scintilla's, except those that every text field has.
    const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
    const auto own = {QKeySequence::Copy, QKeySequence::Cut, QKeySequence::Paste, QKeySequence::Undo};
    if (key && isCommand(*key) && std::ranges::none_of(own, [key](auto standard) { return key->matches(standard); }))
        return false;
    return QsciScintilla::event(event);
}

void CodeView::keyPressEvent(QKeyEvent* event)
{
    if (!isCommand(*event))
        return QsciScintilla::keyPressEvent(event);
    // X11 gives Ctrl+0 the text "0", which Scintilla would type.
    QKeyEvent silent(event->type(), event->key(), event->modifiers());
    QsciScintilla::keyPressEvent(&silent);
    event->setAccepted(silent.isAccepted());
}

int CodeView::send(unsigned int message, qint64 first, qint64 second) const
{
    return static_cast<int>(SendScintilla(message, static_cast<unsigned long>(first), static_cast<long>(second)));
}

QByteArray CodeView::utf8() const
{
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)), length()};
}

QByteArray CodeView::lineBytes(int line) const
{
    QByteArray bytes(send(SCI_LINELENGTH, line - 1), Qt::Uninitialized);
    SendScintilla(SCI_GETLINE, static_cast<unsigned long>(line - 1), static_cast<void*>(bytes.data()));
    return bytes;
}

void CodeView::replaceText(const QByteArray& utf8)
{
    const bool wasReadOnly = isReadOnly();
    setReadOnly(false);
    SendScintilla(SCI_SETTEXT, utf8.constData());
    setReadOnly(wasReadOnly);
    setScrollWidth(1);
}

void CodeView::setSyntax(const QString& definition)
{
    if (std::exchange(m_syntax, definition) != definition) {
        m_highlighter = std::make_unique<Highlighter>(definition);
        send(SCI_STARTSTYLING, 0);
    }
}

void CodeView::setStylesLazily(bool isLazy)
{
    m_isStyled.assign(isLazy ? lines() + 1 : 0, false);
}

void CodeView::styleLine(int line)
{
    const QByteArray styles = m_highlighter->style(line - 1, lineBytes(line));
    send(SCI_STARTSTYLING, send(SCI_POSITIONFROMLINE, line - 1));
    SendScintilla(SCI_SETSTYLINGEX, static_cast<uintptr_t>(styles.size()), styles.constData());
}

void CodeView::styleUpTo(int offset)
{
    if (!m_highlighter || !m_isStyled.empty()) {
        send(SCI_STARTSTYLING, length());
        return;
    }
    const int last = send(SCI_LINEFROMPOSITION, offset) + 1;
    for (int line = send(SCI_LINEFROMPOSITION, send(SCI_GETENDSTYLED)) + 1; line <= last; ++line)
        styleLine(line);
}

void CodeView::styleShownLines()
{
    if (m_isStyled.empty() || !m_highlighter)
        return;
    for (int line = firstLineShown(), last = std::min(lastLineShown(), static_cast<int>(m_isStyled.size()) - 1);
         line <= last; ++line) {
        if (!m_isStyled[line])
            styleLine(line);
        m_isStyled[line] = true;
    }
    send(SCI_STARTSTYLING, length());
}

int CodeView::firstLineShown() const
{
    return send(SCI_DOCLINEFROMVISIBLE, firstVisibleLine()) + 1;
}

int CodeView::lastLineShown() const
{
    return std::min(send(SCI_DOCLINEFROMVISIBLE, firstVisibleLine() + send(SCI_LINESONSCREEN)) + 1, lines());
}

bool CodeView::isLineVisible(int line) const
{
    const int row = send(SCI_VISIBLEFROMDOCLINE, line - 1) - firstVisibleLine();
    return row >= 0 && row < send(SCI_LINESONSCREEN);
}

void CodeView::reveal(int line)
{
    if (!isLineVisible(line))
        setFirstVisibleLine(std::max(send(SCI_VISIBLEFROMDOCLINE, line - 1) - send(SCI_LINESONSCREEN) / 3, 0));
}

QRect CodeView::lineRect(int line) const
{
    const int height = textHeight(0);
    return {0, (send(SCI_VISIBLEFROMDOCLINE, line - 1) - firstVisibleLine()) * height, viewport()->width(), height};
}

int CodeView::marginsWidth() const
{
    return marginWidth(0) + marginWidth(1) + marginWidth(2);
}

void CodeView::applyColours()
{
    const Theme& colours = theme();
    m_themeName = colours.name;
    const QFont font = codeFont();
    SendScintilla(SCI_STYLESETFONT, static_cast<uintptr_t>(STYLE_DEFAULT), font.family().toUtf8().constData());
    send(SCI_STYLESETSIZE, STYLE_DEFAULT, font.pointSize());
    SendScintilla(SCI_STYLESETFORE, STYLE_DEFAULT, colours.text);
    SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, colours.base);
    send(SCI_STYLECLEARALL);
    using enum TextStyle;
    for (const auto& [style, colour] : {std::pair{Keyword, colours.keyword},
                                        {Type, colours.type},
                                        {Function, colours.function},
                                        {String, colours.string},
                                        {Number, colours.number},
                                        {Comment, colours.comment},
                                        {Special, colours.special}})
        SendScintilla(SCI_STYLESETFORE, static_cast<unsigned long>(style), colour);

    setMarginsBackgroundColor(colours.base);
    setMarginsForegroundColor(colours.comment);
    setCaretForegroundColor(colours.text);
    setSelectionBackgroundColor(withAlpha(colours.accent, 0.3));
    resetSelectionForegroundColor();
}

void CodeView::paintEvent(QPaintEvent* event)
{
    styleShownLines();
    QsciScintilla::paintEvent(event);
    QPainter painter(viewport());
    for (int line = firstLineShown(), last = lastLineShown(); line <= last; ++line) {
        if (const QColor colour = wash(line); colour.isValid())
            painter.fillRect(lineRect(line).adjusted(marginsWidth(), 0, 0, 0), colour);
    }
    paintOverlay(painter);
}

void CodeView::changeEvent(QEvent* event)
{
    if ((event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) && m_themeName != theme().name)
        applyColours();
    // QsciScintilla would answer a font or style change by overwriting style 0 with the widget's font.
    QsciScintillaBase::changeEvent(event); // NOLINT(bugprone-parent-virtual-call)
}

void CodeView::scrollContentsBy(int dx, int dy)
{
    QsciScintilla::scrollContentsBy(dx, dy);
    viewport()->update();
}

} // namespace tilescope
