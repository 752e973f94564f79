#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

/// What one warp's access to memory costs, as Nsight Compute counts it on Hopper. The static verdicts and the simulator
/// share these rules, so there is no Qt here. tests/profile compares them with recorded counters.
namespace tilescope::requests {

inline constexpr uint32_t sectorBytes = 32;
/// Of a line of the cache, and of a row of shared memory's banks.
inline constexpr uint32_t lineBytes = 128;

struct Request {
    std::array<uint64_t, 32> addresses; ///< Each is a multiple of `bytes`.
    uint32_t lanes = 0;                 ///< A bit for each that takes part.
    uint32_t bytes = 0;                 ///< Of each lane: a power of two.

    uint64_t first(uint32_t among) const { return addresses[static_cast<size_t>(std::countr_zero(among))]; }
    uint32_t count() const { return lanes == UINT32_MAX ? 32 : static_cast<uint32_t>(std::popcount(lanes)); }
};

/// In sectors of global memory, or in *wavefronts*: passes over the banks of shared memory.
struct Cost {
    uint32_t needed = 0;
    uint32_t ideal = 0; ///< If the lanes' bytes lay side by side. It is never more than `needed`.

    /// Of two that waste alike the larger is, so that the worst of many does not depend on their order.
    bool isWorseThan(Cost other) const
    {
        return std::pair(uint64_t{needed} * other.ideal, needed)
               > std::pair(uint64_t{other.needed} * ideal, other.needed);
    }
    uint32_t degree() const { return ideal == 0 ? 0 : (needed + ideal - 1) / ideal; }
};

struct CopyCost {
    Cost sectors;
    Cost wavefronts;
};

namespace detail {

/// A lane takes at least one bank.
inline uint32_t widthOf(const Request& request)
{
    return std::clamp(request.bytes, 4U, 16U);
}

inline Cost inSectors(uint32_t needed, const Request& request)
{
    return {needed, std::min(needed, (request.count() * request.bytes + sectorBytes - 1) / sectorBytes)};
}

inline Cost inWavefronts(uint32_t needed, const Request& request)
{
    return {needed, std::min(needed, (request.count() * widthOf(request) + lineBytes - 1) / lineBytes)};
}

/// The sum of `cost(lanes)` over each `size` of `lanes` in a row.
template<typename Measure>
uint32_t sumOver(uint32_t lanes, uint32_t size, Measure cost)
{
    uint32_t sum = 0;
    for (uint32_t first = 0; first < 32; first += size) {
        if (const uint32_t part = lanes & (UINT32_MAX >> (32 - size) << first))
            sum += cost(part);
    }
    return sum;
}

/// How many different words the busiest bank is asked for. Without `shares`, a word counts once for each lane.
inline uint32_t busiestBank(const Request& request, uint32_t lanes, bool shares = true)
{
    const int shift = std::countr_zero(widthOf(request));
    const auto bankOf = [shift](uint64_t address) { return address % lineBytes >> shift; };
    uint32_t taken = 0;
    uint32_t repeated = 0;
    for (uint32_t left = lanes; left != 0; left &= left - 1) {
        const uint32_t bank = 1U << bankOf(request.first(left));
        repeated |= taken & bank;
        taken |= bank;
    }
    if (repeated == 0)
        return 1;
    std::array<std::array<uint32_t, 32>, 32> words; // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<uint8_t, 32> counts{};
    uint8_t most = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
        const size_t bank = bankOf(request.first(lanes));
        const auto word = static_cast<uint32_t>(request.first(lanes) >> shift);
        uint32_t* const end = words[bank].data() + counts[bank];
        if (!shares || std::find(words[bank].data(), end, word) == end) {
            *end = word;
            most = std::max(most, ++counts[bank]);
        }
    }
    return most;
}

/// Whether each lane wants what its neighbour wants, or each what the next but one does.
inline bool arePaired(const Request& request, uint32_t lanes)
{
    const auto pairs = [&](int distance) {
        for (uint32_t left = lanes; left != 0; left &= left - 1) {
            const uint32_t other = lanes & (1U << (std::countr_zero(left) ^ distance));
            if (other != 0 && request.first(other) != request.first(left))
                return false;
        }
        return true;
    };
    return pairs(1) || pairs(2);
}

inline uint32_t distinctSectors(const Request& request, uint32_t lanes)
{
    std::array<uint64_t, 32> sectors; // NOLINT(cppcoreguidelines-pro-type-member-init)
    uint64_t* end = sectors.data();
    for (uint64_t highest = 0; lanes != 0; lanes &= lanes - 1) {
        const uint64_t sector = request.first(lanes) / sectorBytes + 1;
        if (sector > highest || (sector < highest && std::find(sectors.data(), end, sector) == end))
            *end++ = sector;
        highest = std::max(highest, sector);
    }
    return static_cast<uint32_t>(end - sectors.data());
}

} // namespace detail

inline Cost sectorsOf(const Request& request)
{
    return detail::inSectors(detail::distinctSectors(request, request.lanes), request);
}

/// Accesses of 8 or 16 bytes go half or a quarter of a warp at a time, and each part conflicts only within itself.
/// The rows of `ldmatrix` and `stmatrix` go so too.
inline Cost wavefrontsOfStore(const Request& request)
{
    using namespace detail;
    const auto part = [&request](uint32_t lanes) { return busiestBank(request, lanes); };
    return inWavefronts(sumOver(request.lanes, lineBytes / widthOf(request), part), request);
}

/// As a store, but two parts go together if their lanes share in pairs, and then have no conflict.
inline Cost wavefrontsOfLoad(const Request& request)
{
    using namespace detail;
    if (request.bytes <= 4)
        return wavefrontsOfStore(request);
    const uint32_t size = lineBytes / widthOf(request);
    uint32_t others = request.lanes;
    while (others != 0 && request.first(others) == request.first(request.lanes))
        others &= others - 1;
    if (others == 0)
        return inWavefronts((request.count() + 2 * size - 1) / (2 * size), request);
    const auto part = [&request](uint32_t lanes) { return busiestBank(request, lanes); };
    const auto twoParts = [&](uint32_t lanes) {
        return arePaired(request, lanes) && part(lanes) == 1 ? 1 : sumOver(lanes, size, part);
    };
    return inWavefronts(sumOver(request.lanes, 2 * size, twoParts), request);
}

/// Lanes that update one word take turns.
inline Cost wavefrontsOfAtomic(const Request& request)
{
    using namespace detail;
    const auto part = [&request](uint32_t lanes) { return busiestBank(request, lanes, false); };
    return inWavefronts(sumOver(request.lanes, lineBytes / widthOf(request), part), request);
}

/// Of `cp.async.ca`. The cache has banks as shared memory has, and a pass needs a free one on each side.
/// `from` lacks the lanes that only write zeros.
inline CopyCost costOfCachedCopy(const Request& from, const Request& to)
{
    using namespace detail;
    const auto part = [&](uint32_t lanes) {
        uint32_t passes = 0;
        for (; lanes != 0; ++passes) {
            uint64_t taken = 0;
            for (uint32_t left = lanes; left != 0; left &= left - 1) {
                const uint64_t banks = (uint64_t{1} << (from.first(left) % lineBytes / 4 + 32))
                                       | (uint64_t{1} << (to.first(left) % lineBytes / 4));
                lanes ^= (taken & banks) == 0 ? left & -left : 0;
                taken |= banks;
            }
        }
        return passes;
    };
    return {sectorsOf(from), inWavefronts(sumOver(to.lanes, lineBytes / widthOf(to), part), to)};
}

/// Of `cp.async.cg`. A pass takes one line of global memory to one row of the banks, in its order or swizzled by an
/// XOR, and asks for its sectors anew.
inline CopyCost costOfUncachedCopy(const Request& from, const Request& to)
{
    using namespace detail;
    uint32_t sectors = 0;
    const auto part = [&](uint32_t lanes) {
        uint32_t passes = 0;
        for (; lanes != 0; ++passes) {
            uint32_t together = 0;
            for (uint32_t left = lanes; left != 0; left &= left - 1) {
                const uint64_t moved = from.first(left) ^ from.first(lanes);
                together |= moved < lineBytes && moved == (to.first(left) ^ to.first(lanes)) ? left & -left : 0;
            }
            sectors += distinctSectors(from, together & from.lanes);
            lanes ^= together;
        }
        return passes;
    };
    const Cost wavefronts = inWavefronts(sumOver(to.lanes, lineBytes / widthOf(to), part), to);
    return {inSectors(sectors, from), wavefronts};
}

} // namespace tilescope::requests
