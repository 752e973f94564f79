// Tensor cores, and the loads and stores of their fragments.

#include "debugger/simulator/instructions/lanewise.h"
#include "debugger/simulator/instructions/tensor_map.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace tilescope::simulator {
namespace matrix {

using Words = std::array<uint32_t, warpSize>;

/// Lane 4r + c of an 8x8 fragment has the elements 2c and 2c + 1 of row r.
Words transposed(const Words& words)
{
    const auto halves = std::bit_cast<std::array<uint16_t, 64>>(words);
    std::array<uint16_t, 64> turned{};
    for (size_t index = 0; index < turned.size(); ++index)
        turned[index] = halves[index % 8 * 8 + index / 8];
    return std::bit_cast<Words>(turned);
}

/// Eight lanes give the rows of each.
void countFragments(Warp& warp, const Instruction& in)
{
    if (warp.meter)
        warp.meter->noteAccess(warp, in, allLanes >> (warpSize - 8 * (in.operands.size() - 1)), 16,
                               Meter::Use::Fragments);
}

void loadFragments(Warp& warp, const Instruction& in, Mask lanes)
{
    if (!warp.gather(lanes))
        return;
    countFragments(warp, in);
    Accessor accessor(warp, in);
    std::array<Words, 4> fragments{};
    std::array<Taint, 4> taints{};
    for (size_t row = 0; row < 8U * in.results; ++row) {
        const auto lane = static_cast<int>(row);
        const Spot spot = accessor.locate(in.space, addressOf(warp, in, in.address, lane), 16, 16, lane, false);
        if (spot)
            std::memcpy(&fragments.at(row / 8).at(row % 8 * 4), spot.bytes, 16);
        if (const uint32_t origin = spot ? accessor.read(spot) : 0)
            taints.at(row / 8) = {taints.at(row / 8).lanes
                                      | (in.options[0] != 0 ? 0x11111111U << (row % 8 / 2) : 0xfU << (row % 8 * 4)),
                                  origin};
    }
    for (size_t index = 0; index < in.results; ++index) {
        Words words = in.options[0] != 0 ? transposed(fragments.at(index)) : fragments.at(index);
        warp.setAll(in.operands[index], words, lanes);
        warp.setTaint(in.operands[index], taints.at(index), lanes);
    }
}

void storeFragments(Warp& warp, const Instruction& in, Mask lanes)
{
    if (!warp.gather(lanes))
        return;
    countFragments(warp, in);
    Accessor accessor(warp, in);
    for (size_t index = 1; index < in.operands.size(); ++index) {
        const Words words = in.options[0] != 0 ? transposed(warp.all<uint32_t>(in.operands[index]))
                                               : warp.all<uint32_t>(in.operands[index]);
        const Taint taint = warp.taintOf(in.operands[index]);
        for (size_t row = 0; row < 8; ++row) {
            const auto lane = static_cast<int>((index - 1) * 8 + row);
            if (const Spot spot = accessor.locate(in.space, addressOf(warp, in, 0, lane), 16, 16, lane, true)) {
                const Mask holders = in.options[0] != 0 ? 0x11111111U << (row / 2) : 0xfU << (row * 4);
                accessor.write(spot, &words.at(row * 4), (taint.lanes & holders) != 0 ? taint.origin : 0);
                std::memcpy(spot.bytes, &words.at(row * 4), 16);
            }
        }
    }
}

void moveFragment(Warp& warp, const Instruction& in, Mask lanes)
{
    if (Words words = transposed(warp.all<uint32_t>(in.operands[1])); warp.gather(lanes))
        warp.setAll(in.operands[0], words, lanes);
}

Handler decodeFragments(Decoder& d)
{
    Instruction& in = d.instruction;
    d.ignore({"sync", "aligned", "x1", "x2", "x4"});
    d.require(d.take("m8n8") && d.take("b16"));
    in.options[0] = d.take("trans") ? 1 : 0;
    in.space = d.takeSpace();
    if (d.opcode() == "movmatrix") {
        d.operands({b32, b32});
        return moveFragment;
    }
    const bool loads = d.opcode() == "ldmatrix";
    d.require(d.elements(loads ? 0 : 1).size() <= 4);
    for (const Term& result : loads ? d.elements(0) : std::span<const Term>())
        d.result(result, b32);
    d.address(d.term(loads ? 1 : 0), in.space);
    for (const Term& source : loads ? std::span<const Term>() : d.elements(1))
        d.source(source, b32);
    in.tracksOrigins = true;
    return loads ? loadFragments : storeFragments;
}

// A product works on 16 rows of a warp. `T` is float, or for integers int32_t. All but the sums are exact in it.

constexpr size_t longestDepth = 64;
constexpr size_t widest = 256;
template<typename T>
using RowsOfA = std::array<std::array<T, longestDepth>, 16>;
template<typename T>
using EightColumns = std::array<std::array<T, 8>, longestDepth>;

enum Option : int8_t { Depth, Saturates, BDiffers, ScalesAndTurns, IsSparse, Selector };

/// The elements that are packed into some words, in their order.
template<typename T, size_t words>
void unpackWords(Type type, const std::array<uint32_t, words>& packed, T* values)
{
    if constexpr (std::is_integral_v<T>) {
        for (size_t index = 0, count = 32 / static_cast<size_t>(type.bits); index < words * count; ++index)
            values[index] =
                static_cast<T>(type.extend(packed[index / count] >> (index % count * static_cast<size_t>(type.bits))));
    } else if (type.bits == 32) {
        for (size_t index = 0; index < words; ++index)
            values[index] = std::bit_cast<float>(packed[index] & 0xffffe000);
    } else if (type.bits == 16) {
        const auto halves = std::bit_cast<std::array<uint16_t, 2 * words>>(packed);
        for (size_t index = 0; type.format == f16 && index < halves.size(); ++index)
            values[index] = fromHalf(halves[index]);
        for (size_t index = 0; type.format != f16 && index < halves.size(); ++index)
            values[index] = fromBfloat(halves[index]);
    } else {
        for (size_t index = 0; index < 4 * words; ++index)
            values[index] = static_cast<float>(type.format.decode((packed[index / 4] >> (index % 4 * 8)) & 0xff));
    }
}

/// Each register holds 8 rows, and 128 bits of each.
template<typename T>
void readRows(const Warp& warp, std::span<const Operand> registers, Type type, RowsOfA<T>& a)
{
    const size_t run = 128 / static_cast<size_t>(type.bits);
    for (size_t index = 0; index < registers.size(); ++index) {
        std::array<T, 256> values; // NOLINT(cppcoreguidelines-pro-type-member-init)
        unpackWords(type, warp.all<uint32_t>(registers[index]), values.data());
        for (size_t row = 0; row < 8; ++row)
            std::copy_n(&values[row * run], run, &a[row + index % 2 * 8][index / 2 * run]);
    }
}

/// A sparse A holds half of each row. Four bits of `places` say where two of its elements stand among four.
template<typename T>
void spreadRows(const Warp& warp, const Instruction& in, Operand places, RowsOfA<T>& a)
{
    const Words words = warp.all<uint32_t>(places);
    const auto bits = static_cast<size_t>(in.sourceType.bits);
    const auto held = static_cast<size_t>(in.options[Depth]) / 2;
    // Of four lanes, those that the selector names have the places of two rows.
    const size_t first = static_cast<size_t>(in.options[Selector]) * held * std::max<size_t>(bits, 16) / 128;
    for (size_t row = 0; row < 16; ++row) {
        const std::array<T, longestDepth> packed = std::exchange(a[row], {});
        for (size_t index = 0; index < held; ++index) {
            const size_t field = bits == 32 ? 2 * index : index;
            const size_t lane = bits == 8 ? field / 16 * 2 + row / 8 : field / 8;
            const size_t shift = bits == 8 ? field % 16 * 2 : field % 8 * 2 + row / 8 * 16;
            const size_t place = field / 2 * 4 + ((words[row % 8 * 4 + (first + lane) % 4] >> shift) & 3);
            a[row][bits == 32 ? place / 2 : place] = packed[index];
        }
    }
}

template<typename T>
void setColumn(EightColumns<T>& b, size_t column, size_t first, const T* values, size_t count)
{
    for (size_t index = 0; index < count; ++index)
        b[first + index][column] = values[index];
}

/// Adds to 16 rows of 8 columns, which take 4 registers, or 2 of halves.
template<typename T>
void accumulate(Warp& warp, const Instruction& in, const RowsOfA<T>& a, const EightColumns<T>& b, const Operand* from,
                const Operand* to)
{
    using Sum = std::conditional_t<std::is_integral_v<T>, int64_t, float>;
    using Row [[gnu::vector_size(8 * sizeof(Sum))]] = Sum;
    const bool areHalves = in.type.format == f16;
    for (size_t half = 0; half < 2; ++half) {
        std::array<Sum, 64> sums{};
        for (size_t side = 0; from && side < 2; ++side) {
            const Words words = warp.all<uint32_t>(from[areHalves ? half : 2 * half + side]);
            for (size_t lane = 0; lane < warpSize; ++lane)
                sums[2 * lane + side] =
                    areHalves ? static_cast<Sum>(fromHalf(words[lane] >> (16 * side))) : fromWord<T>(words[lane]);
        }
        Row rows[8]; // NOLINT(modernize-avoid-c-arrays): a template would drop the attribute
        std::memcpy(rows, sums.data(), sizeof rows);
        for (size_t depth = 0; depth < static_cast<size_t>(in.options[Depth]); ++depth) {
            const std::array<T, 8>& v = b[depth];
            const Row factors{v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]};
#pragma GCC unroll 8
            for (size_t row = 0; row < 8; ++row)
                rows[row] += static_cast<Sum>(a[8 * half + row][depth]) * factors;
        }
        std::memcpy(sums.data(), rows, sizeof rows);
        for (size_t side = 0; side < (areHalves ? 1 : 2); ++side) {
            Words words{};
            for (size_t lane = 0; lane < warpSize; ++lane) {
                const Sum sum = sums[2 * lane + side];
                if constexpr (std::is_integral_v<T>)
                    words[lane] = static_cast<uint32_t>(
                        in.options[Saturates] != 0 ? std::clamp<Sum>(sum, INT32_MIN, INT32_MAX) : sum);
                else
                    words[lane] = areHalves ? toHalf(sum) | (toHalf(sums[2 * lane + 1]) << 16) : toWord(canonical(sum));
            }
            warp.setAll(to[areHalves ? half : 2 * half + side], words, allLanes);
        }
    }
}

/// Unwritten memory holds NaNs, which reach exactly the results that rest on it.
void spreadTaint(Warp& warp, const Instruction& in, uint32_t origin)
{
    for (size_t index = in.results; index < in.operands.size(); ++index)
        origin = warp.taintOf(in.operands[index]).lanes != 0 ? warp.taintOf(in.operands[index]).origin : origin;
    for (size_t index = 0; index < in.results; ++index) {
        Mask spoilt = 0;
        forLanes(origin != 0 && in.type.isFloat() ? allLanes : 0, [&](int lane) {
            spoilt |= Mask{in.type.format.hasNan(warp.get(in.operands[index], lane), 32, origin >= byArithmetic)}
                      << lane;
        });
        warp.setTaint(in.operands[index], {spoilt, origin}, allLanes);
    }
}

/// The type of B, which may differ from that of A in its sign or its format.
Type typeOfB(const Instruction& in)
{
    const Type a = in.sourceType;
    const bool differs = in.options[BDiffers] != 0;
    return !differs      ? a
           : a.isFloat() ? Type{a.kind, 8, a.format == e4m3 ? e5m2 : e4m3}
                         : Type{a.isSigned() ? Type::Class::Unsigned : Type::Class::Signed, a.bits};
}

template<typename T>
TILESCOPE_VECTORISED void multiplyFragments(Warp& warp, const Instruction& in, Mask lanes)
{
    if (!warp.gather(lanes))
        return;
    const size_t run = 128 / static_cast<size_t>(in.sourceType.bits);
    const size_t ofB = static_cast<size_t>(in.options[Depth]) / run;
    RowsOfA<T> a;      // NOLINT(cppcoreguidelines-pro-type-member-init)
    EightColumns<T> b; // NOLINT(cppcoreguidelines-pro-type-member-init)
    const size_t ofA = in.options[IsSparse] != 0 ? ofB : 2 * ofB;
    readRows(warp, std::span(in.operands).subspan(in.results, ofA), in.sourceType, a);
    if (in.options[IsSparse] != 0)
        spreadRows(warp, in, in.operands.back(), a);
    for (size_t index = 0; index < ofB; ++index) {
        std::array<T, 256> values; // NOLINT(cppcoreguidelines-pro-type-member-init)
        unpackWords(typeOfB(in), warp.all<uint32_t>(in.operands[in.results + ofA + index]), values.data());
        for (size_t column = 0; column < 8; ++column)
            setColumn(b, column, index * run, &values[column * run], run);
    }
    accumulate(warp, in, a, b, &in.operands[in.results + ofA + ofB], in.operands.data());
    spreadTaint(warp, in, 0);
}

void multiplyDoubles(Warp& warp, const Instruction& in, Mask lanes)
{
    if (!warp.gather(lanes))
        return;
    const size_t halves = in.results / 2U;
    const auto depth = static_cast<size_t>(in.options[Depth]);
    const auto value = [&](size_t operand, size_t lane) {
        return std::bit_cast<double>(warp.get(in.operands[in.results + operand], static_cast<int>(lane)));
    };
    std::array<std::array<uint64_t, warpSize>, 4> sums{};
    for (size_t index = 0; index < in.results; ++index) {
        for (size_t lane = 0; lane < warpSize; ++lane) {
            double sum = value((halves + 1) * depth / 4 + index, lane);
            for (size_t k = 0; k < depth; ++k)
                sum = std::fma(value(k / 4 * halves + index / 2, lane / 4 * 4 + k % 4),
                               value(halves * depth / 4 + k / 4, (lane % 4 * 2 + index % 2) * 4 + k % 4), sum);
            sums.at(index).at(lane) = std::bit_cast<uint64_t>(sum);
        }
    }
    for (size_t index = 0; index < in.results; ++index)
        warp.setAll(in.operands[index], sums.at(index), allLanes);
}

/// Takes the shape and the types of D, A and B. Returns M and N.
std::pair<size_t, size_t> decodeProduct(Decoder& d)
{
    Instruction& in = d.instruction;
    std::array<unsigned, 3> shape{};
    const std::string text(d.takeStarting("m").value_or(""));
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): three digits always fit
    d.require(std::sscanf(text.c_str(), "%3un%3uk%3u", shape.data(), &shape[1], &shape[2]) == 3);
    in.type = d.takeType();
    in.sourceType = d.takeType();
    const Type ofB = d.takeType();
    in.options = {shape[2], d.take("satfinite") ? 1 : 0, ofB != in.sourceType ? 1 : 0, 0,
                  d.takeOne({"sp", "sp::ordered_metadata"}) >= 0 ? 1 : 0};
    d.require(
        typeOfB(in) == ofB && ofB.bits == in.sourceType.bits && in.type.isFloat() == ofB.isFloat() && ofB.bits >= 4
        && (!ofB.isFloat() || ofB.format == tf32 || ofB.bits == ofB.format.bits())
        && (in.type.isFloat() ? in.type == singleType || in.type.format == f16 || in.type == ofB : in.type.bits == 32));
    // A warp has 16 rows at most, and a sparse product multiplies by half of A.
    const unsigned products = std::min(shape[0], 16U) * shape[1] * shape[2] >> in.options[IsSparse];
    in.flops = in.type.isFloat() ? static_cast<uint16_t>(2 * products / warpSize) : 0;
    in.pipe = ofB.bits == 64   ? Pipe::TensorDouble
              : ofB.bits == 32 ? Pipe::TensorTf32
              : ofB.bits == 16 ? Pipe::TensorHalf
                               : Pipe::TensorByte;
    return {shape[0], shape[1]};
}

Handler decodeMma(Decoder& d)
{
    Instruction& in = d.instruction;
    d.ignore({"sync", "aligned", "row", "col", "rn"});
    const auto [rows, columns] = decodeProduct(d);
    const bool areDoubles = in.sourceType.bits == 64;
    const auto depth = static_cast<size_t>(in.options[Depth]);
    const size_t ofB = areDoubles ? depth / 4 : depth * static_cast<size_t>(in.sourceType.bits) / 128;
    const size_t results = rows / (in.type.format == f16 ? 8 : 4);
    d.require(d.takeType() == in.type && columns == 8 && (rows == 16 || (rows == 8 && areDoubles))
              && depth <= longestDepth && std::has_single_bit(depth) && ofB > 0 && areDoubles == (in.type.bits == 64)
              && in.type.format != bf16);
    const bool isSparse = in.options[IsSparse] != 0;
    d.require(!isSparse || (!areDoubles && in.sourceType.bits >= 8 && ofB > 1));
    const std::array counts{results, rows / (isSparse ? 16 : 8) * ofB, ofB, results};
    for (size_t index = 0; index < counts.size(); ++index) {
        d.require(d.elements(index).size() == counts.at(index));
        for (const Term& term : d.elements(index))
            index == 0 ? d.result(term, areDoubles ? in.type : b32)
                       : d.source(term, areDoubles || (index == 3 && in.type == singleType) ? in.type : b32);
    }
    if (isSparse) {
        d.source(d.term(4), b32);
        in.options[Selector] = d.literal(5) & 3;
    }
    in.tracksOrigins = !areDoubles;
    return areDoubles ? multiplyDoubles : in.type.isFloat() ? multiplyFragments<float> : multiplyFragments<int32_t>;
}

/// A matrix in shared memory, as a descriptor of `wgmma` lays it out: in runs of 16 bytes, 8 of which make a core.
class Described {
public:
    Described(uint64_t descriptor, bool isTurned)
        : m_start((descriptor & 0x3fff) << 4),
          m_leading(((descriptor >> 16) & 0x3fff) << 4),
          m_stride(((descriptor >> 32) & 0x3fff) << 4),
          m_swizzle(descriptor >> 62 == 0 ? 0 : 4 - static_cast<int>(descriptor >> 62)),
          m_base(((descriptor >> 49) & 7) << 7),
          m_isTurned(isTurned)
    {
    }

    /// Calls `take(line, first, values, count)` with runs of the depth for the 8 rows or columns from `8 * group` on.
    /// Returns the origin, if any rests on unwritten memory.
    template<typename T, typename Take>
    uint32_t read(Accessor& accessor, Type type, uint64_t group, uint64_t cores, Take take) const
    {
        const uint64_t pitch = 16U << m_swizzle;
        const size_t run = 128 / static_cast<size_t>(type.bits);
        uint32_t origin = 0;
        for (uint64_t core = 0; core < cores; ++core) {
            Words words{};
            for (uint64_t row = 0; row < 8; ++row) {
                const uint64_t offset =
                    m_swizzle == 0 ? group * m_stride + core * m_leading + row * 16
                    : m_isTurned ? (group >> m_swizzle) * m_leading + group * 16 % pitch + core * m_stride + row * pitch
                                 : group * m_stride + core * 16 + row * pitch;
                if (const Spot spot = accessor.locate(
                        Space::Shared, swizzled(m_start + offset - m_base, m_swizzle) + m_base, 16, 16, 0, false)) {
                    origin = std::max(origin, accessor.read(spot));
                    std::memcpy(&words.at(4 * row), spot.bytes, 16);
                }
            }
            std::array<T, 256> values; // NOLINT(cppcoreguidelines-pro-type-member-init)
            unpackWords(type, m_isTurned ? transposed(words) : words, values.data());
            for (size_t line = 0; line < 8; ++line)
                take(line, core * run, &values[line * run], run);
        }
        return origin;
    }

private:
    uint64_t m_start;
    uint64_t m_leading;
    uint64_t m_stride;
    int m_swizzle;
    uint64_t m_base;
    bool m_isTurned;
};

enum ScaleOrTurn : int8_t { Negates = 1, TurnsA = 2, TurnsB = 4 };

/// It is computed at once, since the compiler may copy an accumulator before the wait. Only its order is late.
template<typename T>
TILESCOPE_VECTORISED void multiplyInGroup(Warp& warp, const Instruction& in, Mask lanes)
{
    if (!warp.gather(lanes))
        return;
    const int64_t flags = in.options[ScalesAndTurns];
    const bool isSparse = in.options[IsSparse] != 0;
    const std::span<const Operand> sources =
        std::span(in.operands).subspan(in.results, in.operands.size() - in.results - (isSparse ? 1 : 0));
    Accessor accessor(warp, in, Unit::Products);
    RowsOfA<T> a; // NOLINT(cppcoreguidelines-pro-type-member-init)
    uint32_t origin = 0;
    if (sources.size() > 3)
        readRows(warp, sources.first(4), in.sourceType, a);
    for (size_t half = 0; sources.size() == 3 && half < 2; ++half) {
        const auto take = [&](size_t row, size_t first, const T* values, size_t count) {
            std::copy_n(values, count, &a[8 * half + row][first]);
        };
        origin = std::max(origin, Described(warp.get(sources[0], 0), (flags & TurnsA) != 0)
                                      .read<T>(accessor, in.sourceType, warp.number % 4 * 2 + half, 2, take));
    }
    if (isSparse)
        spreadRows(warp, in, in.operands.back(), a);
    for (size_t row = 0; (flags & Negates) != 0 && row < a.size(); ++row)
        std::transform(a[row].begin(), a[row].begin() + in.options[Depth], a[row].begin(), std::negate());

    const Described columns(warp.get(sources[sources.size() - 2], 0), (flags & TurnsB) != 0);
    const bool adds = warp.get(sources.back(), 0) != 0;
    const size_t step = in.type.format == f16 ? 2 : 4;
    for (size_t first = 0; first < in.results; first += step) {
        EightColumns<T> b; // NOLINT(cppcoreguidelines-pro-type-member-init)
        const auto take = [&b](size_t column, size_t depth, const T* values, size_t count) {
            setColumn(b, column, depth, values, count);
        };
        origin = std::max(origin, columns.read<T>(accessor, typeOfB(in), first / step, isSparse ? 4 : 2, take));
        origin = adds && warp.taintOf(in.operands[first]).lanes != 0 ? warp.taintOf(in.operands[first]).origin : origin;
        accumulate(warp, in, a, b, adds ? &in.operands[first] : nullptr, &in.operands[first]);
    }
    spreadTaint(warp, in, origin);
    warp.holdResults(in);
}

Handler decodeGroupProduct(Decoder& d)
{
    Instruction& in = d.instruction;
    d.ignore({"sync", "aligned"});
    if (d.take("fence"))
        return [](Warp&, const Instruction&, Mask) {};
    if (d.take("commit_group"))
        return [](Warp& warp, const Instruction&, Mask lanes) {
            warp.backlog(Unit::Products).committed += warp.gather(lanes) ? 1 : 0;
        };
    if (d.take("wait_group")) {
        in.options[0] = d.literal(0) & 0xffff;
        return [](Warp& warp, const Instruction& wait, Mask) {
            warp.await(Unit::Products, static_cast<uint32_t>(wait.options[0]));
        };
    }
    d.require(d.take("mma_async"));
    const auto [rows, columns] = decodeProduct(d);
    d.require(rows == 64 && columns % 8 == 0 && columns <= widest
              && in.options[Depth] * in.sourceType.bits == 256 << in.options[IsSparse] && in.sourceType.bits <= 32
              && in.sourceType.bits >= 8 && in.type.format != bf16 && in.type.format != tf32
              && d.elements(0).size() == columns / (in.type.format == f16 ? 4 : 2));
    for (const Term& result : d.elements(0))
        d.result(result, b32);
    const bool isDescribed = d.elements(1).size() == 1;
    d.require(isDescribed || d.elements(1).size() == 4);
    for (const Term& source : d.elements(1))
        d.source(source, isDescribed ? b64 : b32);
    d.source(d.term(2), b64);
    const size_t more = in.options[IsSparse] != 0 ? 2 : 0;
    d.source(d.term(3 + more), predicateType);
    if (more > 0) {
        d.source(d.term(3), b32);
        in.options[Selector] = d.literal(4) & 3;
    }
    const auto literal = [&](size_t index) { return d.literal(index + more); };
    const size_t count = d.operandCount() - more;
    const bool turns = in.sourceType.bits == 16;
    d.require(count == (!in.type.isFloat() ? 4 : !turns ? 6 : isDescribed ? 8 : 7));
    in.options[ScalesAndTurns] = (count > 4 && literal(4) != literal(5) ? Negates : 0)
                                 | (count == 8 && literal(6) != 0 ? TurnsA : 0)
                                 | (count > 6 && literal(count - 1) != 0 ? TurnsB : 0);
    in.tracksOrigins = true;
    return in.type.isFloat() ? multiplyInGroup<float> : multiplyInGroup<int32_t>;
}

} // namespace matrix

std::span<const Family> matrixInstructions()
{
    using namespace matrix;
    static constexpr auto all = std::to_array<Family>({{"ldmatrix", decodeFragments},
                                                       {"stmatrix", decodeFragments},
                                                       {"movmatrix", decodeFragments},
                                                       {"mma", decodeMma},
                                                       {"wgmma", decodeGroupProduct}});
    return all;
}

} // namespace tilescope::simulator
