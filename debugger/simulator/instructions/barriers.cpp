// Barriers of a warp, a block and a cluster, and mbarriers.

#include "debugger/simulator/instructions/decoder.h"

#include <utility>

namespace tilescope::simulator {
namespace barriers {

using Wait = Warp::Wait;
enum Option : int8_t { Vote, Waits, HasCount };

void syncWarp(Warp& warp, const Instruction& in, Mask lanes)
{
    const auto members = static_cast<Mask>(warp.get(in.operands[0], std::countr_zero(lanes)));
    if ((members & warp.alive & ~(lanes | warp.waiting(Wait::WarpBarrier))) == 0)
        warp.wake(Wait::WarpBarrier, 0, members);
    else
        warp.park(lanes, Wait::WarpBarrier);
}

void syncBlock(Warp& warp, const Instruction& in, Mask lanes)
{
    const int first = std::countr_zero(lanes);
    const auto number = static_cast<int>(warp.get(in.operands[in.results], first) & 15);
    if (in.options[Waits] == 0 && !warp.gather(lanes))
        return;
    Barrier& barrier = warp.block.barriers.at(static_cast<size_t>(number));
    barrier.expected =
        in.options[HasCount] != 0 ? static_cast<uint32_t>(warp.get(in.operands[in.results + 1U], first)) : 0;
    if (in.results > 0) {
        barrier.votes += static_cast<uint32_t>(std::popcount(warp.test(in.operands.back()) & lanes));
        barrier.voters += static_cast<uint32_t>(std::popcount(lanes));
    }
    if (in.options[Waits] != 0)
        warp.park(lanes, Wait::Barrier, number);
    if (in.options[Waits] == 0 || warp.waiting(Wait::Barrier, number) == warp.alive)
        warp.block.arrive(warp, in, number, in.options[Waits] != 0);
}

void arriveAtCluster(Warp& warp, const Instruction& /*in*/, Mask lanes)
{
    warp.cluster.arrive(warp, lanes);
}

void waitForCluster(Warp& warp, const Instruction& /*in*/, Mask lanes)
{
    if (warp.cluster.barrierPhase == warp.clusterPhase)
        warp.park(lanes, Wait::ClusterBarrier);
    else
        warp.known.join(warp.cluster.atLastPhase);
}

Handler decodeBarrier(Decoder& d)
{
    d.ignore({"cta", "aligned", "release", "relaxed", "acquire"});
    if (d.take("cluster"))
        return d.take("arrive") ? arriveAtCluster : d.take("wait") ? waitForCluster : nullptr;
    if (d.take("warp") && d.take("sync")) {
        d.source(d.term(0), b32);
        return syncWarp;
    }
    const int form = d.takeOne({"sync", "arrive", "red"});
    const bool votes = form == 2;
    const size_t count = d.operandCount() - (votes ? 2 : 0);
    d.require(form >= 0 && (count == 1 || count == 2));
    d.instruction.options = {votes ? d.takeOne({"popc", "and", "or"}) + 1 : 0, form != 1 ? 1 : 0, count == 2 ? 1 : 0};
    if (votes)
        d.result(d.term(0), d.takeType());
    d.require(!votes || d.instruction.operands[0].isPredicate == (d.instruction.options[Vote] > 1));
    for (size_t index = 0; index < count; ++index)
        d.source(d.term(index + d.instruction.results), b32);
    if (votes)
        d.source(d.term(count + 1), predicateType);
    return syncBlock;
}

/// Calls `act(mbarrier, spot, lane)` for each lane.
template<typename Act>
void atMbarriers(Warp& warp, const Instruction& in, Mask lanes, Act act)
{
    Accessor accessor(warp, in);
    Mbarrier* mbarrier = nullptr;
    Spot spot;
    uint64_t last = 0;
    forLanes(lanes, [&](int lane) {
        if (const uint64_t address = addressOf(warp, in, in.address, lane);
            std::exchange(last, address) != address || !mbarrier) {
            spot = accessor.locate(in.space, address, 8, 8, lane, true);
            mbarrier = mbarrierAt(warp, in, spot);
        }
        if (!mbarrier)
            throw Abort();
        act(*mbarrier, spot, lane);
    });
}

int32_t countOf(const Warp& warp, const Instruction& in, int lane)
{
    return in.operands.size() > in.address + 1U
               ? static_cast<int32_t>(warp.get(in.operands[in.address + 1U], lane) & 0xfffff)
               : 1;
}

void initialise(Warp& warp, const Instruction& in, Mask lanes)
{
    forLanes(lanes, [&](int lane) {
        const Spot spot = Accessor(warp, in).locate(in.space, addressOf(warp, in, 0, lane), 8, 8, lane, true);
        if (!spot || !spot.block || !spot.region)
            return;
        if (warp.cluster.agents == UINT16_MAX)
            throw Unmodelled("the block has too many mbarriers");
        const auto [entry, isNew] = spot.block->mbarriers.try_emplace(spot.offset);
        Mbarrier& made = entry->second;
        const int32_t count = countOf(warp, in, lane);
        made = {isNew ? warp.cluster.agents++ : made.agent, in.line, count, count, 0, 0, isNew ? 0 : made.epoch()};
        ++warp.cluster.changes;
    });
}

enum Arrival : int8_t { ExpectsBytes, Drops, Arrives };

void arrive(Warp& warp, const Instruction& in, Mask lanes)
{
    const Mbarrier* released = nullptr;
    atMbarriers(warp, in, lanes, [&](Mbarrier& mbarrier, const Spot&, int lane) {
        // All its arrivals are in, so this one is for the phase after those copies.
        if (mbarrier.pending == 0)
            mbarrier.receive();
        if (std::exchange(released, &mbarrier) != &mbarrier && in.options[Arrives] != 0)
            warp.release(mbarrier.arrived);
        if (in.results > 0)
            warp.set(in.operands[0], lane, mbarrier.phase);
        const int32_t count = in.options[ExpectsBytes] != 0 ? 1 : countOf(warp, in, lane);
        mbarrier.pendingBytes += in.options[ExpectsBytes] * countOf(warp, in, lane);
        mbarrier.expected -= in.options[Drops] != 0 ? count : 0;
        mbarrier.arrive(in.options[Arrives] != 0 ? count : 0);
    });
    ++warp.cluster.changes;
}

void test(Warp& warp, const Instruction& in, Mask lanes)
{
    Mask passed = 0;
    const Mbarrier* joined = nullptr;
    atMbarriers(warp, in, lanes, [&](Mbarrier& mbarrier, const Spot& spot, int lane) {
        const auto hasPassed = [&] { return ((mbarrier.phase ^ warp.get(in.operands[2], lane)) & 1) != 0; };
        if (!hasPassed() && !mbarrier.transfers.empty()) {
            mbarrier.receive();
            ++warp.cluster.changes;
        }
        passed |= Mask{hasPassed()} << lane;
        if (hasPassed() && std::exchange(joined, &mbarrier) != &mbarrier)
            warp.known.join(mbarrier.completed);
        warp.awaitedMbarrier = hasPassed() || spot.block != &warp.block ? 0 : spot.offset;
    });
    warp.setPredicate(in.operands[0], passed, lanes);
    warp.polledAt = warp.indexOf(in);
    if (passed != lanes)
        warp.notePoll();
}

void arriveAfterCopies(Warp& warp, const Instruction& in, Mask lanes)
{
    // Only the order is late here: whoever waits for the phase gets to know of the copies, and this warp does not.
    Backlog& backlog = warp.backlog(Unit::Copies);
    backlog.finish(++backlog.committed);
    atMbarriers(warp, in, lanes, [&](Mbarrier& mbarrier, const Spot&, int) {
        mbarrier.arrived.raise(warp.agentOf(Unit::Copies), backlog.committed);
        mbarrier.arrive(in.options[Arrives] != 0 ? 1 : 0);
    });
    ++warp.cluster.changes;
}

Handler decodeMbarrier(Decoder& d)
{
    Instruction& in = d.instruction;
    d.ignore({"release", "acquire", "relaxed", "cta", "cluster", "b64", "noComplete", "parity"});
    in.space = d.takeSpace();
    const int form =
        d.takeOne({"init", "inval", "arrive", "arrive_drop", "expect_tx", "complete_tx", "test_wait", "try_wait"});
    const bool arrives = form == 2 || form == 3;
    d.require(form >= 0);
    in.options = {form == 5 ? -1 : form == 4 || d.take("expect_tx") ? 1 : 0, form == 3 ? 1 : 0, arrives ? 1 : 0};
    if (arrives || form >= 6)
        d.result(d.term(0), arrives ? b64 : predicateType);
    d.address(d.term(in.results), in.space);
    if (d.operandCount() > in.results + 1U || (!arrives && form != 1))
        d.source(d.term(in.results + 1U), b32, true);
    return form == 0 ? initialise : form == 1 ? +[](Warp&, const Instruction&, Mask) {} : form >= 6 ? test : arrive;
}

Handler decodeCopyArrival(Decoder& d)
{
    if (!d.take("async") || !d.take("mbarrier") || !d.take("arrive"))
        return nullptr;
    d.take("b64");
    d.instruction.options[Arrives] = d.take("noinc") ? 1 : 0;
    d.instruction.space = d.takeSpace();
    d.address(d.term(0), d.instruction.space);
    return arriveAfterCopies;
}

} // namespace barriers

Mbarrier* mbarrierAt(Warp& warp, const Instruction& instruction, const Spot& spot)
{
    if (!spot)
        return nullptr;
    if (spot.block && spot.region && spot.block->mbarriers.contains(spot.offset))
        return &spot.block->mbarriers.at(spot.offset);
    Finding finding = warp.finding(Finding::Kind::NoMbarrier, instruction, spot.lane);
    finding.offset = static_cast<int64_t>(spot.offset) - sharedStart;
    warp.device.report(finding);
    throw Abort();
}

std::span<const Family> barrierInstructions()
{
    using namespace barriers;
    static constexpr auto all = std::to_array<Family>(
        {{"bar", decodeBarrier}, {"barrier", decodeBarrier}, {"mbarrier", decodeMbarrier}, {"cp", decodeCopyArrival}});
    return all;
}

} // namespace tilescope::simulator
