#pragma once

#include "debugger/simulator/machine/census.h"
#include "debugger/simulator/machine/history.h"
#include "debugger/simulator/machine/launch.h"

#include <deque>
#include <functional>
#include <map>
#include <optional>

namespace tilescope::simulator {

/// The top 16 bits of a generic address say where it came from, so that an access is checked against that buffer
/// however far it strays. 0 is for an address that was found in memory, and 1 for the first buffer.
inline constexpr int tagShift = 48;
inline constexpr uint64_t sharedTag = 0x7fff, localTag = 0x7ffe, parameterTag = 0x7ffd;

/// A generic address that leads out of global memory becomes one of its own space.
inline std::pair<Space, uint64_t> untagged(Space space, uint64_t address)
{
    const uint64_t tag = address >> tagShift;
    if (space != Space::Generic || tag < parameterTag || tag > sharedTag)
        return {space, address};
    return {tag == sharedTag  ? Space::Shared
            : tag == localTag ? Space::Local
                              : Space::Parameter,
            address - (tag << tagShift)};
}

/// A range of memory, with the history of each of its granules if those are checked for races.
struct Region {
    std::byte* start = nullptr;
    uint64_t bytes = 0;
    uint32_t* cells = nullptr;
    int granuleShift = 0;
    Histories* histories = nullptr;
};

/// A buffer, as accesses are checked against it.
struct View {
    Buffer buffer;
    int32_t number = 0; ///< For findings.
    Region* region = nullptr;
    uint64_t end = 0; ///< In the storage.
    /// The stride and the size in bytes of each dimension, the largest first. Empty if it has no gaps.
    std::vector<std::pair<uint64_t, uint64_t>> gaps{};
    Format format{};
    mutable uint32_t writtenOnLine = UINT32_MAX; ///< The first, by its number.

    void noteWrite(uint32_t line) const
    {
        const std::atomic_ref first(writtenOnLine);
        for (uint32_t known = first.load(std::memory_order_relaxed);
             line < known && !first.compare_exchange_weak(known, line);) {
        }
    }
    /// By their offset in the storage.
    bool holds(uint64_t offset, uint64_t bytes) const
    {
        return offset >= buffer.start && offset + bytes <= end && (gaps.empty() || avoidsGaps(offset, bytes));
    }

private:
    bool avoidsGaps(uint64_t offset, uint64_t bytes) const;
};

/// Ends a launch, after a finding has said why.
struct Abort {};

struct Spot;

/// What the blocks of one launch share.
class Device {
public:
    using Reservation = std::array<std::unique_lock<std::mutex>, 2>;

    /// What it keeps of the launch so far, apart from memory and its histories.
    struct Record {
        std::map<uint32_t, std::vector<std::pair<uint32_t, Clocks>>> releases; ///< By cluster.
        uint32_t time = 0;
        std::map<std::tuple<Finding::Kind, uint32_t, uint32_t, int32_t>, Finding> findings;
        std::map<uint64_t, std::string> printed; ///< By block.
        size_t printedBytes = 0;
        uint64_t faults = 0;
        Outcome outcome;
    };
    struct Saved {
        Record record;
        uint64_t clock;
        uint64_t instructions;
        uint32_t histories;
        bool hasEnded;
    };

    /// Throws `Unmodelled` if the launch cannot be run.
    Device(const Kernel& kernel, Launch launch, Control& control);

    /// Counted from 0 in the order that they are started. Empty past the last.
    std::optional<uint32_t> clusterInTurn(uint32_t turn) const;
    /// The view that a generic address of global memory belongs to; null if there is none.
    const View* viewAt(uint64_t address) const;
    /// Repeats collapse into the one of the lowest block.
    void report(const Finding& finding);
    void print(uint64_t block, const std::string& text);
    /// The first reason counts.
    void end(Outcome::Status status, const std::string& reason = {}, uint32_t line = 0);
    bool hasEnded() const { return m_hasEnded || control.isStopWanted != 0; }
    Outcome outcome();
    size_t findingCount() const { return m_record.findings.size(); }
    /// By its offset from the start of the view.
    Writer lastWriter(const View& view, uint64_t offset) const;
    Saved save() const { return {m_record, clock, instructions, m_histories.size(), m_hasEnded}; }
    void restore(const Saved& saved);
    /// Whether a store races depends on the bytes that it finds, so no other worker may store there meanwhile. The
    /// range is no longer than a page.
    Reservation reserve(const std::byte* start, uint32_t bytes);

    /// Blocks that order their accesses through atomics run on one thread, so these need no lock. A release advances
    /// the time, and whoever has seen an atomic of that time or later is taken to have seen it.
    void release(uint32_t cluster, const Clocks& known);
    uint32_t time() const { return m_record.time; }
    bool wasReleased(const Access& access, uint32_t seenTime) const;

    const Kernel& kernel;
    Control& control;
    LaunchShape shape;
    std::vector<std::byte> parameters;
    std::vector<View> views;
    /// For each instruction. An empty one limits nothing.
    std::vector<std::span<const SharedLimit>> sharedLimits;
    std::atomic<uint64_t> instructions = 0;
    std::optional<Census> census; ///< If the launch is counted.

    // For a debugger.
    Journal* journal;
    bool journalsHistories = false;
    uint64_t clock = 0;
    std::function<void(const Warp&, const Instruction&, const Spot&)> onWrite;

private:
    void addView(const Buffer& buffer, int32_t number, bool mayBeWritten);

    std::vector<uint32_t> m_chosenClusters; ///< Empty for all.
    std::vector<uint32_t> m_firstTurns;     ///< The turns that the first clusters would have had.
    std::vector<SharedLimit> m_limits;
    std::deque<Region> m_regions;
    std::vector<LazyMemory> m_shadows;
    Histories m_histories;

    struct alignas(64) PageLock {
        std::mutex mutex;
    };
    std::array<PageLock, 64> m_pageLocks;
    std::mutex m_lock;
    Record m_record;
    std::atomic<bool> m_hasEnded = false;
};

} // namespace tilescope::simulator
