#pragma once

#include "debugger/simulator/machine/cluster.h"

namespace tilescope::simulator {

/// Bytes that an access may touch. It is null if they are out of bounds.
struct Spot {
    std::byte* bytes = nullptr;
    uint32_t size = 0;
    int lane = 0;
    Region* region = nullptr; ///< Null for local memory and parameters.
    uint64_t offset = 0;      ///< In the region, or in the block's local memory.
    const View* view = nullptr;
    Block* block = nullptr;          ///< Whose shared or local memory it is.
    uint32_t laneBytes = UINT32_MAX; ///< If it is of several lanes in a row.

    explicit operator bool() const { return bytes != nullptr; }
    Spot part(uint32_t from, uint32_t length) const
    {
        return {bytes + from, length, lane + static_cast<int>(from / laneBytes), region, offset + from, view, block};
    }
};

/// The accesses of one instruction of one warp: where they lead, and what is wrong with them.
class Accessor {
public:
    Accessor(Warp& warp, const Instruction& instruction);
    /// For those that another agent makes on the warp's behalf.
    Accessor(Warp& warp, const Instruction& instruction, uint16_t agent, uint32_t epoch);
    Accessor(Warp& warp, const Instruction& instruction, Unit unit)
        : Accessor(warp, instruction, warp.agentOf(unit), warp.backlog(unit).committed + 1)
    {
    }

    /// `alignment` is a power of two, and `isWrite` is only for the finding.
    Spot locate(Space space, uint64_t address, uint32_t size, uint32_t alignment, int lane, bool isWrite);
    /// For `count` lanes in a row. It is null, and reports nothing, if any of them needs a look of its own.
    Spot locateRun(Space space, uint64_t address, uint32_t size, uint32_t count, int lane);

    /// Returns the origin, if any of the bytes rests on unwritten memory. Else 0.
    uint32_t read(const Spot& spot, Access::Use use = Access::Use::Read);
    /// Only notes it. If `value` is given, it may turn out to change nothing.
    void write(const Spot& spot, const void* value, uint32_t origin, Access::Use use = Access::Use::Write);
    /// For a value that goes to global memory. `write` does it too.
    void checkResult(const Spot& spot, const void* value, uint32_t origin);

    /// Around the accesses of an atomic or volatile instruction, which may order others.
    void release(bool isExplicit);
    void acquire();

private:
    struct Step {
        uint32_t from = UINT32_MAX;
        uint32_t to = 0;
        uint32_t origin = 0;
        bool isRace = false;
        bool restsOnValue = false; ///< So it does not hold for the next cell.
    };

    Spot locateGlobal(uint64_t address, uint32_t size, int lane, bool isWrite);
    Spot fail(Finding::Kind kind, int32_t buffer, int64_t offset, uint32_t size, int lane, bool isWrite);
    Finding findingAt(Finding::Kind kind, const Spot& spot) const;
    uint32_t note(const Spot& spot, Access::Use use, uint32_t origin);
    Step follow(uint32_t history, const Spot& spot, const Access& access);
    bool isBefore(const Access& earlier) const;
    /// Whether the value that is being written differs from the present one only by rounding. After a reduction, each
    /// lane has added the terms in another order, and compilers let all of them store their sum.
    bool isNearlySame(const Spot& spot) const;
    Finding raceAt(const Spot& spot, const Access& access, const Access& other) const;
    uint32_t noteUnwritten(const Spot& spot);

    Warp& m_warp;
    const Instruction& m_instruction;
    Access m_access;
    std::span<const SharedLimit> m_limits;
    const View* m_view = nullptr; ///< That of the last tag.
    uint64_t m_tag = 0;
    bool m_isTrying = false; ///< Then a failure is only noted.
    bool m_hasFailed = false;
    const std::byte* m_value = nullptr; ///< Of the latest write, if it is known.
    const std::byte* m_valueIsFor = nullptr;

    /// Recent steps of one kind of access to one region.
    std::array<Step, 4> m_steps{};
    size_t m_stepCount = 0;
    std::tuple<const Histories*, Access::Use, uint32_t> m_stepsAreFor{};
    uint32_t m_written = 0; ///< The history that its writes leave.
};

} // namespace tilescope::simulator
