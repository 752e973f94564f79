#pragma once

#include <array>
#include <cstdint>

namespace tilescope::simulator {

/// What stands in the 128 bytes of a `CUtensorMap`, whose real layout is the driver's secret. A kernel may also build
/// one from zeros, with `tensormap.replace`.
struct TensorMap {
    static constexpr std::size_t mostDimensions = 5;
    /// PTX's numbers, which are not the driver's.
    enum Element : uint8_t { U8, U16, U32, S32, U64, S64, F16, F32, F32Flushed, F64, Bf16, Tf32, Tf32Flushed };

    uint64_t address = 0;
    std::array<uint64_t, mostDimensions - 1> strides{}; ///< In bytes, from the second dimension on.
    std::array<uint32_t, mostDimensions> sizes{};
    std::array<uint32_t, mostDimensions> box{};
    std::array<uint32_t, mostDimensions> steps{};
    uint8_t lastDimension = 0;
    uint8_t element = U8;
    uint8_t interleave = 0;
    uint8_t swizzle = 0; ///< None, or 32, 64 or 128 bytes.
    uint8_t fillsWithNan = 0;
    /// For im2col, whose box is channels by pixels: how far the filter's start ranges beyond each end of the image.
    std::array<int16_t, mostDimensions - 2> lower{};
    std::array<int16_t, mostDimensions - 2> upper{};
};

/// Where a byte of shared memory really lies, under a swizzle of 16 << `bits` bytes. TMA and `wgmma` agree on it.
inline uint64_t swizzled(uint64_t address, int bits)
{
    return address ^ (((address >> 7) & ((1U << bits) - 1)) << 4);
}

} // namespace tilescope::simulator
