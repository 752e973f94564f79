// Conversions and comparisons.

#include "debugger/simulator/instructions/lanewise.h"

#include <algorithm>
#include <cmath>

namespace tilescope::simulator {
namespace conversion {

enum Option : int8_t { Direction, WholeDirection, Flushes, Clamps };
enum Clamp : int8_t { Saturate = 1, Finite = 2, Relu = 4 };

template<typename To, typename From>
To cast(From value)
{
    return static_cast<To>(value);
}
float widenHalf(uint32_t half)
{
    return canonical(fromHalf(half));
}
uint32_t toHalves(float high, float low)
{
    return (toHalf(high) << 16) | toHalf(low);
}
uint32_t toBfloats(float high, float low)
{
    return (toBfloat(high) << 16) | toBfloat(low);
}

int32_t truncated(float value)
{
    const auto inRange = static_cast<int32_t>(value >= -0x1p31F && value < 0x1p31F ? value : 0);
    return value >= 0x1p31F ? INT32_MAX : value < -0x1p31F ? INT32_MIN : inRange;
}
float nearestWhole(float value)
{
    return canonical(std::nearbyint(value));
}

uint32_t toE4m3(float value)
{
    const auto magnitude = std::bit_cast<uint32_t>(std::min(std::abs(value), 448.0F));
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0x1p14F) - (141U << 23);
    const uint32_t normal = (magnitude - (120U << 23) + 0x7ffff + ((magnitude >> 20) & 1)) >> 20;
    return std::isnan(value)
               ? 0x7f
               : (magnitude < 121U << 23 ? subnormal : normal) | ((std::bit_cast<uint32_t>(value) >> 24) & 0x80);
}
uint32_t toE4m3Pair(float high, float low)
{
    return (toE4m3(high) << 8) | toE4m3(low);
}

/// Between integers in registers of 32 bits.
TILESCOPE_VECTORISED void resize(Warp& warp, const Instruction& in, Mask lanes)
{
    auto words = warp.all<uint32_t>(in.operands[1]);
    for (const Type type : {in.sourceType, in.type}) {
        const uint32_t kept = UINT32_MAX >> (32 - type.bits);
        const uint32_t sign = type.isSigned() ? 1U << (type.bits - 1) : 0;
        for (uint32_t& word : words)
            word = ((word & kept) ^ sign) - sign;
    }
    warp.setAll(in.operands[0], words, lanes);
}

double toWhole(double value, int64_t direction)
{
    return direction == 0   ? std::nearbyint(value)
           : direction == 1 ? std::trunc(value)
           : direction == 2 ? std::floor(value)
                            : std::ceil(value);
}

double readFloat(const Instruction& in, uint64_t bits)
{
    const Format& format = in.sourceType.format;
    bits &= 2 * format.signBit() - 1;
    const double value =
        format.decode(in.options[Flushes] != 0 && format == f32 && in.type.format != f16 ? format.flushed(bits) : bits);
    return in.options[WholeDirection] >= 0 ? toWhole(value, in.options[WholeDirection]) : value;
}

uint64_t writeFloat(const Instruction& in, double value)
{
    const int64_t clamps = in.options[Clamps];
    if ((clamps & Saturate) != 0)
        value = value > 0 ? std::min(value, 1.0) : 0;
    if ((clamps & Relu) != 0 && !std::isnan(value))
        value = value > 0 ? value : 0;
    const uint64_t bits = in.type.format.encode(
        value, static_cast<Rounding>(std::max<int64_t>(in.options[Direction], 0)), (clamps & Finite) != 0);
    return in.type.format == tf32                              ? bits << 13
           : in.options[Flushes] != 0 && in.type.format == f32 ? f32.flushed(bits)
                                                               : bits;
}

uint64_t floatToFloat(const Instruction& in, const Values& v)
{
    if (in.type.format == tf32 || in.type.bits == in.type.format.bits())
        return writeFloat(in, readFloat(in, v[0]));
    const bool isPacked = in.operands.size() == 2;
    return (writeFloat(in, readFloat(in, isPacked ? v[0] >> in.sourceType.format.bits() : v[0]))
            << in.type.format.bits())
           | writeFloat(in, readFloat(in, isPacked ? v[0] : v[1]));
}

uint64_t floatToInteger(const Instruction& in, const Values& v)
{
    const double value = readFloat(in, v[0]);
    const int valueBits = in.type.bits - (in.type.isSigned() ? 1 : 0);
    if (std::isnan(value))
        return in.type.bits == 64 || in.sourceType.bits == 64 ? in.type.extend(uint64_t{1} << (in.type.bits - 1)) : 0;
    if (value >= std::ldexp(1, valueBits))
        return UINT64_MAX >> (64 - valueBits);
    if (!in.type.isSigned())
        return value > 0 ? static_cast<uint64_t>(value) : 0;
    return static_cast<uint64_t>(static_cast<int64_t>(std::max(value, -std::ldexp(1, valueBits))));
}

uint64_t integerToFloat(const Instruction& in, const Values& v)
{
    const uint64_t bits = in.sourceType.extend(v[0]);
    const bool isNegative = in.sourceType.isSigned() && static_cast<int64_t>(bits) < 0;
    const uint64_t size = isNegative ? 0 - bits : bits;
    const int dropped = std::max(static_cast<int>(std::bit_width(size)) - 53, 0);
    const uint64_t rest = size & ((uint64_t{1} << dropped) - 1);
    uint64_t kept = size >> dropped;
    const auto direction = static_cast<Rounding>(std::max<int64_t>(in.options[Direction], 0));
    if (in.type.format != f64) // it is rounded again, which an odd bit keeps right
        kept |= rest != 0 ? 1 : 0;
    else if (direction == Rounding::Nearest ? 2 * rest + (kept & 1) > uint64_t{1} << dropped
                                            : rest != 0 && direction == (isNegative ? Rounding::Down : Rounding::Up))
        ++kept;
    return writeFloat(in, std::ldexp(static_cast<double>(kept), dropped) * (isNegative ? -1 : 1));
}

uint64_t integerToInteger(const Instruction& in, const Values& v)
{
    const uint64_t bits = in.sourceType.extend(v[0]);
    if ((in.options[Clamps] & Saturate) == 0)
        return in.type.extend(bits);
    const __int128 value = in.sourceType.isSigned() ? __int128{static_cast<int64_t>(bits)} : __int128{bits};
    const __int128 limit = __int128{1} << (in.type.bits - (in.type.isSigned() ? 1 : 0));
    return static_cast<uint64_t>(std::clamp<__int128>(value, in.type.isSigned() ? -limit : 0, limit - 1));
}

/// Null if there is no vector code for this form. The operands are there already.
Handler quickly(const Instruction& in)
{
    using enum Type::Class;
    const Type to = in.type;
    const Type from = in.sourceType;
    const bool fits = in.operands[0].isWide == (to.bits == 64) && in.operands[1].isWide == (from.bits == 64);
    if (fits && from == singleType && in.options[Clamps] == 0 && in.options[Flushes] == 0
        && in.options[WholeDirection] >= 0)
        return to == Type{Signed, 32} && in.options[WholeDirection] == 1 ? runLanewise<truncated>
               : to == singleType && in.options[WholeDirection] == 0     ? runLanewise<nearestWhole>
                                                                         : nullptr;
    if (fits && from == singleType && to == Type{Float, 16, e4m3} && in.options[Clamps] == Finite
        && in.options[Direction] == 0 && in.options[Flushes] == 0)
        return runLanewise<toE4m3Pair>;
    if (!fits || in.options[Direction] > 0 || in.options[WholeDirection] >= 0 || in.options[Flushes] != 0
        || in.options[Clamps] != 0)
        return nullptr;
    if (from == singleType && (to.format == f16 || to.format == bf16))
        return to.format == f16 ? (to.bits == 16 ? runLanewise<toHalf> : runLanewise<toHalves>)
                                : (to.bits == 16 ? runLanewise<toBfloat> : runLanewise<toBfloats>);
    if (to == singleType && from.bits == 16 && from.isFloat())
        return from.format == f16 ? runLanewise<widenHalf> : from.format == bf16 ? runLanewise<fromBfloat> : nullptr;
    if (to == singleType && from == Type{Signed, 32})
        return runLanewise<cast<float, int32_t>>;
    if (!to.isFloat() && !from.isFloat() && to.bits <= 32 && from.bits <= 32 && to.kind != Predicate)
        return resize;
    if (to.isFloat() || from.isFloat() || to.bits + from.bits != 96)
        return nullptr;
    return to.bits == 32     ? runLanewise<cast<uint32_t, uint64_t>>
           : from.isSigned() ? runLanewise<cast<int64_t, int32_t>>
                             : runLanewise<cast<uint64_t, uint32_t>>;
}

Handler decodeConversion(Decoder& d)
{
    Instruction& in = d.instruction;
    in.type = d.takeType();
    in.sourceType = d.takeType();
    in.role = in.type.isFloat() || in.sourceType.isFloat() ? Instruction::Role::Other : Instruction::Role::Extend;
    in.options = {d.takeRounding(), d.takeOne({"rni", "rzi", "rmi", "rpi"}), d.take("ftz") ? 1 : 0,
                  (d.take("sat") ? Saturate : 0) | (d.take("satfinite") ? Finite : 0) | (d.take("relu") ? Relu : 0)};
    const bool makesPair =
        in.type.isFloat() && in.type.bits == 2 * in.type.format.bits() && in.sourceType == singleType;
    d.require(d.operandCount() == (makesPair ? 3 : 2) && in.sourceType.format != tf32 && in.type.bits >= 8
              && in.sourceType.bits >= 8 && (in.type.format != e2m1 || (in.options[Clamps] & Finite) != 0));
    in.watchResults();
    d.result(d.term(0), in.type, true);
    for (size_t index = 1; index < d.operandCount(); ++index)
        d.source(d.term(index), in.sourceType, !makesPair);
    if (const Handler handler = quickly(in))
        return handler;
    if (in.type.isFloat())
        return in.sourceType.isFloat() ? runScalar<floatToFloat> : runScalar<integerToFloat>;
    return in.sourceType.isFloat() ? runScalar<floatToInteger> : runScalar<integerToInteger>;
}

/// A comparison is the set of the outcomes for which it holds.
enum Outcomes : int8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };
enum ComparisonOption : int8_t { Holds, Combination, FlushesCompared };

template<typename T>
TILESCOPE_VECTORISED Mask compareAll(const Warp& warp, const Instruction& in)
{
    const auto a = warp.all<WordOf<T>>(in.operands[in.results]);
    const auto b = warp.all<WordOf<T>>(in.operands[in.results + 1U]);
    const auto holds = static_cast<uint32_t>(in.options[Holds]);
    Mask truth = 0;
    for (uint32_t lane = 0; lane < warpSize; ++lane) {
        const T x = fromWord<T>(a[lane]);
        const T y = fromWord<T>(b[lane]);
        const uint32_t outcome = uint32_t{x < y} | (uint32_t{x == y} << 1) | (uint32_t{x > y} << 2);
        truth |= uint32_t{((outcome == 0 ? +Unordered : outcome) & holds) != 0} << lane;
    }
    return truth;
}

Mask compare(const Warp& warp, const Instruction& in, int shift)
{
    const Type type = in.sourceType;
    if (!type.isFloat() && type.bits == 16)
        return type.isSigned() ? compareAll<int16_t>(warp, in) : compareAll<uint16_t>(warp, in);
    if (!type.isFloat() && type.bits == 32)
        return type.isSigned() ? compareAll<int32_t>(warp, in) : compareAll<uint32_t>(warp, in);
    if (!type.isFloat())
        return type.isSigned() ? compareAll<int64_t>(warp, in) : compareAll<uint64_t>(warp, in);
    if (type == singleType && in.options[FlushesCompared] == 0)
        return compareAll<float>(warp, in);
    Mask truth = 0;
    forLanes(allLanes, [&](int lane) {
        const auto value = [&](size_t index) {
            const uint64_t bits =
                (warp.get(in.operands[in.results + index], lane) >> shift) & (2 * type.format.signBit() - 1);
            return type.format.decode(in.options[FlushesCompared] != 0 ? type.format.flushed(bits) : bits);
        };
        const double x = value(0);
        const double y = value(1);
        truth |= Mask{((x < y ? Less : x == y ? Equal : x > y ? Greater : Unordered) & in.options[Holds]) != 0} << lane;
    });
    return truth;
}

Mask combined(const Warp& warp, const Instruction& in, Mask truth)
{
    const Mask other = in.options[Combination] < 0 ? 0 : warp.test(in.operands.back());
    return in.options[Combination] == 0 ? truth & other : in.options[Combination] == 1 ? truth | other : truth ^ other;
}

bool isPair(Type type)
{
    return type.isFloat() && type.bits > type.format.bits();
}

void setPredicates(Warp& warp, const Instruction& in, Mask lanes)
{
    const Mask truth = compare(warp, in, 0);
    const Mask second =
        in.results == 1 ? 0 : combined(warp, in, isPair(in.sourceType) ? compare(warp, in, 16) : ~truth);
    warp.setPredicate(in.operands[0], combined(warp, in, truth), lanes);
    if (in.results > 1)
        warp.setPredicate(in.operands[1], second, lanes);
}

void setValue(Warp& warp, const Instruction& in, Mask lanes)
{
    const uint64_t one = in.type.isFloat() ? in.type.format.encode(1) : isPair(in.sourceType) ? 0xffff : UINT32_MAX;
    const Mask low = combined(warp, in, compare(warp, in, 0));
    const Mask high = isPair(in.sourceType) ? combined(warp, in, compare(warp, in, 16)) : 0;
    forLanes(lanes, [&](int lane) {
        warp.set(in.operands[0], lane, ((low >> lane) & 1) * one | ((high >> lane) & 1) * (one << 16));
    });
}

Handler decodeComparison(Decoder& d)
{
    static constexpr std::array<int, 18> holds{2, 5, 1, 3, 4, 6, 1, 3, 4, 6, 10, 13, 9, 11, 12, 14, 7, 8};
    Instruction& in = d.instruction;
    const bool setsValue = d.opcode() == "set";
    const int comparison = d.takeOne({"eq", "ne", "lt", "le", "gt", "ge", "lo", "ls", "hi", "hs", "equ", "neu", "ltu",
                                      "leu", "gtu", "geu", "num", "nan"});
    in.type = setsValue ? d.takeType() : predicateType;
    in.sourceType = d.takeType();
    d.require(comparison >= 0 && in.sourceType.bits >= 16 && in.sourceType.format != tf32
              && d.elements(0).size() <= (setsValue ? 1 : 2));
    in.options = {holds.at(static_cast<size_t>(comparison)), d.takeOne({"and", "or", "xor"}), d.take("ftz") ? 1 : 0};
    for (const Term& result : d.elements(0))
        d.result(result, in.type);
    d.source(d.term(1), in.sourceType);
    d.source(d.term(2), in.sourceType);
    if (in.options[Combination] >= 0)
        d.source(d.term(3), predicateType);
    return setsValue ? setValue : setPredicates;
}

} // namespace conversion

std::span<const Family> conversionInstructions()
{
    using namespace conversion;
    static constexpr auto all =
        std::to_array<Family>({{"cvt", decodeConversion}, {"setp", decodeComparison}, {"set", decodeComparison}});
    return all;
}

} // namespace tilescope::simulator
