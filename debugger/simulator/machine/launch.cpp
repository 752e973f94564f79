#include "debugger/simulator/machine/launch.h"

#include "debugger/simulator/machine/worker.h"

#include <algorithm>
#include <memory>
#include <thread>

namespace tilescope::simulator {
namespace {

constexpr uint64_t mostSharedBytes = 1 << 20;
constexpr uint64_t mostBytesOfBlock = uint64_t{1} << 29;

} // namespace

uint64_t volumeOf(const std::array<uint32_t, 3>& sizes)
{
    return std::min(uint64_t{sizes[0]} * sizes[1], uint64_t{UINT32_MAX}) * sizes[2];
}

LaunchShape LaunchShape::checkedFor(const Kernel& kernel) const
{
    LaunchShape shape = *this;
    shape.cluster = volumeOf(kernel.clusterSize) > 1 ? kernel.clusterSize : cluster;
    const uint64_t threads = volumeOf(shape.block);
    if (threads == 0 || threads > 1024 || volumeOf(shape.cluster) == 0 || volumeOf(shape.cluster) > 16)
        throw Unmodelled("a block has 1 to 1,024 threads, and a cluster 1 to 16 blocks");
    for (size_t axis = 0; axis < 3; ++axis) {
        if (shape.grid.at(axis) % shape.cluster.at(axis) != 0)
            throw Unmodelled("the grid is no multiple of the cluster");
    }
    if (volumeOf(shape.grid) == 0 || volumeOf(shape.grid) >= INT32_MAX
        || kernel.dynamicSharedStart + shape.dynamicSharedBytes > mostSharedBytes
        || (kernel.localBytes * 5 + uint64_t{kernel.slots} * 4) * threads > mostBytesOfBlock)
        throw Unmodelled("the launch is empty, or too large");
    return shape;
}

std::array<uint32_t, 3> LaunchShape::placeOf(uint32_t cluster, uint32_t rank) const
{
    std::array<uint32_t, 3> place{};
    for (size_t axis = 0; axis < 3; ++axis) {
        const uint32_t size = this->cluster.at(axis);
        const uint32_t count = grid.at(axis) / size;
        place.at(axis) = cluster % count * size + rank % size;
        cluster /= count;
        rank /= size;
    }
    return place;
}

uint64_t LaunchShape::blockOf(uint32_t cluster, uint32_t rank) const
{
    const auto [x, y, z] = placeOf(cluster, rank);
    return x + grid[0] * (y + uint64_t{grid[1]} * z);
}

uint32_t LaunchShape::clusterOf(uint64_t block) const
{
    const uint64_t row = block / grid[0];
    return static_cast<uint32_t>(
        block % grid[0] / cluster[0]
        + grid[0] / cluster[0]
              * (row % grid[1] / cluster[1] + grid[1] / cluster[1] * (row / grid[1] % grid[2] / cluster[2])));
}

Outcome run(const Kernel& kernel, Launch launch, Control& control)
{
    try {
        // The order of atomics decides how floats are rounded, and a run must come out the same each time.
        const uint64_t workers =
            kernel.isOrderSensitive ? 1 : std::min<uint64_t>(launch.shape.workers, volumeOf(launch.shape.grid));
        const bool keepsWriters = launch.keepsWriters;
        const auto device = std::make_shared<Device>(kernel, std::move(launch), control);
        std::atomic<uint32_t> started = 0;
        const auto work = [&] { Worker(*device, started).runAll(); };
        {
            std::vector<std::jthread> others;
            while (others.size() + 1 < workers)
                others.emplace_back(work);
            work();
        }
        Outcome outcome = device->outcome();
        outcome.device = keepsWriters ? device : nullptr;
        return outcome;
    } catch (const std::exception& error) {
        return {Outcome::Status::Incomplete, {}, {}, error.what()};
    }
}

} // namespace tilescope::simulator
