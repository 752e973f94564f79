#pragma once

#include "analysis/model/compiled.h"

namespace tilescope {

/// For each lane of a warp, the first byte that it touches; empty if it takes no part.
using LaneAddresses = std::array<std::optional<qint64>, 32>;

/// Its wavefronts over their ideal, rounded up.
int bankConflictDegree(const LaneAddresses& addresses, int bytes, bool isLoad = false);

struct Sectors {
    int touched = 0;
    int fewest = 0; ///< If the same bytes lay together, from the start of a sector.
};

Sectors sectorsOf(const LaneAddresses& addresses, int bytes);

/// What a warp moves through a pointer.
struct PointerUse {
    enum class Form {
        Plain,
        Rows, ///< Of `ldmatrix` or `stmatrix`.
        Copy, ///< One end of a `cp.async`, whose cost depends on both.
    };

    int bytes = 0; ///< Of each lane; 0 if that is not known.
    int lanes = std::tuple_size_v<LaneAddresses>;
    Form form = Form::Plain;
};

using PointerReader = std::function<PointerUse(const Program::Access& access, int elementBits)>;

/// For a lowered program, whose indices are flat and in terms of the thread. Accesses whose addresses depend on
/// data are left out. There is one result for each site, buffer, direction and width.
std::vector<MemoryAccess> measureAccesses(const Program& lowered, const PointerReader& readPointer);

/// The device compiler merges accesses to shared memory, and only its SASS tells which.
void adoptWidths(std::vector<MemoryAccess>& accesses, const Listing& sass);

} // namespace tilescope
