#include "widgets/listing/listing_pane.h"

#include "analysis/dialects/dialects.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/ide/explanations.h"
#include "widgets/editor/find_bar.h"
#include "widgets/editor/heat_bar.h"
#include "widgets/listing/listing_view.h"
#include "widgets/listing/mix_bar.h"
#include "widgets/selection.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

namespace tilescope {

ListingPane::ListingPane(Selection& selection, QWidget* parent)
    : QWidget(parent),
      m_selection(selection),
      m_tabs(new QTabBar),
      m_staleness(plainLabel(tr("out of date"), "muted")),
      m_banner(new Notice(Notice::Form::Banner)),
      m_pages(new QStackedWidget),
      m_view(new ListingView),
      m_empty(new Notice(Notice::Form::Page)),
      m_findBar(new FindBar(m_view)),
      m_mix(new MixBar)
{
    m_tabs->setExpanding(false);
    m_tabs->setProperty("role", "inner");
    m_pages->addWidget(m_empty);
    m_pages->addWidget(m_view);
    setFocusProxy(m_view);

    auto* header = new QHBoxLayout;
    header->setContentsMargins(5, 0, 4, 0);
    header->setSpacing(1);
    header->addWidget(m_tabs, 1);
    header->addWidget(m_staleness);
    const auto addButton = [&](const char* iconName, const QString& toolTip, auto act) {
        auto* button = new QToolButton;
        button->setIcon(icon(iconName));
        button->setToolTip(toolTip);
        button->setAccessibleName(toolTip);
        connect(button, &QToolButton::clicked, this, act);
        header->addWidget(button);
    };
    addButton("up", tr("Previous code from the selected line"), [this] { m_view->stepThroughSelection(false); });
    addButton("down", tr("Next code from the selected line"), [this] { m_view->stepThroughSelection(true); });
    addButton("search", tr("Find in the listing"), [this] { m_findBar->open(false); });

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(header);
    column->addWidget(m_banner);
    column->addWidget(m_pages, 1);
    column->addWidget(m_findBar);
    column->addWidget(m_mix);

    connect(m_tabs, &QTabBar::currentChanged, this, [this](int index) { setKind(m_kinds[index].id); });
    connect(m_view, &ListingView::sourceLineChosen, this, [this](int line) { m_selection.setLine(line, m_view); });
    connect(&selection, &Selection::lineChanged, this, [this](const QObject* source) {
        m_view->setSelectedLine(m_selection.line());
        if (source != m_view)
            m_view->revealSelection();
        showMix();
    });
    setSnapshot(nullptr, {});
}

void ListingPane::setSnapshot(const SnapshotPtr& snapshot, const std::vector<Choice>& remedies)
{
    m_snapshot = snapshot;
    m_remedies = remedies;
    updateTabs();
    showListing();
}

void ListingPane::setKind(const QString& kind)
{
    m_kind = kind;
    updateTabs();
    showListing();
}

QString ListingPane::shownKind() const
{
    return m_kinds[m_tabs->currentIndex()].id;
}

void ListingPane::showTab(int index)
{
    m_tabs->setCurrentIndex(index);
}

QString ListingPane::tabTitle(int index) const
{
    return m_tabs->tabText(index);
}

QSet<int> ListingPane::linkedLines() const
{
    return m_pages->currentWidget() == m_view ? m_view->sourceLines() : QSet<int>();
}

void ListingPane::updateTabs()
{
    const KernelState* kernel = m_snapshot ? m_snapshot->shown() : nullptr;
    const Target target = kernel ? kernel->plan->target.target : defaultTarget();
    const std::vector<ListingKind> kinds =
        (kernel ? kernel->plan->definition.dialect : dialects().front())->listingKinds(target);
    const QSignalBlocker blocker(m_tabs);
    if (!std::ranges::equal(kinds, m_kinds, {}, &ListingKind::id, &ListingKind::id)) {
        m_kinds = kinds;
        while (m_tabs->count() > 0)
            m_tabs->removeTab(0);
        for (const ListingKind& kind : kinds)
            m_tabs->addTab(kind.title);
    }
    auto shown = std::ranges::find(kinds, m_kind, &ListingKind::id);
    if (shown == kinds.end())
        shown = std::ranges::find(kinds, true, &ListingKind::isMain);
    m_tabs->setCurrentIndex(shown == kinds.end() ? 0 : static_cast<int>(shown - kinds.begin()));
}

void ListingPane::showListing()
{
    const ListingKind& kind = m_kinds[m_tabs->currentIndex()];
    const KernelState* kernel = m_snapshot ? m_snapshot->shown() : nullptr;
    const CompiledView compiled = kernel ? kernel->reaching(kind.stage) : CompiledView();
    const auto listing = compiled ? compiled->listing(kind.id) : nullptr;
    const bool isBusy = kernel && kernel->isBusy();
    QString reason = m_snapshot ? whyMissing(*m_snapshot, kernel, kind.stage)
                                : tr("Open a file with a kernel to see the code that it becomes");
    if (reason.isEmpty() && !listing)
        reason = compiled->degraded.join('\n');
    if (const auto problem = reason.isEmpty() || !m_snapshot ? std::nullopt : stoppingProblem(*m_snapshot, kernel))
        reason = tr("The problem on line %1 stops the compile (%2)")
                     .arg(m_snapshot->text().lineAt(problem->range.begin))
                     .arg(problem->code);

    m_view->heatBar().setHeat(listing ? heatOf(*m_snapshot, *listing) : Heat());
    if (listing)
        m_view->setListing(listing, compiled, kind.syntax, compiled->path + ':' + kernel->plan->definition.name);
    else
        m_empty->present(reason, isBusy ? std::vector<Choice>() : m_remedies);
    m_pages->setCurrentWidget(listing ? static_cast<QWidget*>(m_view) : m_empty);
    m_staleness->setVisible(listing && compiled.isStale());
    // A syntax error comes and goes with each key, and a banner for it would make the listing jump.
    const bool needsBanner = listing && compiled.isStale() && !isBusy && !kernel->plan->slice.hasSyntaxError;
    m_banner->present(needsBanner ? reason : QString(), m_remedies);
    showMix();
    emit shownChanged();
}

void ListingPane::showMix()
{
    // The PTX tab counts PTX. Every other tab counts what finally runs, as far as that is known.
    const KernelState* kernel = m_snapshot ? m_snapshot->shown() : nullptr;
    const bool countsPtx = shownKind() == "ptx" || (kernel && !kernel->reaching(Stage::Sass));
    const CompiledView compiled = kernel ? kernel->reaching(countsPtx ? Stage::Ptx : Stage::Sass) : CompiledView();
    const auto listing = compiled ? compiled->listing(countsPtx ? "ptx" : "sass") : nullptr;
    m_mix->setVisible(listing != nullptr);
    if (!listing)
        return;

    const int line = m_selection.line();
    const InstructionMix own = instructionMix(*listing, [&](int site) { return compiled.involves(site, line); });
    const InstructionMix all = instructionMix(*listing, [](int) { return true; });
    const QString language = listing->kind.toUpper();
    const QString title =
        own.empty()
            ? tr("Whole kernel: %1 %2 instructions").arg(totalOf(all)).arg(language)
            : tr("Line %1: %2 of %3 %4 instructions").arg(line).arg(totalOf(own)).arg(totalOf(all)).arg(language);
    m_mix->setMix(compiled.isStale() ? tr("%1 (out of date)").arg(title) : title, own.empty() ? all : own);
}

} // namespace tilescope
