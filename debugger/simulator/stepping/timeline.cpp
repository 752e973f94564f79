#include "debugger/simulator/stepping/timeline.h"

#include <algorithm>
#include <map>
#include <utility>

namespace tilescope::simulator {
namespace {

using namespace std::chrono_literals;

/// A step back replays about this much work, two or three times.
constexpr auto betweenCheckpoints = 6ms;
constexpr size_t mostCheckpoints = 32;
constexpr size_t mostCheckpointBytes = 512 << 20;

std::vector<uint32_t> ordersOf(const Kernel& kernel, std::span<const Mark> marks)
{
    std::map<uint32_t, uint32_t> byLine;
    for (const Mark& mark : marks)
        byLine[mark.line] = mark.order;
    std::vector<uint32_t> orders;
    for (const Instruction& instruction : kernel.code)
        orders.push_back(byLine[instruction.line]);
    return orders;
}

} // namespace

Timeline::Timeline(const Kernel& kernel, Launch launch, std::span<const Mark> marks)
    : m_device(kernel, std::move(launch), m_control),
      m_worker(m_device, m_started),
      m_orders(ordersOf(kernel, marks)),
      m_lockstep(m_orders)
{
    m_device.journal = &m_journal;
    m_device.journalsHistories = true;
    chooseNext();
    addCheckpoint();
}

void Timeline::chooseNext()
{
    m_next = nullptr;
    try {
        while (!m_device.hasEnded() && m_worker.current() && !(m_next = m_lockstep.choose(*m_worker.current())))
            m_worker.endRound(m_worker.current()->endRound(m_lockstep.endRound()));
    } catch (...) {
        m_worker.fail();
    }
}

void Timeline::runInstruction()
{
    try {
        m_lockstep.runInstruction();
    } catch (...) {
        m_worker.fail();
    }
    ++m_device.clock;
    chooseNext();
    if (m_device.clock % 32 != 0 || !m_next)
        return;
    // Most of a long gap is the user's, and no work.
    const Clock::time_point now = Clock::now();
    m_workSinceCheckpoint += std::min<Clock::duration>(now - std::exchange(m_lastLook, now), betweenCheckpoints / 2);
    if (m_workSinceCheckpoint > std::max<Clock::duration>(betweenCheckpoints, 4 * m_checkpointCost)) {
        m_journal.beginChapter();
        addCheckpoint();
        thinCheckpoints();
        m_lastLook = Clock::now();
        m_checkpointCost = m_lastLook - now;
    }
}

void Timeline::addCheckpoint()
{
    Checkpoint& added = m_checkpoints.emplace_back(
        Checkpoint{m_device.save(), m_started, m_control.blocksDone, m_worker.state, {}, m_lockstep});
    for (const Cluster* cluster : resident())
        added.clusters.push_back(cluster->save());
    m_workSinceCheckpoint = {};
    savePendingStores();
}

/// The older they are, the further apart.
void Timeline::thinCheckpoints()
{
    const size_t bytes = resident().size() * resident().front()->bytes();
    while (m_checkpoints.size() > std::clamp<size_t>(mostCheckpointBytes / bytes, 3, mostCheckpoints)) {
        const auto loss = [this](size_t index) {
            const auto timeOf = [this](size_t at) { return static_cast<double>(m_checkpoints[at].device.clock); };
            return (timeOf(index + 1) - timeOf(index - 1)) / (static_cast<double>(time()) - timeOf(index));
        };
        size_t cheapest = 1;
        for (size_t index = 2; index + 1 < m_checkpoints.size(); ++index)
            cheapest = loss(index) < loss(cheapest) ? index : cheapest;
        m_checkpoints.erase(m_checkpoints.begin() + static_cast<ptrdiff_t>(cheapest));
        m_journal.merge(cheapest);
    }
}

void Timeline::savePendingStores()
{
    for (Cluster* cluster : resident()) {
        for (Block& block : cluster->blocks) {
            for (Warp& warp : block.warps) {
                for (const Backlog::Copy& copy : warp.backlog(Unit::BulkStores).copies) {
                    const Region& region = *m_device.viewAt(reinterpret_cast<uint64_t>(copy.to))->region;
                    m_journal.save(region.start, region.bytes, static_cast<size_t>(copy.to - region.start), copy.bytes);
                }
            }
        }
    }
}

void Timeline::rewind(uint64_t time)
{
    while (m_checkpoints.back().device.clock > time)
        m_checkpoints.pop_back();
    const Checkpoint& saved = m_checkpoints.back();
    m_journal.undo(m_checkpoints.size() - 1);
    m_device.restore(saved.device);
    m_started = saved.started;
    m_control.blocksDone = saved.blocksDone;
    m_worker.state = saved.worker;
    for (size_t index = 0; index < saved.clusters.size(); ++index)
        resident()[index]->restore(saved.clusters[index]);
    m_lockstep = saved.lockstep;
    m_workSinceCheckpoint = {};
    savePendingStores();
    chooseNext();
}

Block* Timeline::block(uint64_t index) const
{
    for (Cluster* cluster : resident()) {
        if (const auto found = std::ranges::find(cluster->blocks, index, &Block::index); found != cluster->blocks.end())
            return &*found;
    }
    return nullptr;
}

} // namespace tilescope::simulator
