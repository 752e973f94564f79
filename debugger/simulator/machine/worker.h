#pragma once

#include "debugger/simulator/machine/cluster.h"

namespace tilescope::simulator {

/// Runs one cluster at a time, and starts another beside it only while all that it has are waiting.
class Worker {
public:
    struct State {
        std::vector<Cluster*> resident;
        std::vector<const Cluster*> stuck; ///< Since anything last changed.
        size_t current = 0;
        bool hasChanged = false; ///< In this pass over them.
    };

    /// It starts its first cluster. Workers of one launch share `started`.
    Worker(Device& device, std::atomic<uint32_t>& started);

    void runAll();
    /// The one whose round is next; null when there is none left.
    Cluster* current() const { return state.resident.empty() ? nullptr : state.resident[state.current]; }
    /// Throws `Abort` if that shows that they hang.
    void endRound(Cluster::State outcome);
    /// Ends the launch for the exception that is being handled.
    void fail();

    State state;

private:
    bool startAnother();

    Device& m_device;
    std::atomic<uint32_t>& m_started;
    std::deque<Cluster> m_clusters; ///< Each is used again once it is not resident.
};

} // namespace tilescope::simulator
