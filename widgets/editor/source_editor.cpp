#include "widgets/editor/source_editor.h"

#include "analysis/ide/diagnostics.h"
#include "analysis/ide/hover.h"
#include "widgets/editor/assistant.h"
#include "widgets/editor/heat_bar.h"
#include "widgets/style/notices.h"

#include <QHelpEvent>
#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QTextLayout>
#include <QToolTip>

namespace tilescope {
namespace {

constexpr int labelGap = 14;
constexpr int labelPadding = 5;
constexpr size_t mostLabelRows = 5;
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

SourceEditor::SourceEditor(QWidget* parent)
    : TextEditor(parent),
      m_assistant(new Assistant(this, [this] { return isSnapshotCurrent() ? m_snapshot : nullptr; })),
      m_heat(new HeatBar(this, std::identity()))
{
    setAnnotationDisplay(AnnotationStandard);
    for (int severity = 0; severity < 3; ++severity)
        indicatorDefine(static_cast<Severity>(severity) == Severity::Note ? DotsIndicator : SquigglePixmapIndicator,
                        firstSquiggle + severity);
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, [this] {
        m_labelWidths.clear();
        placeAnnotations();
    });
    SourceEditor::applyColours();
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

bool SourceEditor::isSnapshotCurrent() const
{
    return m_snapshot && m_snapshot->text().bytes() == utf8();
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
    m_heat->setHeat(heatOf(*snapshot));
    showSquiggles();
    placeAnnotations();
    m_assistant->refresh();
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

qreal SourceEditor::widthOf(const Label& label)
{
    if (m_labelWidths.size() > 10'000)
        m_labelWidths.clear();
    qreal& width = m_labelWidths[label.text];
    return width = width > 0 ? width : QFontMetricsF(labelFont()).horizontalAdvance(label.text) + 3 * labelPadding;
}

std::vector<SourceEditor::Labels> SourceEditor::flow(const Labels& labels, qreal room)
{
    std::vector<Labels> rows;
    qreal left = 0;
    for (const Label& label : labels) {
        if (!rows.empty() && widthOf(label) <= left) {
            rows.back().push_back(label);
        } else if (widthOf(label) <= room) {
            rows.push_back({label});
            left = room;
        } else {
            QTextLayout text(label.text.simplified(), labelFont());
            text.beginLayout();
            for (QTextLine line = text.createLine(); line.isValid(); line = text.createLine()) {
                const bool isLast = rows.size() + 1 >= mostLabelRows; // it takes the rest, and is elided
                line.setLineWidth(isLast ? 1e6 : room - 3 * labelPadding);
                rows.push_back({{text.text().mid(line.textStart(), line.textLength()), label.colour, label.isStale}});
            }
            text.endLayout();
            left = 0;
        }
        left -= widthOf(label);
    }
    return rows;
}

void SourceEditor::placeAnnotations()
{
    // Scintilla has no inline annotations. We paint our own, and borrow a blank one of its own for extra rows.
    const bool showedCursor = isLineVisible(cursorLine());
    const int topLine = firstLineShown();
    const int topRow = firstVisibleLine() - send(SCI_VISIBLEFROMDOCLINE, topLine - 1);
    const qreal columnWidth = static_cast<qreal>(SendScintilla(SCI_TEXTWIDTH, uintptr_t{0}, "0123456789")) / 10;
    const qreal room = viewport()->width() - marginsWidth() - labelGap;
    for (auto& [line, annotation] : m_annotations) {
        qreal width = columnWidth * send(SCI_GETCOLUMN, send(SCI_GETLINEENDPOSITION, line - 1));
        for (const Label& label : annotation.labels)
            width += widthOf(label);
        annotation.rowsBelow =
            width <= room
                ? std::vector<Labels>()
                : flow(annotation.labels, std::max(room - labelGap - columnWidth * indentation(line - 1), 80.0));
    }
    for (int line = 1, count = lines(); line <= count; ++line) {
        const auto found = m_annotations.find(line);
        const qsizetype rows = found == m_annotations.end() ? 0 : std::ssize(found->second.rowsBelow);
        if (rows != send(SCI_ANNOTATIONGETLINES, line - 1))
            SendScintilla(SCI_ANNOTATIONSETTEXT, static_cast<uintptr_t>(line - 1),
                          rows > 0 ? (QByteArray(rows - 1, '\n') + ' ').constData() : nullptr);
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
    m_heat->paint(painter, firstLineShown(), lastLineShown());
    painter.setFont(labelFont());
    for (int line = firstLineShown(), last = lastLineShown(); line <= last; ++line) {
        if (m_linkedLines.contains(line))
            painter.fillRect(QRect(marginsWidth() - 3, lineRect(line).top(), 3, lineRect(line).height()),
                             theme().tint(line));
    }
    painter.setClipRect(viewport()->rect().adjusted(marginsWidth(), 0, 0, 0));
    painter.setRenderHint(QPainter::Antialiasing);
    for (auto entry = m_annotations.lower_bound(firstLineShown());
         entry != m_annotations.end() && entry->first <= lastLineShown(); ++entry) {
        const auto& [line, annotation] = *entry;
        QRectF box = lineRect(line).adjusted(0, 1, 0, -1);
        box.moveLeft(endOfLine(line) + labelGap);
        if (annotation.rowsBelow.empty())
            paintLabels(painter, box, annotation.labels);
        box.moveLeft(send(SCI_POINTXFROMPOSITION, 0, send(SCI_GETLINEINDENTPOSITION, line - 1)) + 2 * labelGap - 4);
        for (const Labels& row : annotation.rowsBelow) {
            box.translate(0, textHeight(0));
            paintLabels(painter, box, row);
        }
    }
}

void SourceEditor::paintLabels(QPainter& painter, QRectF box, const Labels& labels) const
{
    for (const Label& label : labels) {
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
    const QString counts = m_heat->toolTipAt(help->x(), line);
    QToolTip::showText(help->globalPos(),
                       !counts.isEmpty() ? toolTipText(counts)
                       : offset >= 0     ? toolTipAt(offset)
                                         : toolTipText(labelsOn(line).join('\n')),
                       viewport());
    return true;
}

void SourceEditor::resizeEvent(QResizeEvent* event)
{
    TextEditor::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        placeAnnotations();
}

void SourceEditor::keyPressEvent(QKeyEvent* event)
{
    if (m_assistant->takeKey(*event))
        return;
    TextEditor::keyPressEvent(event);
    m_assistant->followKey(*event);
}

void SourceEditor::mousePressEvent(QMouseEvent* event)
{
    m_assistant->dismiss();
    if (event->button() != Qt::LeftButton || event->modifiers() != Qt::ControlModifier)
        return TextEditor::mousePressEvent(event);
    send(SCI_GOTOPOS, send(SCI_POSITIONFROMPOINT, event->pos().x(), event->pos().y()));
    emit definitionRequested();
}

void SourceEditor::focusOutEvent(QFocusEvent* event)
{
    m_assistant->dismiss();
    TextEditor::focusOutEvent(event);
}

std::vector<Diagnostic> SourceEditor::problemsAtCursor() const
{
    std::vector<Diagnostic> found = isSnapshotCurrent() ? m_diagnostics : std::vector<Diagnostic>();
    std::erase_if(found, [this](const Diagnostic& problem) {
        const SourceText& text = m_snapshot->text();
        return text.lineAt(problem.range.begin) > cursorLine() || text.lineAt(problem.range.end) < cursorLine();
    });
    std::ranges::stable_sort(found, {}, &Diagnostic::severity);
    return found;
}

void SourceEditor::addFixes(QMenu& menu)
{
    for (const Diagnostic& diagnostic : problemsAtCursor()) {
        for (const Fix& fix : diagnostic.fixes)
            menu.addAction(icon("fix", &Theme::accent), QString(fix.title).replace('&', "&&"), this,
                           [this, edit = fix.edit, meant = m_snapshot] {
                               if (meant->text().bytes() == utf8()) // a reload may have come meanwhile
                                   apply(edit);
                           });
        menu.addAction(tr("Explain %1").arg(diagnostic.code), this,
                       [this, code = diagnostic.code] { emit explanationRequested(code); });
    }
}

void SourceEditor::offerFixes()
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    addFixes(*menu);
    if (menu->isEmpty())
        menu->addAction(tr("No problem on this line"))->setEnabled(false);
    menu->setActiveAction(menu->actions().front());
    menu->popup(viewport()->mapToGlobal(
        QPoint(send(SCI_POINTXFROMPOSITION, 0, cursorOffset()), lineRect(cursorLine()).bottom())));
}

void SourceEditor::contextMenuEvent(QContextMenuEvent* event)
{
    const int offset = send(SCI_POSITIONFROMPOINT, event->x(), event->y());
    if (event->reason() == QContextMenuEvent::Mouse
        && !Range{send(SCI_GETSELECTIONSTART), send(SCI_GETSELECTIONEND)}.touches(offset))
        send(SCI_GOTOPOS, offset);
    QMenu menu;
    addFixes(menu);
    menu.addSeparator();
    menu.addActions(actions());
    menu.addSeparator();
    const std::unique_ptr<QMenu> standard(createStandardContextMenu());
    menu.addActions(standard->actions());
    menu.exec(event->globalPos());
}

} // namespace tilescope
