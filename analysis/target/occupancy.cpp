#include "analysis/target/occupancy.h"

#include "analysis/base/arithmetic.h"

namespace tilescope {

namespace {

// An SM has four schedulers, each with its own quarter of the registers, handed out 256 at a time.
constexpr int partitions = 4;
constexpr int registerGranularity = 256;

} // namespace

int mostRegistersPerThread(qint64 threads, const Architecture& architecture)
{
    constexpr qint64 addressable = 255;
    const qint64 warps = ceilDiv(std::max<qint64>(ceilDiv(threads, architecture.warpSize), 1), partitions);
    const qint64 perWarp = architecture.registersPerSm / partitions / warps / registerGranularity * registerGranularity;
    return static_cast<int>(std::min(perWarp / architecture.warpSize, addressable));
}

Occupancy occupancy(const BlockNeeds& block, const Architecture& architecture)
{
    Occupancy result{std::numeric_limits<int>::max()};
    const auto limit = [&result](qint64 blocks, Occupancy::Limit resource) {
        result.allowed.at(static_cast<size_t>(resource)) = static_cast<int>(blocks);
        if (blocks < result.blocksPerSm) {
            result.blocksPerSm = static_cast<int>(blocks);
            result.limitedBy = resource;
        }
    };

    limit(architecture.blocksPerSm, Occupancy::Limit::Blocks);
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
    if (block.barriers > 0 && architecture.barriersPerSm > 0)
        limit(architecture.barriersPerSm / block.barriers, Occupancy::Limit::Barriers);
    return result;
}

} // namespace tilescope
