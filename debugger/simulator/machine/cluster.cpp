#include "debugger/simulator/machine/cluster.h"

#include <algorithm>
#include <utility>

namespace tilescope::simulator {
namespace {

constexpr uint32_t fewestCompacted = 1 << 18;
/// After so many it is taken to wait, even if its loop has barriers, as Triton's does to share what one thread has
/// read.
constexpr uint64_t mostPolls = 64;
/// In turns.
constexpr uint64_t longestWaitingLoop = 16;

} // namespace

Block::Block(Cluster& cluster, uint32_t rank)
    : cluster(cluster), rank(rank), meter(cluster.device.census ? &cluster.device.census->addMeter() : nullptr)
{
    const Kernel& kernel = cluster.device.kernel;
    sharedBytes.resize(kernel.dynamicSharedStart + cluster.device.shape.dynamicSharedBytes);
    sharedCells.resize((sharedBytes.size() >> kernel.sharedGranuleShift) + 1);
    shared = {sharedBytes.data(), sharedBytes.size(), sharedCells.data(), kernel.sharedGranuleShift,
              &cluster.histories};
    localBytes.resize(kernel.localBytes * cluster.threadsOfBlock);
    localOrigins.resize(localBytes.size());
    for (uint32_t number = 0; number < cluster.warpsOfBlock; ++number)
        warps.emplace_back(*this, number);
}

void Block::start()
{
    place = cluster.device.shape.placeOf(cluster.index, rank);
    index = cluster.device.shape.blockOf(cluster.index, rank);
    std::ranges::fill(sharedBytes, std::byte{0xff});
    std::ranges::fill(sharedCells, 0);
    std::ranges::fill(localBytes, std::byte{0xff});
    std::ranges::fill(localOrigins, UINT32_MAX);
    barriers = {};
    mbarriers.clear();
    skipped.reset();
    for (Warp& warp : warps)
        warp.start();
}

Cluster::Cluster(Device& device)
    : device(device),
      threadsOfBlock(device.shape.block[0] * device.shape.block[1] * device.shape.block[2]),
      warpsOfBlock((threadsOfBlock + warpSize - 1) / warpSize)
{
    for (uint32_t rank = 0; rank < device.shape.cluster[0] * device.shape.cluster[1] * device.shape.cluster[2]; ++rank)
        blocks.emplace_back(*this, rank);
}

void Cluster::start(uint32_t index)
{
    this->index = index;
    histories.truncate();
    running = nullptr;
    agents = static_cast<uint16_t>(blocks.size() * warpsOfBlock * agentsOfWarp);
    atLastPhase = viaAtomics = m_atBarrier = {};
    hasFenced = hasUnreleased = false;
    barrierPhase = seenTime = m_arrivedThreads = 0;
    m_idleRounds = polls = 0;
    m_compactsAt = fewestCompacted;
    origins.clear();
    for (Block& block : blocks)
        block.start();
}

void Cluster::finish()
{
    for (Block& block : blocks) {
        for (Warp& warp : block.warps) {
            warp.backlog(Unit::BulkStores).finish(UINT32_MAX);
            device.instructions += warp.ticks;
        }
        if (block.meter)
            device.census->noteBlock(block);
    }
    device.control.blocksDone += blocks.size();
}

bool Cluster::giveUpGathering()
{
    bool hasGivenUp = false;
    for (Block& block : blocks) {
        for (Warp& warp : block.warps) {
            for (const Warp::Path& path : warp.paths()) {
                if (path.wait != Warp::Wait::Lanes && path.wait != Warp::Wait::WarpBarrier)
                    continue;
                Finding finding = warp.finding(Finding::Kind::WaitsForLanes,
                                               device.kernel.code[path.next - (path.wait == Warp::Wait::Lanes ? 0 : 1)],
                                               std::countr_zero(path.lanes));
                finding.arrived = std::popcount(path.lanes);
                finding.expected = std::popcount(warp.alive);
                device.report(finding);
                hasGivenUp = true;
            }
            warp.giveUpGathering();
        }
    }
    return hasGivenUp;
}

Cluster::State Cluster::proceed()
{
    bool hasRun = false;
    for (Block& block : blocks) {
        for (Warp& warp : block.warps)
            hasRun = warp.proceed() || hasRun;
    }
    return endRound(hasRun);
}

Cluster::State Cluster::endRound(bool hasRun)
{
    const auto isAlive = [](const Block& block) { return std::ranges::any_of(block.warps, &Warp::alive); };
    if (std::ranges::none_of(blocks, isAlive)) {
        finish();
        return State::Done;
    }
    if (histories.size() > m_compactsAt) {
        std::vector<std::span<uint32_t>> cells;
        for (Block& block : blocks)
            cells.emplace_back(block.sharedCells);
        histories.compact(cells);
        m_compactsAt = std::max(2 * histories.size(), fewestCompacted);
    }
    const bool hasChanged = std::exchange(m_seenChanges, changes) != changes;
    m_isBusy = hasRun && (hasChanged || (m_isBusy && polls > mostPolls));
    if ((hasChanged && polls <= mostPolls) || (!hasRun && giveUpGathering())) {
        m_idleRounds = 0;
        return State::Running;
    }
    if (!hasRun)
        return State::Stuck;
    // A loop that only counts will end, so only a state that comes again proves a hang. It is looked for ever more
    // rarely.
    ++m_idleRounds;
    const uint64_t sinceLook = m_idleRounds - std::bit_floor(m_idleRounds);
    if (m_idleRounds < 8 || sinceLook > longestWaitingLoop)
        return State::Idle;
    if (sinceLook == 0)
        m_digest = digest();
    return sinceLook > 0 && digest() == m_digest ? State::Stuck : State::Idle;
}

uint64_t Cluster::digest() const
{
    uint64_t sum = 0;
    const auto add = [&sum](uint64_t part) { sum = sum * 31 + part; };
    for (const Block& block : blocks) {
        for (const Warp& warp : block.warps)
            add(warp.digest());
        for (const std::vector<std::byte>* bytes : {&block.sharedBytes, &block.localBytes})
            add(std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes->data()), bytes->size()}));
        for (const Barrier& barrier : block.barriers)
            add(barrier.arrivals.size());
        for (const auto& [address, mbarrier] : block.mbarriers)
            add(uint64_t{mbarrier.phase} << 32 | static_cast<uint32_t>(mbarrier.pending));
    }
    return sum;
}

Cluster::Saved Cluster::save() const
{
    Saved saved{*this, histories.save(), {blocks.begin(), blocks.end()}};
    for (const Block& block : blocks)
        saved.warps.insert(saved.warps.end(), block.warps.begin(), block.warps.end());
    return saved;
}

void Cluster::restore(const Saved& saved)
{
    ClusterState::operator=(saved.cluster);
    histories.restore(saved.histories);
    for (Block& block : blocks) {
        static_cast<BlockState&>(block) = saved.blocks[block.rank];
        for (Warp& warp : block.warps)
            static_cast<WarpState&>(warp) = saved.warps[block.rank * warpsOfBlock + warp.number];
    }
}

size_t Cluster::bytes() const
{
    const Block& block = blocks.front();
    return blocks.size()
           * (block.sharedBytes.size() + 4 * block.sharedCells.size() + 5 * block.localBytes.size()
              + sizeof(Slot) * warpsOfBlock * device.kernel.slots);
}

std::vector<Finding> Cluster::waits() const
{
    using Kind = Finding::Kind;
    if (m_isBusy && polls > mostPolls)
        return {lastPoll};
    std::vector<Finding> found;
    for (const Block& block : blocks) {
        const auto living = std::ranges::count_if(block.warps, [](const Warp& warp) { return warp.alive != 0; });
        for (const Warp& warp : block.warps) {
            for (const Warp::Path& path : warp.paths()) {
                const bool isParked = path.wait > Warp::Wait::Lanes;
                const bool polls = path.wait == Warp::Wait::Yielded && warp.awaitedMbarrier != 0;
                Finding finding = warp.finding(
                    Kind::Spins, device.kernel.code[polls ? warp.polledAt : path.next - (isParked ? 1 : 0)],
                    std::countr_zero(path.lanes));
                finding.count = static_cast<uint64_t>(std::popcount(path.lanes));
                if (polls) {
                    const Mbarrier& mbarrier = block.mbarriers.at(warp.awaitedMbarrier);
                    finding.kind = Kind::WaitsAtMbarrier;
                    finding.otherLine = mbarrier.madeOnLine;
                    finding.offset = static_cast<int64_t>(warp.awaitedMbarrier - sharedStart);
                    finding.expected = mbarrier.expected;
                    finding.arrived = mbarrier.expected - mbarrier.pending;
                    finding.bytes = mbarrier.pendingBytes;
                } else if (path.wait == Warp::Wait::Barrier) {
                    const Barrier& barrier = block.barriers.at(static_cast<size_t>(path.barrier));
                    finding.kind = Kind::WaitsAtBarrier;
                    finding.offset = path.barrier;
                    finding.expected =
                        static_cast<int32_t>(barrier.expected != 0 ? barrier.expected : living * warpSize);
                    finding.arrived = static_cast<int32_t>(barrier.arrivals.size() * warpSize);
                } else if (path.wait == Warp::Wait::ClusterBarrier) {
                    finding.kind = Kind::WaitsAtBarrier;
                    finding.offset = -1;
                    finding.expected = static_cast<int32_t>(blocks.size() * threadsOfBlock);
                    finding.arrived = static_cast<int32_t>(m_arrivedThreads);
                } else if (path.wait != Warp::Wait::Yielded) {
                    finding.kind = Kind::WaitsForLanes;
                }
                if (path.wait != Warp::Wait::None)
                    found.push_back(finding);
            }
        }
    }
    return found;
}

} // namespace tilescope::simulator
