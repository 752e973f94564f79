#include "analysis/layout/warps.h"

namespace tilescope {
namespace {

constexpr int warpGroupThreads = 128;
constexpr qint64 largestBlock = 4096;

bool runsOn(const Work& work, const Warp& warp, const Shape& block)
{
    const qint64 width = *block[0].value;
    const qint64 height = *block[1].value;
    for (qint64 thread = warp.firstThread; thread < warp.firstThread + warp.threads; ++thread) {
        const auto point = [](qint64 value) { return Interval{value, value}; };
        const Bindings bindings{{"threadIdx.x", point(thread % width)},
                                {"threadIdx.y", point(thread / width % height)},
                                {"threadIdx.z", point(thread / width / height)}};
        if (std::ranges::none_of(work.guards, [&](const Formula& guard) {
                return guard.bounds(bindings) == Interval{0, 0};
            }))
            return true;
    }
    return false;
}

} // namespace

std::vector<Warp> assignRoles(const Shape& block, const std::vector<Work>& work, int warpSize)
{
    const auto threads = block.size() == 3 ? elementCount(block) : std::nullopt;
    std::vector<Warp> warps;
    for (int first = 0; threads <= largestBlock && first < threads; first += warpSize)
        warps.push_back({first, std::min(warpSize, static_cast<int>(*threads) - first), WarpRole::Other});

    for (const Work& statement : work) {
        std::vector<Warp*> runners;
        for (Warp& warp : warps) {
            if (!statement.guards.empty() && runsOn(statement, warp, block))
                runners.push_back(&warp);
        }
        for (Warp* warp : runners.size() < warps.size() ? runners : std::vector<Warp*>()) {
            if (statement.site != 0)
                warp->ownSites.push_back(statement.site);
            if (statement.computes)
                warp->role = WarpRole::Consumer;
            else if (statement.fillsShared && warp->role == WarpRole::Other)
                warp->role = WarpRole::Producer;
        }
    }

    const bool isSplit = threadsInRole(warps, WarpRole::Producer) > 0 && threadsInRole(warps, WarpRole::Consumer) > 0;
    for (Warp& warp : warps) {
        // One warp issues the TMA loads, but registers are shared out by warp group, so its whole group is set aside.
        const auto isProducerOfGroup = [&warp](const Warp& other) {
            return other.role == WarpRole::Producer
                   && other.firstThread / warpGroupThreads == warp.firstThread / warpGroupThreads;
        };
        if (!isSplit)
            warp.role = WarpRole::Uniform;
        else if (warp.role == WarpRole::Other && warp.ownSites.empty() && std::ranges::any_of(warps, isProducerOfGroup))
            warp.role = WarpRole::Producer;
    }
    return warps;
}

std::vector<Warp> warpsOf(const Shape& block, const CompiledLaunch* launch, int warpSize)
{
    const bool fits = launch && !launch->warps.empty()
                      && launch->warps.back().firstThread + launch->warps.back().threads == elementCount(block);
    return fits ? launch->warps : assignRoles(block, {}, warpSize);
}

int threadsInRole(const std::vector<Warp>& warps, WarpRole role)
{
    int threads = 0;
    for (const Warp& warp : warps)
        threads += warp.role == role ? warp.threads : 0;
    return threads;
}

} // namespace tilescope
