// Loads, stores and atomics.

#include "debugger/simulator/instructions/lanewise.h"

#include <algorithm>
#include <cmath>

namespace tilescope::simulator {
namespace memory {

using Use = Access::Use;
enum Option : int8_t { IsShared, Releases, Which, Count, FlushesSum };

constexpr size_t widestAccess = 32;

/// What a whole warp moves with one instruction, lane after lane.
template<typename Element>
using Staged = std::array<Element, warpSize * widestAccess / sizeof(Element)>;

template<typename Word, typename Element>
void setEach(Warp& warp, Operand result, const Element* first, size_t stride, Mask lanes)
{
    std::array<Word, warpSize> words; // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (size_t lane = 0; lane < warpSize; ++lane)
        words[lane] = static_cast<Word>(first[lane * stride]); // NOLINT(bugprone-signed-char-misuse)
    warp.setAll(result, words, lanes);
}

template<typename Element>
void setLoaded(Warp& warp, Operand result, const Element* first, size_t stride, Mask lanes)
{
    result.isWide ? setEach<uint64_t>(warp, result, first, stride, lanes)
                  : setEach<uint32_t>(warp, result, first, stride, lanes);
}

void loadParameter(Warp& warp, const Instruction& in, Mask lanes)
{
    const auto width = static_cast<uint32_t>(in.type.bits / 8);
    const Spot spot = Accessor(warp, in).locate(Space::Parameter, in.offset, width * in.results, width,
                                                std::countr_zero(lanes), false);
    for (size_t index = 0; spot && index < in.results; ++index) {
        uint64_t value = 0;
        std::memcpy(&value, spot.bytes + index * width, width);
        value = in.type.extend(value);
        setLoaded(warp, in.operands[index], &value, 0, lanes);
    }
}

/// Calls `act(spot, lanes)` once for as many lanes as have their bytes in a row. The spot is null for one that strays.
template<typename Act>
void forRuns(Accessor& accessor, const Warp& warp, const Instruction& in, Mask lanes, uint32_t size, bool isWrite,
             Act act)
{
    for (Mask left = lanes; left != 0;) {
        const int first = std::countr_zero(left);
        const uint64_t start = addressOf(warp, in, in.address, first);
        uint32_t count = 1;
        for (const auto most = static_cast<uint32_t>(std::countr_one(left >> first));
             count < most && addressOf(warp, in, in.address, first + static_cast<int>(count)) == start + count * size;)
            ++count;
        Spot spot = count > 1 ? accessor.locateRun(in.space, start, size, count, first) : Spot();
        count = spot ? count : 1;
        spot = spot ? spot : accessor.locate(in.space, start, size, size, first, isWrite);
        spot.lane = first;
        act(spot, count);
        left &= ~((allLanes >> (warpSize - count)) << first);
    }
}

template<typename Element>
void load(Warp& warp, const Instruction& in, Mask lanes)
{
    constexpr auto width = static_cast<uint32_t>(sizeof(Element));
    const uint32_t size = width * in.results;
    const Use use = in.options[IsShared] != 0 ? Use::AtomicRead : Use::Read;
    if (warp.meter)
        warp.meter->noteAccess(warp, in, lanes, size, Meter::Use::Load);
    Accessor accessor(warp, in);
    std::array<Taint, widestAccess / width> taints{};
    Staged<Element> staged; // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::memset(staged.data(), 0xff, warpSize * size);

    // Often all lanes want the same value, and then the first reads for all.
    const int first = std::countr_zero(lanes);
    bool isUniform = in.space == Space::Global || in.space == Space::Shared;
    for (int lane = warpSize - 1; isUniform && lane > first; --lane)
        isUniform = ((lanes >> lane) & 1) == 0
                    || addressOf(warp, in, in.address, lane) == addressOf(warp, in, in.address, first);
    forRuns(
        accessor, warp, in, isUniform ? Mask{1} << first : lanes, size, false, [&](const Spot& spot, uint32_t count) {
            if (!spot)
                return;
            std::memcpy(&staged[isUniform ? 0 : static_cast<size_t>(spot.lane) * in.results], spot.bytes, spot.size);
            for (uint32_t index = 0, suspects = accessor.read(spot, use) != 0 ? count * in.results : 0;
                 index < suspects; ++index) {
                const Spot element = spot.part(index * width, width);
                if (const uint32_t origin = accessor.read(element, use))
                    taints.at(index % in.results) =
                        taints.at(index % in.results) | Taint{isUniform ? lanes : Mask{1} << element.lane, origin};
            }
        });
    for (size_t index = 0; index < in.results; ++index) {
        setLoaded(warp, in.operands[index], &staged[index], isUniform ? 0 : in.results, lanes);
        warp.setTaint(in.operands[index], taints.at(index), lanes);
    }
    if (use == Use::AtomicRead)
        accessor.acquire();
}

template<typename Element>
void store(Warp& warp, const Instruction& in, Mask lanes)
{
    constexpr auto width = static_cast<uint32_t>(sizeof(Element));
    const auto elements = static_cast<uint32_t>(in.operands.size() - 1);
    const uint32_t size = width * elements;
    const Use use = in.options[IsShared] != 0 ? Use::Atomic : Use::Write;
    if (warp.meter)
        warp.meter->noteAccess(warp, in, lanes, size, Meter::Use::Store);
    Mask tainted = 0;
    Staged<Element> staged; // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (size_t index = 0; index < elements; ++index) {
        const Operand source = in.operands[index + 1];
        tainted |= warp.taintOf(source).lanes;
        for (int lane = 0; lane < warpSize; ++lane)
            staged[static_cast<size_t>(lane) * elements + index] = static_cast<Element>(warp.get(source, lane));
    }
    Accessor accessor(warp, in);
    if (use == Use::Atomic)
        accessor.release(in.options[Releases] != 0);
    const auto storeLane = [&](const Spot& spot) {
        const Element* values = &staged[static_cast<size_t>(spot.lane) * elements];
        const bool isTainted = ((tainted >> spot.lane) & 1) != 0;
        for (uint32_t index = 0; isTainted && index < elements; ++index) {
            const uint32_t origin = warp.taintOf(in.operands[index + 1]).at(spot.lane);
            if (!spot.view)
                accessor.write(spot.part(index * width, width), &values[index], origin, use);
            else if (origin != 0)
                accessor.checkResult(spot.part(index * width, width), &values[index], origin);
        }
        if (!isTainted || spot.view)
            accessor.write(spot, values, 0, use);
        std::memcpy(spot.bytes, values, size);
    };
    forRuns(accessor, warp, in, lanes, size, true, [&](const Spot& spot, uint32_t count) {
        const auto reserved = spot.view ? warp.device.reserve(spot.bytes, spot.size) : Device::Reservation();
        // A lane that writes what is there already races with less, so it must be told from the others.
        const Element* values = &staged[static_cast<size_t>(spot.lane) * elements];
        uint32_t unchanged = 0;
        for (uint32_t lane = 0; spot && lane < count; ++lane)
            unchanged += std::memcmp(spot.bytes + lane * size, values + lane * elements, width) == 0 ? 1 : 0;
        if (spot && tainted == 0 && (unchanged == 0 || std::memcmp(spot.bytes, values, spot.size) == 0)) {
            accessor.write(spot, values, 0, use);
            std::memcpy(spot.bytes, values, spot.size);
            return;
        }
        for (uint32_t lane = 0; spot && lane < count; ++lane)
            storeLane(spot.part(lane * size, size));
    });
}

/// Returns how many elements it moves.
size_t decodeAccess(Decoder& d, size_t valuesAt)
{
    Instruction& in = d.instruction;
    const int order = d.takeOne({"volatile", "relaxed", "acquire", "release", "acq_rel", "mmio"});
    in.options[IsShared] = order >= 0 ? 1 : 0;
    in.options[Releases] = order == 3 || order == 4 ? 1 : 0;
    d.ignore({"weak", "relaxed", "cta", "cluster", "gpu", "sys", "v2", "v4", "v8"});
    d.ignoreCacheHints();
    in.space = d.takeSpace();
    in.type = d.takeType();
    const size_t count = d.elements(valuesAt).size();
    d.require(in.type.bits >= 8 && std::has_single_bit(count)
              && count * static_cast<size_t>(in.type.bits) <= 8 * widestAccess);
    if (in.space <= Space::Global && (order >= 0 || (d.opcode() != "ld" && d.opcode() != "st" && d.opcode() != "ldu")))
        d.names.noteOrderSensitive();
    return count;
}

Handler decodeLoad(Decoder& d)
{
    Instruction& in = d.instruction;
    decodeAccess(d, 0);
    for (const Term& result : d.elements(0))
        d.result(result, in.type, true);
    d.address(d.term(1), in.space);
    in.role = Instruction::Role::Load;
    if (in.space == Space::Parameter && d.term(1).parts.front().form == Term::Form::Name
        && in.operands.back().isConstant)
        return loadParameter;
    in.tracksOrigins = true;
    switch (in.type.bits) {
    case 8:
        return in.type.isSigned() ? load<int8_t> : load<uint8_t>;
    case 16:
        return in.type.isSigned() ? load<int16_t> : load<uint16_t>;
    case 32:
        return in.type.isSigned() ? load<int32_t> : load<uint32_t>;
    default:
        return load<uint64_t>;
    }
}

/// `st.async` is made at once, and then counts at the mbarrier of the block that it went to.
void signalBytes(Warp& warp, const Instruction& in, Mask lanes)
{
    const auto width = static_cast<uint32_t>(in.type.bits / 8);
    const auto count = static_cast<uint32_t>(in.operands.size() - 4);
    forLanes(lanes, [&](int lane) {
        Accessor finder(warp, in);
        Mbarrier* mbarrier =
            mbarrierAt(warp, in, finder.locate(in.space, addressAt(warp, in, 2, lane), 8, 8, lane, true));
        const Spot spot =
            finder.locate(in.space, addressAt(warp, in, 0, lane), width * count, width * count, lane, true);
        if (!mbarrier || !spot)
            return;
        Accessor(warp, in, mbarrier->agent, mbarrier->epoch()).write(spot, nullptr, 0);
        for (uint32_t index = 0; index < count; ++index) {
            const uint64_t value = warp.get(in.operands[4 + index], lane);
            std::memcpy(spot.bytes + index * width, &value, width);
        }
        warp.release(mbarrier->arrived);
        mbarrier->pendingBytes -= spot.size;
        mbarrier->arrive(0);
    });
}

Handler decodeStore(Decoder& d)
{
    Instruction& in = d.instruction;
    decodeAccess(d, 1);
    const bool isAsync = d.take("async") && d.take("mbarrier::complete_tx::bytes");
    if (isAsync) {
        d.addressWithOffset(d.term(0), in.space);
        d.addressWithOffset(d.term(2), in.space);
    } else {
        d.address(d.term(0), in.space);
    }
    for (const Term& source : d.elements(1))
        d.source(source, in.type, true);
    in.role = Instruction::Role::Write;
    d.names.noteWrite(in.space, static_cast<size_t>(in.type.bits / 8), d.elements(1).size());
    if (isAsync)
        return signalBytes;
    return in.type.bits == 8    ? store<uint8_t>
           : in.type.bits == 16 ? store<uint16_t>
           : in.type.bits == 32 ? store<uint32_t>
                                : store<uint64_t>;
}

void atomically(Warp& warp, const Instruction& in, Mask lanes)
{
    const auto width = static_cast<uint32_t>(in.type.bits / 8);
    const auto count = static_cast<uint32_t>(in.options[Count]);
    const auto reduction = static_cast<Reduction>(in.options[Which]);
    if (warp.meter)
        warp.meter->noteAccess(warp, in, lanes, width * count, Meter::Use::Atomic);
    Accessor accessor(warp, in);
    accessor.release(in.options[Releases] != 0);
    Taint taint;
    forLanes(lanes, [&](int lane) {
        const Spot whole =
            accessor.locate(in.space, addressOf(warp, in, in.address, lane), width * count, width * count, lane, true);
        for (uint32_t index = 0; index < count; ++index) {
            uint64_t old = whole ? 0 : UINT64_MAX;
            if (const Spot spot = whole ? whole.part(index * width, width) : Spot()) {
                const Operand operand = in.operands[in.address + 1 + index];
                const uint64_t given = warp.get(operand, lane);
                std::memcpy(&old, spot.bytes, width);
                const uint32_t before = accessor.read(spot, Use::AtomicRead);
                // What was never written could have won.
                const bool keepsOld = reduction == Reduction::Swap
                                          ? old != in.type.extend(given)
                                          : (reduction == Reduction::Min || reduction == Reduction::Max) && before != 0
                                                && before < byRace;
                const uint64_t value =
                    keepsOld ? old
                    : reduction == Reduction::Swap
                        ? warp.get(in.operands.back(), lane)
                        : reduce(reduction, in.type, old, given, spot.view && in.options[FlushesSum] != 0);
                const uint32_t added = warp.taintOf(operand).at(lane);
                accessor.write(spot, &value, added != 0 || reduction == Reduction::Exchange ? added : before,
                               Use::Atomic);
                std::memcpy(spot.bytes, &value, width);
                taint = before != 0 ? Taint{taint.lanes | (Mask{1} << lane), before} : taint;
            }
            if (in.results > 0)
                warp.set(in.operands[index], lane, old);
        }
    });
    for (size_t index = 0; index < in.results; ++index)
        warp.setTaint(in.operands[index], taint, lanes);
    if (in.results > 0)
        accessor.acquire();
}

Handler decodeAtomic(Decoder& d)
{
    Instruction& in = d.instruction;
    const size_t addressAt = d.opcode() == "atom" ? 1 : 0;
    const size_t count = decodeAccess(d, addressAt + 1);
    const Reduction reduction = takeReduction(d);
    in.options[Which] = static_cast<int64_t>(reduction);
    in.options[Count] = static_cast<int64_t>(count);
    in.options[FlushesSum] = !d.take("noftz") && in.type == singleType ? 1 : 0;
    for (const Term& result : addressAt == 1 ? d.elements(0) : std::span<const Term>())
        d.result(result, in.type);
    d.require(in.results == addressAt * count);
    d.address(d.term(addressAt), in.space);
    for (const Term& source : d.elements(addressAt + 1))
        d.source(source, in.type);
    if (reduction == Reduction::Swap)
        d.source(d.term(3), in.type);
    in.role = Instruction::Role::Write;
    in.tracksOrigins = true;
    d.names.noteWrite(in.space, static_cast<size_t>(in.type.bits / 8), 1);
    return atomically;
}

void doNothing(Warp& /*warp*/, const Instruction& /*in*/, Mask /*lanes*/) {}

Handler decodeHint(Decoder& d)
{
    while (d.takeStarting("")) {
    }
    return doNothing;
}

Handler decodeFence(Decoder& d)
{
    const bool isOfProxy = d.take("proxy") || d.take("mbarrier_init");
    decodeHint(d);
    return isOfProxy ? doNothing : +[](Warp& warp, const Instruction&, Mask) { warp.cluster.hasFenced = true; };
}

} // namespace memory

Reduction takeReduction(Decoder& decoder)
{
    const int index = decoder.takeOne({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"});
    decoder.require(index >= 0);
    return static_cast<Reduction>(index);
}

uint64_t reduce(Reduction reduction, Type type, uint64_t old, uint64_t value, bool flushes)
{
    if (type.isFloat() && reduction <= Reduction::Max) {
        const Format& format = type.format;
        const auto flushed = [&](uint64_t bits) { return flushes ? format.flushed(bits) : bits; };
        uint64_t packed = 0;
        for (int shift = 0; shift < type.bits; shift += format.bits()) {
            const double a = format.decode(flushed((old >> shift) & (2 * format.signBit() - 1)));
            const double b = format.decode(flushed((value >> shift) & (2 * format.signBit() - 1)));
            packed |= flushed(format.encode(reduction == Reduction::Add   ? a + b
                                            : reduction == Reduction::Min ? std::fmin(a, b)
                                                                          : std::fmax(a, b)))
                      << shift;
        }
        return packed;
    }
    const uint64_t a = type.extend(old);
    const uint64_t b = type.extend(value);
    const bool isLess = type.isSigned() ? static_cast<int64_t>(a) < static_cast<int64_t>(b) : a < b;
    switch (reduction) {
    case Reduction::Add:
        return a + b;
    case Reduction::Min:
        return isLess ? a : b;
    case Reduction::Max:
        return isLess ? b : a;
    case Reduction::And:
        return a & b;
    case Reduction::Or:
        return a | b;
    case Reduction::Xor:
        return a ^ b;
    case Reduction::Inc:
        return isLess ? a + 1 : 0;
    case Reduction::Dec:
        return a == 0 || a > b ? b : a - 1;
    default:
        return b;
    }
}

std::span<const Family> memoryInstructions()
{
    using namespace memory;
    static constexpr auto all = std::to_array<Family>({
        {"ld", decodeLoad},
        {"ldu", decodeLoad},
        {"st", decodeStore},
        {"atom", decodeAtomic},
        {"red", decodeAtomic},
        {"fence", decodeFence},
        {"membar", decodeFence},
        // These change only how fast a kernel runs, or what it may do before an earlier one has ended.
        {"prefetch", decodeHint},
        {"prefetchu", decodeHint},
        {"applypriority", decodeHint},
        {"createpolicy", decodeHint},
        {"nanosleep", decodeHint},
        {"setmaxnreg", decodeHint},
        {"griddepcontrol", decodeHint},
        {"pmevent", decodeHint},
    });
    return all;
}

} // namespace tilescope::simulator
