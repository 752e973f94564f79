#pragma once

#include "analysis/model/compiled.h"

namespace tilescope {

/// For each lane of a warp, the first byte that it touches; empty if it takes no part.
using LaneAddresses = std::array<std::optional<qint64>, 32>;

/// By NVIDIA's rules: lanes that share a word are served together, and accesses of 8 or 16 bytes go half or
/// a quarter of a warp at a time, each part conflicting only within itself.
int bankConflictDegree(const LaneAddresses& addresses, int bytes);

struct Sectors {
    int touched = 0;
    int fewest = 0; ///< If the same bytes lay together. It is `touched` if they do.
};

Sectors sectorsOf(const LaneAddresses& addresses, int bytes);

/// The width in bytes of what a lane moves through a pointer, and how many lanes give one; 0 if that is not known.
using PointerWidth = std::function<std::pair<int, int>(const Program::Access& access, int elementBits)>;

/// For a lowered program, whose indices are flat and in terms of the thread. Accesses whose addresses depend on
/// data are left out. There is one result for each site, buffer, direction and width.
std::vector<MemoryAccess> measureAccesses(const Program& lowered, const PointerWidth& pointerWidth);

/// The device compiler merges accesses to shared memory, and only its SASS tells which.
void adoptWidths(std::vector<MemoryAccess>& accesses, const Listing& sass);

} // namespace tilescope
