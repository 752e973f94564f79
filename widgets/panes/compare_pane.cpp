#include "widgets/panes/compare_pane.h"

#include "analysis/base/format.h"
#include "widgets/listing/diff_view.h"
#include "widgets/selection.h"
#include "widgets/style/caption.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QStackedWidget>
#include <QToolButton>
#include <QTreeWidget>

namespace tilescope {
namespace {

QTreeWidget* makeTable(const QStringList& headings)
{
    auto* table = new QTreeWidget;
    table->setHeaderLabels(headings);
    table->setObjectName("table");
    table->setRootIsDecorated(false);
    table->header()->setStretchLastSection(false);
    table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    return table;
}

QString signedCount(qint64 change)
{
    return change == 0 ? QString() : (change > 0 ? "+" : "") + formatCount(change);
}

} // namespace

ComparePane::ComparePane(Selection& selection, QWidget* parent)
    : QWidget(parent),
      m_pages(new QStackedWidget),
      m_empty(new Notice(Notice::Form::Page)),
      m_causes(new Caption),
      m_figures(makeTable({{}, tr("Baseline"), tr("Now"), {}})),
      m_lines(makeTable({tr("Line"), {}, tr("Statement"), tr("Instructions")})),
      m_diff(new DiffView)
{
    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(10, 3, 6, 3);
    heading->addWidget(m_causes, 1);
    auto* details = new QStackedWidget;
    details->addWidget(m_lines);
    details->addWidget(m_diff);
    auto* showsDiff = new QToolButton;
    showsDiff->setText(tr("Diff"));
    showsDiff->setToolTip(tr("Show how the listing has changed, in place of the statements"));
    showsDiff->setCheckable(true);
    connect(showsDiff, &QToolButton::toggled, details, &QStackedWidget::setCurrentIndex);
    heading->addWidget(showsDiff);
    for (const auto& [text, act] :
         {std::pair{tr("Pin This Instead"), &ComparePane::pinRequested}, {tr("Unpin"), &ComparePane::unpinRequested}}) {
        auto* button = new QToolButton;
        button->setText(text);
        connect(button, &QToolButton::clicked, this, act);
        heading->addWidget(button);
    }
    m_figures->setSizeAdjustPolicy(QAbstractScrollArea::AdjustToContents);
    m_figures->header()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
    auto* tables = new QHBoxLayout;
    tables->setContentsMargins(6, 0, 0, 0);
    tables->setSpacing(8);
    tables->addWidget(m_figures);
    tables->addWidget(details, 1);

    auto* page = new QFrame;
    page->setProperty("role", "page");
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(heading);
    column->addLayout(tables, 1);
    m_pages->addWidget(m_empty);
    m_pages->addWidget(page);
    auto* outer = new QVBoxLayout(this);
    outer->setContentsMargins({});
    outer->addWidget(m_pages);

    connect(m_lines, &QTreeWidget::itemClicked, this, [this, &selection](const QTreeWidgetItem* item) {
        selection.setLine(item->data(0, Qt::UserRole).toInt(), this);
    });
}

void ComparePane::setSnapshot(const SnapshotPtr& snapshot, const QString& listing)
{
    m_present = snapshot;
    m_listing = listing;
    refresh();
}

void ComparePane::setBaseline(const SnapshotPtr& baseline, bool isAwaited)
{
    m_baseline = baseline;
    m_isAwaited = isAwaited;
    refresh();
}

void ComparePane::showEvent(QShowEvent* /*event*/)
{
    refresh();
}

void ComparePane::refresh()
{
    const KernelState* kernel = m_present ? m_present->selected() : nullptr;
    if (!isVisible())
        return;
    m_pages->setCurrentIndex(m_baseline && kernel ? 1 : 0);
    if (!m_baseline || !kernel) {
        const QString text = m_baseline    ? tr("Select a kernel to compare with the baseline")
                             : m_isAwaited ? tr("The baseline will be pinned when a compile has ended")
                                           : tr("Pin a result as the baseline, then edit the kernel or change an "
                                                "argument or the target to see what that changed");
        m_empty->present(text, m_baseline || m_isAwaited || !kernel
                                   ? std::vector<Choice>()
                                   : std::vector<Choice>{{tr("Pin as Baseline"), [this] { emit pinRequested(); }}});
        return;
    }

    m_comparison = compare(*m_baseline, *m_present);
    const QString causes = m_comparison.causes.isEmpty()
                               ? tr("This is the baseline")
                               : tr("Changed since the baseline: %1").arg(m_comparison.causes.join(";  "));
    m_causes->setText(kernel->isBusy() ? tr("%1 (compiling)").arg(causes) : causes);
    showFigures();
    showLines();

    const std::vector<ListingKind> kinds = kernel->plan->definition.dialect->listingKinds(kernel->plan->target.target);
    const auto found = std::ranges::find(kinds, m_listing, &ListingKind::id);
    const ListingKind& kind = found == kinds.end() ? kinds.front() : *found;
    m_diff->setListings(m_baseline->selected()->current->listing(kind.id),
                        kernel->current ? kernel->current->listing(kind.id) : nullptr, kind);
}

void ComparePane::showFigures()
{
    m_figures->clear();
    const auto text = [](const std::optional<qint64>& figure) {
        return figure ? formatCount(*figure) : QStringLiteral("–");
    };
    for (const FigureChange& figure : m_comparison.figures) {
        const qint64 change = figure.before && figure.after ? *figure.after - *figure.before : 0;
        auto* item =
            new QTreeWidgetItem(m_figures, {figure.name, text(figure.before), text(figure.after), signedCount(change)});
        item->setForeground(3, change * figure.better > 0   ? theme().good
                               : change * figure.better < 0 ? theme().error
                                                            : theme().text);
        for (const int column : {1, 2})
            item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
    }
}

void ComparePane::showLines()
{
    constexpr int widestStatement = 150;
    m_lines->clear();
    for (const LineChange& change : m_comparison.lines) {
        const QString line = change.lineAfter > 0    ? QString::number(change.lineAfter)
                             : change.lineBefore > 0 ? tr("was %1").arg(change.lineBefore)
                                                     : QString();
        const QString difference = describeDifference(change.difference);
        auto* item = new QTreeWidgetItem(
            m_lines, {line, signedCount(change.after - change.before),
                      fontMetrics().elidedText(change.code, Qt::ElideRight, widestStatement), difference});
        item->setData(0, Qt::UserRole, change.lineAfter);
        const QString toolTip =
            toolTipText(change.code + '\n'
                        + tr("From %1 to %2 instructions: %3").arg(change.before).arg(change.after).arg(difference));
        for (int column = 0; column < item->columnCount(); ++column)
            item->setToolTip(column, toolTip);
    }
}

} // namespace tilescope
