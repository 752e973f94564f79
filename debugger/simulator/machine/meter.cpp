#include "debugger/simulator/machine/meter.h"

#include "debugger/simulator/machine/warp.h"

#include <utility>

namespace tilescope::simulator {

using requests::Cost;
using requests::Request;

void Tally::addSectors(Cost cost)
{
    sectors += cost.needed;
    excessSectors += cost.needed - cost.ideal;
    worstGlobal = cost.isWorseThan(worstGlobal) ? cost : worstGlobal;
}

void Tally::addWavefronts(Cost cost)
{
    bankConflicts += cost.needed - cost.ideal;
    worstShared = cost.isWorseThan(worstShared) ? cost : worstShared;
}

void Tally::add(const Tally& other)
{
    instructions += other.instructions;
    divergent += other.divergent;
    flops += other.flops;
    globalBytes += other.globalBytes;
    sectors += other.sectors;
    excessSectors += other.excessSectors;
    bankConflicts += other.bankConflicts;
    worstGlobal = other.worstGlobal.isWorseThan(worstGlobal) ? other.worstGlobal : worstGlobal;
    worstShared = other.worstShared.isWorseThan(worstShared) ? other.worstShared : worstShared;
}

void Meter::Touched::add(ByteRun run)
{
    constexpr size_t fewestTidied = 4096;
    if (!runs.empty() && run.start >= runs.back().start && run.start <= runs.back().end)
        runs.back().end = std::max(runs.back().end, run.end);
    else
        runs.push_back(run);
    if (runs.size() > std::max(2 * tidied, fewestTidied))
        tidy();
}

void Meter::Touched::tidy()
{
    std::ranges::sort(runs, {}, &ByteRun::start);
    tidied = 0;
    for (const ByteRun run : runs) {
        if (tidied > 0 && run.start <= runs[tidied - 1].end)
            runs[tidied - 1].end = std::max(runs[tidied - 1].end, run.end);
        else
            runs[tidied++] = run;
    }
    runs.resize(tidied);
}

Meter::Meter(const Device& device, std::span<const MachineAccess> machineAccesses)
    : m_device(device),
      m_machineAccesses(machineAccesses),
      m_executions(device.kernel.code.size()),
      m_tallies(device.kernel.code.size()),
      m_touched(device.views.size())
{
}

void Meter::touch(ByteRun addresses, bool reads, bool writes)
{
    const View* view = m_device.viewAt(addresses.start);
    if (!view)
        return;
    const uint64_t start =
        (addresses.start & ((uint64_t{1} << tagShift) - 1)) - reinterpret_cast<uint64_t>(view->buffer.storage);
    if (start >= view->buffer.storageBytes)
        return;
    const ByteRun run{start, std::min(start + (addresses.end - addresses.start), view->buffer.storageBytes)};
    auto& [read, written] = m_touched[static_cast<size_t>(view - m_device.views.data())];
    if (reads)
        read.add(run);
    if (writes)
        written.add(run);
}

void Meter::noteGlobal(Tally& tally, const Request& request, Use use)
{
    tally.globalBytes += uint64_t{request.count()} * request.bytes;
    tally.addSectors(requests::sectorsOf(request));
    ByteRun run{request.first(request.lanes), request.first(request.lanes)};
    for (Mask left = request.lanes; left != 0; left &= left - 1) {
        const uint64_t address = request.first(left);
        if (address < run.start || address > run.end)
            touch(std::exchange(run, {address, address}), use != Use::Store, use != Use::Load);
        run.end = std::max(run.end, address + request.bytes);
    }
    touch(run, use != Use::Store, use != Use::Load);
}

void Meter::noteAccess(const Warp& warp, const Instruction& instruction, Mask lanes, uint32_t bytes, Use use)
{
    const size_t index = warp.indexOf(instruction);
    const MachineAccess& machine = m_machineAccesses[index];
    if (instruction.space > Space::Shared || machine.isGone)
        return;
    Request request; // NOLINT(cppcoreguidelines-pro-type-member-init)
    request.bytes = machine.bytes != 0 ? machine.bytes : bytes;
    if (const Operand base = instruction.operands[instruction.address]; base.isWide)
        request.addresses = warp.all<uint64_t>(base);
    else
        std::ranges::copy(warp.all<uint32_t>(base), request.addresses.begin());
    for (uint64_t& address : request.addresses)
        address = (address + instruction.offset) & -uint64_t{request.bytes};

    Mask shared = instruction.space == Space::Shared ? lanes : 0;
    Mask global = instruction.space == Space::Global ? lanes : 0;
    forLanes(instruction.space == Space::Generic ? lanes : 0, [&](int lane) {
        const Space space = untagged(Space::Generic, request.first(Mask{1} << lane)).first;
        shared |= Mask{space == Space::Shared} << lane;
        global |= Mask{space == Space::Generic} << lane;
    });
    if (request.lanes = global; global != 0)
        noteGlobal(m_tallies[index], request, use);
    if (request.lanes = shared; shared != 0)
        m_tallies[index].addWavefronts(use == Use::Load ? requests::wavefrontsOfLoad(request)
                                       : use == Use::Atomic && !machine.countsLanes
                                           ? requests::wavefrontsOfAtomic(request)
                                           : requests::wavefrontsOfStore(request));
}

void Meter::noteCopy(size_t instruction, const Request& from, const Request& to,
                     const std::array<uint32_t, warpSize>& wanted, bool isCached)
{
    Tally& tally = m_tallies[instruction];
    // On a GPU a storage starts with a line of the cache. Here it may start half way.
    Request placed = from;
    if (const View* view = m_device.viewAt(from.first(from.lanes != 0 ? from.lanes : to.lanes))) {
        for (uint64_t& address : placed.addresses)
            address -= reinterpret_cast<uint64_t>(view->buffer.storage) % requests::lineBytes;
    }
    const auto [sectors, wavefronts] =
        isCached ? requests::costOfCachedCopy(placed, to) : requests::costOfUncachedCopy(placed, to);
    tally.addWavefronts(wavefronts);
    if (from.lanes == 0)
        return;
    tally.addSectors(sectors);
    ByteRun run{from.first(from.lanes), from.first(from.lanes)};
    forLanes(from.lanes, [&](int lane) {
        const uint64_t address = from.first(Mask{1} << lane);
        if (address != run.end)
            touch(std::exchange(run, {address, address}), true, false);
        run.end += wanted[static_cast<size_t>(lane)];
        tally.globalBytes += wanted[static_cast<size_t>(lane)];
    });
    touch(run, true, false);
}

void Meter::noteBulkCopy(size_t instruction, std::span<const ByteRun> pieces, bool reads, bool writes)
{
    constexpr uint64_t sector = requests::sectorBytes;
    uint64_t bytes = 0;
    uint64_t sectors = 0;
    for (uint64_t last = UINT64_MAX; const ByteRun piece : pieces) {
        bytes += piece.end - piece.start;
        sectors += (piece.end - 1) / sector - piece.start / sector + (piece.start / sector == last ? 0 : 1);
        last = (piece.end - 1) / sector;
        touch(piece, reads, writes);
    }
    m_tallies[instruction].globalBytes += bytes;
    if (bytes > 0)
        m_tallies[instruction].addSectors(
            {static_cast<uint32_t>(sectors), static_cast<uint32_t>(std::min(sectors, (bytes + sector - 1) / sector))});
}

Tally Meter::tallyOf(size_t instruction) const
{
    const Instruction& counted = m_device.kernel.code[instruction];
    const auto [all, divergent, idleLanes] = m_executions[instruction];
    Tally tally = m_tallies[instruction];
    // The kernel's builder adds a few of its own, which have no text.
    if (!counted.text.empty()) {
        tally.instructions = static_cast<uint64_t>(all);
        tally.divergent = static_cast<uint64_t>(divergent);
        tally.flops = static_cast<uint64_t>(all * warpSize - idleLanes) * counted.flops;
    }
    return tally;
}

std::vector<ByteRun> Meter::takeRuns(size_t view, bool isWrite, bool tidies)
{
    Touched& touched = m_touched[view][isWrite ? 1 : 0];
    if (tidies)
        touched.tidy();
    return std::exchange(touched, {}).runs;
}

} // namespace tilescope::simulator
