#pragma once

#include "debugger/simulator/stepping/timeline.h"

namespace tilescope::simulator {

// These are plain enough for ctypes: probe/simulation/debugging/stepper.py is their other side.

/// Threads are counted along x first. -1 stands for any.
struct Trap {
    uint32_t line = 0; ///< Of a mark.
    int32_t thread = -1;
    int64_t block = -1;
};

/// Bytes as one thread sees them.
struct Extent {
    uint64_t block = 0;
    uint64_t address = 0;
    uint64_t bytes = 0;
    uint32_t thread = 0;
    Space space = Space::Generic;
};

/// What a timeline can stop for. Each is a bit.
enum Happening : uint8_t {
    AtTrap = 1,
    AtInstruction = 2, ///< Any of the goal's thread.
    Written = 4,       ///< An instruction has written the watched bytes, or asked for that.
    Changed = 8,
    Found = 16,
    BlockEnded = 32,
    Ended = 64,
};

struct Goal {
    uint64_t time = UINT64_MAX;
    const Trap* traps = nullptr; ///< By their lines.
    uint64_t trapCount = 0;
    Trap thread{};
    Extent watched{};
    uint32_t wanted = 0;
    uint32_t countsPresent = 0; ///< A trap that it stands at already stops it.
    uint32_t milliseconds = 0;  ///< After those it returns, wherever it is.
};

struct Progress {
    uint64_t time = 0;
    uint64_t blocksDone = 0;
    uint64_t block = 0; ///< Of the warp that is next, as is the first thread that will run.
    uint32_t thread = 0;
    uint32_t happened = 0;
    Trap writer{};
};

/// Lanes of a warp that stand together.
struct Position {
    enum class State : uint32_t { Ready, AtMark, Next, Waits };

    uint64_t block = 0;
    uint32_t warp = 0;
    Mask lanes = 0;
    uint32_t line = 0;
    State state = State::Ready;
};

/// Runs a timeline to what a debugger wants, and reads it.
class Stepper {
public:
    Stepper(const Kernel& kernel, Launch launch, std::span<const Mark> marks);

    Progress advance(const Goal& goal);
    Timeline& timeline() { return m_timeline; }

    /// Of all resident blocks.
    std::vector<Position> positions() const;
    /// As many of them as there are.
    std::span<std::byte> bytesAt(const Extent& extent);
    /// For each thread in turn, each of those of `Kernel::registers`. Nothing if the block is not resident.
    std::vector<uint64_t> registers(uint64_t block, uint32_t firstThread, uint32_t threads,
                                    std::span<const uint32_t> chosen) const;

private:
    uint32_t arrivals(const Goal& goal) const;

    const Kernel& m_kernel;
    Timeline m_timeline;
};

} // namespace tilescope::simulator
