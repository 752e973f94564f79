#pragma once

#include "debugger/simulator/machine/counts.h"
#include "debugger/simulator/machine/machine_code.h"

#include <span>

namespace tilescope::simulator {

class Device;

/// From `start` up to `end`, in the bytes of a storage.
struct ByteRun {
    uint64_t start;
    uint64_t end;
};

/// Counts for one block after another, on one thread.
class Meter {
public:
    enum class Use : uint8_t { Load, Store, Atomic, Fragments };

    Meter(const Device& device, std::span<const MachineAccess> machineAccesses);

    /// `lanes` are those whose guard holds. With `times` of -1, it takes back one that is to be run again.
    void noteRun(size_t instruction, Mask lanes, bool isDivergent, int times = 1)
    {
        Executions& runs = m_executions[instruction];
        runs.all += times;
        if (lanes != allLanes) {
            runs.divergent += isDivergent ? times : 0;
            runs.idleLanes += times * std::popcount(~lanes);
        }
    }
    /// Before the instruction sets its results, since one may be its address.
    void noteAccess(const Warp& warp, const Instruction& instruction, Mask lanes, uint32_t bytes, Use use);
    /// Of `cp.async`. `wanted` has the bytes that each lane of `from` reads.
    void noteCopy(size_t instruction, const requests::Request& from, const requests::Request& to,
                  const std::array<uint32_t, warpSize>& wanted, bool isCached);
    /// One copy of TMA, by generic addresses in their order.
    void noteBulkCopy(size_t instruction, std::span<const ByteRun> pieces, bool reads, bool writes);

    Tally tallyOf(size_t instruction) const;
    /// What the present block has read or written of a view. It is then forgotten. With `tidies`, the runs are in order
    /// and apart.
    std::vector<ByteRun> takeRuns(size_t view, bool isWrite, bool tidies);

private:
    struct Executions {
        int64_t all = 0;
        int64_t divergent = 0;
        int64_t idleLanes = 0;
    };
    struct Touched {
        std::vector<ByteRun> runs;
        size_t tidied = 0; ///< How many there were after that was last done.

        void add(ByteRun run);
        void tidy();
    };

    void noteGlobal(Tally& tally, const requests::Request& request, Use use);
    void touch(ByteRun addresses, bool reads, bool writes);

    const Device& m_device;
    std::span<const MachineAccess> m_machineAccesses;
    std::vector<Executions> m_executions;
    std::vector<Tally> m_tallies;
    std::vector<std::array<Touched, 2>> m_touched; ///< For each view, its reads and its writes.
};

} // namespace tilescope::simulator
