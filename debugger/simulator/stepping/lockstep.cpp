#include "debugger/simulator/stepping/lockstep.h"

#include <algorithm>
#include <utility>

namespace tilescope::simulator {

Warp* Lockstep::choose(Cluster& cluster)
{
    // A hang is looked for between rounds, so warps that spin must not keep one going for ever.
    constexpr int retriesInARound = 1 << 14;
    if (m_turns.empty()) {
        for (Block& block : cluster.blocks) {
            for (Warp& warp : block.warps)
                m_turns.emplace_back(Turn{&warp}).warp->beginTurn();
        }
        m_running = 0;
        m_retriesLeft = retriesInARound;
    }
    for (;;) {
        uint32_t earliest = UINT32_MAX;
        for (size_t tried = 0; tried < m_turns.size(); ++tried, m_running = (m_running + 1) % m_turns.size()) {
            const Turn& turn = m_turns[m_running];
            const Instruction* next = turn.warp->upcoming();
            if (next && (turn.isLetPast || orderOf(*turn.warp, *next) == 0))
                return turn.warp;
            earliest = next ? std::min(earliest, orderOf(*turn.warp, *next)) : earliest;
        }
        if (earliest == UINT32_MAX)
            return nullptr;
        if (!retryYielded())
            letPast(earliest);
    }
}

/// What one has been waiting for may have come, and then it belongs with the others.
bool Lockstep::retryYielded()
{
    bool isAny = false;
    for (Turn& turn : m_turns) {
        if (!turn.isRetried && m_retriesLeft > 0 && turn.warp->waiting(Warp::Wait::Yielded) != 0) {
            turn.warp->wake(Warp::Wait::Yielded);
            isAny = turn.isRetried = true;
        }
    }
    m_retriesLeft -= isAny ? 1 : 0;
    return isAny;
}

void Lockstep::letPast(uint32_t order)
{
    bool isProgress = false;
    for (Turn& turn : m_turns) {
        const Instruction* next = turn.warp->upcoming();
        turn.isLetPast = next && orderOf(*turn.warp, *next) == order;
        isProgress = isProgress || (turn.isLetPast && !turn.isRetried);
    }
    for (Turn& turn : m_turns)
        turn.isRetried = turn.isRetried && !isProgress;
    m_running = 0;
    m_isAtMark = true;
}

void Lockstep::runInstruction()
{
    m_hasRun = true;
    m_isAtMark = m_turns[m_running].isLetPast = false;
    m_turns[m_running].warp->runUpcoming();
}

bool Lockstep::endRound()
{
    m_turns.clear();
    return std::exchange(m_hasRun, false);
}

bool Lockstep::isLetPast(const Warp& warp) const
{
    return std::ranges::any_of(m_turns, [&warp](const Turn& turn) { return turn.warp == &warp && turn.isLetPast; });
}

} // namespace tilescope::simulator
