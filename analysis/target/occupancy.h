#pragma once

#include "analysis/target/gpus.h"

#include <array>
#include <optional>

namespace tilescope {

struct BlockNeeds {
    qint64 threads = 0;
    int registersPerThread = 0;
    qint64 sharedBytes = 0;
    int barriers = 0;
};

/// How many blocks of a launch fit on one SM, and which resource runs out first.
struct Occupancy {
    enum class Limit { Threads, Registers, SharedMemory, Blocks, Barriers };

    int blocksPerSm = 0;
    Limit limitedBy = Limit::Blocks;
    /// By Limit: how many blocks that resource alone would allow. Absent if the block uses none of it.
    std::array<std::optional<int>, 5> allowed{};
};

/// For NVIDIA architectures, with as much of the L1 given to shared memory as may be.
Occupancy occupancy(const BlockNeeds& block, const Architecture& architecture);

/// The most that still lets one block of that size fit on an SM.
int mostRegistersPerThread(qint64 threads, const Architecture& architecture);

} // namespace tilescope
