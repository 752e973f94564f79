#include "widgets/launch/budget_pane.h"

#include "analysis/base/format.h"
#include "analysis/ide/explanations.h"
#include "widgets/selection.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QPainter>
#include <QStackedWidget>
#include <QStyledItemDelegate>
#include <QTreeWidget>

namespace tilescope {
namespace {

/// A row's strings.
enum Cell { Heading, Text, Line, LaunchIndex };

/// A tree asks how high a row is without saying how wide.
class WrappingDelegate : public QStyledItemDelegate {
public:
    explicit WrappingDelegate(QTreeView* view) : QStyledItemDelegate(view), m_view(view) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        constexpr int padding = 16;
        const QSize line = QStyledItemDelegate::sizeHint(option, index);
        const int width = std::max(m_view->columnWidth(index.column()) - padding, 1);
        const int height =
            option.fontMetrics.boundingRect(0, 0, width, 0, Qt::TextWordWrap, index.data().toString()).height();
        return {width, line.height() + height - option.fontMetrics.height()};
    }

private:
    QTreeView* m_view;
};

} // namespace

SharedBar::SharedBar(QWidget* parent) : QWidget(parent)
{
    setFixedHeight(2 * fontMetrics().height() + 16);
    setAccessibleName(tr("Shared memory against its limit"));
}

void SharedBar::setBudget(const Budget& budget)
{
    m_budget = budget;
    setVisible(budget.sharedBytes > 0 && budget.sharedLimit);
    update();
}

void SharedBar::paintEvent(QPaintEvent* /*event*/)
{
    QPainter painter(this);
    const qint64 limit = m_budget.sharedLimit.value_or(1);
    const qint64 used = m_budget.sharedBytes.value_or(0);
    const QRectF bar(4, 6, width() - 14, fontMetrics().height() + 8);
    const auto x = [&](qint64 bytes) { return bar.left() + bar.width() * qreal(bytes) / qreal(std::max(limit, used)); };
    painter.fillRect(QRectF(bar.topLeft(), QPointF(x(limit), bar.bottom())), theme().raised);

    for (const Budget::Item& item : m_budget.shared) {
        for (qint64 stage = 0; item.offset && stage < item.stages; ++stage) {
            const qint64 start = *item.offset + stage * item.bytes;
            const QRectF cell(QPointF(x(start), bar.top()),
                              QPointF(std::max(x(start + item.bytes) - 1, x(start) + 1), bar.bottom()));
            painter.fillRect(cell, theme().base);
            painter.fillRect(cell, withAlpha(theme().tint(item.line), 0.5));
            painter.setPen(theme().text);
            if (fontMetrics().horizontalAdvance(item.name) + 4 < cell.width())
                painter.drawText(cell, Qt::AlignCenter, item.name);
        }
    }
    const QColor colour = used > limit ? theme().error : theme().muted;
    painter.fillRect(QRectF(x(limit) - 1, bar.top() - 3, 2, bar.height() + 6), colour);
    painter.setPen(colour);
    painter.drawText(QRectF(0, bar.bottom() + 2, x(limit), fontMetrics().height()), Qt::AlignRight,
                     tr("limit %1").arg(formatBytes(limit)));
}

BudgetPane::BudgetPane(Selection& selection, QWidget* parent)
    : QWidget(parent),
      m_pages(new QStackedWidget),
      m_empty(new Notice(Notice::Form::Page)),
      m_bar(new SharedBar),
      m_table(new QTreeWidget)
{
    m_table->setObjectName("table");
    m_table->setColumnCount(2);
    setFocusProxy(m_table);
    m_table->setHeaderHidden(true);
    m_table->setRootIsDecorated(false);
    m_table->setWordWrap(true);
    m_table->setItemDelegateForColumn(Text, new WrappingDelegate(m_table));
    m_table->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    connect(m_table->header(), &QHeaderView::sectionResized, m_table, &QTreeWidget::doItemsLayout,
            Qt::QueuedConnection);
    m_table->header()->setSectionResizeMode(Heading, QHeaderView::ResizeToContents);
    auto* page = new QFrame;
    page->setProperty("role", "page");
    auto* inside = new QVBoxLayout(page);
    inside->setContentsMargins(6, 0, 0, 0);
    inside->setSpacing(0);
    inside->addWidget(m_bar);
    inside->addWidget(m_table, 1);
    m_pages->addWidget(m_empty);
    m_pages->addWidget(page);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_pages);

    connect(m_table, &QTreeWidget::currentItemChanged, this, &BudgetPane::showBar);
    connect(m_table, &QTreeWidget::clicked, this, [this, &selection](const QModelIndex& index) {
        if (const int line = m_rows[index.row()][Line].toInt(); line > 0)
            selection.setLine(line, this);
    });
    setSnapshot(nullptr);
}

void BudgetPane::setSnapshot(const SnapshotPtr& snapshot)
{
    const KernelState* kernel = snapshot ? snapshot->shown() : nullptr;
    const std::vector<LaunchSummary> launches =
        kernel ? summariseLaunches(snapshot->file(), *kernel, Staleness::Excluded) : std::vector<LaunchSummary>();
    QList<QStringList> rows;
    m_budgets.clear();
    for (const LaunchSummary& launch : launches) {
        if (!launch.sharedBytes)
            continue;
        const QString index = QString::number(m_budgets.size());
        const Budget& budget = m_budgets.emplace_back(budgetOf(launch, kernel->plan->target.target));
        if (launches.size() > 1)
            rows.append({tr("Launch on line %1").arg(launch.line), describeLaunch(launch), QString::number(launch.line),
                         index});
        qsizetype underShared = rows.size() + (budget.sharedLimit ? 1 : 0);
        for (const QStringList& row : describeBudget(budget))
            rows.append(row + QStringList{{}, index});
        if (!launch.resources && kernel->wanted > Stage::Source)
            rows.append({tr("registers"), whyMissingInShort(*snapshot, kernel, Stage::Resources), {}, index});
        for (const Budget::Item& item : budget.shared)
            rows.insert(underShared++, {"    " + item.name, describeItem(item), QString::number(item.line), index});
    }
    m_pages->setCurrentIndex(rows.isEmpty() ? 0 : 1);
    const QString reason = snapshot ? whyMissingInShort(*snapshot, kernel, Stage::Source)
                                    : tr("Open a file with a kernel to see its budget");
    m_empty->present(reason.isEmpty() ? tr("This target has no limits that Tilescope knows") : reason);

    if (std::exchange(m_rows, rows) != rows) {
        const QSignalBlocker blocker(m_table);
        m_table->clear();
        for (const QStringList& row : rows)
            (new QTreeWidgetItem(m_table, row.first(2)))->setToolTip(Text, toolTipText(row[Text]));
    }
    showBar();
}

void BudgetPane::showBar()
{
    if (!m_rows.isEmpty())
        m_bar->setBudget(m_budgets[m_rows[std::max(m_table->currentIndex().row(), 0)][LaunchIndex].toInt()]);
}

} // namespace tilescope
