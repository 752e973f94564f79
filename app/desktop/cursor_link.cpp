#include "app/desktop/cursor_link.h"

#include "widgets/editor/source_editor.h"

#include <QLabel>
#include <QStatusBar>

namespace tilescope {

namespace {

void placeCursorOnKernel(DocumentPage& page)
{
    const SnapshotPtr snapshot = page.snapshot();
    if (!snapshot->selected())
        return;
    const KernelPlan& plan = *snapshot->selected()->plan;
    const Range place = !plan.facts.products.empty() ? plan.facts.products.front().range
                        : !plan.facts.launches.empty() && plan.definition.dialect->abilities().hasLaunchBlocks
                            ? plan.facts.launches.front().range
                            : plan.definition.nameRange;
    page.editor()->goToLine(snapshot->file().statementLine(place.begin));
}

} // namespace

CursorLink::CursorLink(const Desk& desk, Selection& selection)
    : DeskPart(desk), m_selection(selection), m_position(plainLabel({}))
{
    m_window.statusBar()->addPermanentWidget(m_position);
    connect(&m_tabs, &DocumentTabs::opened, this, &CursorLink::adopt);
    connect(&m_selection, &Selection::lineChanged, this, &CursorLink::showSelectedLine);
    connect(m_panes.listings, &ListingPane::shownChanged, this, [this] { showSelectedLine(this); });
}

void CursorLink::adopt(DocumentPage* page)
{
    connect(page->editor(), &SourceEditor::cursorPositionChanged, this, [this, page] {
        if (page == m_tabs.current())
            followCursor();
    });
    page->whenAnalysed([this, page] {
        if (page->isUntouched())
            placeCursorOnKernel(*page);
        followCursor(); // before a compile starts, since it may choose the kernel
    });
}

void CursorLink::goToKernel(DocumentPage& page)
{
    page.whenAnalysed([&page] { placeCursorOnKernel(page); });
}

void CursorLink::followCursor()
{
    DocumentPage* page = m_tabs.current();
    const SnapshotPtr snapshot = page ? page->snapshot() : nullptr;
    if (!snapshot) {
        m_position->clear();
        m_selection.setLine(0, this);
        return;
    }
    if (!page->isAnalysed()) // its snapshot will bring us back
        return;
    const int offset = page->editor()->cursorOffset();
    const Position position = snapshot->text().positionAt(offset);
    m_position->setText(tr("Line %1, column %2").arg(position.line).arg(position.column));
    m_selection.setLine(snapshot->text().lineAt(snapshot->file().statementOn(position.line).begin), this);

    const KernelState* around = snapshot->kernelAt(offset);
    around = around ? around : snapshot->visitorAt(offset);
    if (around && around != snapshot->shown())
        page->changeOptions([&](Options& options) {
            options.showsVisitor = snapshot->isVisitor(around);
            options.selectedKernel = options.showsVisitor ? options.selectedKernel : around->plan->definition.name;
        });
}

void CursorLink::showSelectedLine(const QObject* source)
{
    DocumentPage* page = m_tabs.current();
    if (!page)
        return;
    page->editor()->setLinkedLines(m_panes.listings->linkedLines(), m_selection.line());
    if (source != this && m_selection.line() > 0)
        page->editor()->goToLine(m_selection.line());
}

} // namespace tilescope
