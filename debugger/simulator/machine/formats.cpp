#include "debugger/simulator/machine/formats.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tilescope::simulator {

double Format::decode(uint64_t encoded) const
{
    if (*this == f64)
        return std::bit_cast<double>(encoded);
    if (exponentBits == 8)
        return std::bit_cast<float>(static_cast<uint32_t>(encoded << (23 - mantissaBits)));
    if (exponentBits == 5)
        return fromHalf(static_cast<uint32_t>(encoded << (10 - mantissaBits)));
    // As a half it has the same mantissa, and a larger bias.
    const auto magnitude = static_cast<uint32_t>(encoded & (signBit() - 1));
    const double value = magnitude == 0x7f ? std::numeric_limits<double>::quiet_NaN()
                                           : double{fromHalf(magnitude << (10 - mantissaBits))}
                                                 * (1 << (16 - (1 << (exponentBits - 1))));
    return (encoded & signBit()) != 0 ? -value : value;
}

uint64_t Format::encode(double value, Rounding rounding, bool saturates) const
{
    const auto all = std::bit_cast<uint64_t>(value);
    if (*this == f64)
        return all;
    if (std::isnan(value))
        return signBit() - 1;
    const bool isNegative = std::signbit(value);
    const uint64_t sign = isNegative ? signBit() : 0;
    const uint64_t infinity =
        hasInfinity ? signBit() - (uint64_t{1} << mantissaBits) : signBit() - (bits() > 4 ? 1 : 0);
    if (std::isinf(value))
        return sign | (saturates ? infinity - 1 : infinity);

    const int rawExponent = static_cast<int>((all >> 52) & 0x7ff);
    const uint64_t mantissa = (all & ((uint64_t{1} << 52) - 1)) | (uint64_t{rawExponent > 0} << 52);
    const int exponent = rawExponent - 1023 + (1 << (exponentBits - 1)) - 1;
    const int dropped = std::min(52 - mantissaBits + std::max(1 - exponent, 0), 62);
    const uint64_t rest = mantissa & ((uint64_t{1} << dropped) - 1);
    const uint64_t half = uint64_t{1} << (dropped - 1);
    uint64_t result = (mantissa >> dropped) + (static_cast<uint64_t>(std::max(exponent - 1, 0)) << mantissaBits);
    const bool isOutward = rounding == (isNegative ? Rounding::Down : Rounding::Up);
    const bool isNearest = rounding == Rounding::Nearest || rounding == Rounding::NearestAway;
    if (isNearest ? rest > half || (rest == half && (rounding == Rounding::NearestAway || (result & 1) != 0))
                  : isOutward && rest != 0)
        ++result;
    return sign | std::min(result, (isNearest || isOutward) && !saturates ? infinity : infinity - 1);
}

uint64_t Format::flushed(uint64_t encoded) const
{
    return (encoded & (signBit() - 1)) >> mantissaBits == 0 ? encoded & signBit() : encoded;
}

bool Format::hasNan(uint64_t packed, int width, bool countsInfinity) const
{
    for (int shift = 0; shift < width; shift += bits()) {
        if (const double value = decode((packed >> shift) & (2 * signBit() - 1));
            countsInfinity ? !std::isfinite(value) : std::isnan(value))
            return true;
    }
    return false;
}

} // namespace tilescope::simulator
