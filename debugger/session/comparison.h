#pragma once

#include "debugger/session/npy.h"
#include "debugger/session/tile_sources.h"

namespace tilescope {

/// What a tile or a tensor should hold.
struct Reference {
    std::shared_ptr<const NpyFile> array;
    Element origin{}; ///< Of the tile, in an array that is larger. Empty if they have one shape.
    /// Relative and absolute at once. The default goes by the dtype.
    std::optional<double> tolerance{};

    /// Empty if it has a value for each of the source's elements.
    QString problemWith(const TileSource& source) const;
    double expected(const LiveTile& tile, qint64 element) const;
    /// A NaN equals a NaN, and an element that was not read differs from nothing.
    bool differs(const LiveTile& tile, qint64 element) const;
    double toleranceFor(const QString& dtype) const;
};

struct Differences {
    qint64 compared = 0;
    qint64 unread = 0;
    qint64 different = 0;
    double tolerance = 0;
    double largest = 0; ///< Of the finite differences.
    Element first{};
    QString firstValue{};
    QString firstExpected{};

    QString summary() const;
};

/// Of all of a tensor, whichever part the source names.
void compare(Session& session, const TileSource& source, const Reference& reference, const Answer<Differences>& answer);

/// Reads `3, 5`, which may be in brackets.
std::optional<Element> parseElement(const QString& text);

} // namespace tilescope
