#include "debugger/simulator/machine/census.h"

#include "debugger/simulator/machine/cluster.h"

#include <utility>

namespace tilescope::simulator {

using requests::sectorBytes;

void Census::Sectors::add(const std::vector<ByteRun>& runs)
{
    uint64_t next = 0;
    for (const ByteRun run : runs) {
        const uint64_t end = (run.end + sectorBytes - 1) / sectorBytes;
        for (next = run.start / sectorBytes + (run.start / sectorBytes + 1 == next ? 1 : 0); next < end;) {
            const uint64_t count = std::min(end - next, 64 - next % 64);
            const uint64_t own = UINT64_MAX >> (64 - count) << (next % 64);
            auto& [once, twice] = bits.as<std::array<uint64_t, 2>>()[next / 64];
            touched += static_cast<uint64_t>(std::popcount(own & ~once));
            common += static_cast<uint64_t>(std::popcount(own & once & ~twice));
            twice |= own & once;
            once |= own;
            next += count;
        }
    }
}

Census::Census(const Device& device, Counting counting, bool runsAllBlocks)
    : m_device(device),
      m_counting(std::move(counting)),
      m_runsAllBlocks(runsAllBlocks),
      m_machineAccesses(machineAccessesOf(device.kernel))
{
}

Meter& Census::addMeter()
{
    const std::scoped_lock lock(m_lock);
    return m_meters.emplace_back(m_device, m_machineAccesses);
}

void Census::addFootprint(Stripes whose, uint64_t viewStart, const std::vector<ByteRun>& runs)
{
    constexpr size_t mostStripes = 128;
    std::vector<Stripes> found;
    for (const ByteRun run : runs) {
        whose.start = static_cast<int64_t>(run.start - viewStart);
        whose.bytes = static_cast<int64_t>(run.end - run.start);
        Stripes* last = !found.empty() && found.back().bytes == whose.bytes ? &found.back() : nullptr;
        if (last && last->count == 1)
            last->pitch = whose.start - last->start;
        if (last && whose.start == last->start + last->count * last->pitch)
            ++last->count;
        else
            found.emplace_back(whose).count = 1;
    }
    if (found.size() > mostStripes) {
        whose.start = found.front().start;
        whose.bytes = static_cast<int64_t>(runs.back().end - runs.front().start);
        found = {whose};
    }
    m_counts.footprints.insert(m_counts.footprints.end(), found.begin(), found.end());
}

void Census::noteBlock(const Block& block)
{
    const bool isFollowed = std::cmp_less_equal(block.index, m_counting.lastFootprint);
    for (size_t index = 0; index < m_device.views.size(); ++index) {
        const View& view = m_device.views[index];
        for (const bool isWrite : {false, true}) {
            const std::vector<ByteRun> runs = block.meter->takeRuns(index, isWrite, isFollowed || !m_runsAllBlocks);
            if (runs.empty())
                continue;
            const std::scoped_lock lock(m_lock);
            const auto [entry, isNew] = m_sectors.try_emplace({view.region, isWrite});
            if (isNew)
                entry->second.bits = LazyMemory((view.region->bytes / sectorBytes / 64 + 1) * 2 * sizeof(uint64_t));
            entry->second.add(runs);
            if (view.number >= 0 && isFollowed)
                addFootprint({block.index, static_cast<uint32_t>(view.number), isWrite ? 1U : 0U}, view.buffer.start,
                             runs);
        }
    }
    const std::scoped_lock lock(m_lock);
    ++m_counts.totals.blocks;
}

Counts Census::counts()
{
    Counts counts = std::move(m_counts);
    const std::vector<uint32_t>& groups = m_counting.groups;
    counts.groups.resize(std::ranges::max(groups) + size_t{1});
    for (size_t index = 0; const Instruction& instruction : m_device.kernel.code) {
        for (const Meter& meter : m_meters) {
            const Tally tally = meter.tallyOf(index);
            counts.groups[groups[std::min<size_t>(instruction.line, groups.size() - 1)]].add(tally);
            counts.totals.flops.at(static_cast<size_t>(instruction.pipe)) += tally.flops;
        }
        ++index;
    }
    // Each block that was left out is taken to have as many sectors of its own, as far as the storage has room.
    const double scale = static_cast<double>(volumeOf(m_device.shape.grid))
                         / static_cast<double>(std::max<uint64_t>(counts.totals.blocks, 1));
    for (const auto& [whose, sectors] : m_sectors) {
        const auto own = static_cast<uint64_t>(static_cast<double>(sectors.touched - sectors.common) * scale);
        counts.totals.distinctBytes +=
            std::min(sectors.common + own, (whose.first->bytes + sectorBytes - 1) / sectorBytes) * sectorBytes;
    }
    std::ranges::stable_sort(counts.footprints, {}, &Stripes::block);
    return counts;
}

} // namespace tilescope::simulator
