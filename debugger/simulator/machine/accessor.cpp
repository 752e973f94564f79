// Where an address leads. races.cpp has what happens there.

#include "debugger/simulator/machine/accessor.h"

#include "debugger/simulator/machine/addresses.h"

#include <algorithm>

namespace tilescope::simulator {

using Kind = Finding::Kind;

Accessor::Accessor(Warp& warp, const Instruction& instruction)
    : Accessor(warp, instruction, warp.agent(), warp.known.of(warp.agent()))
{
}

Accessor::Accessor(Warp& warp, const Instruction& instruction, uint16_t agent, uint32_t epoch)
    : m_warp(warp),
      m_instruction(instruction),
      m_access{warp.cluster.index, epoch, warp.indexOf(instruction), 0, 0, agent},
      m_limits(warp.device.sharedLimits[m_access.instruction])
{
}

Spot Accessor::fail(Kind kind, int32_t buffer, int64_t offset, uint32_t size, int lane, bool isWrite)
{
    if (m_isTrying) {
        m_hasFailed = true;
        return {};
    }
    Finding finding = m_warp.finding(kind, m_instruction, lane);
    finding.buffer = buffer;
    finding.offset = offset;
    finding.bytes = size;
    finding.isWrite = isWrite ? 1 : 0;
    const bool isFar = buffer >= 0 && kind != Kind::Misaligned && std::abs(offset) >= INT32_MAX / 2;
    if (const auto line = isFar ? wrapBehind(m_warp, m_instruction, lane) : std::nullopt) {
        finding.kind = Kind::Overflow;
        finding.otherLine = *line;
    }
    m_warp.device.report(finding);
    return {};
}

Spot Accessor::locateGlobal(uint64_t address, uint32_t size, int lane, bool isWrite)
{
    const uint64_t tag = address >> tagShift;
    if (tag == 0 || tag != m_tag)
        m_view = m_warp.device.viewAt(address);
    m_tag = tag;
    if (!m_view)
        return fail(Kind::OutOfBounds, Finding::nowhere, static_cast<int64_t>(address & INT64_MAX), size, lane,
                    isWrite);
    const Buffer& buffer = m_view->buffer;
    const uint64_t offset = address - (tag << tagShift) - reinterpret_cast<uint64_t>(buffer.storage);
    const bool isInStorage = offset <= buffer.storageBytes && size <= buffer.storageBytes - offset;
    if (!isInStorage || !m_view->holds(offset, size))
        fail(isInStorage ? Kind::OutOfView : Kind::OutOfBounds, m_view->number,
             static_cast<int64_t>(offset - buffer.start), size, lane, isWrite);
    return isInStorage ? Spot{buffer.storage + offset, size, lane, m_view->region, offset, m_view} : Spot();
}

Spot Accessor::locate(Space space, uint64_t address, uint32_t size, uint32_t alignment, int lane, bool isWrite)
{
    std::tie(space, address) = untagged(space, address);
    Spot spot;
    int32_t buffer = Finding::inParameters;
    auto offset = static_cast<int64_t>(static_cast<int32_t>(address));
    if (space <= Space::Global) {
        if (spot = locateGlobal(address, size, lane, isWrite); !spot)
            return spot;
        buffer = m_view->number;
        offset = static_cast<int64_t>(spot.offset - m_view->buffer.start);
    } else if (space == Space::Shared) {
        // The top byte names another block of the cluster.
        const uint32_t rank = static_cast<uint32_t>(address) >> 24;
        const bool isRemote = rank > 0 && rank <= m_warp.cluster.blocks.size() && m_warp.cluster.blocks.size() > 1;
        Block& block = isRemote ? m_warp.cluster.blocks[rank - 1] : m_warp.block;
        const uint64_t at = static_cast<uint32_t>(address) & (isRemote ? 0xffffff : UINT32_MAX);
        buffer = Finding::inShared;
        offset = int64_t{static_cast<int32_t>(at)} - sharedStart;
        if (at >= sharedStart && at + size <= block.shared.bytes)
            spot = {block.shared.start + at, size, lane, &block.shared, at, nullptr, &block};
        // It is still made, as on a GPU. Only its start counts, since a compiler may widen a load over padding.
        const uint64_t inDynamic = at - m_warp.kernel.dynamicSharedStart;
        const auto allows = [inDynamic](const SharedLimit& limit) {
            return inDynamic >= limit.start && inDynamic < limit.end;
        };
        if (spot && !m_limits.empty() && at >= m_warp.kernel.dynamicSharedStart
            && std::ranges::none_of(m_limits, allows))
            fail(Kind::OutOfBounds, buffer, offset, size, lane, isWrite);
    } else if (space == Space::Local) {
        const uint64_t at =
            (m_warp.number * warpSize + static_cast<uint64_t>(lane)) * m_warp.kernel.localBytes + address;
        buffer = Finding::inLocal;
        if (address <= m_warp.kernel.localBytes && address + size <= m_warp.kernel.localBytes)
            spot = {m_warp.block.localBytes.data() + at, size, lane, nullptr, at, nullptr, &m_warp.block};
    } else if (!isWrite && address <= m_warp.kernel.parameterBytes && address + size <= m_warp.kernel.parameterBytes) {
        spot = {m_warp.device.parameters.data() + address, size, lane};
    }
    if (!spot || (address & (alignment - 1)) != 0)
        return fail(spot ? Kind::Misaligned : Kind::OutOfBounds, buffer, offset, spot ? alignment : size, lane,
                    isWrite);
    return spot;
}

Spot Accessor::locateRun(Space space, uint64_t address, uint32_t size, uint32_t count, int lane)
{
    m_isTrying = true;
    m_hasFailed = false;
    Spot spot = locate(space, address, size * count, size, lane, false);
    if (!m_limits.empty())
        locate(space, address + size * (count - 1), size, size, lane, false);
    m_isTrying = false;
    spot.laneBytes = size;
    return spot.region && !m_hasFailed ? spot : Spot();
}

Finding Accessor::findingAt(Kind kind, const Spot& spot) const
{
    Finding finding = m_warp.finding(kind, m_instruction, spot.lane);
    finding.buffer = spot.view ? spot.view->number : spot.region ? Finding::inShared : Finding::inLocal;
    finding.offset = static_cast<int64_t>(spot.view     ? spot.offset - spot.view->buffer.start
                                          : spot.region ? spot.offset - sharedStart
                                                        : spot.offset % m_warp.kernel.localBytes);
    finding.bytes = spot.size;
    return finding;
}

} // namespace tilescope::simulator
