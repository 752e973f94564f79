// Integer arithmetic, logic and bit fields.

#include "debugger/simulator/instructions/lanewise.h"

#include <algorithm>
#include <cmath>

namespace tilescope::simulator {
namespace integer {

using Role = Instruction::Role;
using Wide = __int128;

// Sums and low products are done unsigned, where they wrap.
template<typename T>
T add(T a, T b)
{
    return a + b;
}
template<typename T>
T subtract(T a, T b)
{
    return a - b;
}
template<typename T>
T multiply(T a, T b)
{
    return a * b;
}
template<typename T>
T multiplyAdd(T a, T b, T c)
{
    return a * b + c;
}
template<typename T>
T negate(T a)
{
    return 0 - a;
}
template<typename T>
T both(T a, T b)
{
    return a & b;
}
template<typename T>
T either(T a, T b)
{
    return a | b;
}
template<typename T>
T differing(T a, T b)
{
    return a ^ b;
}
template<typename T>
T inverted(T a)
{
    return ~a;
}
template<typename T>
T least(T a, T b)
{
    return std::min(a, b);
}
template<typename T>
T greatest(T a, T b)
{
    return std::max(a, b);
}
template<typename T>
T shiftLeft(T a, uint32_t by)
{
    return by >= 8 * sizeof(T) ? 0 : a << by;
}
template<typename T>
T shiftRight(T a, uint32_t by)
{
    const auto shifted = static_cast<T>(a >> std::min<uint32_t>(by, 8 * sizeof(T) - 1));
    return std::is_signed_v<T> || by < 8 * sizeof(T) ? shifted : T{0};
}
template<typename T>
uint64_t multiplyWide(T a, T b)
{
    return static_cast<uint64_t>(int64_t{a}) * static_cast<uint64_t>(int64_t{b});
}
template<typename T>
uint64_t multiplyAddWide(T a, T b, uint64_t c)
{
    return multiplyWide(a, b) + c;
}
template<typename T>
uint32_t multiplyHigh(T a, T b)
{
    return static_cast<uint32_t>(multiplyWide(a, b) >> 32);
}

/// Doubles hold any quotient of 32 bits closely enough, and unlike integers they are divided in vectors.
template<typename T>
uint32_t quotient(T a, T b)
{
    const double exact = std::trunc(static_cast<double>(a) / (b == 0 ? 1 : static_cast<double>(b)));
    const auto wrapped = static_cast<int32_t>(exact >= 0x1p31 ? exact - 0x1p32 : exact);
    return b == 0 ? UINT32_MAX : static_cast<uint32_t>(wrapped);
}
template<typename T>
uint32_t remainder(T a, T b)
{
    return b == 0 ? UINT32_MAX : static_cast<uint32_t>(a) - quotient(a, b) * static_cast<uint32_t>(b);
}

uint32_t extractUnsigned(uint32_t a, uint32_t position, uint32_t length)
{
    return shiftRight(a, position & 0xff) & (shiftLeft(1U, length & 0xff) - 1);
}

uint32_t logic3(uint32_t a, uint32_t b, uint32_t c, uint32_t table)
{
    uint32_t result = 0;
    for (uint32_t row = 0; row < 8; ++row)
        result |= (0 - ((table >> row) & 1)) & ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b)
                  & ((row & 1) != 0 ? c : ~c);
    return result;
}

uint32_t permute(uint32_t a, uint32_t b, uint32_t selectors)
{
    uint32_t result = 0;
    for (uint32_t byte = 0; byte < 4; ++byte) {
        const uint32_t selector = selectors >> (4 * byte);
        const uint32_t chosen = (((selector & 4) != 0 ? b : a) >> (8 * (selector & 3))) & 0xff;
        result |= ((selector & 8) != 0 ? (chosen >> 7) * 0xff : chosen) << (8 * byte);
    }
    return result;
}

template<bool isLeft, bool clamps>
uint32_t funnel(uint32_t low, uint32_t high, uint32_t by)
{
    const uint32_t count = clamps ? std::min(by, 32U) : by & 31;
    const uint64_t joined = (uint64_t{high} << 32) | low;
    return static_cast<uint32_t>(isLeft ? (joined << count) >> 32 : joined >> count);
}

Wide valueOf(Type type, uint64_t bits)
{
    return type.isSigned() ? Wide{static_cast<int64_t>(type.extend(bits))} : Wide{type.extend(bits)};
}

enum Half : int8_t { Low, High, Whole };

uint64_t productOf(const Instruction& in, const Values& v)
{
    const auto product =
        static_cast<__uint128_t>(valueOf(in.type, v[0])) * static_cast<__uint128_t>(valueOf(in.type, v[1]));
    return static_cast<uint64_t>(product >> (in.options[0] == High ? in.type.bits : 0));
}

uint64_t anyMultiply(const Instruction& in, const Values& v)
{
    return productOf(in, v) + v[2];
}

uint64_t saturatingSum(const Instruction& in, const Values& v)
{
    return static_cast<uint64_t>(
        std::clamp<Wide>(valueOf(in.type, v[0]) + in.options[1] * valueOf(in.type, v[1]), INT32_MIN, INT32_MAX));
}

uint64_t divide(const Instruction& in, const Values& v)
{
    const Wide a = valueOf(in.type, v[0]);
    const Wide b = valueOf(in.type, v[1]);
    if (b == 0)
        return UINT64_MAX;
    if (in.type.bits <= 32)
        return static_cast<uint64_t>(in.options[0] != 0 ? static_cast<int64_t>(a) % static_cast<int64_t>(b)
                                                        : static_cast<int64_t>(a) / static_cast<int64_t>(b));
    return static_cast<uint64_t>(in.options[0] != 0 ? a % b : a / b);
}

uint64_t magnitude(const Instruction& in, const Values& v)
{
    return valueOf(in.type, v[0]) < 0 ? 0 - v[0] : v[0];
}
uint64_t addDistance(const Instruction& in, const Values& v)
{
    return v[2] + (valueOf(in.type, v[0]) < valueOf(in.type, v[1]) ? v[1] - v[0] : v[0] - v[1]);
}
uint64_t multiply24(const Instruction& in, const Values& v)
{
    return Type{in.type.kind, 24}.extend(v[0]) * Type{in.type.kind, 24}.extend(v[1]);
}
uint64_t population(const Instruction& in, const Values& v)
{
    return static_cast<uint64_t>(std::popcount(in.type.extend(v[0])));
}
uint64_t leadingZeros(const Instruction& in, const Values& v)
{
    return static_cast<uint64_t>(in.type.bits - static_cast<int>(std::bit_width(in.type.extend(v[0]))));
}
uint64_t isZero(const Instruction& in, const Values& v)
{
    return in.type.extend(v[0]) == 0 ? 1 : 0;
}

uint64_t reversed(const Instruction& in, const Values& v)
{
    uint64_t result = 0;
    for (int bit = 0; bit < in.type.bits; ++bit)
        result = (result << 1) | ((v[0] >> bit) & 1);
    return result;
}

uint64_t highestBit(const Instruction& in, const Values& v)
{
    const auto width =
        static_cast<int>(std::bit_width(valueOf(in.type, v[0]) < 0 ? ~in.type.extend(v[0]) : in.type.extend(v[0])));
    return static_cast<uint64_t>(width == 0 ? -1 : in.options[0] != 0 ? in.type.bits - width : width - 1);
}

uint64_t extract(const Instruction& in, const Values& v)
{
    const auto position =
        static_cast<int>(std::min<uint64_t>(in.type.bits == 64 ? static_cast<uint32_t>(v[1]) : v[1] & 0xff, 64));
    const auto length =
        static_cast<int>(std::min<uint64_t>(in.type.bits == 64 ? static_cast<uint32_t>(v[2]) : v[2] & 0xff, 64));
    return length == 0 ? 0
                       : Type{in.type.kind, length}.extend(static_cast<uint64_t>(valueOf(in.type, v[0]) >> position));
}

uint64_t insert(const Instruction& in, const Values& v)
{
    const uint64_t kept = in.type.bits == 64 ? UINT32_MAX : 0xff;
    const auto position = static_cast<uint32_t>(v[2] & kept);
    const uint64_t field = shiftLeft(shiftLeft(uint64_t{1}, static_cast<uint32_t>(v[3] & kept)) - 1, position);
    return (v[1] & ~field) | (shiftLeft(v[0], position) & field);
}

uint64_t dotOfBytes(const Instruction& in, const Values& v)
{
    const int width = in.options[0] < 0 ? 8 : 16;
    uint64_t sum = v[2];
    for (int index = 0; index < 32 / width; ++index)
        sum += Type{in.type.kind, width}.extend(v[0] >> (width * index))
               * Type{in.sourceType.kind, 8}.extend(v[1] >> (8 * index + (in.options[0] == High ? 16 : 0)));
    return sum;
}

/// Sums that read or write the carry flag.
void carrying(Warp& warp, const Instruction& in, Mask lanes)
{
    const auto [half, sign, readsCarry, writesCarry, isProduct, unused] = in.options;
    const Type bits{Type::Class::Unsigned, in.type.bits};
    forLanes(lanes, [&](int lane) {
        const uint64_t a = warp.get(in.operands[1], lane);
        const uint64_t b = warp.get(in.operands[2], lane);
        const Wide first = bits.extend(isProduct != 0 ? productOf(in, {a, b}) : a);
        const Wide sum = first
                         + sign
                               * (Wide{bits.extend(isProduct != 0 ? warp.get(in.operands[3], lane) : b)}
                                  + (readsCarry & (warp.carries >> lane)));
        warp.set(in.operands[0], lane, static_cast<uint64_t>(sum));
        if (writesCarry != 0)
            warp.carries = (warp.carries & ~(Mask{1} << lane)) | (Mask{sum >> in.type.bits != 0} << lane);
    });
}

template<uint32_t (*operation)(uint32_t, uint32_t)>
void onPredicates(Warp& warp, const Instruction& in, Mask lanes)
{
    warp.setPredicate(in.operands[0], operation(warp.test(in.operands[1]), warp.test(in.operands[2])), lanes);
}

/// Returns false for a float's instruction.
bool begin(Decoder& d, Role role = Role::Other)
{
    d.instruction.type = d.takeType();
    d.instruction.role = role;
    return !d.instruction.type.isFloat();
}

template<auto narrow, auto wide>
Handler byWidth(Decoder& d)
{
    return d.instruction.type.bits == 64 ? lanewise<wide>(d) : lanewise<narrow>(d);
}

template<auto function>
Handler scalar(Decoder& d, std::initializer_list<Type> types)
{
    d.operands(types);
    return runScalar<function>;
}

Handler decodeCarrying(Decoder& d, bool isProduct)
{
    const Type type = d.instruction.type;
    d.instruction.options[2] = d.opcode().ends_with('c') ? 1 : 0;
    d.instruction.options[4] = isProduct ? 1 : 0;
    d.instruction.role = Role::Other;
    isProduct ? d.operands({type, type, type, type}) : d.operands({type, type, type});
    return carrying;
}

Handler decodeSum(Decoder& d)
{
    const bool adds = d.opcode().starts_with("add");
    if (!begin(d, adds ? Role::Add : Role::Subtract))
        return nullptr;
    d.instruction.options = {0, adds ? 1 : -1, 0, d.take("cc") ? 1 : 0};
    if (d.instruction.options[3] != 0 || d.opcode().ends_with('c'))
        return decodeCarrying(d, false);
    if (d.take("sat"))
        return scalar<saturatingSum>(d, {b32, b32, b32});
    return adds ? byWidth<add<uint32_t>, add<uint64_t>>(d) : byWidth<subtract<uint32_t>, subtract<uint64_t>>(d);
}

Handler decodeProduct(Decoder& d)
{
    const bool adds = d.opcode() != "mul";
    if (!begin(d))
        return nullptr;
    const Type type = d.instruction.type;
    const int half = d.takeOne({"lo", "hi", "wide"});
    d.require(half >= 0 && (half != Whole || type.bits < 64));
    d.instruction.options = {half, 1, 0, d.take("cc") ? 1 : 0};
    d.instruction.role = half == High    ? Role::Other
                         : half == Whole ? Role::Extend
                         : adds          ? Role::MultiplyAdd
                                         : Role::Multiply;
    if (d.instruction.options[3] != 0 || d.opcode() == "madc")
        return decodeCarrying(d, true);
    if (half == Low)
        return adds ? byWidth<multiplyAdd<uint32_t>, multiplyAdd<uint64_t>>(d)
                    : byWidth<multiply<uint32_t>, multiply<uint64_t>>(d);
    if (type.bits == 32 && half == Whole && adds)
        return type.isSigned() ? lanewise<multiplyAddWide<int32_t>>(d) : lanewise<multiplyAddWide<uint32_t>>(d);
    if (type.bits == 32 && half == Whole)
        return type.isSigned() ? lanewise<multiplyWide<int32_t>>(d) : lanewise<multiplyWide<uint32_t>>(d);
    if (type.bits == 32 && !adds)
        return type.isSigned() ? lanewise<multiplyHigh<int32_t>>(d) : lanewise<multiplyHigh<uint32_t>>(d);
    return adds ? scalar<anyMultiply>(d, {type, type, type, type}) : scalar<anyMultiply>(d, {type, type, type});
}

template<auto s16, auto u16, auto s32, auto u32, auto s64, auto u64>
Handler byType(Decoder& d)
{
    if (!begin(d))
        return nullptr;
    if (d.instruction.type.bits == 16)
        return d.instruction.type.isSigned() ? lanewise<s16>(d) : lanewise<u16>(d);
    return d.instruction.type.isSigned() ? byWidth<s32, s64>(d) : byWidth<u32, u64>(d);
}

template<uint32_t (*narrow)(uint32_t, uint32_t), auto wide>
Handler decodeLogic(Decoder& d)
{
    begin(d);
    if (d.instruction.type != predicateType)
        return byWidth<narrow, wide>(d);
    d.operands({predicateType, predicateType, predicateType});
    return onPredicates<narrow>;
}

Handler decodeNot(Decoder& d)
{
    begin(d);
    if (d.instruction.type != predicateType)
        return byWidth<inverted<uint32_t>, inverted<uint64_t>>(d);
    d.operands({predicateType, predicateType});
    return [](Warp& warp, const Instruction& in, Mask lanes) {
        warp.setPredicate(in.operands[0], ~warp.test(in.operands[1]), lanes);
    };
}

Handler decodeDivision(Decoder& d)
{
    if (!begin(d))
        return nullptr;
    d.instruction.options[0] = d.opcode() == "rem" ? 1 : 0;
    if (const Type type = d.instruction.type; type.bits == 32 && d.opcode() == "rem")
        return type.isSigned() ? lanewise<remainder<int32_t>>(d) : lanewise<remainder<uint32_t>>(d);
    if (const Type type = d.instruction.type; type.bits == 32)
        return type.isSigned() ? lanewise<quotient<int32_t>>(d) : lanewise<quotient<uint32_t>>(d);
    return scalar<divide>(d, {d.instruction.type, d.instruction.type, d.instruction.type});
}

template<auto function, bool isCount>
Handler decodeUnary(Decoder& d)
{
    d.instruction.options[0] = d.take("shiftamt") ? 1 : 0;
    return begin(d) ? scalar<function>(d, {isCount ? b32 : d.instruction.type, d.instruction.type}) : nullptr;
}

Handler decodeExtract(Decoder& d)
{
    begin(d);
    const Type type = d.instruction.type;
    return type.bits == 32 && !type.isSigned() ? lanewise<extractUnsigned>(d)
                                               : scalar<extract>(d, {type, type, b32, b32});
}

Handler decodeFunnel(Decoder& d)
{
    begin(d);
    const bool isLeft = d.takeOne({"l", "r"}) == 0;
    if (d.takeOne({"clamp", "wrap"}) == 0)
        return isLeft ? lanewise<funnel<true, true>>(d) : lanewise<funnel<false, true>>(d);
    return isLeft ? lanewise<funnel<true, false>>(d) : lanewise<funnel<false, false>>(d);
}

Handler decodeDot(Decoder& d)
{
    begin(d);
    d.instruction.sourceType = d.takeType();
    d.instruction.options[0] = d.takeOne({"lo", "hi"});
    return scalar<dotOfBytes>(d, {b32, b32, b32, b32});
}

} // namespace integer

std::span<const Family> integerInstructions()
{
    using namespace integer;
    static constexpr auto all = std::to_array<Family>({
        {"add", decodeSum}, {"addc", decodeSum}, {"sub", decodeSum}, {"subc", decodeSum},
        {"mul", decodeProduct}, {"mad", decodeProduct}, {"madc", decodeProduct},
        {"mul24", [](Decoder& d) { return begin(d) && d.take("lo") ? scalar<multiply24>(d, {b32, b32, b32}) : nullptr; }},
        {"sad", [](Decoder& d) { return begin(d) ? scalar<addDistance>(d, {d.instruction.type, d.instruction.type, d.instruction.type, d.instruction.type}) : nullptr; }},
        {"div", decodeDivision}, {"rem", decodeDivision},
        {"neg", [](Decoder& d) { return begin(d) ? byWidth<negate<uint32_t>, negate<uint64_t>>(d) : nullptr; }},
        {"abs", decodeUnary<magnitude, false>},
        {"min", byType<least<int16_t>, least<uint16_t>, least<int32_t>, least<uint32_t>, least<int64_t>, least<uint64_t>>},
        {"max", byType<greatest<int16_t>, greatest<uint16_t>, greatest<int32_t>, greatest<uint32_t>, greatest<int64_t>, greatest<uint64_t>>},
        {"and", decodeLogic<both<uint32_t>, both<uint64_t>>},
        {"or", decodeLogic<either<uint32_t>, either<uint64_t>>},
        {"xor", decodeLogic<differing<uint32_t>, differing<uint64_t>>},
        {"not", decodeNot},
        {"cnot", decodeUnary<isZero, false>},
        {"lop3", [](Decoder& d) { return begin(d) ? lanewise<logic3>(d) : nullptr; }},
        {"shl", [](Decoder& d) { return begin(d, Role::Shift) ? byWidth<shiftLeft<uint32_t>, shiftLeft<uint64_t>>(d) : nullptr; }},
        {"shr", byType<shiftRight<int16_t>, shiftRight<uint16_t>, shiftRight<int32_t>, shiftRight<uint32_t>, shiftRight<int64_t>, shiftRight<uint64_t>>},
        {"shf", decodeFunnel},
        {"prmt", [](Decoder& d) { return begin(d) ? lanewise<permute>(d) : nullptr; }},
        {"popc", decodeUnary<population, true>},
        {"clz", decodeUnary<leadingZeros, true>},
        {"bfind", decodeUnary<highestBit, true>},
        {"brev", decodeUnary<reversed, false>},
        {"bfe", decodeExtract},
        {"bfi", [](Decoder& d) { return begin(d) ? scalar<insert>(d, {d.instruction.type, d.instruction.type, d.instruction.type, b32, b32}) : nullptr; }},
        {"dp4a", decodeDot}, {"dp2a", decodeDot},
    });
    return all;
}

} // namespace tilescope::simulator
