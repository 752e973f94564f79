#include "debugger/simulator/machine/history.h"

#include "debugger/simulator/ptx/syntax.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <sys/mman.h>

namespace tilescope::simulator {
namespace {

constexpr uint32_t mostAccesses = 1 << 27;

} // namespace

LazyMemory::LazyMemory(size_t bytes)
    : m_start(mmap(nullptr, bytes + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
      m_bytes(bytes + 1)
{
    if (m_start == MAP_FAILED)
        throw std::bad_alloc();
}

LazyMemory::LazyMemory(LazyMemory&& other) noexcept
{
    *this = std::move(other);
}

LazyMemory& LazyMemory::operator=(LazyMemory&& other) noexcept
{
    std::swap(m_start, other.m_start);
    std::swap(m_bytes, other.m_bytes);
    return *this;
}

LazyMemory::~LazyMemory()
{
    if (m_start)
        munmap(m_start, m_bytes);
}

void Clocks::raise(size_t agent, uint32_t epoch)
{
    m_epochs.resize(std::max(m_epochs.size(), agent + 1));
    m_epochs[agent] = std::max(m_epochs[agent], epoch);
}

void Clocks::join(const Clocks& other)
{
    m_epochs.resize(std::max(m_epochs.size(), other.m_epochs.size()));
    std::ranges::transform(other.m_epochs, m_epochs, m_epochs.begin(),
                           [](uint32_t a, uint32_t b) { return std::max(a, b); });
}

Histories::Histories() : m_memory(sizeof(Access) * mostAccesses) {}

uint32_t Histories::add(std::span<const Access> accesses)
{
    const uint32_t number = m_used.fetch_add(static_cast<uint32_t>(accesses.size()), std::memory_order_relaxed);
    if (number + accesses.size() > mostAccesses)
        throw Unmodelled("the launch makes more accesses than can be checked for races");
    Access* first = m_memory.as<Access>() + number;
    std::ranges::copy(accesses, first);
    first->count = static_cast<uint8_t>(accesses.size());
    return number;
}

void Histories::compact(const std::vector<std::span<uint32_t>>& cells)
{
    std::vector<Access> kept(1);
    std::unordered_map<uint32_t, uint32_t> renumbered{{0, 0}};
    for (const std::span<uint32_t> run : cells) {
        for (std::pair<uint32_t, uint32_t> last; uint32_t & cell : run) {
            if (cell != last.first) {
                const auto [entry, isNew] = renumbered.try_emplace(cell, kept.size());
                if (isNew)
                    kept.insert(kept.end(), at(cell).begin(), at(cell).end());
                last = *entry;
            }
            cell = last.second;
        }
    }
    restore(kept);
}

void Histories::restore(const std::vector<Access>& saved)
{
    std::ranges::copy(saved, m_memory.as<Access>());
    m_used = static_cast<uint32_t>(saved.size());
}

} // namespace tilescope::simulator
