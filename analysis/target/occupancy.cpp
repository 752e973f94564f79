#include "analysis/target/occupancy.h"

#include "analysis/model/arithmetic.h"

namespace tilescope {

Occupancy occupancy(const BlockNeeds& block, const Architecture& architecture)
{
    // An SM has four schedulers, each with its own quarter of the registers, handed out 256 at a time.
    constexpr int partitions = 4;
    constexpr int registerGranularity = 256;

    Occupancy result{architecture.blocksPerSm, Occupancy::Limit::Blocks};
    const auto limit = [&result](qint64 blocks, Occupancy::Limit resource) {
        if (blocks < result.blocksPerSm)
            result = {static_cast<int>(blocks), resource};
    };

    const qint64 warps = std::max<qint64>(ceilDiv(block.threads, architecture.warpSize), 1);
    limit(block.threads > architecture.threadsPerBlock ? 0 : architecture.threadsPerSm / architecture.warpSize / warps,
          Occupancy::Limit::Threads);
    if (const qint64 perWarp = roundUp(qint64{block.registersPerThread} * architecture.warpSize, registerGranularity);
        perWarp > 0)
        limit(architecture.registersPerSm / partitions / perWarp * partitions / warps, Occupancy::Limit::Registers);
    if (const qint64 shared = roundUp(block.sharedBytes + architecture.sharedReserved, architecture.sharedGranularity);
        shared > 0)
        limit(block.sharedBytes > architecture.sharedPerBlock ? 0 : architecture.sharedPerSm / shared,
              Occupancy::Limit::SharedMemory);
    return result;
}

} // namespace tilescope
