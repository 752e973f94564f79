#include "debugger/engine/values.h"

#include "analysis/base/dtype.h"

#include <QHash>

#include <bit>
#include <cmath>

namespace tilescope {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

struct SmallFloat {
    enum class Specials { Ieee, OneNan, NegativeZeroIsNan, None };

    int exponent;
    int mantissa;
    int bias;
    Specials specials;

    double decode(quint64 bits) const
    {
        const auto fraction = static_cast<int>(bits & ((1U << mantissa) - 1));
        const auto power = static_cast<int>((bits >> mantissa) & ((1U << exponent) - 1));
        const double sign = ((bits >> (exponent + mantissa)) & 1) != 0 ? -1 : 1;
        const bool isTop = power == (1 << exponent) - 1;
        if (specials == Specials::Ieee && isTop)
            return fraction == 0 ? sign * std::numeric_limits<double>::infinity() : notANumber;
        if ((specials == Specials::OneNan && isTop && fraction == (1 << mantissa) - 1)
            || (specials == Specials::NegativeZeroIsNan && sign < 0 && power == 0 && fraction == 0))
            return notANumber;
        return sign * std::ldexp(fraction + (power == 0 ? 0 : 1 << mantissa), std::max(power, 1) - bias - mantissa);
    }
};

const QHash<QString, SmallFloat>& smallFloats()
{
    using enum SmallFloat::Specials;
    static const QHash<QString, SmallFloat> formats{{"float16", {5, 10, 15, Ieee}},
                                                    {"bfloat16", {8, 7, 127, Ieee}},
                                                    {"float8_e5m2", {5, 2, 15, Ieee}},
                                                    {"float8_e4m3", {4, 3, 7, OneNan}},
                                                    {"float8_e4m3fn", {4, 3, 7, OneNan}},
                                                    {"float8_e4m3fnuz", {4, 3, 8, NegativeZeroIsNan}},
                                                    {"float8_e5m2fnuz", {5, 2, 16, NegativeZeroIsNan}},
                                                    {"float4_e2m1fn", {2, 1, 1, None}}};
    return formats;
}

} // namespace

std::optional<double> decodeNumber(quint64 bits, const QString& dtype)
{
    if (const auto format = smallFloats().constFind(dtype); format != smallFloats().cend())
        return format->decode(bits);
    if (dtype == "float32" || dtype == "tfloat32")
        return std::bit_cast<float>(static_cast<quint32>(bits));
    if (dtype == "float64")
        return std::bit_cast<double>(bits);
    if (dtype == "float8_e8m0fnu")
        return (bits & 0xff) == 0xff ? notANumber : std::ldexp(1, static_cast<int>(bits & 0xff) - 127);
    const int spare = 64 - dtypeBits(dtype).value_or(0);
    if (spare < 0 || spare == 64 || dtype.contains('x') || dtype.contains("float"))
        return std::nullopt;
    return dtype.startsWith("int") ? static_cast<double>(static_cast<qint64>(bits << spare) >> spare)
                                   : static_cast<double>(bits << spare >> spare);
}

QString formatNumber(double value, const QString& dtype)
{
    const int bits = dtypeBits(dtype).value_or(64);
    return QString::number(value, 'g', !dtype.contains("float") ? 19 : bits <= 16 ? 5 : bits <= 32 ? 9 : 17);
}

} // namespace tilescope
