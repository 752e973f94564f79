#pragma once

#include "debugger/simulator/machine/worker.h"
#include "debugger/simulator/stepping/lockstep.h"

#include <chrono>

namespace tilescope::simulator {

/// A launch that runs on one thread, an instruction at a time, and can be put back. Its *time* is the count of the
/// instructions so far.
class Timeline {
public:
    Timeline(const Kernel& kernel, Launch launch, std::span<const Mark> marks);

    uint64_t time() const { return m_device.clock; }
    /// The warp that runs the next instruction; null once the launch has ended.
    Warp* next() const { return m_next; }
    void runInstruction();
    /// To that time or somewhat before it.
    void rewind(uint64_t time);

    Device& device() { return m_device; }
    const Lockstep& lockstep() const { return m_lockstep; }
    const std::vector<Cluster*>& resident() const { return m_worker.state.resident; }
    /// Null unless it is resident.
    Block* block(uint64_t index) const;

private:
    using Clock = std::chrono::steady_clock;
    struct Checkpoint {
        Device::Saved device;
        uint32_t started;
        uint64_t blocksDone;
        Worker::State worker;
        std::vector<Cluster::Saved> clusters;
        Lockstep lockstep;
    };

    void chooseNext();
    void addCheckpoint();
    void thinCheckpoints();
    /// They will write later, in a chapter of the journal that has not seen them.
    void savePendingStores();

    Journal m_journal;
    Control m_control;
    Device m_device;
    std::atomic<uint32_t> m_started = 0;
    Worker m_worker;
    std::vector<uint32_t> m_orders;
    Lockstep m_lockstep;
    Warp* m_next = nullptr;
    std::deque<Checkpoint> m_checkpoints; ///< One for each chapter of the journal.
    Clock::duration m_workSinceCheckpoint{};
    Clock::duration m_checkpointCost{};
    Clock::time_point m_lastLook;
};

} // namespace tilescope::simulator
