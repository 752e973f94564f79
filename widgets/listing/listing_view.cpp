#include "widgets/listing/listing_view.h"

#include "analysis/listing/instruction_mix.h"
#include "widgets/editor/heat_bar.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QFileInfo>
#include <QHelpEvent>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QToolTip>

namespace tilescope {
namespace {

constexpr int mostLinesStyledInOrder = 2000;

/// The index of the line to open at, which leaves the kernel's head or label in sight.
int startOf(const Listing& listing)
{
    auto first = std::ranges::find_if(listing.sites, [](int site) { return site != 0; }) - listing.sites.begin();
    if (first == std::ssize(listing.sites) && !listing.opcodes.empty()) // the compiler links no lines
        first = std::ranges::find_if_not(listing.opcodes, &QByteArray::isEmpty) - listing.opcodes.begin();
    else if (first == std::ssize(listing.sites))
        first = listing.text.left(std::max<qsizetype>(listing.text.indexOf("__global__"), 0)).count('\n') + 2;
    return first >= std::ssize(listing.sites) ? 0 : std::max(static_cast<int>(first) - 2, 0);
}

} // namespace

ListingView::ListingView(QWidget* parent)
    : CodeView(parent), m_heat(new HeatBar(this, [this](int line) { return sourceLineOf(line); }))
{
    setReadOnly(true);
    send(SCI_SETUNDOCOLLECTION, 0);
    setMarginType(0, SymbolMarginDefaultBackgroundColor);
    setMarginWidth(0, "000000");
    connect(this, &QsciScintillaBase::SCN_ZOOM, this, [this] { setMarginWidth(0, "000000"); });
    connect(this, &QsciScintilla::cursorPositionChanged, this, [this](int row) {
        if (const int line = sourceLineOf(row + 1); line > 0 && !m_isUpdating && cursorOffset() > 0)
            emit sourceLineChosen(line);
    });
}

void ListingView::setListing(const std::shared_ptr<const Listing>& listing, const CompiledView& view,
                             const QString& syntax, const QString& kernel)
{
    const QScopedValueRollback updating(m_isUpdating, true);
    const auto before = std::exchange(m_listing, listing);
    m_view = view;
    const bool isSameKind = std::exchange(m_kernel, kernel) == kernel && before && before->kind == listing->kind;
    const bool showedSelection = std::ranges::any_of(
        m_selectedRuns, [this](Range run) { return run.begin <= lastLineShown() && run.end > firstLineShown(); });
    if (!isSameKind || (before != listing && before->text != listing->text)) {
        const int top = firstVisibleLine();
        replaceText(listing->text);
        setSyntax(syntax);
        setStylesLazily(lines() > mostLinesStyledInOrder);
        setFirstVisibleLine(isSameKind ? top : startOf(*listing));
    }
    setSelectedLine(m_selectedLine);
    if (!isSameKind || (showedSelection && before != listing))
        revealSelection();
}

int ListingView::siteOf(int line) const
{
    return m_listing && line >= 1 && line <= std::ssize(m_listing->sites) ? m_listing->sites[line - 1] : 0;
}

int ListingView::sourceLineOf(int line) const
{
    return m_view.lineOf(siteOf(line));
}

bool ListingView::isSelected(int line) const
{
    return m_view.involves(siteOf(line), m_selectedLine);
}

QSet<int> ListingView::sourceLines() const
{
    QSet<int> result;
    for (const int site : m_listing ? QSet<int>(m_listing->sites.begin(), m_listing->sites.end()) : QSet<int>()) {
        for (const Location& frame : m_view.site(site)) {
            if (frame.file == m_view.document())
                result.insert(frame.line);
        }
    }
    return result;
}

void ListingView::setSelectedLine(int sourceLine)
{
    m_selectedLine = sourceLine;
    m_selectedRuns.clear();
    for (int line = 1, count = lines(); line <= count; ++line) {
        if (!isSelected(line))
            continue;
        if (m_selectedRuns.empty() || m_selectedRuns.back().end != line)
            m_selectedRuns.push_back({line, line});
        ++m_selectedRuns.back().end;
    }
    viewport()->update();
}

void ListingView::revealSelection()
{
    int best = 0;
    InstructionClass bestClass = InstructionClass::Other;
    for (const Range run : m_selectedRuns) {
        for (int line = run.begin; line < run.end; ++line) {
            const InstructionClass found =
                m_listing->opcodes.empty() ? InstructionClass::Other : classify(m_listing->opcodes[line - 1]);
            // In source code, the work is in the innermost loop.
            const bool isDeeper =
                m_listing->opcodes.empty() && best > 0 && indentation(line - 1) > indentation(best - 1);
            if (best == 0 || found < bestClass || isDeeper) {
                best = line;
                bestClass = found;
            }
        }
    }
    if (best > 0)
        reveal(best);
}

void ListingView::stepThroughSelection(bool forward)
{
    if (m_selectedRuns.empty())
        return;
    const QScopedValueRollback updating(m_isUpdating, true);
    const int from = isLineVisible(cursorLine()) ? cursorLine() : firstLineShown();
    const qsizetype count = std::ssize(m_selectedRuns);
    const qsizetype after =
        std::ranges::upper_bound(m_selectedRuns, forward ? from : from - 1, {}, &Range::begin) - m_selectedRuns.begin();
    const int line = m_selectedRuns[(forward ? after : after + count - 1) % count].begin;
    reveal(line);
    send(SCI_GOTOLINE, line - 1);
}

QColor ListingView::wash(int line) const
{
    const int source = sourceLineOf(line);
    if (isSelected(line))
        return withAlpha(theme().tint(m_selectedLine), 0.22);
    return source > 0 ? withAlpha(theme().tint(source), 0.07) : QColor();
}

void ListingView::paintOverlay(QPainter& painter)
{
    QFont font = codeFont();
    font.setPointSizeF(std::max(font.pointSizeF() + send(SCI_GETZOOM) - 1, 2.0));
    painter.setFont(font);
    const int first = firstLineShown();
    m_heat->paint(painter, first, lastLineShown());
    for (int line = first, last = lastLineShown(); line <= last; ++line) {
        const int source = sourceLineOf(line);
        if (source == 0)
            continue;
        const QRect row = lineRect(line);
        painter.fillRect(QRect(marginsWidth() - 3, row.top(), 3, row.height()), theme().tint(source));
        painter.setPen(isSelected(line) ? theme().text : theme().comment);
        if (line == first || sourceLineOf(line - 1) != source)
            painter.drawText(QRect(0, row.top(), marginWidth(0) - 9, row.height()), Qt::AlignRight | Qt::AlignVCenter,
                             QString::number(source));
    }

    // Where else the selected statement has code, beside the scroll bar.
    const qreal scale = std::min<qreal>(qreal(viewport()->height()) / lines(), textHeight(0));
    int painted = -1;
    for (const Range run : m_selectedRuns) {
        const int top = std::max(static_cast<int>((run.begin - 1) * scale), painted);
        const int bottom =
            std::max(static_cast<int>((run.end - 1) * scale), static_cast<int>((run.begin - 1) * scale) + 2);
        if (bottom > top)
            painter.fillRect(QRect(viewport()->width() - 5, top, 5, bottom - top), theme().tint(m_selectedLine));
        painted = std::max(painted, bottom);
    }
    if (m_view.isStale())
        painter.fillRect(viewport()->rect(), withAlpha(theme().base, 0.5));
}

void ListingView::keyPressEvent(QKeyEvent* event)
{
    // The keys start from what is in sight, wherever the cursor was left.
    if (event->key() >= Qt::Key_Left && event->key() <= Qt::Key_PageDown && !isLineVisible(cursorLine()))
        send(SCI_SETEMPTYSELECTION, send(SCI_POSITIONFROMLINE, firstLineShown() - 1));
    if (event->key() == Qt::Key_Escape)
        event->ignore();
    else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        chooseOtherFile();
    else
        CodeView::keyPressEvent(event);
}

void ListingView::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (!chooseOtherFile())
        CodeView::mouseDoubleClickEvent(event);
}

bool ListingView::chooseOtherFile()
{
    const int site = siteOf(cursorLine());
    Location place = m_view.endElsewhere(site);
    if (place.line == 0 && m_view.lineOf(site) == 0 && !m_view.site(site).empty())
        place = m_view.site(site).back();
    const bool isElsewhere = place.line > 0 && place.file != m_view.document();
    if (isElsewhere)
        emit placeChosen(place);
    return isElsewhere;
}

bool ListingView::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return CodeView::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int line = firstLineShown() + help->y() / textHeight(0);
    QStringList places;
    for (const Location& frame : m_view.site(siteOf(line)))
        places.append(frame.file == m_view.document()
                          ? tr("line %1").arg(frame.line)
                          : QFileInfo(frame.file).fileName() + ':' + QString::number(frame.line));
    QString text = places.isEmpty() ? QString() : tr("From %1").arg(places.join(tr(", into the macro at ")));
    const auto source = m_view ? m_view->listing("cuda") : nullptr;
    if (source && !text.isEmpty() && line <= std::ssize(m_listing->sourceLines))
        text += '\n'
                + QString::fromUtf8(
                    source->text.split('\n').value(m_listing->sourceLines[line - 1] - 1).trimmed().left(160));
    const QString counts = m_heat->toolTipAt(help->x(), line);
    QToolTip::showText(help->globalPos(), toolTipText(counts.isEmpty() ? text : counts), viewport());
    return true;
}

} // namespace tilescope
