#include "debugger/simulator/machine/device.h"

#include "debugger/simulator/machine/addresses.h"
#include "debugger/simulator/machine/warp.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

namespace tilescope::simulator {
namespace {

/// A GPU would have stopped at the first. Going on shows how far they reach, until garbage takes over.
constexpr uint64_t mostFaults = 1 << 16;
constexpr size_t mostPrinted = 1 << 20;

bool isFault(Finding::Kind kind)
{
    return kind == Finding::Kind::OutOfBounds || kind == Finding::Kind::Misaligned || kind == Finding::Kind::Overflow;
}

} // namespace

bool View::avoidsGaps(uint64_t offset, uint64_t bytes) const
{
    const auto elementBytes = static_cast<uint64_t>(buffer.elementBytes);
    for (uint64_t at = offset, sound = 0; at < offset + bytes; at += sound) {
        uint64_t rest = at - buffer.start;
        for (const auto& [stride, size] : gaps) {
            if (rest >= size)
                return false;
            sound = stride == elementBytes ? size - rest : elementBytes;
            rest %= stride;
        }
        if (rest >= elementBytes)
            return false;
    }
    return true;
}

Device::Device(const Kernel& kernel, Launch launch, Control& control)
    : kernel(kernel),
      control(control),
      shape(launch.shape.checkedFor(kernel)),
      parameters(std::move(launch.parameters)),
      journal(launch.journal),
      m_limits(std::move(launch.sharedLimits))
{
    for (const uint64_t block : launch.chosenBlocks)
        m_chosenClusters.push_back(shape.clusterOf(block));
    std::ranges::sort(m_chosenClusters);
    m_chosenClusters.erase(std::ranges::unique(m_chosenClusters).begin(), m_chosenClusters.end());
    for (const uint64_t block : launch.firstBlocks) {
        const uint32_t cluster = shape.clusterOf(block);
        const auto found = std::ranges::find(m_chosenClusters, cluster);
        const auto turn = m_chosenClusters.empty() ? cluster : static_cast<uint32_t>(found - m_chosenClusters.begin());
        if ((m_chosenClusters.empty() || found != m_chosenClusters.end())
            && std::ranges::count(m_firstTurns, turn) == 0)
            m_firstTurns.push_back(turn);
    }
    std::ranges::sort(m_limits, {}, &SharedLimit::line);
    for (const Instruction& instruction : kernel.code)
        sharedLimits.emplace_back(std::ranges::equal_range(m_limits, instruction.line, {}, &SharedLimit::line));

    if (parameters.size() < kernel.parameterBytes || launch.buffers.size() >= parameterTag - 1)
        throw Unmodelled("the launch does not suit the kernel's parameters");
    std::vector<bool> isPointer(kernel.parameters.size());
    for (const Buffer& buffer : launch.buffers) {
        if (buffer.parameter >= 0 && kernel.parameters.at(static_cast<size_t>(buffer.parameter)).bytes == 8)
            isPointer[static_cast<size_t>(buffer.parameter)] = true;
    }
    const std::vector<bool> isWritten = parametersWrittenThrough(kernel, isPointer);
    for (const Buffer& buffer : launch.buffers) {
        const auto parameter = static_cast<size_t>(buffer.parameter);
        const bool isPassed = buffer.parameter >= 0 && isPointer[parameter];
        addView(buffer, views.size() < launch.ownBuffers ? static_cast<int32_t>(views.size()) : Finding::inVariable,
                !isPassed || isWritten[parameter]);
        uint64_t address = 0;
        if (std::byte* place = isPassed ? &parameters[kernel.parameters[parameter].offset] : nullptr) {
            std::memcpy(&address, place, 8);
            address |= address == 0 ? 0 : uint64_t{views.size()} << tagShift;
            std::memcpy(place, &address, 8);
        }
    }
    for (Region& region : m_regions) {
        if (region.histories)
            region.cells =
                m_shadows.emplace_back(((region.bytes >> region.granuleShift) + 1) * sizeof(uint32_t)).as<uint32_t>();
    }
    if (!launch.counting.groups.empty())
        census.emplace(*this, std::move(launch.counting), m_chosenClusters.empty());
}

void Device::addView(const Buffer& buffer, int32_t number, bool mayBeWritten)
{
    const auto elementBytes = static_cast<uint64_t>(buffer.elementBytes);
    auto region = std::ranges::find_if(m_regions, [&buffer](const Region& each) {
        return each.start == buffer.storage && each.bytes == buffer.storageBytes;
    });
    if (region == m_regions.end())
        region = m_regions.insert(region, {buffer.storage, buffer.storageBytes, nullptr, 4});
    region->granuleShift =
        std::min(region->granuleShift,
                 kernel.globalGranuleShift > 0 ? kernel.globalGranuleShift : std::countr_zero(elementBytes));
    region->histories = mayBeWritten ? &m_histories : region->histories;

    View& view = views.emplace_back(View{buffer, number, &*region, buffer.storageBytes});
    if (const auto exponentBits = static_cast<int>(buffer.exponentBits); exponentBits > 0)
        view.format = {exponentBits, static_cast<int>(8 * elementBytes) - 1 - exponentBits, exponentBits != 4};
    uint64_t span = elementBytes;
    bool isDense = true;
    bool isOverlapping = false;
    for (size_t axis = 0; std::cmp_less(axis, buffer.dimensions); ++axis) {
        const uint64_t stride = static_cast<uint64_t>(buffer.strides.at(axis)) * elementBytes;
        span = buffer.shape.at(axis) == 0 ? 0 : span;
        if (buffer.shape.at(axis) > 1 && stride > 0)
            view.gaps.emplace_back(stride, stride * static_cast<uint64_t>(buffer.shape.at(axis)));
    }
    std::ranges::sort(view.gaps);
    for (const auto& [stride, size] : span == 0 ? decltype(view.gaps)() : view.gaps) {
        isDense = isDense && stride == span;
        isOverlapping = isOverlapping || stride < span;
        span += size - stride;
    }
    std::ranges::reverse(view.gaps);
    if (isDense || isOverlapping)
        view.gaps.clear();
    if (buffer.dimensions > 0)
        view.end = std::min(buffer.start + span, buffer.storageBytes);
}

std::optional<uint32_t> Device::clusterInTurn(uint32_t turn) const
{
    if (turn >= (m_chosenClusters.empty() ? volumeOf(shape.grid) / volumeOf(shape.cluster) : m_chosenClusters.size()))
        return std::nullopt;
    if (turn < m_firstTurns.size()) {
        turn = m_firstTurns[turn];
    } else {
        turn -= static_cast<uint32_t>(m_firstTurns.size());
        for (const uint32_t taken : std::set(m_firstTurns.begin(), m_firstTurns.end()))
            turn += taken <= turn ? 1 : 0;
    }
    return m_chosenClusters.empty() ? turn : m_chosenClusters[turn];
}

Writer Device::lastWriter(const View& view, uint64_t offset) const
{
    const Region& region = *view.region;
    Writer writer;
    if (!region.cells || offset >= region.bytes - view.buffer.start)
        return writer;
    const auto warps = static_cast<uint32_t>((volumeOf(shape.block) + warpSize - 1) / warpSize);
    for (const Access& access : m_histories.at(region.cells[(view.buffer.start + offset) >> region.granuleShift])) {
        const uint32_t warp = access.agent / agentsOfWarp;
        if (access.changes() || access.use == Access::Use::Rewrite)
            writer = {static_cast<int64_t>(shape.blockOf(access.cluster, warp / warps)),
                      kernel.code[access.instruction].line, warp % warps};
    }
    return writer;
}

void Device::restore(const Saved& saved)
{
    m_record = saved.record;
    clock = saved.clock;
    instructions = saved.instructions;
    m_histories.truncate(saved.histories);
    m_hasEnded = saved.hasEnded;
}

const View* Device::viewAt(uint64_t address) const
{
    if (const uint64_t tag = address >> tagShift; tag != 0)
        return tag <= views.size() ? &views[tag - 1] : nullptr;
    const View* inStorage = nullptr;
    for (const View& view : views) {
        const uint64_t offset = address - reinterpret_cast<uint64_t>(view.buffer.storage);
        if (offset < view.buffer.storageBytes && view.holds(offset, 1))
            return &view;
        inStorage = offset < view.buffer.storageBytes ? &view : inStorage;
    }
    return inStorage;
}

Device::Reservation Device::reserve(const std::byte* start, uint32_t bytes)
{
    const auto lockOf = [this](const std::byte* at) {
        return (reinterpret_cast<uint64_t>(at) >> 12) % m_pageLocks.size();
    };
    const auto [low, high] = std::minmax({lockOf(start), lockOf(start + bytes - 1)});
    return {std::unique_lock(m_pageLocks.at(low).mutex),
            high == low ? std::unique_lock<std::mutex>() : std::unique_lock(m_pageLocks.at(high).mutex)};
}

void Device::report(const Finding& finding)
{
    const std::scoped_lock lock(m_lock);
    const auto [first, second] = std::minmax(finding.line, finding.otherLine);
    const auto [entry, isNew] = m_record.findings.try_emplace({finding.kind, first, second, finding.buffer}, finding);
    Finding& kept = entry->second;
    const int64_t farthest =
        isNew || std::abs(finding.offset) > std::abs(kept.farthest) ? finding.offset : kept.farthest;
    const uint64_t count = finding.count + (isNew ? 0 : kept.count);
    kept = finding.block < kept.block ? finding : kept;
    kept.farthest = farthest;
    kept.count = count;
    if (isFault(finding.kind) && ++m_record.faults > mostFaults)
        throw Abort();
}

void Device::print(uint64_t block, const std::string& text)
{
    const std::scoped_lock lock(m_lock);
    if (m_record.printedBytes += text.size(); m_record.printedBytes <= mostPrinted)
        m_record.printed[block] += text;
}

void Device::end(Outcome::Status status, const std::string& reason, uint32_t line)
{
    const std::scoped_lock lock(m_lock);
    if (!m_hasEnded.exchange(true))
        m_record.outcome = {status, {}, {}, reason, line};
}

Outcome Device::outcome()
{
    Outcome result = m_record.outcome;
    for (const auto& [key, finding] : m_record.findings) {
        result.findings.push_back(finding);
        result.status = isFault(finding.kind) ? Outcome::Status::Faulted : result.status;
    }
    for (const auto& [block, text] : m_record.printed)
        result.printed += text;
    if (control.isStopWanted != 0 && !m_hasEnded)
        result.status = Outcome::Status::Stopped;
    for (const View& view : views)
        result.writtenOnLines.push_back(view.writtenOnLine == UINT32_MAX ? 0 : view.writtenOnLine);
    result.instructions = instructions;
    result.dynamicSharedStart = static_cast<uint32_t>(kernel.dynamicSharedStart - sharedStart);
    if (census && !hasEnded())
        result.counts = census->counts();
    census.reset();
    return result;
}

void Device::release(uint32_t cluster, const Clocks& known)
{
    // A loop of atomics would else leave one for each round.
    constexpr size_t mostKept = 256;
    auto& releases = m_record.releases[cluster];
    if (++m_record.time; releases.size() < mostKept)
        releases.emplace_back(m_record.time, known);
    else
        releases.back().second.join(known);
}

bool Device::wasReleased(const Access& access, uint32_t seenTime) const
{
    const auto found = seenTime == 0 ? m_record.releases.end() : m_record.releases.find(access.cluster);
    return found != m_record.releases.end() && std::ranges::any_of(found->second, [&](const auto& release) {
               return release.first <= seenTime && release.second.of(access.agent) >= access.epoch;
           });
}

} // namespace tilescope::simulator
