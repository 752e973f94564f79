#include "widgets/launch/launch_pane.h"

#include "analysis/base/format.h"
#include "analysis/base/number_lists.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/heat.h"
#include "analysis/profile/touched.h"
#include "widgets/launch/block_view.h"
#include "widgets/launch/footprint_view.h"
#include "widgets/launch/grid_view.h"
#include "widgets/selection.h"
#include "widgets/style/caption.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QScrollArea>
#include <QSpinBox>
#include <QStackedWidget>

namespace tilescope {
namespace {

/// How many blocks to offer along an axis whose size is known only at run time.
constexpr qint64 sampleOfUnknownAxis = 8;

} // namespace

LaunchPane::LaunchPane(Selection& selection, QWidget* parent)
    : QWidget(parent),
      m_selection(selection),
      m_pages(new QStackedWidget),
      m_empty(new Notice(Notice::Form::Page)),
      m_picker(new QComboBox),
      m_summary(new Caption),
      m_gridTitle(new Caption("muted")),
      m_blockTitle(new Caption("muted")),
      m_grid(new GridView),
      m_block(new BlockView),
      m_footprints(new FootprintView)
{
    m_summary->setObjectName("summary");
    setFocusProxy(m_grid);
    m_pages->addWidget(m_empty);
    m_pages->addWidget(buildPage());
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_pages);

    connect(m_picker, &QComboBox::activated, this, &LaunchPane::showLaunch);
    connect(m_grid, &GridView::blockChosen, &selection, &Selection::setBlock);
    connect(m_block, &BlockView::threadChosen, &selection, &Selection::setThread);
    connect(m_footprints, &FootprintView::siteChosen, this,
            [this](int site) { m_selection.setLine(shownLaunch()->compiled.lineOf(site), this); });
    connect(&selection, &Selection::blockChanged, this, &LaunchPane::showBlock);
    connect(&selection, &Selection::threadChanged, this, [this] {
        m_block->setSelectedThread(m_selection.threadIndex());
        showLaunch();
    });
    connect(&selection, &Selection::lineChanged, this, [this] { m_block->setSelectedLine(m_selection.line()); });
    setSnapshot(nullptr);
}

QWidget* LaunchPane::buildPage()
{
    auto* heading = new QHBoxLayout;
    heading->setSpacing(8);
    heading->addWidget(m_picker);
    heading->addWidget(m_summary, 1);

    auto* chooser = new QHBoxLayout;
    chooser->setSpacing(6);
    auto* title = new Caption("muted");
    title->setText(tr("Memory of block"));
    title->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    chooser->addWidget(title);
    for (size_t axis = 0; axis < m_coordinates.size(); ++axis) {
        auto* box = m_coordinates.at(axis) = new QSpinBox;
        box->setPrefix(QStringLiteral("xyz")[static_cast<qsizetype>(axis)] + QStringLiteral(" "));
        connect(box, &QSpinBox::valueChanged, this, [this, axis](int value) {
            BlockIndex block = m_selection.block();
            block.at(axis) = value;
            m_selection.setBlock(block);
        });
        chooser->addWidget(box);
    }
    chooser->addStretch();

    auto* scroller = new QScrollArea;
    scroller->setWidget(m_footprints);
    scroller->setWidgetResizable(true);
    scroller->viewport()->setAutoFillBackground(false);
    m_footprints->setAutoFillBackground(false);

    auto* page = new QFrame;
    page->setProperty("role", "page");
    auto* layout = new QGridLayout(page);
    layout->setContentsMargins(10, 4, 4, 2);
    layout->setHorizontalSpacing(8);
    layout->setVerticalSpacing(2);
    layout->addLayout(heading, 0, 0, 1, 3);
    layout->addWidget(m_gridTitle, 1, 0);
    layout->addWidget(m_blockTitle, 1, 1);
    layout->addLayout(chooser, 1, 2);
    layout->addWidget(m_grid, 2, 0);
    layout->addWidget(m_block, 2, 1);
    layout->addWidget(scroller, 2, 2);
    layout->setRowStretch(2, 1);
    for (const auto& [column, stretch] : {std::pair{0, 9}, {1, 13}, {2, 20}})
        layout->setColumnStretch(column, stretch);
    return page;
}

void LaunchPane::setSnapshot(const SnapshotPtr& snapshot)
{
    m_snapshot = snapshot;
    const KernelState* kernel = snapshot ? snapshot->shown() : nullptr;
    m_launches =
        kernel ? summariseLaunches(snapshot->file(), *kernel, Staleness::Allowed) : std::vector<LaunchSummary>();
    if (m_live)
        m_launches = {liveLaunch()};
    const bool needsRun = kernel && !m_live && !kernel->plan->definition.dialect->abilities().reportsAccesses;
    m_counts = needsRun ? countsOfShown(*snapshot) : nullptr;
    m_counts = m_counts && !m_counts->followedBlocks.empty() ? m_counts : nullptr;
    for (LaunchSummary& launch : m_launches) {
        if (m_counts)
            launch.grid = shapeOfSizes(m_counts->grid);
    }

    const int shown = std::max(m_picker->currentIndex(), 0);
    m_picker->clear();
    for (const LaunchSummary& launch : m_launches)
        m_picker->addItem(launch.line > 0 || !launch.launch ? tr("Launch on line %1").arg(launch.line)
                                                            : launch.launch->symbol);
    m_picker->setCurrentIndex(shown < m_picker->count() ? shown : 0);
    m_picker->setVisible(m_launches.size() > 1);
    m_pages->setCurrentIndex(m_launches.empty() ? 0 : 1);
    if (m_launches.empty()) {
        const QString reason = snapshot ? whyMissingInShort(*snapshot, kernel, Stage::Shapes)
                                        : tr("Open a file with a kernel to see its launch");
        m_empty->present(reason.isEmpty() ? tr("This kernel launches nothing") : reason);
    }
    showLaunch();
}

const LaunchSummary* LaunchPane::shownLaunch() const
{
    return m_launches.empty() ? nullptr : &m_launches[m_picker->currentIndex()];
}

void LaunchPane::showLaunch()
{
    const LaunchSummary* launch = shownLaunch();
    if (!launch)
        return;
    QString summary = describeResources(*launch);
    if (launch->occupancy)
        summary += " (" + describeLimit(launch->occupancy->limitedBy) + ')';
    summary = describeLaunch(*launch) + (summary.isEmpty() ? "" : ";  ") + summary;
    m_summary->setText(launch->compiled.isStale() ? tr("%1 (out of date)").arg(summary) : summary);

    const auto blocks = elementCount(launch->grid);
    const QString size = blocks == 1 ? tr("1 block") : tr("%1 blocks").arg(formatCount(blocks.value_or(0)));
    m_gridTitle->setText(blocks ? (m_counts ? tr("Grid as run: %1") : tr("Grid: %1")).arg(size)
                                : tr("A corner of the grid: its size is not fixed"));
    if (m_live) {
        qint64 resident = 0;
        for (const Interval& run : m_live->kernel.resident)
            resident += run.high - run.low + 1;
        m_gridTitle->setText(tr("%1 of %2 resident").arg(formatCount(resident), formatCount(blocks.value_or(0))));
    }
    BlockIndex block = m_selection.block();
    for (size_t axis = 0; axis < m_gridSize.size(); ++axis) {
        const qint64 size = std::clamp<qint64>(launch->grid[axis].value.value_or(sampleOfUnknownAxis), 1,
                                               std::numeric_limits<int>::max());
        const QSignalBlocker blocker(m_coordinates.at(axis));
        m_gridSize.at(axis) = size;
        m_coordinates.at(axis)->setMaximum(static_cast<int>(size - 1));
        m_coordinates.at(axis)->setVisible(axis == 0 || size > 1);
        block.at(axis) = std::min(block.at(axis), size - 1);
    }
    m_grid->setGrid(m_gridSize);
    m_block->setLaunch(*launch);
    const int thread = m_selection.threadIndex();
    const bool hasThread = thread >= 0 && !launch->warps.empty() && thread < elementCount(launch->block);
    m_blockTitle->setText(hasThread                   ? m_block->describeThread(thread).section('\n', 0, 0)
                          : launch->warps.empty()     ? describeBlock(launch->block)
                          : launch->warps.size() == 1 ? tr("Block: 1 warp")
                                                      : tr("Block: %1 warps").arg(launch->warps.size()));
    m_selection.setBlock(block);
    showBlock();
}

void LaunchPane::showBlock()
{
    const LaunchSummary* launch = shownLaunch();
    if (!launch)
        return;
    const BlockIndex& block = m_selection.block();
    for (size_t axis = 0; axis < block.size(); ++axis) {
        const QSignalBlocker blocker(m_coordinates.at(axis));
        m_coordinates.at(axis)->setValue(static_cast<int>(block.at(axis)));
    }
    m_grid->setSelected(block);
    if (m_counts)
        m_footprints->setFootprints(footprintsInRun(*m_counts, block).value_or(std::vector<Footprint>()),
                                    tr("The last profile did not follow this block. To see it, name it in the Run "
                                       "pane's blocks, and profile again"));
    else if (launch->launch)
        m_footprints->setFootprints(
            footprints(*launch->launch, block, m_live ? Bindings() : m_snapshot->shown()->plan->dynamicSizes()),
            m_live || m_snapshot->shown()->plan->definition.dialect->abilities().reportsAccesses
                ? tr("The kernel names no global tensor")
                : tr("Profile the file on the simulator to see what a block reads and writes"));
    else if (m_live && !m_live->place.own.empty())
        m_footprints->setFootprints({}, tr("Profile the file on the simulator to see what a block reads and writes"));
    else if (m_live)
        m_footprints->setFootprints({}, tr("%1 is not one of the script's own kernels").arg(m_live->kernel.name));
    else
        m_footprints->setFootprints({}, whyMissingInShort(*m_snapshot, m_snapshot->shown(), Stage::Shapes));
}

} // namespace tilescope
