// The state of a block's barriers and mbarriers, and of a cluster's barrier.

#include "debugger/simulator/machine/cluster.h"

#include <algorithm>

namespace tilescope::simulator {

void Mbarrier::advance()
{
    if (pending != 0 || pendingBytes != 0)
        return;
    arrived.raise(agent, epoch());
    completed.join(arrived);
    pending = expected;
    ++phase;
}

void Mbarrier::arrive(int32_t count)
{
    pending -= count;
    advance();
}

void Mbarrier::receive()
{
    for (const uint32_t before = phase; phase == before && !transfers.empty(); transfers.pop_front()) {
        Backlog work{{transfers.front().copies.begin(), transfers.front().copies.end()}};
        work.finish(0);
        pendingBytes -= transfers.front().bytes;
        advance();
    }
}

void Block::arrive(Warp& warp, const Instruction& instruction, int number, bool waits)
{
    Barrier& barrier = barriers.at(static_cast<size_t>(number));
    barrier.arrivals.push_back({&warp, &instruction, waits});
    warp.release(barrier.known);
    ++cluster.changes;
    completeBarrier(number, false);
}

void Block::completeBarrier(int number, bool isByExit)
{
    Barrier& barrier = barriers.at(static_cast<size_t>(number));
    const auto living =
        static_cast<size_t>(std::ranges::count_if(warps, [](const Warp& warp) { return warp.alive != 0; }));
    // A count of the whole block means what no count does.
    const bool isOfAll = barrier.expected == 0 || barrier.expected == warps.size() * warpSize;
    if (barrier.arrivals.empty() || barrier.arrivals.size() < (isOfAll ? living : barrier.expected / warpSize))
        return;
    // Warps may meet at different instructions on purpose, and may exit early. Together those mean that one was
    // skipped.
    if (isByExit && skipped)
        cluster.device.report(*skipped);
    const Barrier::Arrival& first = barrier.arrivals.front();
    for (const auto& [warp, instruction, waits] : barrier.arrivals) {
        if (barrier.expected == 0 && instruction != first.instruction && !skipped) {
            const bool isEarlier = instruction < first.instruction;
            skipped = (isEarlier ? warp : first.warp)
                          ->finding(Finding::Kind::SkippedBarrier, *std::min(instruction, first.instruction), 0);
            skipped->otherLine = std::max(instruction, first.instruction)->line;
            skipped->otherThread = (isEarlier ? first.warp : warp)->number * warpSize;
        }
        if (!waits)
            continue;
        warp->known.join(barrier.known);
        const Mask lanes = warp->waiting(Warp::Wait::Barrier, number);
        const auto vote = static_cast<Barrier::Vote>(instruction->options[0]);
        if (vote == Barrier::Vote::Count)
            forLanes(lanes, [&](int lane) { warp->set(instruction->operands[0], lane, barrier.votes); });
        else if (vote != Barrier::Vote::None)
            warp->setPredicate(
                instruction->operands[0],
                (vote == Barrier::Vote::All ? barrier.votes == barrier.voters : barrier.votes > 0) ? allLanes : 0,
                lanes);
        // The last to arrive does not run on ahead, so that the lower warps always go first.
        warp->wake(Warp::Wait::Barrier, number, allLanes, Warp::Wait::Yielded);
    }
    barrier = {};
}

void Block::noteExit(Warp& warp)
{
    ++cluster.changes;
    for (int number = 0; number < std::ssize(barriers); ++number) {
        const auto isWarp = [&warp](const Barrier::Arrival& arrival) { return arrival.warp == &warp && arrival.waits; };
        if (warp.alive == 0) {
            warp.release(barriers.at(static_cast<size_t>(number)).known);
            completeBarrier(number, true);
        } else if (warp.waiting(Warp::Wait::Barrier, number) == warp.alive
                   && std::ranges::none_of(barriers.at(static_cast<size_t>(number)).arrivals, isWarp)) {
            arrive(warp, warp.kernel.code[warp.paths().front().next - 1], number, true);
        }
    }
    cluster.noteExit();
}

void Cluster::arrive(Warp& warp, Mask lanes)
{
    warp.clusterPhase = barrierPhase;
    warp.release(m_atBarrier);
    m_arrivedThreads += static_cast<uint32_t>(std::popcount(lanes));
    ++changes;
    noteExit();
}

void Cluster::noteExit()
{
    if (m_arrivedThreads == 0)
        return;
    uint32_t living = 0;
    for (const Block& block : blocks) {
        for (const Warp& warp : block.warps)
            living += static_cast<uint32_t>(std::popcount(warp.alive));
    }
    if (m_arrivedThreads < living)
        return;
    m_arrivedThreads = 0;
    ++barrierPhase;
    atLastPhase.join(m_atBarrier);
    for (Block& block : blocks) {
        for (Warp& warp : block.warps) {
            if (warp.waiting(Warp::Wait::ClusterBarrier) != 0)
                warp.known.join(atLastPhase);
            warp.wake(Warp::Wait::ClusterBarrier);
        }
    }
}

} // namespace tilescope::simulator
