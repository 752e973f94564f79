// Instructions through which a warp's lanes exchange values. The last operand of each is the mask of its members.

#include "debugger/simulator/instructions/lanewise.h"

namespace tilescope::simulator {
namespace warp_wide {

Mask membersOf(const Warp& warp, const Instruction& in, int lane)
{
    return static_cast<Mask>(warp.get(in.operands.back(), lane));
}

bool gatherMembers(Warp& warp, const Instruction& in, Mask lanes)
{
    Mask members = 0;
    forLanes(in.operands.back().isConstant ? 1 : lanes, [&](int lane) { members |= membersOf(warp, in, lane); });
    return warp.gather(lanes, members);
}

enum Shuffle : int8_t { Up, Down, Butterfly, Index };

void shuffle(Warp& warp, const Instruction& in, Mask lanes)
{
    if (!gatherMembers(warp, in, lanes))
        return;
    const auto values = warp.all<uint32_t>(in.operands[in.results]);
    const auto steps = warp.all<uint32_t>(in.operands[in.results + 1U]);
    const auto bounds = warp.all<uint32_t>(in.operands[in.results + 2U]);
    const Taint taint = warp.taintOf(in.operands[in.results]);
    const int64_t mode = in.options[0];
    std::array<uint32_t, warpSize> results{};
    Mask inRange = 0;
    Mask tainted = 0;
    for (size_t lane = 0; lane < warpSize; ++lane) {
        const auto own = static_cast<int>(lane);
        const auto step = static_cast<int>(steps[lane] & 31);
        const auto segment = static_cast<int>((bounds[lane] >> 8) & 31);
        const int limit = (own & segment) | (static_cast<int>(bounds[lane] & 31) & ~segment);
        const int wanted = mode == Up          ? own - step
                           : mode == Down      ? own + step
                           : mode == Butterfly ? own ^ step
                                               : (own & segment) | (step & ~segment);
        const bool isInRange = mode == Up ? wanted >= limit : wanted <= limit;
        const auto from = static_cast<size_t>(isInRange ? wanted : own);
        results[lane] = values[from];
        inRange |= Mask{isInRange} << lane;
        tainted |= ((taint.lanes >> from) & 1) << lane;
    }
    warp.setAll(in.operands[0], results, lanes);
    warp.setTaint(in.operands[0], {tainted, taint.origin}, lanes);
    if (in.results > 1)
        warp.setPredicate(in.operands[1], inRange, lanes);
}

Handler decodeShuffle(Decoder& d)
{
    d.instruction.options[0] = d.takeOne({"up", "down", "bfly", "idx"});
    d.require(d.take("sync") && d.take("b32") && d.instruction.options[0] >= 0 && d.elements(0).size() <= 2);
    for (const Term& result : d.elements(0))
        d.result(result, d.instruction.results == 0 ? b32 : predicateType);
    for (size_t index = 1; index <= 4; ++index)
        d.source(d.term(index), b32);
    d.instruction.tracksOrigins = true;
    d.instruction.role = Instruction::Role::Choose;
    return shuffle;
}

/// Gives each lane what `function` makes of the members that are with it.
template<uint64_t (*function)(const Warp&, const Instruction&, Mask members, int lane)>
void collective(Warp& warp, const Instruction& in, Mask lanes)
{
    if (!gatherMembers(warp, in, lanes))
        return;
    std::array<uint64_t, warpSize> results{};
    forLanes(lanes, [&](int lane) {
        results.at(static_cast<size_t>(lane)) = function(warp, in, membersOf(warp, in, lane) & lanes, lane);
    });
    // A second result is a predicate, in the upper half.
    forLanes(lanes, [&](int lane) {
        for (size_t index = 0; index < in.results; ++index) {
            const auto value = static_cast<uint32_t>(results.at(static_cast<size_t>(lane)) >> (32 * index));
            if (in.operands[index].isPredicate)
                warp.setPredicate(in.operands[index], value != 0 ? allLanes : 0, Mask{1} << lane);
            else
                warp.set(in.operands[index], lane, value);
        }
    });
}

uint64_t vote(const Warp& warp, const Instruction& in, Mask members, int /*lane*/)
{
    const Mask ayes = warp.test(in.operands[1]) & members;
    return std::array<Mask, 4>{ayes == members, ayes != 0, ayes == 0 || ayes == members, ayes}.at(
        static_cast<size_t>(in.options[0]));
}

uint64_t match(const Warp& warp, const Instruction& in, Mask members, int lane)
{
    Mask alike = 0;
    forLanes(members, [&](int other) {
        alike |= Mask{warp.get(in.operands[in.results], other) == warp.get(in.operands[in.results], lane)} << other;
    });
    return in.options[0] == 0 ? alike : alike == members ? alike | (uint64_t{1} << 32) : 0;
}

uint64_t reduceAcross(const Warp& warp, const Instruction& in, Mask members, int lane)
{
    uint64_t total = warp.get(in.operands[1], lane);
    forLanes(members & ~(Mask{1} << lane), [&](int other) {
        total = reduce(static_cast<Reduction>(in.options[0]), in.type, total, warp.get(in.operands[1], other), false);
    });
    return static_cast<uint32_t>(total);
}

uint64_t elect(const Warp& /*warp*/, const Instruction& /*in*/, Mask members, int lane)
{
    const int leader = std::countr_zero(members);
    return static_cast<uint64_t>(leader) | (uint64_t{leader == lane} << 32);
}

Handler decodeVote(Decoder& d)
{
    d.instruction.options[0] = d.takeOne({"all", "any", "uni", "ballot"});
    d.require(d.take("sync") && d.instruction.options[0] >= 0);
    d.operands({d.takeType(), predicateType, b32});
    return collective<vote>;
}

Handler decodeMatch(Decoder& d)
{
    d.instruction.options[0] = d.takeOne({"any", "all"});
    d.require(d.take("sync") && d.elements(0).size() <= 2);
    for (const Term& result : d.elements(0))
        d.result(result, d.instruction.results == 0 ? b32 : predicateType);
    d.source(d.term(1), d.takeType());
    d.source(d.term(2), b32);
    return collective<match>;
}

Handler decodeReduction(Decoder& d)
{
    d.instruction.options[0] = static_cast<int64_t>(takeReduction(d));
    d.instruction.type = d.takeType();
    d.require(d.take("sync") && !d.instruction.type.isFloat());
    d.operands({b32, b32, b32});
    return collective<reduceAcross>;
}

Handler decodeElection(Decoder& d)
{
    d.require(d.take("sync") && d.elements(0).size() == 2);
    d.result(d.elements(0)[0], b32);
    d.result(d.elements(0)[1], predicateType);
    d.source(d.term(1), b32);
    return collective<elect>;
}

Handler decodeActiveMask(Decoder& d)
{
    d.operands({d.takeType()});
    return [](Warp& warp, const Instruction& in, Mask lanes) {
        forLanes(lanes, [&](int lane) { warp.set(in.operands[0], lane, lanes); });
    };
}

} // namespace warp_wide

std::span<const Family> warpInstructions()
{
    using namespace warp_wide;
    static constexpr auto all = std::to_array<Family>({{"shfl", decodeShuffle},
                                                       {"vote", decodeVote},
                                                       {"match", decodeMatch},
                                                       {"redux", decodeReduction},
                                                       {"elect", decodeElection},
                                                       {"activemask", decodeActiveMask}});
    return all;
}

} // namespace tilescope::simulator
