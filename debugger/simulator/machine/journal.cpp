#include "debugger/simulator/machine/journal.h"

#include <algorithm>

namespace tilescope::simulator {

void Journal::save(void* memory, size_t memoryBytes, size_t offset, size_t bytes)
{
    constexpr size_t pageBytes = 2048;
    const std::scoped_lock lock(m_lock);
    for (size_t at = offset / pageBytes * pageBytes; at < offset + bytes; at += pageBytes) {
        std::byte* page = static_cast<std::byte*>(memory) + at;
        m_chapters.back().try_emplace(page, page, page + std::min(pageBytes, memoryBytes - at));
    }
}

void Journal::undo(size_t chapter)
{
    for (; m_chapters.size() > chapter; m_chapters.pop_back()) {
        for (const auto& [page, bytes] : m_chapters.back())
            std::ranges::copy(bytes, page);
    }
    beginChapter();
}

void Journal::merge(size_t chapter)
{
    m_chapters.at(chapter - 1).merge(m_chapters.at(chapter));
    m_chapters.erase(m_chapters.begin() + static_cast<ptrdiff_t>(chapter));
}

} // namespace tilescope::simulator
