#include "debugger/simulator/machine/warp.h"

#include "debugger/simulator/machine/cluster.h"

#include <algorithm>
#include <utility>

namespace tilescope::simulator {
namespace {

/// How many times it goes round loops before the next warp has its turn.
constexpr int loopsInATurn = 256;

uint32_t coordinate(uint64_t index, const std::array<uint32_t, 3>& sizes, int axis)
{
    for (int lower = 0; lower < axis; ++lower)
        index /= sizes.at(static_cast<size_t>(lower));
    return static_cast<uint32_t>(index % sizes.at(static_cast<size_t>(axis)));
}

} // namespace

void Backlog::finish(uint32_t lastGroup)
{
    for (; !copies.empty() && copies.front().group <= lastGroup; copies.pop_front()) {
        const Copy& copy = copies.front();
        if (copy.bytes > 0)
            std::memmove(copy.to, copy.from, copy.bytes);
        for (uint32_t at = 0, word = 0; copy.roundsToTf32 && at + 4 <= copy.bytes; at += 4) {
            std::memcpy(&word, copy.to + at, 4);
            word = static_cast<uint32_t>(tf32.encode(f32.decode(word)) << 13);
            std::memcpy(copy.to + at, &word, 4);
        }
        std::memset(copy.to + copy.bytes, 0, copy.zeros);
    }
}

Warp::Warp(Block& block, uint32_t number)
    : block(block),
      cluster(block.cluster),
      device(block.cluster.device),
      kernel(device.kernel),
      number(number),
      meter(block.meter),
      m_agent(static_cast<uint16_t>((block.rank * cluster.warpsOfBlock + number) * agentsOfWarp))
{
    m_registers.resize(kernel.slots);
}

uint32_t Warp::preset(const Kernel::Preset& preset, int lane) const
{
    const LaunchShape& shape = device.shape;
    const auto axis = static_cast<size_t>(preset.axis);
    const Mask own = Mask{1} << lane;
    switch (preset.special) {
    case Special::Thread:
        return coordinate(number * warpSize + static_cast<uint32_t>(lane), shape.block, preset.axis);
    case Special::BlockSize:
        return shape.block.at(axis);
    case Special::Block:
        return block.place.at(axis);
    case Special::GridSize:
        return shape.grid.at(axis);
    case Special::BlockInCluster:
        return block.place.at(axis) % shape.cluster.at(axis);
    case Special::ClusterSize:
        return shape.cluster.at(axis);
    case Special::Cluster:
        return block.place.at(axis) / shape.cluster.at(axis);
    case Special::Clusters:
        return shape.grid.at(axis) / shape.cluster.at(axis);
    case Special::Lane:
        return static_cast<uint32_t>(lane);
    case Special::Warp:
        return number;
    case Special::Rank:
        return block.rank;
    case Special::Ranks:
        return static_cast<uint32_t>(cluster.blocks.size());
    case Special::LaneEqual:
        return own;
    case Special::LanesBelow:
        return own - 1;
    case Special::LanesUpTo:
        return own | (own - 1);
    case Special::LanesAbove:
        return ~(own | (own - 1));
    case Special::LanesFrom:
        return ~(own - 1);
    default:
        return shape.dynamicSharedBytes;
    }
}

void Warp::start()
{
    // A register that nothing has written reads as a NaN, and the same on every run.
    for (Slot& slot : m_registers)
        slot.words.fill(~0U);
    for (const Kernel::Preset& each : kernel.presets) {
        for (int lane = 0; lane < warpSize; ++lane)
            m_registers[each.slot].words.at(static_cast<size_t>(lane)) = preset(each, lane);
    }
    const uint32_t threads = std::min<uint32_t>(cluster.threadsOfBlock - number * warpSize, warpSize);
    alive = allLanes >> (warpSize - threads);
    m_paths = {{0, alive}};
    known = {};
    known.raise(m_agent, 1);
    m_backlogs = {};
    m_held.clear();
    m_heldInLocal.clear();
    m_steered = {};
    m_isTainted = m_holdsResults = m_hasPolled = false;
    carries = m_givenUp = m_lanes = 0;
    ticks = awaitedMbarrier = 0;
}

bool Warp::choosePath()
{
    const auto place = [](const Path& path) { return path.wait == Wait::None ? path.next : UINT32_MAX; };
    const auto first = std::ranges::min_element(m_paths, {}, place);
    if (first == m_paths.end() || first->wait != Wait::None)
        return false;
    m_next = first->next;
    m_lanes = 0;
    m_meetsAt = UINT32_MAX;
    std::erase_if(m_paths, [this](const Path& path) {
        const bool mayJoin = path.wait == Wait::None || path.wait == Wait::Lanes;
        m_lanes |= mayJoin && path.next == m_next ? path.lanes : 0;
        m_meetsAt = mayJoin && path.next > m_next ? std::min(m_meetsAt, path.next) : m_meetsAt;
        return mayJoin && path.next == m_next;
    });
    return true;
}

void Warp::beginTurn()
{
    m_loopsLeft = loopsInATurn;
    wake(Wait::Yielded);
}

const Instruction* Warp::upcoming()
{
    if (m_lanes != 0 && m_next >= m_meetsAt)
        m_paths.push_back({m_next, std::exchange(m_lanes, 0)});
    return m_lanes != 0 || choosePath() ? &kernel.code[m_next] : nullptr;
}

inline void Warp::run(const Instruction& instruction)
{
    const Mask lanes = instruction.isGuarded ? m_lanes & test(instruction.guard) : m_lanes;
    ++ticks;
    cluster.running = &instruction;
    if (meter)
        meter->noteRun(m_next - 1, lanes, m_lanes != alive);
    if (m_isTainted && instruction.isGuarded)
        steer(instruction);
    if (lanes != 0 && (m_isTainted || m_holdsResults))
        runWatched(instruction, lanes);
    else if (lanes != 0)
        instruction.run(*this, instruction, lanes);
}

void Warp::runUpcoming()
{
    run(kernel.code[m_next++]);
}

bool Warp::proceed()
{
    const uint64_t before = ticks;
    const Instruction* const code = kernel.code.data();
    for (beginTurn(); upcoming();) {
        while (m_lanes != 0 && m_next < m_meetsAt)
            run(code[m_next++]);
    }
    return ticks != before;
}

void Warp::branch(uint32_t target, Mask lanes)
{
    const bool yields = target < m_next && (std::exchange(m_hasPolled, false) || --m_loopsLeft <= 0);
    if (lanes == m_lanes && m_paths.empty() && !yields) {
        m_next = target;
        return;
    }
    m_paths.push_back({target, lanes, yields ? Wait::Yielded : Wait::None});
    m_lanes &= ~lanes;
    m_meetsAt = 0;
}

void Warp::park(Mask lanes, Wait wait, int barrier)
{
    m_paths.push_back({m_next - (wait == Wait::Lanes ? 1 : 0), lanes, wait, barrier});
    m_lanes &= ~lanes;
    m_meetsAt = 0;
}

bool Warp::gather(Mask lanes, Mask members)
{
    // Those of the path whose guard is false are here as well.
    const bool areHere = (members & alive & ~m_lanes) == 0 || (lanes & m_givenUp) != 0;
    if (meter && !areHere)
        meter->noteRun(m_next - 1, lanes, true, -1);
    if (areHere)
        m_givenUp &= ~lanes;
    else
        park(m_lanes, Wait::Lanes);
    return areHere;
}

void Warp::giveUpGathering()
{
    m_givenUp = waiting(Wait::Lanes) | waiting(Wait::WarpBarrier);
    wake(Wait::Lanes);
    wake(Wait::WarpBarrier);
}

void Warp::exit(Mask lanes)
{
    alive &= ~lanes;
    m_lanes &= ~lanes;
    m_meetsAt = 0;
    wake(Wait::Lanes);
    if (alive == waiting(Wait::WarpBarrier))
        wake(Wait::WarpBarrier);
    block.noteExit(*this);
}

Mask Warp::waiting(Wait wait, int barrier) const
{
    Mask lanes = 0;
    for (const Path& path : m_paths)
        lanes |= path.wait == wait && path.barrier == barrier ? path.lanes : 0;
    return lanes;
}

void Warp::wake(Wait wait, int barrier, Mask lanes, Wait until)
{
    for (Path& path : m_paths) {
        if (path.wait == wait && path.barrier == barrier && (path.lanes & lanes) != 0)
            path = {path.next, path.lanes, until};
    }
}

uint64_t Warp::digest() const
{
    uint64_t digest = std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(m_registers.data()), m_registers.size() * sizeof(Slot)});
    for (const Path& path : m_paths)
        digest += (uint64_t{path.next} * 0x9e3779b97f4a7c15) ^ path.lanes;
    return digest;
}

void Warp::await(Unit unit, uint32_t pending)
{
    Backlog& own = backlog(unit);
    const uint32_t done = own.committed - std::min(pending, own.committed);
    own.finish(done);
    known.raise(agentOf(unit), done);
    m_holdsResults = m_holdsResults && (unit != Unit::Products || pending > 0);
}

void Warp::release(Clocks& into)
{
    into.join(known);
    known.raise(m_agent, known.of(m_agent) + 1);
}

Finding Warp::finding(Finding::Kind kind, const Instruction& instruction, int lane) const
{
    return {.kind = kind,
            .line = instruction.line,
            .block = block.index,
            .thread = number * warpSize + static_cast<uint32_t>(lane),
            .time = device.clock};
}

void Warp::setTaint(Operand result, Taint taint, Mask lanes)
{
    taint.lanes &= lanes;
    if (taint.lanes != 0 && !std::exchange(m_isTainted, true))
        m_taints.assign(kernel.slots, {});
    if (!m_isTainted)
        return;
    m_taints[result.slot] = taint | (m_taints[result.slot] & ~lanes);
}

void Warp::noteNotFinite(const Instruction& instruction, int lane, uint64_t result)
{
    // An infinity that was there before is passed on, unless a NaN comes of it.
    const bool isNan = instruction.type.format.hasNan(result, instruction.type.bits);
    const Type source = instruction.sourceType == Type() ? instruction.type : instruction.sourceType;
    for (size_t index = 1; source.isFloat() && index < instruction.operands.size(); ++index) {
        const Operand operand = instruction.operands[index];
        if (source.format.hasNan(get(operand, lane), source.bits, !isNan || taintOf(operand).at(lane) != 0))
            return;
    }
    const Taint made{Mask{1} << lane, (indexOf(instruction) + 1) | byArithmetic};
    cluster.origins.try_emplace(made.origin, finding(Finding::Kind::NotFinite, instruction, lane));
    m_made = made | m_made;
    setTaint(instruction.operands[0], made, made.lanes);
}

void Warp::holdResults(const Instruction& product)
{
    m_held.resize(kernel.slots);
    m_holdsResults = true;
    for (size_t index = 0; index < product.results; ++index)
        m_held[product.operands[index].slot] = {backlog(Unit::Products).committed + 1, product.line};
}

void Warp::checkHeld(const Instruction& instruction, Mask lanes)
{
    Hold latest;
    for (size_t index = instruction.results; index < instruction.operands.size(); ++index)
        latest = instruction.operands[index].isConstant ? latest
                                                        : std::max(latest, m_held[instruction.operands[index].slot]);
    // A debug build keeps its accumulators in local memory.
    const bool isLocal =
        instruction.space == Space::Local
        && (instruction.role == Instruction::Role::Load || instruction.role == Instruction::Role::Write);
    if (isLocal) {
        const uint64_t address = get(instruction.operands[instruction.address], std::countr_zero(lanes));
        Hold& stored = m_heldInLocal[(address + instruction.offset) / 16];
        latest = stored = instruction.results > 0 ? stored : latest;
    }
    const bool isMove = isLocal || instruction.role == Instruction::Role::Move;
    if (!isMove && latest.first > known.of(agentOf(Unit::Products))) {
        Finding early = finding(Finding::Kind::EarlyResult, instruction, std::countr_zero(lanes));
        early.otherLine = latest.second;
        device.report(early);
    }
    for (size_t index = 0; index < instruction.results; ++index)
        m_held[instruction.operands[index].slot] = isMove ? latest : Hold();
}

void Warp::use(Operand operand, Mask lanes)
{
    if (const Taint taint = taintOf(operand) & lanes; taint.isRaced()) {
        device.report(cluster.origins.at(taint.origin));
        m_taints[operand.slot] = {};
    }
}

void Warp::steer(const Instruction& instruction)
{
    if (instruction.role == Instruction::Role::Write)
        use(instruction.guard, m_lanes);
    m_steered = m_steered | (taintOf(instruction.guard) & m_lanes);
}

void Warp::runWatched(const Instruction& instruction, Mask lanes)
{
    if (m_holdsResults)
        checkHeld(instruction, lanes);
    // What a thread keeps for itself is not used yet.
    const bool isKept = instruction.role == Instruction::Role::Write && instruction.space == Space::Local;
    if (instruction.role == Instruction::Role::Write && !isKept && (m_steered.lanes & lanes) != 0)
        device.report(cluster.origins.at(std::exchange(m_steered, {}).origin));
    const bool onlyComputes =
        isKept
        || (instruction.results > 0 && (!instruction.tracksOrigins || instruction.role == Instruction::Role::Choose));
    for (size_t index = instruction.results; m_isTainted && !onlyComputes && index < instruction.operands.size();
         ++index)
        use(instruction.operands[index], lanes);
    Taint taint;
    for (size_t index = instruction.results;
         m_isTainted && !instruction.tracksOrigins && index < instruction.operands.size(); ++index)
        taint = taint | (taintOf(instruction.operands[index]) & lanes);
    m_made = {};
    instruction.run(*this, instruction, lanes);
    for (size_t index = 0; m_isTainted && !instruction.tracksOrigins && index < instruction.results; ++index) {
        // Unwritten memory holds NaNs, so a float that is none does not rest on it.
        const Operand result = instruction.operands[index];
        Taint own{result.isPredicate && !taint.isRaced() ? 0 : taint.lanes & lanes, taint.origin};
        forLanes(instruction.type.isFloat() && !own.isRaced() ? own.lanes : 0, [&](int lane) {
            own.lanes &=
                instruction.type.format.hasNan(get(result, lane), instruction.type.bits, own.origin >= byArithmetic)
                    ? allLanes
                    : ~(Mask{1} << lane);
        });
        setTaint(result, own | m_made, lanes);
    }
}

} // namespace tilescope::simulator
