// Asynchronous copies: cp.async, and the bulk and tensor copies of TMA.

#include "debugger/simulator/instructions/decoder.h"
#include "debugger/simulator/instructions/tensor_map.h"

#include <algorithm>
#include <numeric>

namespace tilescope::simulator {
namespace copies {

enum Option : int8_t { Bytes, Dimensions, Reduces, Multicasts, Im2col, IsCached };

/// The rest of its bytes are zeros.
uint32_t bytesWanted(const Warp& warp, const Instruction& in, int lane)
{
    const auto bytes = static_cast<uint32_t>(in.options[Bytes]);
    const uint64_t given = in.operands.size() > 4 ? static_cast<uint32_t>(warp.get(in.operands[4], lane)) : bytes;
    const bool isFlag = in.operands.size() > 4 && in.operands[4].isPredicate;
    return static_cast<uint32_t>(isFlag ? (1 - given) * bytes : std::min<uint64_t>(given, bytes));
}

void countCopy(Warp& warp, const Instruction& in, Mask lanes)
{
    requests::Request from{{}, 0, static_cast<uint32_t>(in.options[Bytes])};
    requests::Request to{{}, lanes, from.bytes};
    std::array<uint32_t, warpSize> wanted{};
    forLanes(lanes, [&](int lane) {
        const auto at = static_cast<size_t>(lane);
        wanted[at] = bytesWanted(warp, in, lane);
        from.lanes |= Mask{wanted[at] > 0} << lane;
        from.addresses[at] = addressAt(warp, in, 2, lane);
        to.addresses[at] = addressAt(warp, in, 0, lane);
    });
    warp.meter->noteCopy(warp.indexOf(in), from, to, wanted, in.options[IsCached] != 0);
}

void copyAsync(Warp& warp, const Instruction& in, Mask lanes)
{
    if (warp.meter)
        countCopy(warp, in, lanes);
    const auto bytes = static_cast<uint32_t>(in.options[Bytes]);
    Backlog& backlog = warp.backlog(Unit::Copies);
    Accessor reader(warp, in, Unit::Copies);
    Accessor writer(warp, in, Unit::Copies);
    forLanes(lanes, [&](int lane) {
        const uint32_t wanted = bytesWanted(warp, in, lane);
        const Spot from = wanted == 0
                              ? Spot()
                              : reader.locate(Space::Global, addressAt(warp, in, 2, lane), wanted, bytes, lane, false);
        const uint32_t origin = from ? reader.read(from) : 0;
        if (const Spot to = writer.locate(Space::Shared, addressAt(warp, in, 0, lane), bytes, bytes, lane, true)) {
            writer.write(to, nullptr, origin);
            backlog.copies.push_back({to.bytes, from.bytes, from.size, bytes - from.size, backlog.committed + 1});
        }
    });
}

/// Some bytes of a bulk copy. Those that are not `isInside` their tensor are filled, or left out.
struct Piece {
    uint64_t shared;
    uint64_t other;
    uint32_t bytes;
    bool isInside = true;
};

struct Plan {
    std::vector<Piece> pieces;
    Type type{};
    bool fillsWithNan = false;
    bool roundsToTf32 = false;
};

constexpr size_t sharedAt = 0, otherAt = 2, sizeAt = 4; ///< Among the operands. An mbarrier and a mask may follow.

Type typeOfElement(uint8_t element)
{
    using enum Type::Class;
    constexpr auto types = std::to_array<Type>({{Unsigned, 8},
                                                {Unsigned, 16},
                                                {Unsigned, 32},
                                                {Signed, 32},
                                                {Unsigned, 64},
                                                {Signed, 64},
                                                {Float, 16, f16},
                                                singleType,
                                                singleType,
                                                {Float, 64, f64},
                                                {Float, 16, bf16},
                                                singleType,
                                                singleType});
    if (element >= types.size())
        throw Unmodelled("the tensor map's type is not modelled");
    return types.at(element);
}

void addRow(Plan& plan, const TensorMap& map, uint64_t shared, uint64_t rowStart, int64_t first, bool isInside)
{
    const int64_t width = plan.type.bits / 8;
    const int64_t rowBytes = map.box[0] * width;
    const int64_t from = isInside ? std::clamp<int64_t>(-first * width, 0, rowBytes) : 0;
    const int64_t to = isInside ? std::clamp<int64_t>((map.sizes[0] - first) * width, from, rowBytes) : 0;
    for (int64_t at = 0; at < rowBytes;) {
        const int64_t end = std::min(map.swizzle != 0 ? at / 16 * 16 + 16 : rowBytes, at < from ? from
                                                                                      : at < to ? to
                                                                                                : rowBytes);
        plan.pieces.push_back({swizzled(shared + static_cast<uint64_t>(at), map.swizzle),
                               rowStart + static_cast<uint64_t>(first * width + at), static_cast<uint32_t>(end - at),
                               at >= from && at < to});
        at = end;
    }
}

using Coordinates = std::array<int64_t, TensorMap::mostDimensions>;

void toNextRow(const TensorMap& map, const Coordinates& start, Coordinates& place, bool isIm2col)
{
    for (size_t axis = 1; axis <= map.lastDimension; ++axis) {
        place.at(axis) += map.steps.at(axis);
        if (axis == map.lastDimension
            || place.at(axis) < (isIm2col ? int64_t{map.sizes.at(axis)} + map.upper.at(axis - 1)
                                          : start.at(axis) + map.box.at(axis)))
            return;
        place.at(axis) = isIm2col ? map.lower.at(axis - 1) : start.at(axis);
    }
}

Plan planTensor(Warp& warp, const Instruction& in, int lane)
{
    const auto dimensions = static_cast<size_t>(in.options[Dimensions]);
    Accessor accessor(warp, in);
    const Spot spot = accessor.locate(Space::Generic, addressAt(warp, in, otherAt, lane), 128, 64, lane, false);
    uint64_t shared = addressAt(warp, in, sharedAt, lane);
    if (!spot || !accessor.locate(Space::Shared, shared, 16, 128, lane, in.space == Space::Shared))
        throw Abort();
    TensorMap map;
    std::memcpy(&map, spot.bytes, sizeof map);
    Plan plan{{}, typeOfElement(map.element), map.fillsWithNan != 0, map.element >= TensorMap::Tf32};
    const bool isIm2col = in.options[Im2col] != 0;
    uint64_t rows = 1;
    Coordinates start{};
    for (size_t axis = 0; axis < dimensions; ++axis) {
        const uint32_t box = map.box.at(axis);
        if ((!isIm2col && box == 0) || box > 1024 || map.interleave != 0 || map.swizzle > 3
            || map.lastDimension + 1U != dimensions)
            throw Unmodelled("the tensor map is not valid, or has an interleave");
        map.steps.at(axis) = std::max(map.steps.at(axis), 1U);
        rows *= axis == 0 ? 1 : isIm2col ? (axis == 1 ? box : 1) : (box - 1) / map.steps.at(axis) + 1;
        start.at(axis) = static_cast<int32_t>(warp.get(in.operands[sizeAt + axis], lane));
    }
    const uint64_t pitch =
        map.swizzle != 0 ? 16U << map.swizzle : map.box[0] * static_cast<uint64_t>(plan.type.bits / 8);
    if (rows > 1 << 16 || rows * pitch > 1 << 20)
        throw Unmodelled("the tensor map's box is larger than any shared memory");
    Coordinates shifts{};
    for (size_t axis = 1; isIm2col && axis + 1 < dimensions; ++axis)
        shifts.at(axis) = static_cast<uint16_t>(warp.get(in.operands[sizeAt + dimensions + 1 + axis], lane));
    for (Coordinates place = start; rows-- > 0; shared += pitch) {
        uint64_t rowStart = map.address;
        bool isInside = true;
        for (size_t axis = 1; axis < dimensions; ++axis) {
            const int64_t at = place.at(axis) + shifts.at(axis);
            isInside = isInside && at >= 0 && at < map.sizes.at(axis);
            rowStart += static_cast<uint64_t>(at) * map.strides.at(axis - 1);
        }
        addRow(plan, map, shared, rowStart, start[0], isInside);
        toNextRow(map, start, place, isIm2col);
    }
    return plan;
}

Plan planOf(Warp& warp, const Instruction& in, int lane)
{
    if (in.options[Dimensions] > 0)
        return planTensor(warp, in, lane);
    return {{{addressAt(warp, in, sharedAt, lane), addressAt(warp, in, otherAt, lane),
              static_cast<uint32_t>(warp.get(in.operands[sizeAt], lane))}},
            in.type};
}

void countPlan(Warp& warp, const Instruction& in, const Plan& plan, bool isStore)
{
    if (!warp.meter || (!isStore && in.sourceType.bits != 64))
        return;
    std::vector<ByteRun> runs;
    for (const Piece& piece : plan.pieces) {
        if (piece.isInside && !runs.empty() && runs.back().end == piece.other)
            runs.back().end += piece.bytes;
        else if (piece.isInside && piece.bytes > 0)
            runs.push_back({piece.other, piece.other + piece.bytes});
    }
    warp.meter->noteBulkCopy(warp.indexOf(in), runs, !isStore || in.options[Reduces] >= 0, isStore);
}

uint32_t alignmentOf(const Instruction& in)
{
    return in.options[Dimensions] > 0 ? 1 : 16;
}

void loadInto(Warp& warp, const Instruction& in, int lane, const Plan& plan, std::optional<uint32_t> rank)
{
    static const std::vector<uint16_t> nans(1024, 0x7ff7); // the pattern that Hopper fills with
    const auto placed = [rank](uint64_t address) {
        return rank ? (address & 0xffffff) | ((*rank + 1) << 24) : address;
    };
    const size_t mbarrierAtOperand = sizeAt + static_cast<size_t>(std::max<int64_t>(in.options[Dimensions], 1));
    Mbarrier* mbarrier =
        mbarrierAt(warp, in,
                   Accessor(warp, in).locate(Space::Shared, placed(addressAt(warp, in, mbarrierAtOperand, lane)), 8, 8,
                                             lane, true));
    if (!mbarrier)
        throw Abort();
    // If those before it end the phase, this copy belongs to the next.
    const auto add = [](int64_t sum, const Mbarrier::Transfer& each) { return sum + each.bytes; };
    if (mbarrier->pending == 0
        && mbarrier->pendingBytes
               <= std::accumulate(mbarrier->transfers.begin(), mbarrier->transfers.end(), int64_t{0}, add))
        mbarrier->receive();
    Accessor reader(warp, in, mbarrier->agent, mbarrier->epoch());
    Accessor writer(warp, in, mbarrier->agent, mbarrier->epoch());
    Mbarrier::Transfer& transfer = mbarrier->transfers.emplace_back();
    for (const Piece& piece : plan.pieces) {
        transfer.bytes += piece.bytes;
        const Spot from = piece.isInside ? reader.locate(in.sourceType.bits == 64 ? Space::Global : Space::Shared,
                                                         piece.other, piece.bytes, alignmentOf(in), lane, false)
                                         : Spot();
        const uint32_t origin = from ? reader.read(from) : 0;
        if (const Spot to =
                writer.locate(Space::Shared, placed(piece.shared), piece.bytes, alignmentOf(in), lane, true)) {
            writer.write(to, nullptr, origin);
            const std::byte* source = from                ? from.bytes
                                      : plan.fillsWithNan ? reinterpret_cast<const std::byte*>(nans.data())
                                                          : nullptr;
            transfer.copies.push_back(
                {to.bytes, source, source ? piece.bytes : 0, source ? 0 : piece.bytes, 0, plan.roundsToTf32});
        }
    }
}

void loadBulk(Warp& warp, const Instruction& in, Mask lanes)
{
    forLanes(lanes, [&](int lane) {
        const Plan plan = planOf(warp, in, lane);
        countPlan(warp, in, plan, false);
        if (in.options[Multicasts] == 0 || warp.cluster.blocks.size() == 1)
            return loadInto(warp, in, lane, plan, std::nullopt);
        forLanes(warp.get(in.operands.back(), lane) & 0xffff, [&](int rank) { loadInto(warp, in, lane, plan, rank); });
    });
}

void storeBulk(Warp& warp, const Instruction& in, Mask lanes)
{
    Backlog& backlog = warp.backlog(Unit::BulkStores);
    Accessor reader(warp, in, Unit::BulkStores);
    Accessor writer(warp, in, Unit::BulkStores);
    forLanes(lanes, [&](int lane) {
        const Plan plan = planOf(warp, in, lane);
        countPlan(warp, in, plan, true);
        const auto width = static_cast<uint32_t>(plan.type.bits / 8);
        for (const Piece& piece : plan.pieces) {
            const Spot from =
                piece.isInside ? reader.locate(Space::Shared, piece.shared, piece.bytes, alignmentOf(in), lane, false)
                               : Spot();
            const Spot to =
                from ? writer.locate(Space::Global, piece.other, piece.bytes, alignmentOf(in), lane, true) : Spot();
            if (!to)
                continue;
            writer.write(to, from.bytes, reader.read(from),
                         in.options[Reduces] < 0 ? Access::Use::Write : Access::Use::Atomic);
            if (in.options[Reduces] < 0)
                backlog.copies.push_back({to.bytes, from.bytes, piece.bytes, 0, backlog.committed + 1});
            for (uint32_t at = 0; in.options[Reduces] >= 0 && at + width <= piece.bytes; at += width) {
                std::array<uint64_t, 2> values{};
                std::memcpy(values.data(), to.bytes + at, width);
                std::memcpy(&values[1], from.bytes + at, width);
                values[0] = reduce(static_cast<Reduction>(in.options[Reduces]), plan.type, values[0], values[1], false);
                std::memcpy(to.bytes + at, values.data(), width);
            }
        }
    });
}

template<Unit unit>
Handler decodeGroup(Decoder& d)
{
    d.take("read");
    const int form = d.takeOne({"commit_group", "wait_group", "wait_all"});
    d.instruction.options = {form != 1 ? 1 : 0, form == 0 ? -1 : form == 1 ? d.literal(0) & 0xffff : 0};
    return form < 0 ? nullptr : +[](Warp& warp, const Instruction& in, Mask) {
        warp.backlog(unit).committed += static_cast<uint32_t>(in.options[0]);
        if (in.options[1] >= 0)
            warp.await(unit, static_cast<uint32_t>(in.options[1]));
    };
}

Handler decodeBulk(Decoder& d)
{
    Instruction& in = d.instruction;
    const bool reduces = d.take("reduce");
    d.ignore({"tile", "noftz", "bulk_group", "mbarrier::complete_tx::bytes"});
    in.options = {0, d.take("tensor") ? d.takeOne({"1d", "2d", "3d", "4d", "5d"}) + 1 : 0,
                  reduces ? static_cast<int64_t>(takeReduction(d)) : -1, d.take("multicast::cluster") ? 1 : 0,
                  d.take("im2col") ? 1 : 0};
    in.space = d.takeSpace();
    const Space source = d.takeSpace();
    const bool loads = in.space == Space::Shared;
    const auto dimensions = static_cast<size_t>(in.options[Dimensions]);
    d.require(loads ? !reduces && (source == Space::Global || source == Space::Shared)
                    : in.space == Space::Global && source == Space::Shared);
    in.type = reduces && dimensions == 0 ? d.takeType() : b32;
    in.sourceType = source == Space::Global ? b64 : b32;
    d.require(in.type.bits >= 16);
    const Term& other = d.term(loads ? 1 : 0);
    d.addressWithOffset(d.term(loads ? 0 : 1), Space::Shared);
    d.addressWithOffset(other, dimensions > 0 ? Space::Generic : loads ? source : in.space);
    if (dimensions > 0) {
        d.require(other.parts.size() == 2 && std::max<size_t>(other.parts[1].parts.size(), 1) == dimensions);
        for (const Term& coordinate : dimensions == 1 ? std::span(&other.parts[1], 1) : std::span(other.parts[1].parts))
            d.source(coordinate, b32);
    } else {
        d.source(d.term(2), b32);
    }
    const size_t next = dimensions > 0 ? 2 : 3;
    if (loads)
        d.addressWithOffset(d.term(next), Space::Shared);
    if (in.options[Im2col] != 0) {
        d.require(loads && d.elements(next + 1).size() + 2 == dimensions);
        for (const Term& shift : d.elements(next + 1))
            d.source(shift, b32);
    }
    if (loads && in.options[Multicasts] != 0)
        d.source(d.term(next + 1 + static_cast<size_t>(in.options[Im2col])), b32);
    in.address = otherAt;
    in.role = loads ? Instruction::Role::Other : Instruction::Role::Write;
    if (!loads)
        d.names.noteWrite(Space::Global, 1, 1); // a tensor may end anywhere
    if (reduces)
        d.names.noteOrderSensitive();
    return loads ? loadBulk : storeBulk;
}

Handler decodeCopy(Decoder& d)
{
    if (!d.take("async") || d.take("mbarrier"))
        return nullptr;
    const bool isCached = d.take("ca");
    d.ignoreCacheHints();
    const bool isBulk = d.take("bulk");
    if (d.take("prefetch")) {
        while (d.takeStarting("")) {
        }
        return [](Warp&, const Instruction&, Mask) {};
    }
    if (const Handler handler = isBulk ? decodeGroup<Unit::BulkStores>(d) : decodeGroup<Unit::Copies>(d))
        return handler;
    if (isBulk)
        return decodeBulk(d);
    const int64_t bytes = d.instruction.options[Bytes] = d.literal(2);
    d.instruction.options[IsCached] = isCached ? 1 : 0;
    d.require(d.takeSpace() == Space::Shared && d.takeSpace() == Space::Global
              && (bytes == 4 || bytes == 8 || bytes == 16));
    d.addressWithOffset(d.term(0), Space::Shared);
    d.addressWithOffset(d.term(1), Space::Global);
    // What follows is a size, a flag, or the 64 bits of a cache policy.
    const Operand more =
        d.operandCount() > 3 && d.term(3).form == Term::Form::Name ? d.names.find(d.term(3).name).operand : Operand();
    if (d.operandCount() > 3 && !more.isWide)
        d.source(d.term(3), more.isPredicate ? predicateType : b32);
    return copyAsync;
}

void replaceField(Warp& warp, const Instruction& in, Mask lanes)
{
    forLanes(lanes, [&](int lane) {
        const Spot spot = Accessor(warp, in).locate(in.space, addressOf(warp, in, 0, lane), 128, 128, lane, true);
        const uint64_t value = warp.get(in.operands[1], lane);
        if (spot)
            std::memcpy(spot.bytes + in.options[0], &value, static_cast<size_t>(in.options[1]));
    });
}

void copyMap(Warp& warp, const Instruction& in, Mask lanes)
{
    if (!warp.gather(lanes))
        return;
    const int lane = std::countr_zero(lanes);
    Accessor accessor(warp, in);
    const Spot to = accessor.locate(Space::Global, addressAt(warp, in, 0, lane), 128, 128, lane, true);
    if (const Spot from = accessor.locate(Space::Shared, addressAt(warp, in, 2, lane), 128, 128, lane, false);
        from && to)
        std::memcpy(to.bytes, from.bytes, 128);
}

Handler decodeTensorMap(Decoder& d)
{
    if (d.take("cp_fenceproxy")) {
        while (d.takeStarting("")) {
        }
        d.addressWithOffset(d.term(0), Space::Global);
        d.addressWithOffset(d.term(1), Space::Shared);
        return copyMap;
    }
    struct Field {
        size_t offset;
        size_t bytes;
        int64_t count = 1;
    };
    constexpr auto fields = std::to_array<Field>({{offsetof(TensorMap, address), 8},
                                                  {offsetof(TensorMap, lastDimension), 1},
                                                  {offsetof(TensorMap, element), 1},
                                                  {offsetof(TensorMap, interleave), 1},
                                                  {offsetof(TensorMap, swizzle), 1},
                                                  {offsetof(TensorMap, fillsWithNan), 1},
                                                  {offsetof(TensorMap, box), 4, 5},
                                                  {offsetof(TensorMap, sizes), 4, 5},
                                                  {offsetof(TensorMap, steps), 4, 5},
                                                  {offsetof(TensorMap, strides), 8, 4}});
    const int index = d.takeOne({"global_address", "rank", "elemtype", "interleave_layout", "swizzle_mode", "fill_mode",
                                 "box_dim", "global_dim", "element_stride", "global_stride"});
    d.require(d.take("replace") && d.take("tile") && d.take("b1024") && index >= 0);
    const Field field = fields.at(static_cast<size_t>(index));
    const int64_t axis = field.count > 1 ? d.literal(1) : 0;
    d.require(axis >= 0 && axis < field.count);
    d.instruction.options = {static_cast<int64_t>(field.offset) + axis * static_cast<int64_t>(field.bytes),
                             static_cast<int64_t>(field.bytes)};
    d.instruction.space = d.takeSpace();
    d.address(d.term(0), d.instruction.space);
    d.source(d.term(d.operandCount() - 1), d.takeType());
    return replaceField;
}

} // namespace copies

std::span<const Family> copyInstructions()
{
    static constexpr auto all =
        std::to_array<Family>({{"cp", copies::decodeCopy}, {"tensormap", copies::decodeTensorMap}});
    return all;
}

} // namespace tilescope::simulator
