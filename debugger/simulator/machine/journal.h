#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

namespace tilescope::simulator {

/// What global memory held before a launch changed it. A *chapter* has the pages that were changed since it was begun.
class Journal {
public:
    /// Before `bytes` at `offset` of that memory are changed. Any thread may call it.
    void save(void* memory, size_t memoryBytes, size_t offset, size_t bytes);
    void beginChapter() { m_chapters.emplace_back(); }
    /// Memory is then as it was when that chapter was begun, and the later ones are gone.
    void undo(size_t chapter = 0);
    /// Makes it part of the one before.
    void merge(size_t chapter);

private:
    std::mutex m_lock;
    std::vector<std::unordered_map<std::byte*, std::vector<std::byte>>> m_chapters{1};
};

} // namespace tilescope::simulator
