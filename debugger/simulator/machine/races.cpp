// What an access does to the history of its bytes: races, and values that rest on unwritten memory.

#include "debugger/simulator/machine/accessor.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tilescope::simulator {
namespace {

using Use = Access::Use;

/// A history keeps no more, which is enough for every agent of a block that reads shared memory.
constexpr size_t longestHistory = 72;
constexpr size_t mostOfOtherClusters = 3;
constexpr uint32_t neverWritten = UINT32_MAX;

bool mayConflict(Use one, Use other)
{
    const bool areAtomic = one >= Use::Atomic && other >= Use::Atomic;
    const auto changes = [](Use use) { return use == Use::Write || use == Use::Atomic; };
    // Writing the value that is there races with no write that came before, whichever won.
    return !areAtomic && one != Use::Rewrite && (changes(one) || changes(other));
}

template<typename Element>
bool holdsValue(const Spot& spot, uint64_t wanted)
{
    Element found = 0;
    for (size_t index = 0; index < spot.size / sizeof(Element); ++index) {
        Element element = 0;
        std::memcpy(&element, spot.bytes + index * sizeof element, sizeof element);
        found |= element == static_cast<Element>(wanted) ? 1 : 0;
    }
    return found != 0;
}

} // namespace

bool Accessor::isBefore(const Access& earlier) const
{
    if (earlier.cluster != m_access.cluster)
        return m_warp.device.wasReleased(earlier, m_warp.cluster.seenTime);
    // One unit's accesses are taken to be in order.
    return earlier.agent == m_access.agent || m_warp.known.of(earlier.agent) >= earlier.epoch;
}

bool Accessor::isNearlySame(const Spot& spot) const
{
    const Format format = spot.view ? spot.view->format : f32;
    const auto width = static_cast<uint32_t>(format.bits() / 8);
    if (!m_value || width < 2 || spot.size % width != 0)
        return false;
    for (uint32_t at = 0; at < spot.size; at += width) {
        std::array<uint64_t, 2> bits{};
        std::memcpy(bits.data(), spot.bytes + at, width);
        std::memcpy(&bits[1], m_value + (spot.bytes - m_valueIsFor) + at, width);
        // Small integers read as subnormals, and negative ones as NaNs.
        const double before = format.decode(format.flushed(bits[0]));
        if (bits[0] != bits[1]
            && !(std::abs(before - format.decode(bits[1]))
                 < std::ldexp(std::abs(before), std::max(1 - format.mantissaBits, -19))))
            return false;
    }
    return true;
}

Finding Accessor::raceAt(const Spot& spot, const Access& access, const Access& other) const
{
    const Cluster& cluster = m_warp.cluster;
    const LaunchShape& shape = m_warp.device.shape;
    const uint32_t warp = other.agent / agentsOfWarp;
    const bool isOfWarp = warp < cluster.blocks.size() * cluster.warpsOfBlock;
    Finding finding = findingAt(Finding::Kind::Race, spot);
    finding.otherLine = m_warp.kernel.code[other.instruction].line;
    finding.otherBlock = shape.blockOf(other.cluster, isOfWarp ? warp / cluster.warpsOfBlock : m_warp.block.rank);
    finding.otherThread = isOfWarp ? warp % cluster.warpsOfBlock * warpSize : 0;
    finding.isWrite = access.changes() ? 1 : 0;
    finding.isOtherWrite = other.changes() || other.use == Use::Rewrite ? 1 : 0;
    finding.isOtherAsync = !isOfWarp || other.agent % agentsOfWarp != 0 ? 1 : 0;
    return finding;
}

Accessor::Step Accessor::follow(uint32_t history, const Spot& spot, const Access& access)
{
    const std::span<const Access> before = spot.region->histories->at(history);
    Step step{history, history, spot.view ? 0 : neverWritten};
    // A read is sound once any of the writes of that value is known to be before it.
    const bool followsRewrite = !access.changes() && std::ranges::any_of(before, [this](const Access& each) {
        return each.use == Use::Rewrite && isBefore(each);
    });
    std::array<Access, longestHistory + 1> after; // NOLINT(cppcoreguidelines-pro-type-member-init)
    size_t count = 0;
    size_t foreign = 0;
    bool isKnown = false;
    for (const Access& other : before) {
        if (other.changes() && !spot.view)
            step.origin = other.origin;
        if (other.use == Use::Atomic && access.use >= Use::Atomic)
            m_warp.cluster.seenTime = std::max(m_warp.cluster.seenTime, other.time);
        const bool isOrdered = isBefore(other);
        const bool isTwin = !isOrdered && other.instruction == access.instruction && isNearlySame(spot);
        step.restsOnValue = step.restsOnValue || isTwin;
        if (!isOrdered && !isTwin && !followsRewrite && !step.isRace && mayConflict(access.use, other.use)) {
            const Finding race = raceAt(spot, access, other);
            const bool mayBeUnused = spot.view && m_instruction.role == Instruction::Role::Load
                                     && race.block == race.otherBlock && race.isOtherAsync == 0;
            if (mayBeUnused)
                m_warp.cluster.origins.try_emplace(step.origin = (m_access.instruction + 1) | byRace, race);
            else
                m_warp.device.report(race);
            step.isRace = true;
        }
        isKnown = isKnown
                  || (other.use == access.use && other.agent == access.agent && other.epoch == access.epoch
                      && other.cluster == access.cluster && other.time == access.time);
        const bool isReplaced = isOrdered && other.use == access.use;
        const bool isCrowded =
            other.use != Use::Write
            && ((other.cluster != access.cluster && ++foreign > mostOfOtherClusters) || count + 1 == longestHistory);
        if (!isReplaced && !isCrowded && count < longestHistory)
            after.at(count++) = other;
    }
    after.at(count++) = access;
    if (access.use == Use::Write)
        step.to = m_written = m_written != 0 ? m_written : spot.region->histories->add({&access, 1});
    else if (!isKnown)
        step.to = spot.region->histories->add(std::span(after).first(count));
    return step;
}

uint32_t Accessor::note(const Spot& spot, Use use, uint32_t origin)
{
    const Region& region = *spot.region;
    Access access = m_access;
    access.use = use;
    access.origin = origin;
    if (const std::tuple<const Histories*, Use, uint32_t> kind{region.histories, use, origin};
        std::exchange(m_stepsAreFor, kind) != kind) {
        m_steps = {};
        m_written = 0;
    }
    // A cell cannot tell the bytes of an element apart.
    const uint32_t granule = 1U << region.granuleShift;
    if (spot.size == 0 || (spot.size < granule && spot.view && m_warp.kernel.globalGranuleShift < region.granuleShift))
        return 0;
    m_warp.cluster.hasUnreleased = m_warp.cluster.hasUnreleased || (spot.view && use < Use::Atomic);
    uint32_t* const first = region.cells + (spot.offset >> region.granuleShift);
    uint32_t* const end = region.cells + ((spot.offset + spot.size - 1) >> region.granuleShift) + 1;
    if (spot.view && m_warp.device.journalsHistories)
        m_warp.device.journal->save(region.cells, ((region.bytes >> region.granuleShift) + 1) * sizeof *first,
                                    static_cast<size_t>(first - region.cells) * sizeof *first,
                                    static_cast<size_t>(end - first) * sizeof *first);
    const auto partAt = [&](const uint32_t* cell) {
        return spot.part(static_cast<uint32_t>(cell - first) * granule, std::min(granule, spot.size));
    };
    uint32_t found = 0;
    for (uint32_t* cell = first; cell != end;) {
        uint32_t history = std::atomic_ref(*cell).load(std::memory_order_acquire);
        if (history == m_written && history != 0) { // another lane of this instruction
            if (m_access.agent == m_warp.agent() && !isNearlySame(partAt(cell)))
                m_warp.device.report(raceAt(partAt(cell), access, access));
            ++cell;
            continue;
        }
        const Step* step = std::ranges::find(m_steps, history, &Step::from);
        if (step == m_steps.end()) {
            const Step made = follow(history, partAt(cell), access);
            step = &(m_steps.at(m_stepCount++ % m_steps.size()) = made);
            m_steps.at((m_stepCount - 1) % m_steps.size()).from = made.restsOnValue ? UINT32_MAX : history;
        }
        found = found != 0 ? found : step->origin;
        if (spot.view) { // other workers may be at it
            cell += step->to == history || std::atomic_ref(*cell).compare_exchange_strong(history, step->to) ? 1 : 0;
        } else {
            for (const uint32_t to = step->to; cell != end && *cell == history; ++cell)
                *cell = to;
        }
    }
    return found;
}

uint32_t Accessor::noteUnwritten(const Spot& spot)
{
    const uint32_t origin = m_access.instruction + 1;
    m_warp.cluster.origins.try_emplace(origin, findingAt(Finding::Kind::Uninitialized, spot));
    return origin;
}

uint32_t Accessor::read(const Spot& spot, Use use)
{
    uint32_t origin = spot.region && spot.region->cells ? note(spot, use, 0) : 0;
    if (!spot.region && spot.block)
        origin = *std::max_element(&spot.block->localOrigins[spot.offset],
                                   &spot.block->localOrigins[spot.offset] + spot.size);
    if (spot.view) {
        // Blocks number their origins apart, and PyTorch writes here too, so the value has to tell.
        const Buffer& buffer = spot.view->buffer;
        const auto holds = buffer.elementBytes == 1   ? holdsValue<uint8_t>
                           : buffer.elementBytes == 2 ? holdsValue<uint16_t>
                           : buffer.elementBytes == 4 ? holdsValue<uint32_t>
                                                      : holdsValue<uint64_t>;
        origin = buffer.unwritten != 0 && holds(spot, buffer.unwritten) ? neverWritten : origin;
    }
    return origin == neverWritten ? noteUnwritten(spot) : origin;
}

void Accessor::checkResult(const Spot& spot, const void* value, uint32_t origin)
{
    const Format& format = spot.view->format;
    const bool isMade = origin >= byArithmetic;
    bool isSpoilt = format.exponentBits == 0 && !isMade;
    for (uint32_t at = 0, width = static_cast<uint32_t>(format.bits() / 8);
         !isSpoilt && width > 0 && at + width <= spot.size; at += width) {
        uint64_t bits = 0;
        std::memcpy(&bits, static_cast<const std::byte*>(value) + at, width);
        isSpoilt = format.hasNan(bits, format.bits(), isMade);
    }
    if (const auto read = m_warp.cluster.origins.find(origin); isSpoilt && read != m_warp.cluster.origins.end()) {
        read->second.otherLine = m_instruction.line;
        if (isMade) {
            const Finding store = findingAt(Finding::Kind::NotFinite, spot);
            read->second.buffer = store.buffer;
            read->second.offset = store.offset;
        }
        m_warp.device.report(read->second);
    }
}

void Accessor::write(const Spot& spot, const void* value, uint32_t origin, Use use)
{
    if (origin != 0 && spot.view && value)
        checkResult(spot, value, origin);
    if (spot.view)
        spot.view->noteWrite(m_instruction.line);
    if (spot.view && m_warp.device.journal)
        m_warp.device.journal->save(spot.region->start, spot.region->bytes, spot.offset, spot.size);
    if (m_warp.device.onWrite)
        m_warp.device.onWrite(m_warp, m_instruction, spot);
    const bool isSame = value && std::memcmp(spot.bytes, value, spot.size) == 0;
    m_warp.cluster.changes += isSame ? 0 : 1;
    if (spot.view && !isSame)
        m_warp.cluster.polls = 0;
    if (!spot.region) {
        std::fill_n(&spot.block->localOrigins[spot.offset], spot.size, origin);
        return;
    }
    if (!spot.region->cells)
        return;
    const auto wasWritten = [&spot] {
        const auto isWritten = [&spot](uint32_t history) {
            return std::ranges::any_of(spot.region->histories->at(history), &Access::changes);
        };
        const uint32_t* const cells = spot.region->cells;
        const int shift = spot.region->granuleShift;
        return std::all_of(cells + (spot.offset >> shift), cells + ((spot.offset + spot.size) >> shift), isWritten);
    };
    m_value = static_cast<const std::byte*>(value);
    m_valueIsFor = spot.bytes;
    const bool isOwn = m_access.agent == m_warp.agent();
    note(spot, use == Use::Write && isSame && isOwn && (spot.view || wasWritten()) ? Use::Rewrite : use,
         spot.view ? 0 : origin);
}

void Accessor::release(bool isExplicit)
{
    Cluster& cluster = m_warp.cluster;
    if (!isExplicit && !cluster.hasFenced)
        return;
    const bool isSeenOutside = m_warp.kernel.isOrderSensitive && m_instruction.space <= Space::Global;
    if (isSeenOutside && cluster.hasUnreleased)
        m_warp.device.release(cluster.index, m_warp.known);
    m_access.time = isSeenOutside ? m_warp.device.time() : 0;
    m_warp.release(cluster.viaAtomics);
}

void Accessor::acquire()
{
    m_warp.known.join(m_warp.cluster.viaAtomics);
    m_warp.notePoll();
    if (m_view) {
        ++m_warp.cluster.polls;
        m_warp.cluster.lastPoll = m_warp.finding(Finding::Kind::Spins, m_instruction, 0);
    }
}

} // namespace tilescope::simulator
