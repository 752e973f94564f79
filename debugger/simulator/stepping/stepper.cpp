#include "debugger/simulator/stepping/stepper.h"

#include "debugger/simulator/machine/accessor.h"

#include <algorithm>

namespace tilescope::simulator {
namespace {

bool isFor(const Trap& trap, const Warp& warp)
{
    const auto thread = static_cast<uint32_t>(trap.thread);
    return (trap.block < 0 || static_cast<uint64_t>(trap.block) == warp.block.index)
           && (trap.thread < 0
               || (thread / warpSize == warp.number && ((warp.running().lanes >> (thread % warpSize)) & 1) != 0));
}

std::span<std::byte> partOf(std::span<std::byte> memory, uint64_t offset, uint64_t bytes)
{
    return offset < memory.size() ? memory.subspan(offset, std::min(bytes, memory.size() - offset))
                                  : std::span<std::byte>();
}

} // namespace

Stepper::Stepper(const Kernel& kernel, Launch launch, std::span<const Mark> marks)
    : m_kernel(kernel), m_timeline(kernel, std::move(launch), marks)
{
}

uint32_t Stepper::arrivals(const Goal& goal) const
{
    const Warp* next = m_timeline.next();
    if (!next)
        return Ended;
    uint32_t happened = (goal.wanted & AtInstruction) != 0 && isFor(goal.thread, *next) ? AtInstruction : 0;
    if (!m_timeline.lockstep().isAtMark() || goal.trapCount == 0)
        return happened;
    for (const Block& block : next->cluster.blocks) {
        for (const Warp& warp : block.warps) {
            if (!m_timeline.lockstep().isLetPast(warp))
                continue;
            const uint32_t line = m_kernel.code[warp.running().next].line;
            for (const Trap& trap :
                 std::ranges::equal_range(std::span(goal.traps, goal.trapCount), line, {}, &Trap::line))
                happened |= isFor(trap, warp) ? AtTrap : 0;
        }
    }
    return happened;
}

Progress Stepper::advance(const Goal& goal)
{
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(goal.milliseconds);
    Device& device = m_timeline.device();
    Progress progress{.happened = goal.countsPresent != 0 || !m_timeline.next() ? arrivals(goal) : 0};
    std::span<std::byte> watched;
    std::vector<std::byte> before;
    const auto look = [&] {
        watched = bytesAt(goal.watched);
        before.assign(watched.begin(), watched.end());
    };
    look();
    if ((goal.wanted & Written) != 0) {
        device.onWrite = [&](const Warp& warp, const Instruction& instruction, const Spot& spot) {
            if (watched.empty() || spot.bytes >= watched.data() + watched.size()
                || spot.bytes + spot.size <= watched.data())
                return;
            const int lane =
                spot.part(static_cast<uint32_t>(std::max<ptrdiff_t>(watched.data() - spot.bytes, 0)), 0).lane;
            progress.happened |= Written;
            progress.writer = {instruction.line, static_cast<int32_t>(warp.number * warpSize) + lane,
                               static_cast<int64_t>(warp.block.index)};
        };
    }
    while (progress.happened == 0 && m_timeline.time() < goal.time) {
        const size_t findings = device.findingCount();
        const uint64_t blocksDone = device.control.blocksDone;
        const size_t residents = m_timeline.resident().size();
        m_timeline.runInstruction();
        const bool hasBlockEnded = device.control.blocksDone != blocksDone;
        // A block's own memory comes and goes with it.
        if (hasBlockEnded || residents != m_timeline.resident().size()) {
            if (bytesAt(goal.watched).data() != watched.data())
                look();
        }
        progress.happened |= arrivals(goal)
                             | (goal.wanted
                                & ((device.findingCount() != findings ? Found : 0) | (hasBlockEnded ? BlockEnded : 0)
                                   | (std::ranges::equal(watched, before) ? 0 : Changed)));
        if (m_timeline.time() % 256 == 0 && std::chrono::steady_clock::now() > deadline)
            break;
    }
    device.onWrite = nullptr;
    progress.time = m_timeline.time();
    progress.blocksDone = device.control.blocksDone;
    if (const Warp* next = m_timeline.next()) {
        progress.block = next->block.index;
        progress.thread = next->number * warpSize + static_cast<uint32_t>(std::countr_zero(next->running().lanes));
    }
    return progress;
}

std::vector<Position> Stepper::positions() const
{
    using State = Position::State;
    const Lockstep& lockstep = m_timeline.lockstep();
    std::vector<Position> found;
    for (const Cluster* cluster : m_timeline.resident()) {
        for (const Block& block : cluster->blocks) {
            for (const Warp& warp : block.warps) {
                if (const Warp::Path path = warp.running(); path.lanes != 0)
                    found.push_back({block.index, warp.number, path.lanes, m_kernel.code[path.next].line,
                                     lockstep.isAtMark() && lockstep.isLetPast(warp) ? State::AtMark
                                     : &warp == m_timeline.next()                    ? State::Next
                                                                                     : State::Ready});
                for (const Warp::Path& path : warp.paths()) {
                    const bool isParked = path.wait > Warp::Wait::Lanes;
                    found.push_back({block.index, warp.number, path.lanes,
                                     m_kernel.code[path.next - (isParked ? 1 : 0)].line,
                                     path.wait == Warp::Wait::None ? State::Ready : State::Waits});
                }
            }
        }
    }
    return found;
}

std::span<std::byte> Stepper::bytesAt(const Extent& extent)
{
    const auto [space, address] = untagged(extent.space, extent.address);
    Device& device = m_timeline.device();
    if (space <= Space::Global) {
        const View* view = device.viewAt(address);
        const uint64_t plain = address & ((uint64_t{1} << tagShift) - 1);
        return view ? partOf({view->region->start, view->region->bytes},
                             plain - reinterpret_cast<uint64_t>(view->region->start), extent.bytes)
                    : std::span<std::byte>();
    }
    if (space == Space::Parameter)
        return partOf(device.parameters, address, extent.bytes);
    Block* block = m_timeline.block(extent.block);
    return !block ? std::span<std::byte>()
           : space == Space::Shared
               ? partOf(block->sharedBytes, address, extent.bytes)
               : partOf(partOf(block->localBytes, extent.thread * m_kernel.localBytes, m_kernel.localBytes), address,
                        extent.bytes);
}

std::vector<uint64_t> Stepper::registers(uint64_t block, uint32_t firstThread, uint32_t threads,
                                         std::span<const uint32_t> chosen) const
{
    std::vector<uint64_t> values;
    const Block* found = m_timeline.block(block);
    for (uint32_t thread = firstThread;
         found && thread < std::min(firstThread + threads, found->cluster.threadsOfBlock); ++thread) {
        for (const uint32_t index : chosen)
            values.push_back(found->warps[thread / warpSize].get(m_kernel.registers.at(index).second,
                                                                 static_cast<int>(thread % warpSize)));
    }
    return values;
}

} // namespace tilescope::simulator
