#include "debugger/simulator/machine/worker.h"

#include <algorithm>
#include <utility>

namespace tilescope::simulator {

Worker::Worker(Device& device, std::atomic<uint32_t>& started) : m_device(device), m_started(started)
{
    try {
        startAnother();
    } catch (...) {
        fail();
    }
}

void Worker::runAll()
{
    try {
        while (current() && !m_device.hasEnded())
            endRound(current()->proceed());
    } catch (...) {
        fail();
    }
}

void Worker::fail()
{
    try {
        throw;
    } catch (const Abort&) {
        m_device.end(Outcome::Status::Faulted);
    } catch (const std::exception& error) {
        const Instruction* at = current() ? current()->running : nullptr;
        m_device.end(Outcome::Status::Incomplete, (at ? std::string(at->text) + ": " : "") + error.what(),
                     at ? at->line : 0);
    }
}

bool Worker::startAnother()
{
    const LaunchShape& shape = m_device.shape;
    const bool hasRoom = m_device.kernel.isOrderSensitive
                         && (state.resident.size() + 1) * volumeOf(shape.cluster) <= shape.residentBlocks;
    if (!state.resident.empty() && !hasRoom)
        return false;
    const std::optional<uint32_t> index = m_device.clusterInTurn(m_started++);
    if (!index) {
        --m_started;
        return false;
    }
    const auto spare = std::ranges::find_if(
        m_clusters, [this](Cluster& each) { return std::ranges::count(state.resident, &each) == 0; });
    state.resident.push_back(spare != m_clusters.end() ? &*spare : &m_clusters.emplace_back(m_device));
    state.resident.back()->start(*index);
    return true;
}

void Worker::endRound(Cluster::State outcome)
{
    using enum Cluster::State;
    auto& [resident, stuck, at, hasChanged] = state;
    hasChanged = hasChanged || outcome == Running || outcome == Done;
    if (outcome == Stuck && std::ranges::count(stuck, current()) == 0)
        stuck.push_back(current());
    if (outcome == Done)
        resident.erase(resident.begin() + static_cast<ptrdiff_t>(at));
    else if (outcome != Running)
        ++at;
    if (at < resident.size())
        return;

    at = 0;
    if (hasChanged)
        stuck.clear();
    if ((!std::exchange(hasChanged, false) || resident.empty()) && !startAnother() && !resident.empty()
        && stuck.size() == resident.size()) {
        for (const Finding& wait : resident.front()->waits())
            m_device.report(wait);
        throw Abort();
    }
}

} // namespace tilescope::simulator
