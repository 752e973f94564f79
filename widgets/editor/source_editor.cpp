#include "widgets/editor/source_editor.h"

#include "analysis/ide/completion.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/ide/hover.h"
#include "widgets/style/notices.h"

#include <QHelpEvent>
#include <QMenu>
#include <QPainter>
#include <QToolTip>
#include <Qsci/qscicommandset.h>

namespace tilescope {
namespace {

constexpr int labelGap = 14;
constexpr int labelPadding = 5;
constexpr int firstSquiggle = 8; // Scintilla leaves the lower indicators to lexers

QColor Theme::*colourOf(Severity severity)
{
    return severity == Severity::Error     ? &Theme::error
           : severity == Severity::Warning ? &Theme::warning
                                           : &Theme::muted;
}

QColor Theme::*colourOf(Hint::Topic topic)
{
    if (topic == Hint::Topic::Wasteful)
        return &Theme::warning;
    return topic == Hint::Topic::Instruction                                 ? &Theme::good
           : topic == Hint::Topic::Launch || topic == Hint::Topic::Resources ? &Theme::accent
                                                                             : &Theme::muted;
}

} // namespace

SourceEditor::SourceEditor(QWidget* parent) : CodeView(parent)
{
    setSyntax("Python");
    setIndentationWidth(4);
    setBackspaceUnindents(true);
    setBraceMatching(SloppyBraceMatch);
    setMarginLineNumbers(0, true);
    setMarginWidth(1, 8);
    setAnnotationDisplay(AnnotationStandard);
    send(SCI_SETMULTIPLESELECTION, 1);
    send(SCI_SETADDITIONALSELECTIONTYPING, 1);
    send(SCI_AUTOCSETSEPARATOR, ' ');
    send(SCI_AUTOCSETMAXHEIGHT, 10);
    for (int severity = 0; severity < 3; ++severity)
        indicatorDefine(static_cast<Severity>(severity) == Severity::Note ? DotsIndicator : SquigglePixmapIndicator,
                        firstSquiggle + severity);
    // These keys belong to the window's own actions.
    for (const auto key : {Qt::Key_Slash, Qt::Key_L, Qt::Key_T}) {
        if (QsciCommand* command = standardCommands()->boundTo((Qt::CTRL | key).toCombined()))
            command->setKey(0);
    }

    connect(this, &QsciScintillaBase::SCN_CHARADDED, this, &SourceEditor::characterTyped);
    connect(this, &QsciScintilla::linesChanged, this,
            [this] { setMarginWidth(0, QString::number(std::max(lines(), 10)) + "000"); });
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, [this] {
        emit linesChanged();
        placeAnnotations();
    });
    SourceEditor::applyColours();
    emit linesChanged();
}

void SourceEditor::applyColours()
{
    CodeView::applyColours();
    setMatchedBraceBackgroundColor(theme().border);
    setMatchedBraceForegroundColor(theme().text);
    setUnmatchedBraceBackgroundColor(theme().base);
    setUnmatchedBraceForegroundColor(theme().error);
    for (int severity = 0; severity < 3; ++severity)
        setIndicatorForegroundColor(theme().*colourOf(static_cast<Severity>(severity)), firstSquiggle + severity);
}

void SourceEditor::load(const QByteArray& utf8, bool isUndoable)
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

void SourceEditor::apply(const TextEdit& edit)
{
    const QByteArray text = edit.text.toUtf8();
    send(SCI_SETTARGETRANGE, edit.range.begin, edit.range.end);
    SendScintilla(SCI_REPLACETARGET, static_cast<uintptr_t>(text.size()), text.constData());
    // A directive with a value left open wants the cursor there.
    const auto gap = QString::fromLatin1(text).indexOf(QRegularExpression("=(?=,|\\s|$)"));
    goTo(edit.range.begin + static_cast<int>(gap < 0 ? text.size() : gap + 1));
}

void SourceEditor::goTo(int offset)
{
    reveal(send(SCI_LINEFROMPOSITION, offset) + 1);
    send(SCI_GOTOPOS, offset);
}

void SourceEditor::goToLine(int line)
{
    goTo(send(SCI_GETLINEINDENTPOSITION, std::clamp(line, 1, lines()) - 1));
}

void SourceEditor::setLanguage(const QString& syntax, const QByteArray& commentMarker)
{
    setSyntax(syntax);
    m_commentMarker = commentMarker;
}

void SourceEditor::toggleComment()
{
    const int first = send(SCI_LINEFROMPOSITION, send(SCI_GETSELECTIONSTART)) + 1;
    const int last = std::max(first, send(SCI_LINEFROMPOSITION, send(SCI_GETSELECTIONEND) - 1) + 1);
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

void SourceEditor::characterTyped(int character)
{
    const int line = cursorLine();
    if (character == (eolMode() == EolMac ? '\r' : '\n') && line > 1) {
        const QByteArray above = lineBytes(line - 1).trimmed();
        const bool opens =
            !above.startsWith('#') && (above.endsWith(':') || above.endsWith('(') || above.endsWith('['));
        setIndentation(line - 1, indentation(line - 2) + (opens ? indentationWidth() : 0));
        send(SCI_GOTOPOS, send(SCI_GETLINEINDENTPOSITION, line - 1));
    } else if (character == '.') {
        complete();
    }
}

void SourceEditor::complete()
{
    m_completionFrom = cursorOffset();
    emit snapshotNeeded();
    if (isSnapshotCurrent())
        offerCompletions();
}

bool SourceEditor::isSnapshotCurrent() const
{
    return m_snapshot && m_snapshot->text().bytes() == utf8();
}

void SourceEditor::offerCompletions()
{
    const std::optional<int> from = std::exchange(m_completionFrom, std::nullopt);
    const Completions completions = from ? completionsAt(*m_snapshot, cursorOffset()) : Completions();
    // While the snapshot was on its way, the user may have typed on, past the end of that word.
    if (!from || !Range{completions.replaces.begin, cursorOffset()}.touches(*from))
        return;
    QStringList words;
    std::ranges::transform(completions.items, std::back_inserter(words), &Completion::text);
    if (!words.isEmpty())
        SendScintilla(SCI_AUTOCSHOW, static_cast<uintptr_t>(completions.replaces.end - completions.replaces.begin),
                      words.join(' ').toUtf8().constData());
}

void SourceEditor::setSnapshot(const SnapshotPtr& snapshot)
{
    if (snapshot->text().bytes() != utf8())
        return;
    m_snapshot = snapshot;
    m_diagnostics = diagnostics(*snapshot);
    m_annotations.clear();
    const SourceText& text = snapshot->text();
    for (const Hint& hint : hints(*snapshot))
        m_annotations[text.lineAt(hint.offset)].labels.push_back({hint.label, colourOf(hint.topic), hint.isStale});
    for (const Diagnostic& diagnostic : m_diagnostics) {
        // A syntax error is usually the line being typed, where a squiggle is enough.
        if (diagnostic.severity != Severity::Note && diagnostic.code != codes::syntax)
            m_annotations[text.lineAt(diagnostic.range.begin)].labels.push_back(
                {diagnostic.message, colourOf(diagnostic.severity)});
    }
    showSquiggles();
    placeAnnotations();
    offerCompletions();
}

void SourceEditor::setLinkedLines(const QSet<int>& lines, int selected)
{
    m_linkedLines = lines;
    m_selectedLine = selected;
    viewport()->update();
}

QStringList SourceEditor::labelsOn(int line) const
{
    QStringList texts;
    if (const auto found = m_annotations.find(line); found != m_annotations.end())
        std::ranges::transform(found->second.labels, std::back_inserter(texts), &Label::text);
    return texts;
}

void SourceEditor::showSquiggles()
{
    for (int severity = 0; severity < 3; ++severity) {
        send(SCI_SETINDICATORCURRENT, firstSquiggle + severity);
        send(SCI_INDICATORCLEARRANGE, 0, length());
        for (const Diagnostic& diagnostic : m_diagnostics) {
            if (diagnostic.severity == static_cast<Severity>(severity))
                send(SCI_INDICATORFILLRANGE, diagnostic.range.begin,
                     std::max(diagnostic.range.end - diagnostic.range.begin, 1));
        }
    }
}

QFont SourceEditor::labelFont() const
{
    QFont font = codeFont();
    font.setPointSizeF(std::max(font.pointSizeF() + send(SCI_GETZOOM) - 1.5, 2.0));
    return font;
}

int SourceEditor::endOfLine(int line) const
{
    return send(SCI_POINTXFROMPOSITION, 0, send(SCI_GETLINEENDPOSITION, line - 1));
}

void SourceEditor::placeAnnotations()
{
    // Scintilla has no inline annotations. We paint our own, and borrow a blank one of its own for an extra row.
    const bool showedCursor = isLineVisible(cursorLine());
    const int topLine = firstLineShown();
    const int topRow = firstVisibleLine() - send(SCI_VISIBLEFROMDOCLINE, topLine - 1);
    const QFontMetricsF metrics(labelFont());
    const qreal columnWidth = static_cast<qreal>(SendScintilla(SCI_TEXTWIDTH, uintptr_t{0}, "0123456789")) / 10;
    for (int line = 1, count = lines(); line <= count; ++line) {
        const auto found = m_annotations.find(line);
        bool isBelow = false;
        if (found != m_annotations.end()) {
            qreal width =
                marginsWidth() + labelGap + columnWidth * send(SCI_GETCOLUMN, send(SCI_GETLINEENDPOSITION, line - 1));
            for (const Label& label : found->second.labels)
                width += metrics.horizontalAdvance(label.text) + 3 * labelPadding;
            isBelow = found->second.isBelow = width > viewport()->width();
        }
        if (isBelow != (send(SCI_ANNOTATIONGETLINES, line - 1) > 0))
            SendScintilla(SCI_ANNOTATIONSETTEXT, static_cast<uintptr_t>(line - 1),
                          isBelow ? " " : static_cast<const char*>(nullptr));
    }
    setFirstVisibleLine(send(SCI_VISIBLEFROMDOCLINE, topLine - 1) + topRow);
    if (showedCursor)
        reveal(cursorLine());
    viewport()->update();
}

QColor SourceEditor::wash(int line) const
{
    if (m_linkedLines.contains(line))
        return withAlpha(theme().tint(line), line == m_selectedLine ? 0.22 : 0.07);
    return line == cursorLine() ? withAlpha(theme().muted, 0.1) : QColor();
}

void SourceEditor::paintOverlay(QPainter& painter)
{
    painter.setFont(labelFont());
    for (int line = firstLineShown(), last = lastLineShown(); line <= last; ++line) {
        if (m_linkedLines.contains(line))
            painter.fillRect(QRect(marginsWidth() - 3, lineRect(line).top(), 3, lineRect(line).height()),
                             theme().tint(line));
    }
    painter.setClipRect(viewport()->rect().adjusted(marginsWidth(), 0, 0, 0));
    painter.setRenderHint(QPainter::Antialiasing);
    for (auto entry = m_annotations.lower_bound(firstLineShown());
         entry != m_annotations.end() && entry->first <= lastLineShown(); ++entry)
        paintLabels(painter, entry->first, entry->second);
}

void SourceEditor::paintLabels(QPainter& painter, int line, const Annotation& annotation) const
{
    QRectF box = lineRect(line).adjusted(0, 1, 0, -1);
    box.moveLeft(endOfLine(line) + labelGap);
    if (annotation.isBelow)
        box.moveTopLeft(
            {qreal(send(SCI_POINTXFROMPOSITION, 0, send(SCI_GETLINEINDENTPOSITION, line - 1)) + 2 * labelGap),
             box.top() + textHeight(0)});
    for (const Label& label : annotation.labels) {
        const int room = viewport()->width() - static_cast<int>(box.left()) - 2 * labelPadding;
        const QString text = painter.fontMetrics().elidedText(label.text, Qt::ElideRight, room);
        const QColor colour = theme().*label.colour;
        box.setWidth(QFontMetricsF(painter.font()).horizontalAdvance(text) + 2 * labelPadding);
        painter.setOpacity(label.isStale ? 0.45 : 1);
        painter.setPen(Qt::NoPen);
        painter.setBrush(withAlpha(colour, 0.12));
        painter.drawRoundedRect(box, 3, 3);
        painter.setPen(colour);
        painter.drawText(box, Qt::AlignCenter, text);
        box.translate(box.width() + labelPadding, 0);
    }
}

QString SourceEditor::toolTipAt(int offset) const
{
    if (!isSnapshotCurrent())
        return {};
    QString markup;
    for (const Diagnostic& diagnostic : m_diagnostics) {
        if (diagnostic.range.touches(offset))
            markup += toolTipText(diagnostic.code + ": " + diagnostic.message);
    }
    if (const auto hover = hoverAt(*m_snapshot, offset)) {
        markup += "<p style='white-space:pre'><b><code>" + hover->title.toHtmlEscaped() + "</code></b></p>";
        for (const QString& paragraph : hover->paragraphs)
            markup += toolTipText(paragraph);
    }
    return markup;
}

bool SourceEditor::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return CodeView::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int offset = send(SCI_CHARPOSITIONFROMPOINTCLOSE, help->x(), help->y());
    const int line = send(SCI_LINEFROMPOSITION, send(SCI_POSITIONFROMPOINT, help->x(), help->y())) + 1;
    QToolTip::showText(help->globalPos(), offset >= 0 ? toolTipAt(offset) : toolTipText(labelsOn(line).join('\n')),
                       viewport());
    return true;
}

void SourceEditor::resizeEvent(QResizeEvent* event)
{
    CodeView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        placeAnnotations();
}

void SourceEditor::contextMenuEvent(QContextMenuEvent* event)
{
    const std::unique_ptr<QMenu> menu(createStandardContextMenu());
    const int offset = event->reason() == QContextMenuEvent::Mouse ? send(SCI_POSITIONFROMPOINT, event->x(), event->y())
                                                                   : cursorOffset();
    QAction* separator = menu->insertSeparator(menu->actions().value(0));
    const bool isCurrent = isSnapshotCurrent();
    for (const Diagnostic& diagnostic : m_diagnostics) {
        for (const Fix& fix : isCurrent&& diagnostic.range.touches(offset) ? diagnostic.fixes : std::vector<Fix>()) {
            auto* action = new QAction(icon("fix", &Theme::accent), fix.title, menu.get());
            connect(action, &QAction::triggered, this, [this, edit = fix.edit] { apply(edit); });
            menu->insertAction(separator, action);
        }
    }
    menu->exec(event->globalPos());
}

} // namespace tilescope
