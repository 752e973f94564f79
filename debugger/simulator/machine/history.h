#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace tilescope::simulator {

/// Zeroed memory, of which only the pages that are touched cost anything.
class LazyMemory {
public:
    LazyMemory() = default;
    explicit LazyMemory(size_t bytes);
    LazyMemory(LazyMemory&& other) noexcept;
    LazyMemory& operator=(LazyMemory&& other) noexcept;
    ~LazyMemory();

    template<typename T>
    T* as() const
    {
        return static_cast<T*>(m_start);
    }

private:
    void* m_start = nullptr;
    size_t m_bytes = 0;
};

/// For each agent of a cluster, the last of its epochs that is known to have happened. An agent is a warp, one of a
/// warp's asynchronous units, or the copies that signal one mbarrier.
class Clocks {
public:
    uint32_t of(size_t agent) const { return agent < m_epochs.size() ? m_epochs[agent] : 0; }
    void raise(size_t agent, uint32_t epoch);
    void join(const Clocks& other);
    bool operator==(const Clocks&) const = default;

private:
    std::vector<uint32_t> m_epochs;
};

struct Access {
    enum class Use : uint8_t {
        Read,
        Write,
        Rewrite, ///< Of the value that was there.
        Atomic,  ///< Or volatile: two of them never race.
        AtomicRead,
    };

    uint32_t cluster = 0;
    uint32_t epoch = 0;
    uint32_t instruction = 0;
    uint32_t origin = 0; ///< If what it wrote rests on unwritten memory: 1 + the instruction that read that.
    uint32_t time = 0;   ///< Of an atomic: the releases of the launch so far.
    uint16_t agent = 0;
    Use use = Use::Read;
    uint8_t count = 0; ///< In the first of a history: how many it has.

    bool changes() const { return use == Use::Write || use == Use::Atomic; }
};

/// Each byte or element of memory has the number of a *history*: its last write, and the accesses since that a later
/// one could race with. Histories never change, and a tile's bytes nearly all share a few, so a check is mostly the
/// comparison of two numbers. Number 0 is the empty one.
class Histories {
public:
    Histories();

    std::span<const Access> at(uint32_t number) const
    {
        const Access* first = m_memory.as<Access>() + number;
        return {first, first->count};
    }
    /// Any thread may call it.
    uint32_t add(std::span<const Access> accesses);
    uint32_t size() const { return m_used; }
    /// Keeps only those that `cells` name, and renumbers them there.
    void compact(const std::vector<std::span<uint32_t>>& cells);
    /// Forgets all from that number on.
    void truncate(uint32_t size = 1) { m_used = size; }
    std::vector<Access> save() const { return {m_memory.as<Access>(), m_memory.as<Access>() + size()}; }
    void restore(const std::vector<Access>& saved);

private:
    LazyMemory m_memory;
    std::atomic<uint32_t> m_used = 1;
};

} // namespace tilescope::simulator
