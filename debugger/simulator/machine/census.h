#pragma once

#include "debugger/simulator/machine/history.h"
#include "debugger/simulator/machine/meter.h"

#include <deque>
#include <map>
#include <mutex>

namespace tilescope::simulator {

struct Block;
struct Region;

/// Brings together what the meters of one launch count. Any thread may call it.
class Census {
public:
    Census(const Device& device, Counting counting, bool runsAllBlocks);

    Meter& addMeter();
    /// When it has ended.
    void noteBlock(const Block& block);
    /// When all have.
    Counts counts();

private:
    /// Of one storage, those that were read or those that were written.
    struct Sectors {
        LazyMemory bits; ///< For each 64 of them: those that a block has touched, and those that another has too.
        uint64_t touched = 0;
        uint64_t common = 0;

        /// Of one block. `common` is right only if they are in order and apart.
        void add(const std::vector<ByteRun>& runs);
    };

    void addFootprint(Stripes whose, uint64_t viewStart, const std::vector<ByteRun>& runs);

    const Device& m_device;
    const Counting m_counting;
    const bool m_runsAllBlocks;
    const std::vector<MachineAccess> m_machineAccesses;

    std::mutex m_lock;
    std::deque<Meter> m_meters;
    std::map<std::pair<const Region*, bool>, Sectors> m_sectors;
    Counts m_counts;
};

} // namespace tilescope::simulator
