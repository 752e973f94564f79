#pragma once

#include "debugger/simulator/machine/warp.h"

#include <optional>

namespace tilescope::simulator {

/// `bar.sync` and its kin. It counts whole warps.
struct Barrier {
    enum class Vote : uint8_t { None, Count, All, Any };
    struct Arrival {
        Warp* warp;
        const Instruction* instruction;
        bool waits;
    };

    std::vector<Arrival> arrivals;
    uint32_t expected = 0; ///< Threads; 0 for all that have not exited.
    uint32_t votes = 0;
    uint32_t voters = 0;
    Clocks known;
};

struct Mbarrier {
    /// A bulk copy that is to signal it.
    struct Transfer {
        std::vector<Backlog::Copy> copies;
        int64_t bytes = 0;
    };

    uint16_t agent = 0;
    uint32_t madeOnLine = 0;
    int32_t expected = 0;
    int32_t pending = 0;
    int64_t pendingBytes = 0;
    uint32_t phase = 0;
    uint32_t firstEpoch = 0; ///< Of its agent, which goes on when it is made again.
    Clocks arrived{};
    Clocks completed{};
    std::deque<Transfer> transfers{};

    uint32_t epoch() const { return firstEpoch + phase + 1; }
    void arrive(int32_t count);
    /// Makes transfers until the phase ends.
    void receive();

private:
    void advance();
};

/// What changes while a block runs, apart from its warps. Assigning to it keeps each buffer where it is.
struct BlockState {
    std::array<uint32_t, 3> place{};
    uint64_t index = 0;

    std::vector<std::byte> sharedBytes;
    std::vector<uint32_t> sharedCells;
    /// Each thread's in turn. A cell holds an origin as an `Access` does, or all ones before it is written.
    std::vector<std::byte> localBytes;
    std::vector<uint32_t> localOrigins;

    std::array<Barrier, 16> barriers;
    std::map<uint64_t, Mbarrier> mbarriers; ///< By offset.
    std::optional<Finding> skipped;         ///< Warps have met at different barriers of the whole block.
};

struct Block : BlockState {
    Block(Cluster& cluster, uint32_t rank);
    void start();

    /// For a warp all of whose lanes are there.
    void arrive(Warp& warp, const Instruction& instruction, int number, bool waits);
    void noteExit(Warp& warp);

    Cluster& cluster;
    const uint32_t rank;
    Meter* const meter; ///< Null unless the launch is counted.
    Region shared;
    std::deque<Warp> warps;

private:
    void completeBarrier(int number, bool isByExit);
};

/// What changes while a cluster runs, apart from its blocks and their histories.
class ClusterState {
public:
    uint32_t index = 0;
    const Instruction* running = nullptr;
    uint64_t changes = 0; ///< To memory and barriers.
    uint64_t polls = 0;   ///< Atomic reads of global memory, since it last changed any of that.
    Finding lastPoll;
    uint16_t agents = 0;

    uint32_t barrierPhase = 0;
    Clocks atLastPhase;
    Clocks viaAtomics;
    bool hasFenced = false;
    bool hasUnreleased = false; ///< Accesses to global memory.
    uint32_t seenTime = 0;      ///< See Device::release.
    /// What first happened at each.
    std::map<uint32_t, Finding> origins;

protected:
    uint32_t m_arrivedThreads = 0;
    Clocks m_atBarrier;
    uint64_t m_idleRounds = 0;
    uint64_t m_digest = 0;
    uint64_t m_seenChanges = 0;
    bool m_isBusy = false; ///< It waits in a loop that has barriers, or that writes shared memory.
    uint32_t m_compactsAt = 0;
};

/// The blocks that run together: one, unless the launch has clusters. It is used again for one place after another.
class Cluster : public ClusterState {
public:
    enum class State { Running, Idle, Stuck, Done };
    struct Saved {
        ClusterState cluster;
        std::vector<Access> histories;
        std::vector<BlockState> blocks{};
        std::vector<WarpState> warps{};
    };

    explicit Cluster(Device& device);
    void start(uint32_t index);
    /// A round: each warp has a turn.
    State proceed();
    /// It is `Idle` if the round changed nothing but registers, or if it keeps looking at global memory and changes
    /// nothing there. It is `Stuck` if its state repeats too.
    State endRound(bool hasRun);
    /// One for each path that does not run.
    std::vector<Finding> waits() const;

    Saved save() const;
    /// Only what this very object has saved, since that points into it.
    void restore(const Saved& saved);
    /// Roughly, of what it saves.
    size_t bytes() const;

    void arrive(Warp& warp, Mask lanes);
    void noteExit();

    Device& device;
    const uint32_t threadsOfBlock;
    const uint32_t warpsOfBlock;
    Histories histories; ///< Of shared memory.
    std::deque<Block> blocks;

private:
    void finish();
    bool giveUpGathering();
    uint64_t digest() const;
};

} // namespace tilescope::simulator
