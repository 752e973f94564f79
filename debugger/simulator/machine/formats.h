#pragma once

#include <bit>
#include <cstdint>

namespace tilescope::simulator {

enum class Rounding : uint8_t { Nearest, TowardZero, Down, Up, NearestAway };

/// A binary floating-point format.
struct Format {
    int exponentBits = 0;
    int mantissaBits = 0;
    bool hasInfinity = true; ///< If not, only all ones is a NaN, and in 4 bits nothing is.

    int bits() const { return 1 + exponentBits + mantissaBits; }
    uint64_t signBit() const { return uint64_t{1} << (bits() - 1); }
    bool operator==(const Format&) const = default;

    /// Every value is exactly a double.
    double decode(uint64_t encoded) const;
    /// Any NaN becomes the one that GPUs give. If it `saturates`, so do infinities.
    uint64_t encode(double value, Rounding rounding = Rounding::Nearest, bool saturates = false) const;
    /// Zero for a subnormal, with its sign.
    uint64_t flushed(uint64_t encoded) const;
    /// Whether any of the values that are packed into `width` bits is a NaN, or if that counts, infinite.
    bool hasNan(uint64_t packed, int width, bool countsInfinity = false) const;
};

inline constexpr Format f64{11, 52};
inline constexpr Format f32{8, 23};
inline constexpr Format tf32{8, 10}; ///< In a register it has 13 more bits below.
inline constexpr Format bf16{8, 7};
inline constexpr Format f16{5, 10};
inline constexpr Format e5m2{5, 2};
inline constexpr Format e4m3{4, 3, false};
inline constexpr Format e2m1{2, 1, false};

// These have no branch, so that loops over them become vector code.

inline float fromHalf(uint32_t half)
{
    const uint32_t magnitude = (half & 0x7fff) << 13;
    const auto scaled = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude + (112U << 23)));
    const auto subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude + (113U << 23)) - 0x1p-14F);
    const uint32_t bits = magnitude >= 0x7c00U << 13 ? magnitude | 0x7f800000
                          : magnitude < 0x400U << 13 ? subnormal
                                                     : scaled;
    return std::bit_cast<float>(bits | ((half & 0x8000) << 16));
}

inline float fromBfloat(uint32_t half)
{
    return std::bit_cast<float>(half << 16);
}

inline uint32_t toHalf(float value)
{
    const uint32_t magnitude = std::bit_cast<uint32_t>(value) & 0x7fffffff;
    // Adding a half leaves a subnormal's rounded bits at the bottom.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000;
    const uint32_t normal = (magnitude - (112U << 23) + 0xfff + ((magnitude >> 13) & 1)) >> 13;
    const uint32_t bits = magnitude >= 143U << 23 ? 0x7c00 : magnitude < 113U << 23 ? subnormal : normal;
    return magnitude > 0x7f800000 ? 0x7fff : bits | ((std::bit_cast<uint32_t>(value) >> 16) & 0x8000);
}

inline uint32_t toBfloat(float value)
{
    const auto bits = std::bit_cast<uint32_t>(value);
    return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

inline float canonical(float value)
{
    const auto bits = std::bit_cast<uint32_t>(value);
    return std::bit_cast<float>((bits & 0x7fffffff) > 0x7f800000 ? 0x7fffffff : bits);
}

} // namespace tilescope::simulator
