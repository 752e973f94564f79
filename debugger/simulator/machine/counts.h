#pragma once

#include "analysis/requests/requests.h"
#include "debugger/simulator/machine/program.h"

#include <vector>

namespace tilescope::simulator {

// What is counted of a launch. All but the lists are plain enough for ctypes.

/// Of an instruction, or of a group of them.
struct Tally {
    uint64_t instructions = 0; ///< Each counts once for its warp.
    uint64_t divergent = 0;    ///< Those that ran while other lanes of the warp had taken another way.
    uint64_t flops = 0;
    uint64_t globalBytes = 0;
    uint64_t sectors = 0;
    uint64_t excessSectors = 0;
    uint64_t bankConflicts = 0;   ///< Wavefronts beyond the ideal.
    requests::Cost worstGlobal{}; ///< Of any one request; nothing if there was none.
    requests::Cost worstShared{};

    void addSectors(requests::Cost cost);
    void addWavefronts(requests::Cost cost);
    void add(const Tally& other);
};

/// Evenly spaced runs of bytes that one block has read or written.
struct Stripes {
    uint64_t block = 0;
    uint32_t buffer = 0;
    uint32_t isWrite = 0;
    int64_t start = 0; ///< From that of the view.
    int64_t bytes = 0;
    int64_t pitch = 0;
    int64_t count = 0; ///< 0 if they were too many to keep: then `bytes` only span them.
};

struct Totals {
    uint64_t blocks = 0; ///< Those that were counted.
    std::array<uint64_t, pipes> flops{};
    /// Of the sectors that are read, and those that are written, each once. It is of the whole grid, and so an estimate
    /// if not all blocks ran.
    uint64_t distinctBytes = 0;
};

struct Counts {
    Totals totals{};
    std::vector<Tally> groups{}; ///< Empty if nothing was counted, or the launch did not get to its end.
    std::vector<Stripes> footprints{};
};

/// What to count.
struct Counting {
    std::vector<uint32_t> groups{}; ///< For each line of the PTX, the one that it counts for. Empty to count nothing.
    int64_t lastFootprint = -1;     ///< The blocks up to this one leave theirs.
};

} // namespace tilescope::simulator
