#include "analysis/base/number_lists.h"
#include "widgets/launch/block_view.h"
#include "widgets/launch/grid_view.h"
#include "widgets/launch/launch_pane.h"
#include "widgets/selection.h"

#include <QPointer>

namespace tilescope {

void LaunchPane::follow(Session& session)
{
    for (const auto signal : {&Session::stopped, &Session::focusChanged})
        connect(&session, signal, this, [this, &session] { readLive(session); });
    connect(&session, &Session::ended, this, [this] { showLive(std::nullopt); });
    connect(m_grid, &GridView::blockChosen, this, [this, &session](const BlockIndex& block) {
        if (m_live)
            session.setFocus({block, m_live->focus.thread});
    });
    connect(m_block, &BlockView::threadChosen, this, [this, &session](int thread) {
        if (m_live && thread >= 0)
            session.setFocus({m_live->focus.block, indexAt(thread, m_live->kernel.block)});
    });
}

void LaunchPane::readLive(Session& session)
{
    const Stop stop = session.stop();
    session.inspector().kernels(
        [self = QPointer(this), stop, &session](const std::vector<KernelInfo>& kernels, const QString&) {
            if (self && kernels.empty())
                self->showLive(std::nullopt);
            else if (self)
                session.inspector().threadsOfBlock([=](const std::vector<ThreadRun>& runs, const QString& error) {
                    if (self && error.isEmpty())
                        self->showLive(Live{kernels.front(), runs, *stop.focus, stop.place});
                });
        });
}

void LaunchPane::showLive(std::optional<Live> live)
{
    m_live = std::move(live);
    m_grid->setResident(m_live ? std::optional(m_live->kernel.resident) : std::nullopt);
    std::vector<int> lines;
    for (const ThreadRun& run : m_live ? m_live->runs : std::vector<ThreadRun>()) {
        const Site python = run.place.python();
        lines.resize(std::max(lines.size(), static_cast<size_t>(run.threads.high + 1)), BlockView::hasExited);
        std::fill(lines.begin() + run.threads.low, lines.begin() + run.threads.high + 1,
                  python.empty() ? 0 : python.back().line);
    }
    m_block->setLiveLines(lines);
    setSnapshot(SnapshotPtr(m_snapshot));
    if (m_live) {
        m_selection.setBlock(m_live->focus.block);
        m_selection.setThread(static_cast<int>(linearIndex(m_live->focus.thread, m_live->kernel.block)));
    }
}

LaunchSummary LaunchPane::liveLaunch() const
{
    const DeviceCodePtr& code = m_live->place.code;
    LaunchSummary summary{0, shapeOfSizes(m_live->kernel.grid), shapeOfSizes(m_live->kernel.block)};
    summary.launch = code ? code->launchAt(m_live->place.line) : nullptr;
    summary.warps = warpsOf(summary.block, summary.launch, Architecture().warpSize);
    summary.sharedBytes = summary.launch ? summary.launch->dynamicSharedBytes : std::nullopt;
    return summary;
}

} // namespace tilescope
