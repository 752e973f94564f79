#include "debugger/simulator/machine/launch.h"

#include "debugger/simulator/machine/cluster.h"

#include <algorithm>
#include <memory>
#include <thread>

namespace tilescope::simulator {
namespace {

constexpr uint64_t mostSharedBytes = 1 << 20;
constexpr uint64_t mostBytesOfBlock = uint64_t{1} << 29;

uint64_t volumeOf(const std::array<uint32_t, 3>& sizes)
{
    return std::min(uint64_t{sizes[0]} * sizes[1], uint64_t{UINT32_MAX}) * sizes[2];
}

void checkShape(const Kernel& kernel, const LaunchShape& shape)
{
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
}

/// Runs one cluster at a time, and starts another beside it only while all that it has are waiting.
class Worker {
public:
    Worker(Device& device, std::atomic<uint32_t>& started) : m_device(device), m_started(started) {}

    void operator()()
    {
        try {
            work();
        } catch (const Abort&) {
            m_device.end(Outcome::Status::Faulted);
        } catch (const std::exception& error) {
            const Instruction* at = m_current ? m_current->running : nullptr;
            m_device.end(Outcome::Status::Incomplete, (at ? std::string(at->text) + ": " : "") + error.what(),
                         at ? at->line : 0);
        }
    }

private:
    bool startAnother()
    {
        const LaunchShape& shape = m_device.shape;
        const bool hasRoom = m_device.kernel.isOrderSensitive
                             && (m_resident.size() + 1) * volumeOf(shape.cluster) <= shape.residentBlocks;
        if (!m_resident.empty() && !hasRoom)
            return false;
        const uint32_t index = m_started++;
        const std::vector<uint32_t>& chosen = m_device.chosenClusters;
        if (index >= (chosen.empty() ? volumeOf(shape.grid) / volumeOf(shape.cluster) : chosen.size())) {
            --m_started;
            return false;
        }
        m_resident.push_back(m_spare ? std::move(m_spare) : std::make_unique<Cluster>(m_device));
        m_resident.back()->start(chosen.empty() ? index : chosen[index]);
        return true;
    }

    void work()
    {
        using State = Cluster::State;
        for (startAnother(); !m_resident.empty() && !m_device.hasEnded();) {
            bool hasChanged = false;
            for (size_t index = 0; index < m_resident.size() && !m_device.hasEnded(); ++index) {
                m_current = m_resident[index].get();
                State state = State::Running;
                while (state == State::Running && !m_device.hasEnded()) {
                    state = m_current->proceed();
                    hasChanged = hasChanged || state == State::Running || state == State::Done;
                }
                if (state == State::Stuck && std::ranges::count(m_stuck, m_current) == 0)
                    m_stuck.push_back(m_current);
                if (state == State::Done) {
                    m_current = nullptr;
                    m_spare = std::move(m_resident[index]);
                    m_resident.erase(m_resident.begin() + static_cast<ptrdiff_t>(index--));
                }
            }
            if (hasChanged)
                m_stuck.clear();
            if ((m_resident.empty() || !hasChanged) && !startAnother() && !m_resident.empty()
                && m_stuck.size() == m_resident.size()) {
                m_resident.front()->describeWaits();
                throw Abort();
            }
        }
    }

    Device& m_device;
    std::atomic<uint32_t>& m_started;
    std::vector<std::unique_ptr<Cluster>> m_resident;
    std::unique_ptr<Cluster> m_spare;
    std::vector<const Cluster*> m_stuck; ///< Since anything last changed.
    Cluster* m_current = nullptr;
};

} // namespace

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
        if (volumeOf(kernel.clusterSize) > 1)
            launch.shape.cluster = kernel.clusterSize;
        checkShape(kernel, launch.shape);
        // The order of atomics decides how floats are rounded, and a run must come out the same each time.
        const uint64_t workers =
            kernel.isOrderSensitive ? 1 : std::min<uint64_t>(launch.shape.workers, volumeOf(launch.shape.grid));
        Device device(kernel, std::move(launch), control);
        std::atomic<uint32_t> started = 0;
        {
            std::vector<std::jthread> others;
            while (others.size() + 1 < workers)
                others.emplace_back(Worker(device, started));
            Worker(device, started)();
        }
        return device.outcome();
    } catch (const std::exception& error) {
        return {Outcome::Status::Incomplete, {}, {}, error.what()};
    }
}

} // namespace tilescope::simulator
