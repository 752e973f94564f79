#pragma once

#include "analysis/algebra/layout.h"

namespace tilescope {

inline constexpr int sharedBanks = 32;
inline constexpr int bankBytes = 4;

struct Owner {
    int thread = -1;
    int slot = -1;

    bool operator==(const Owner&) const = default;
};

/// A layout worked out for every element, in row-major order. One of `owners` and `bitOffsets` is empty.
struct Tile {
    std::vector<qint64> sizes;
    int replicas = 1;
    std::vector<Owner> owners{};      ///< `replicas` for each element.
    std::vector<qint64> bitOffsets{}; ///< From the buffer's start, in the first pipeline stage.
    bool isMap = false;               ///< It is no memory, and each `byteOffset` is a plain index.

    qint64 count() const { return std::ssize(owners) / replicas + std::ssize(bitOffsets); }
    bool isShared() const { return owners.empty(); }
    std::span<const Owner> ownersOf(qint64 element) const
    {
        return std::span(owners).subspan(static_cast<size_t>(element * replicas), static_cast<size_t>(replicas));
    }
    bool isHeldBy(qint64 element, int thread) const;
    qint64 byteOffset(qint64 element) const { return bitOffsets[static_cast<size_t>(element)] / 8; }
    int bank(qint64 element) const { return static_cast<int>(byteOffset(element) / bankBytes % sharedBanks); }
};

/// More elements than this, replicas counted, make no tile. The largest shared memory holds half a million.
inline constexpr qint64 largestTile = 1 << 21;

/// Of a fragment or a parallel loop. Empty if its size is unknown or too large, or a formula cannot be evaluated.
std::optional<Tile> registerTile(const Layout& layout);
/// `shape` is as declared. The layout, if there is one, may have a leading dimension for the stages.
std::optional<Tile> sharedTile(const Shape& shape, int elementBits, const std::optional<Layout>& layout);

/// Of a layout on its own.
std::optional<Tile> indexTile(const Layout& layout);

/// Two demands on where one buffer's elements are.
struct LayoutConflict {
    QString buffer;
    Tile held;
    Tile needed;
    QString heldTitle;
    QString neededTitle;

    /// Whether a thread that needs the element does not hold it.
    bool differs(qint64 element) const;
};

} // namespace tilescope
