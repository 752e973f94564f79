#pragma once

#include "debugger/simulator/machine/device.h"

#include <cstring>
#include <functional>

namespace tilescope::simulator {

struct Block;
class Cluster;

/// An *origin* is 1 + the instruction that read unwritten memory. With this bit, it made a NaN or an infinity instead.
inline constexpr uint32_t byArithmetic = 1U << 30;
/// With this one, it read what another warp was writing. That is harmless until the value is used: with fewer elements
/// than threads, Triton has all warps load them and only one store.
inline constexpr uint32_t byRace = 1U << 29;

/// Of a register: the lanes whose value rests on an origin.
struct Taint {
    Mask lanes = 0;
    uint32_t origin = 0;

    /// There is room for one origin, so the gravest stays.
    Taint operator|(Taint other) const
    {
        if (lanes == 0 || other.lanes == 0)
            return lanes == 0 ? other : *this;
        return (origin ^ other.origin) < byRace ? Taint{lanes | other.lanes, origin}
               : origin < other.origin          ? *this
                                                : other;
    }
    Taint operator&(Mask kept) const { return {lanes & kept, origin}; }
    bool isRaced() const { return lanes != 0 && (origin & byRace) != 0; }
    uint32_t at(int lane) const { return ((lanes >> lane) & 1) * origin; }
};

/// The units that work for a warp behind its back. Each is an agent, whose epochs are its committed groups.
enum class Unit { Copies = 1, BulkStores, Products };
inline constexpr int agentsOfWarp = 4;

/// What such a unit has been given. It is done when it is waited for, and no sooner.
struct Backlog {
    struct Copy {
        std::byte* to;
        const std::byte* from;
        uint32_t bytes;
        uint32_t zeros; ///< After those.
        uint32_t group;
        bool roundsToTf32 = false;
    };

    std::deque<Copy> copies;
    uint32_t committed = 0;

    void finish(uint32_t lastGroup);
};

/// What changes while a warp runs.
class WarpState {
public:
    enum class Wait : uint8_t { None, Yielded, Lanes, WarpBarrier, Barrier, ClusterBarrier };
    struct Path {
        uint32_t next = 0;
        Mask lanes = 0;
        Wait wait = Wait::None;
        int barrier = 0;
    };

    Mask alive = 0;
    Mask carries = 0;
    Clocks known;
    uint64_t ticks = 0;           ///< The instructions that it has run.
    uint64_t awaitedMbarrier = 0; ///< The address that it last waited at in vain, if it has not got past one since.
    uint32_t polledAt = 0;
    uint32_t clusterPhase = 0; ///< That of the cluster's barrier when it last arrived there.

protected:
    using Hold = std::pair<uint32_t, uint32_t>; ///< The group and the line of the product that is still making a value.

    std::vector<Slot> m_registers;
    std::vector<Taint> m_taints;
    bool m_isTainted = false;
    Taint m_steered;          ///< The lanes that have taken their way by a raced value. It counts once they write.
    Taint m_made;             ///< By the instruction that runs.
    std::vector<Hold> m_held; ///< By slot.
    std::map<uint64_t, Hold> m_heldInLocal; ///< By address.
    bool m_holdsResults = false;
    std::array<Backlog, 3> m_backlogs;

    std::vector<Path> m_paths; ///< But the one that runs.
    uint32_t m_next = 0;
    Mask m_lanes = 0;
    uint32_t m_meetsAt = 0; ///< The nearest path ahead.
    int m_loopsLeft = 0;
    bool m_hasPolled = false;
    Mask m_givenUp = 0;
};

/// 32 threads. Lanes that stand at one instruction run it together, and those that are furthest behind run first, so
/// that they meet again after a branch. For races the warp is one agent, as it is on a GPU unless it diverges.
class Warp : public WarpState {
public:
    Warp(Block& block, uint32_t number);
    /// For the block's present place in the grid.
    void start();
    /// A whole turn. Returns whether it ran anything.
    bool proceed();
    void beginTurn();
    /// Null when its turn is over.
    const Instruction* upcoming();
    void runUpcoming();
    /// The path of the upcoming instruction. It has no lanes if there is none.
    Path running() const { return {m_next, m_lanes}; }

    const std::byte* bytesOf(Operand operand) const
    {
        return reinterpret_cast<const std::byte*>((operand.isConstant ? kernel.constants.data() : m_registers.data())
                                                  + operand.slot);
    }
    std::byte* placeOf(Operand result) { return reinterpret_cast<std::byte*>(m_registers.data() + result.slot); }

    /// All lanes of an operand that is as wide as `Word`.
    template<typename Word>
    std::array<Word, warpSize> all(Operand operand) const
    {
        std::array<Word, warpSize> words; // NOLINT(cppcoreguidelines-pro-type-member-init)
        std::memcpy(words.data(), bytesOf(operand), sizeof words);
        return words;
    }
    template<typename Word>
    void setAll(Operand result, std::array<Word, warpSize>& words, Mask lanes)
    {
        if (lanes != allLanes) {
            const auto before = all<Word>(result);
            for (size_t lane = 0; lane < warpSize; ++lane)
                words[lane] = ((lanes >> lane) & 1) != 0 ? words[lane] : before[lane];
        }
        std::memcpy(placeOf(result), words.data(), sizeof words);
    }

    uint64_t get(Operand operand, int lane) const
    {
        if (operand.isPredicate)
            return (test(operand) >> lane) & 1;
        return operand.isWide ? wordAt<uint64_t>(operand, lane) : wordAt<uint32_t>(operand, lane);
    }
    void set(Operand result, int lane, uint64_t value)
    {
        if (result.isWide)
            std::memcpy(placeOf(result) + 8 * lane, &value, 8);
        else
            std::memcpy(placeOf(result) + 4 * lane, &value, 4);
    }
    Mask test(Operand predicate) const { return wordAt<Mask>(predicate, 0) ^ (predicate.isNegated ? allLanes : 0); }
    void setPredicate(Operand result, Mask truth, Mask lanes)
    {
        Mask& stored = m_registers[result.slot].words[0];
        stored = (stored & ~lanes) | (truth & lanes);
    }

    Taint taintOf(Operand operand) const
    {
        return m_isTainted && !operand.isConstant ? m_taints[operand.slot] : Taint();
    }
    void setTaint(Operand result, Taint taint, Mask lanes);
    /// Before a result is set that is a NaN or infinite, while the sources are still there.
    void noteNotFinite(const Instruction& instruction, int lane, uint64_t result);
    /// Until `Unit::Products` has finished its open group, only moves and more products may read them.
    void holdResults(const Instruction& product);

    // For handlers. What they say takes effect when they return.
    void branch(uint32_t target, Mask lanes);
    void park(Mask lanes, Wait wait, int barrier = 0);
    /// Returns whether all `members` that are alive are here. If not, `lanes` run this instruction again once they are.
    bool gather(Mask lanes, Mask members = allLanes);
    void exit(Mask lanes);
    /// Says that it has looked at something that another agent is to change, so a loop around this must yield.
    void notePoll() { m_hasPolled = true; }

    Mask waiting(Wait wait, int barrier = 0) const;
    void wake(Wait wait, int barrier = 0, Mask lanes = allLanes, Wait until = Wait::None);
    const std::vector<Path>& paths() const { return m_paths; }
    /// Lets lanes that wait for others go on without them.
    void giveUpGathering();
    uint64_t digest() const;

    uint16_t agent() const { return m_agent; }
    uint16_t agentOf(Unit unit) const { return static_cast<uint16_t>(m_agent + static_cast<int>(unit)); }
    Backlog& backlog(Unit unit) { return m_backlogs.at(static_cast<size_t>(unit) - 1); }
    /// Finishes all but its last `pending` groups.
    void await(Unit unit, uint32_t pending);
    /// Adds all that it knows to `into`, and begins its next epoch.
    void release(Clocks& into);

    uint32_t indexOf(const Instruction& instruction) const
    {
        return static_cast<uint32_t>(&instruction - kernel.code.data());
    }
    Finding finding(Finding::Kind kind, const Instruction& instruction, int lane) const;

    Block& block;
    Cluster& cluster;
    Device& device;
    const Kernel& kernel;
    const uint32_t number; ///< In its block.
    Meter* const meter;    ///< Its block's.

private:
    template<typename Word>
    Word wordAt(Operand operand, int lane) const
    {
        Word word = 0;
        std::memcpy(&word, bytesOf(operand) + sizeof word * static_cast<size_t>(lane), sizeof word);
        return word;
    }

    bool choosePath();
    void run(const Instruction& instruction);
    void runWatched(const Instruction& instruction, Mask lanes);
    /// Reports the race that these lanes of an operand rest on, if any.
    void use(Operand operand, Mask lanes);
    void steer(const Instruction& instruction);
    void checkHeld(const Instruction& instruction, Mask lanes);
    uint32_t preset(const Kernel::Preset& preset, int lane) const;

    uint16_t m_agent = 0;
};

} // namespace tilescope::simulator
