// Moves between registers, and between address spaces.

#include "debugger/simulator/instructions/lanewise.h"

namespace tilescope::simulator {
namespace moves {

template<typename T>
T same(T value)
{
    return value;
}
uint32_t joinHalves(uint32_t low, uint32_t high)
{
    return (low & 0xffff) | (high << 16);
}

uint64_t joinWords(uint32_t low, uint32_t high)
{
    return low | (uint64_t{high} << 32);
}

uint64_t pack(const Instruction& in, const Values& values)
{
    const auto count = static_cast<int>(in.operands.size()) - 1;
    const Type part{Type::Class::Bits, in.type.bits / count};
    uint64_t packed = 0;
    for (int index = 0; index < count; ++index)
        packed |= part.extend(values.at(static_cast<size_t>(index))) << (index * part.bits);
    return packed;
}

template<typename Word>
TILESCOPE_VECTORISED void unpack(Warp& warp, const Instruction& in, Mask lanes)
{
    const auto packed = warp.all<Word>(in.operands.back());
    for (int index = 0; index < in.results; ++index) {
        const int shift = index * in.type.bits / in.results;
        std::array<uint32_t, warpSize> part{};
        for (size_t lane = 0; lane < warpSize; ++lane)
            part[lane] = static_cast<uint32_t>(packed[lane] >> shift);
        warp.setAll(in.operands[static_cast<size_t>(index)], part, lanes);
    }
}

void readClock(Warp& warp, const Instruction& in, Mask lanes)
{
    forLanes(lanes, [&](int lane) { warp.set(in.operands[0], lane, warp.ticks); });
}

Handler decodeMove(Decoder& d)
{
    const Type type = d.instruction.type = d.takeType();
    d.instruction.role = Instruction::Role::Move;
    const size_t parts = std::max(d.elements(0).size(), d.elements(1).size());
    if (parts > 1) {
        d.require((parts == 2 || parts == 4) && type.bits >= 16 && d.operandCount() == 2
                  && d.elements(0).size() + d.elements(1).size() == parts + 1);
        for (const Term& result : d.elements(0))
            d.result(result, d.elements(0).size() > 1 ? b32 : type);
        for (const Term& source : d.elements(1))
            d.source(source, d.elements(1).size() > 1 ? b32 : type);
        if (d.elements(0).size() > 1)
            return type.bits == 64 ? unpack<uint64_t> : unpack<uint32_t>;
        return parts != 2 || type.bits < 32 ? runScalar<pack>
               : type.bits == 32            ? runLanewise<joinHalves>
                                            : runLanewise<joinWords>;
    }
    if (const std::string_view name = d.term(1).name; name.starts_with("%clock") || name.starts_with("%globaltimer")) {
        d.result(d.term(0), type);
        return readClock;
    }
    d.operands({type, type});
    if (type == predicateType)
        return [](Warp& warp, const Instruction& in, Mask lanes) {
            warp.setPredicate(in.operands[0], warp.test(in.operands[1]), lanes);
        };
    return type.bits == 64 ? runLanewise<same<uint64_t>> : runLanewise<same<uint32_t>>;
}

template<typename Word>
TILESCOPE_VECTORISED void select(Warp& warp, const Instruction& in, Mask lanes)
{
    const Mask truth = warp.test(in.operands[3]);
    const Taint first = warp.taintOf(in.operands[1]);
    const Taint second = warp.taintOf(in.operands[2]);
    auto words = warp.all<Word>(in.operands[1]);
    const auto others = warp.all<Word>(in.operands[2]);
    for (size_t lane = 0; lane < warpSize; ++lane)
        words[lane] = ((truth >> lane) & 1) != 0 ? words[lane] : others[lane];
    warp.setAll(in.operands[0], words, lanes);
    warp.setTaint(in.operands[0], (first & truth) | (second & ~truth) | warp.taintOf(in.operands[3]), lanes);
}

Handler decodeSelection(Decoder& d)
{
    const Type type = d.instruction.type = d.takeType();
    d.require(type != predicateType);
    d.operands({type, type, type, predicateType});
    d.instruction.tracksOrigins = true;
    d.instruction.role = Instruction::Role::Choose;
    return type.bits == 64 ? select<uint64_t> : select<uint32_t>;
}

uint64_t tagOf(Space space)
{
    return space == Space::Shared      ? sharedTag
           : space == Space::Local     ? localTag
           : space == Space::Parameter ? parameterTag
                                       : 0;
}

uint64_t addTag(uint64_t address, uint64_t tag)
{
    return address + tag;
}

Handler decodeAddress(Decoder& d)
{
    const uint64_t tag = tagOf(d.takeSpace()) << tagShift;
    const Type type = d.takeType();
    d.instruction.role = Instruction::Role::Move;
    d.require(type.bits == 64);
    d.operands({type, type});
    d.instruction.operands.push_back(d.names.constant(d.take("to") ? 0 - tag : tag, true));
    return runLanewise<addTag>;
}

uint64_t isInSpace(const Instruction& in, const Values& v)
{
    const uint64_t tag = v[0] >> tagShift;
    return (in.space == Space::Global ? tag < parameterTag : tag == tagOf(in.space)) ? 1 : 0;
}

Handler decodeSpaceTest(Decoder& d)
{
    d.instruction.space = d.takeSpace();
    d.operands({predicateType, b64});
    return runScalar<isInSpace>;
}

void mapToRank(Warp& warp, const Instruction& in, Mask lanes)
{
    forLanes(lanes, [&](int lane) {
        const uint64_t rank = static_cast<uint32_t>(warp.get(in.operands[2], lane));
        const uint64_t mark = rank == warp.block.rank ? 0 : std::min<uint64_t>(rank + 1, 0x7f);
        warp.set(in.operands[0], lane, (warp.get(in.operands[1], lane) & ~uint64_t{0xff000000}) | (mark << 24));
    });
}

Handler decodeMapping(Decoder& d)
{
    d.takeSpace();
    const Type type = d.takeType();
    d.operands({type, type, b32});
    return mapToRank;
}

} // namespace moves

std::span<const Family> moveInstructions()
{
    using namespace moves;
    static constexpr auto all = std::to_array<Family>({{"mov", decodeMove},
                                                       {"selp", decodeSelection},
                                                       {"cvta", decodeAddress},
                                                       {"isspacep", decodeSpaceTest},
                                                       {"mapa", decodeMapping}});
    return all;
}

} // namespace tilescope::simulator
