// Floating-point arithmetic.

#include "debugger/simulator/instructions/lanewise.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace tilescope::simulator {
namespace floating {

enum Operation : int8_t {
    Add,
    Subtract,
    Multiply,
    Fma,
    Divide,
    QuickDivide,
    Reciprocal,
    Root,
    ReciprocalRoot,
    Sine,
    Cosine,
    Log2,
    Exp2,
    Tanh,
    Negate,
    Abs,
    Min,
    Max
};
/// An instruction's options.
enum Option : int8_t { Which, Direction, Flushes, Clamps, KeepsNan };
enum Clamp : int8_t { Saturate, Relu };

float flush(float value)
{
    return (std::bit_cast<uint32_t>(value) & 0x7f800000) == 0
               ? std::bit_cast<float>(std::bit_cast<uint32_t>(value) & 0x80000000)
               : value;
}
template<bool flushes>
float read(float value)
{
    return flushes ? flush(value) : value;
}
template<bool flushes>
float add(float a, float b)
{
    return read<flushes>(canonical(read<flushes>(a) + read<flushes>(b)));
}
template<bool flushes>
float subtract(float a, float b)
{
    return read<flushes>(canonical(read<flushes>(a) - read<flushes>(b)));
}
/// A GPU rounds as if exponents had no end, and then flushes. Twice the result shows what that rounding gives.
float flushRounded(float result, float twice)
{
    return std::abs(twice) < 0x1p-125F ? std::copysign(0.0F, result) : canonical(result);
}
template<bool flushes>
float multiply(float a, float b)
{
    return flushes ? flushRounded(flush(a) * flush(b), 2 * flush(a) * flush(b)) : canonical(a * b);
}
template<bool flushes>
float fused(float a, float b, float c)
{
    return flushes
               ? flushRounded(std::fma(flush(a), flush(b), flush(c)), std::fma(2 * flush(a), flush(b), 2 * flush(c)))
               : canonical(std::fma(a, b, c));
}
float divide(float a, float b)
{
    return canonical(a / b);
}

/// Within an ulp, and with no call, so that it becomes vector code.
template<bool flushes>
float exp2(float x)
{
    const float bounded = x > -160.0F ? (x < 130.0F ? x : 130.0F) : -160.0F;
    const float whole = (bounded + 0x1.8p23F) - 0x1.8p23F;
    const float rest = bounded - whole;
    float power = 1.5252734e-5F;
    for (const float coefficient :
         {1.5403530e-4F, 1.3333558e-3F, 9.6181291e-3F, 5.5504109e-2F, 0.24022651F, 0.69314718F, 1.0F})
        power = power * rest + coefficient;
    const auto exponent = static_cast<int32_t>(whole);
    const auto scale = [](int32_t by) { return std::bit_cast<float>((by + 127) << 23); };
    return std::isnan(x) ? canonical(x)
                         : read<flushes>(power * scale(exponent >> 1) * scale(exponent - (exponent >> 1)));
}

template<typename T>
T extreme(T a, T b, bool isMax)
{
    const bool isFirst = a == b ? std::signbit(a) != isMax : (a > b) == isMax;
    return std::isnan(b) || (!std::isnan(a) && isFirst) ? a : b;
}
template<bool isMax>
float extremeOf(float a, float b)
{
    return canonical(extreme(a, b, isMax));
}

/// Garbage could win a maximum, so the NaN that stands for it must not drop out.
template<Handler handler>
void keepingUnwritten(Warp& warp, const Instruction& in, Mask lanes)
{
    Mask spoilt = 0;
    for (const Operand source : {in.operands[1], in.operands[2]})
        forLanes(warp.taintOf(source).origin < byRace ? warp.taintOf(source).lanes & lanes : 0, [&](int lane) {
            spoilt |= Mask{in.type.format.hasNan(warp.get(source, lane), in.type.bits)} << lane;
        });
    handler(warp, in, lanes);
    forLanes(in.type.bits == in.type.format.bits() ? spoilt : 0,
             [&](int lane) { warp.set(in.operands[0], lane, UINT64_MAX); });
}

template<typename T>
T exactly(Operation operation, T a, T b, T c)
{
    switch (operation) {
    case Add:
        return a + b;
    case Subtract:
        return a - b;
    case Multiply:
        return a * b;
    case Fma:
        return std::fma(a, b, c);
    case Divide:
        return a / b;
    case Reciprocal:
        return 1 / a;
    default:
        return std::sqrt(a);
    }
}

template<typename T>
double rounded(Operation operation, int64_t direction, double a, double b, double c)
{
    // Volatile keeps the operation between the two changes of mode.
    const std::array<volatile T, 3> values{static_cast<T>(a), static_cast<T>(b), static_cast<T>(c)};
    if (direction > 0)
        std::fesetround(
            std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}.at(static_cast<size_t>(direction)));
    const volatile T result = exactly<T>(operation, values[0], values[1], values[2]);
    if (direction > 0)
        std::fesetround(FE_TONEAREST);
    return result;
}

double compute(const Instruction& in, double a, double b, double c)
{
    switch (const auto operation = static_cast<Operation>(in.options[Which])) {
    case QuickDivide:
        return std::abs(b) > 0x1p126 ? a * (1 / (b * INFINITY)) : a / b;
    case ReciprocalRoot:
        return 1 / std::sqrt(a);
    case Sine:
        return std::sin(a);
    case Cosine:
        return std::cos(a);
    case Log2:
        return std::log2(a);
    case Exp2:
        return std::exp2(a);
    case Tanh:
        return std::tanh(a);
    case Negate:
        return -a;
    case Abs:
        return std::abs(a);
    case Min:
    case Max:
        return in.options[KeepsNan] != 0 && std::isunordered(a, b) ? a + b : extreme(a, b, operation == Max);
    default:
        if (in.type.format == f32)
            return rounded<float>(operation, in.options[Direction], a, b, c);
        if (in.type.format == f64)
            return rounded<double>(operation, in.options[Direction], a, b, c);
        // A narrow result is rounded again, which comes out right if the first rounding leaves an inexact result odd.
        const double product = operation == Fma ? a * b : 0;
        const double sum = exactly(operation, a, b, c);
        const double error = operation != Fma                  ? 0
                             : std::abs(product) > std::abs(c) ? c - (sum - product)
                                                               : product - (sum - c);
        return error != 0 && std::isfinite(sum) && (std::bit_cast<uint64_t>(sum) & 1) == 0
                   ? std::nextafter(sum, error * INFINITY)
                   : sum;
    }
}

uint64_t general(const Instruction& in, const Values& values)
{
    const Format& format = in.type.format;
    uint64_t packed = 0;
    for (int shift = 0; shift < in.type.bits; shift += format.bits()) {
        const auto value = [&](size_t index) {
            const uint64_t bits = (values.at(index) >> shift) & (2 * format.signBit() - 1);
            return format.decode(in.options[Flushes] != 0 ? format.flushed(bits) : bits);
        };
        double result = compute(in, value(0), value(1), value(2));
        if (in.options[Clamps] == Saturate)
            result = result > 0 ? std::min(result, 1.0) : 0;
        else if (in.options[Clamps] == Relu && !std::isnan(result))
            result = result > 0 ? result : 0;
        uint64_t bits = format.encode(result);
        // See flushRounded.
        const uint64_t leastNormal = uint64_t{1} << format.mantissaBits;
        if (const auto which = in.options[Which]; in.options[Flushes] != 0 && which >= Multiply && which <= Divide
                                                  && (bits & ~format.signBit()) == leastNormal)
            bits -=
                format.encode(std::abs(compute(in, 2 * value(0), value(1), 2 * value(2)))) < 2 * leastNormal ? 1 : 0;
        packed |= (in.options[Flushes] != 0 ? format.flushed(bits) : bits) << shift;
    }
    return packed;
}

template<bool flushes>
float negate(float a)
{
    return read<flushes>(-a);
}
template<bool flushes>
float magnitude(float a)
{
    return read<flushes>(std::abs(a));
}
template<bool flushes>
float reciprocal(float a)
{
    return read<flushes>(canonical(1 / read<flushes>(a)));
}
template<bool flushes>
float root(float a)
{
    return canonical(std::sqrt(read<flushes>(a)));
}
template<bool flushes>
float reciprocalRoot(float a)
{
    return canonical(1 / std::sqrt(read<flushes>(a)));
}

/// To an odd value if it is inexact, so that rounding it again to 16 bits comes out right.
float fusedForHalves(float a, float b, float c)
{
    const double product = double{a} * b;
    const double sum = product + c;
    const double moved = sum - product;
    const auto near = static_cast<float>(sum);
    const double error = (sum - near) + ((product - (sum - moved)) + (c - moved));
    const auto bits = std::bit_cast<uint32_t>(near);
    const bool isInexact = (error > 0 || error < 0) && (bits & 1) == 0;
    return std::bit_cast<float>(isInexact ? bits + ((error > 0) == (sum > 0) ? 1 : UINT32_MAX) : bits);
}

/// Both halves of a word, of which a lone half's register ignores the upper.
template<bool isBfloat, auto function, typename... Words>
uint32_t onHalves(Words... words)
{
    const auto one = [&](int shift) {
        return isBfloat ? toBfloat(function(fromBfloat(words >> shift)...))
                        : toHalf(function(fromHalf(words >> shift)...));
    };
    return one(0) | (one(16) << 16);
}

template<bool isBfloat>
Handler quicklyOnHalves(Decoder& d, Operation operation)
{
    using Word = uint32_t;
    switch (operation) {
    case Add:
        return lanewise<onHalves<isBfloat, add<false>, Word, Word>>(d);
    case Subtract:
        return lanewise<onHalves<isBfloat, subtract<false>, Word, Word>>(d);
    case Multiply:
        return lanewise<onHalves<isBfloat, multiply<false>, Word, Word>>(d);
    case Fma:
        return lanewise<onHalves<isBfloat, fusedForHalves, Word, Word, Word>>(d);
    case Negate:
        return lanewise<onHalves<isBfloat, negate<false>, Word>>(d);
    case Abs:
        return lanewise<onHalves<isBfloat, magnitude<false>, Word>>(d);
    case Min:
        return lanewise<onHalves<isBfloat, extremeOf<false>, Word, Word>>(d)
                   ? keepingUnwritten<runLanewise<onHalves<isBfloat, extremeOf<false>, Word, Word>>>
                   : nullptr;
    case Max:
        return lanewise<onHalves<isBfloat, extremeOf<true>, Word, Word>>(d)
                   ? keepingUnwritten<runLanewise<onHalves<isBfloat, extremeOf<true>, Word, Word>>>
                   : nullptr;
    default:
        return nullptr;
    }
}

/// Null if there is no vector code for this form.
template<bool flushes>
Handler quickly(Decoder& d, Operation operation)
{
    switch (operation) {
    case Add:
        return lanewise<add<flushes>>(d);
    case Subtract:
        return lanewise<subtract<flushes>>(d);
    case Multiply:
        return lanewise<multiply<flushes>>(d);
    case Fma:
        return lanewise<fused<flushes>>(d);
    case Exp2:
        return lanewise<exp2<flushes>>(d);
    case Negate:
        return lanewise<negate<flushes>>(d);
    case Abs:
        return lanewise<magnitude<flushes>>(d);
    case Reciprocal:
        return lanewise<reciprocal<flushes>>(d);
    case Root:
        return lanewise<root<flushes>>(d);
    case ReciprocalRoot:
        return lanewise<reciprocalRoot<flushes>>(d);
    case Divide:
        return flushes ? nullptr : lanewise<divide>(d);
    case Min:
        return flushes || !lanewise<extremeOf<false>>(d) ? nullptr : keepingUnwritten<runLanewise<extremeOf<false>>>;
    case Max:
        return flushes || !lanewise<extremeOf<true>>(d) ? nullptr : keepingUnwritten<runLanewise<extremeOf<true>>>;
    default:
        return nullptr;
    }
}

template<Operation named, size_t sources>
Handler decodeArithmetic(Decoder& d)
{
    const Type type = d.instruction.type = d.takeType();
    if (!type.isFloat())
        return nullptr;
    d.require(type.format != tf32 && type.format.bits() >= 16);
    d.instruction.watchResults();
    d.instruction.flops = static_cast<uint16_t>((named == Fma     ? 2
                                                 : named < Negate ? 1
                                                                  : 0)
                                                * type.bits / type.format.bits());
    d.instruction.pipe = type.format == f64 ? Pipe::Double : type.format == f32 ? Pipe::Single : Pipe::Half;
    const int approximation = d.takeOne({"approx", "full"});
    const Operation operation = named == Divide && approximation == 0 ? QuickDivide : named;
    auto& options = d.instruction.options = {operation, d.takeRounding(), d.take("ftz") ? 1 : 0,
                                             d.takeOne({"sat", "relu"}), d.take("NaN") ? 1 : 0};
    d.require(options[Direction] < 4 && (options[Direction] <= 0 || type.format.bits() >= 32));
    if (type == singleType && options[Direction] <= 0 && options[Clamps] < 0 && options[KeepsNan] == 0) {
        if (const Handler handler = options[Flushes] != 0 ? quickly<true>(d, operation) : quickly<false>(d, operation))
            return handler;
    }
    if (type.format.bits() == 16 && options[Flushes] == 0 && options[Clamps] < 0 && options[KeepsNan] == 0) {
        if (const Handler handler =
                type.format == bf16 ? quicklyOnHalves<true>(d, operation) : quicklyOnHalves<false>(d, operation))
            return handler;
    }
    sources == 1   ? d.operands({type, type})
    : sources == 2 ? d.operands({type, type, type})
                   : d.operands({type, type, type, type});
    return named == Min || named == Max ? keepingUnwritten<runScalar<general>> : runScalar<general>;
}

uint64_t copySign(const Instruction& in, const Values& v)
{
    return (v[0] & in.type.format.signBit()) | (v[1] & ~in.type.format.signBit());
}

uint64_t isOfClass(const Instruction& in, const Values& v)
{
    const double value = in.type.format.decode(v[0]);
    const bool isSubnormal = value != 0 && in.type.format.decode(in.type.format.flushed(v[0])) == 0;
    return std::array{std::isfinite(value),
                      std::isinf(value),
                      !std::isnan(value),
                      std::isnan(value),
                      std::isfinite(value) && !isSubnormal,
                      isSubnormal}
                   .at(static_cast<size_t>(in.options[0]))
               ? 1
               : 0;
}

Handler decodeCopySign(Decoder& d)
{
    const Type type = d.instruction.type = d.takeType();
    d.require(type.isFloat());
    d.operands({type, type, type});
    return runScalar<copySign>;
}

Handler decodeTest(Decoder& d)
{
    d.instruction.options[0] = d.takeOne({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    d.instruction.type = d.takeType();
    d.require(d.instruction.options[0] >= 0 && d.instruction.type.isFloat());
    d.operands({predicateType, d.instruction.type});
    return runScalar<isOfClass>;
}

} // namespace floating

std::span<const Family> floatInstructions()
{
    using namespace floating;
    static constexpr auto all = std::to_array<Family>({
        {"add", decodeArithmetic<Add, 2>},
        {"sub", decodeArithmetic<Subtract, 2>},
        {"mul", decodeArithmetic<Multiply, 2>},
        {"fma", decodeArithmetic<Fma, 3>},
        {"mad", decodeArithmetic<Fma, 3>},
        {"div", decodeArithmetic<Divide, 2>},
        {"rcp", decodeArithmetic<Reciprocal, 1>},
        {"sqrt", decodeArithmetic<Root, 1>},
        {"rsqrt", decodeArithmetic<ReciprocalRoot, 1>},
        {"sin", decodeArithmetic<Sine, 1>},
        {"cos", decodeArithmetic<Cosine, 1>},
        {"lg2", decodeArithmetic<Log2, 1>},
        {"ex2", decodeArithmetic<Exp2, 1>},
        {"tanh", decodeArithmetic<Tanh, 1>},
        {"neg", decodeArithmetic<Negate, 1>},
        {"abs", decodeArithmetic<Abs, 1>},
        {"min", decodeArithmetic<Min, 2>},
        {"max", decodeArithmetic<Max, 2>},
        {"copysign", decodeCopySign},
        {"testp", decodeTest},
    });
    return all;
}

} // namespace tilescope::simulator
