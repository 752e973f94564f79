#pragma once

#include "debugger/simulator/machine/cluster.h"

namespace tilescope::simulator {

/// An instruction that a debugger can stop before, such as the first of a line.
struct Mark {
    uint32_t line = 0;  ///< Of the PTX.
    uint32_t order = 0; ///< From 1, as the source has them.
};

/// The order of the warps in one round of a debugged cluster. Each runs up to its next mark, and then those at the
/// earliest mark go on together. So at a mark they stand at one statement, as far as their waits allow. Nothing that a
/// debugger does changes this order, which is what lets it replay.
class Lockstep {
public:
    /// `orders` has one for each instruction, and 0 if that is no mark.
    explicit Lockstep(std::span<const uint32_t> orders) : m_orders(orders) {}

    /// The warp that runs the next instruction; null if the round is over.
    Warp* choose(Cluster& cluster);
    /// Of that warp.
    void runInstruction();
    /// Returns whether anything ran in it.
    bool endRound();

    /// Whether warps have been let past a mark, and none of them has moved yet.
    bool isAtMark() const { return m_isAtMark; }
    bool isLetPast(const Warp& warp) const;

private:
    struct Turn {
        Warp* warp;
        bool isLetPast = false;
        bool isRetried = false;
    };

    uint32_t orderOf(Warp& warp, const Instruction& instruction) const { return m_orders[warp.indexOf(instruction)]; }
    bool retryYielded();
    void letPast(uint32_t order);

    std::span<const uint32_t> m_orders;
    std::vector<Turn> m_turns; ///< Empty between rounds.
    size_t m_running = 0;
    int m_retriesLeft = 0;
    bool m_hasRun = false;
    bool m_isAtMark = false;
};

} // namespace tilescope::simulator
