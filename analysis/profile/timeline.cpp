#include "analysis/profile/timeline.h"

namespace tilescope {

std::vector<TimelineRole> rolesOf(const gpu::Stamps& stamps)
{
    using enum gpu::Stamps::Kind;
    using Name = TimelineRole::Name;
    std::vector<TimelineRole> warps;
    for (const gpu::Stamps::Warp& warp : stamps.warps) {
        TimelineRole& role = warps.emplace_back(Name::All, std::vector{static_cast<int>(warps.size())});
        const double whole = std::max<double>(static_cast<double>(warp.times.back() - warp.times.front()), 1);
        for (size_t at = 0; at < warp.stretches.size(); ++at) {
            const auto kind = stamps.stretches[static_cast<size_t>(warp.stretches[at])].kind;
            role.shares.at(static_cast<size_t>(kind)) +=
                static_cast<double>(warp.times[at + 1] - warp.times[at]) / whole;
        }
    }
    const auto multiplies = [](const TimelineRole& warp) { return warp.share(Math) > 0; };
    const auto moves = [](const TimelineRole& warp) { return warp.share(Load) > 0 || warp.share(Store) > 0; };
    const bool isSplit = std::ranges::any_of(warps, multiplies) && std::ranges::any_of(warps, [&](const auto& warp) {
                             return moves(warp) && !multiplies(warp);
                         });
    std::vector<TimelineRole> roles;
    for (TimelineRole& warp : warps) {
        warp.name = !isSplit           ? Name::All
                    : multiplies(warp) ? Name::Consumer
                    : moves(warp)      ? Name::Producer
                                       : Name::Idle;
        if (const auto known = std::ranges::find(roles, warp.name, &TimelineRole::name); known != roles.end())
            known->warps.push_back(warp.warps.front());
        else
            roles.push_back(warp);
    }
    std::ranges::sort(roles, {}, &TimelineRole::name);
    return roles;
}

qint64 lengthOf(const gpu::Stamps& stamps)
{
    qint64 length = 1;
    for (const gpu::Stamps::Warp& warp : stamps.warps)
        length = std::max(length, warp.times.back());
    return length;
}

const gpu::Stamps::Stretch* stretchDuring(const gpu::Stamps& stamps, int warp, double from, double to)
{
    const auto& [stretches, times] = stamps.warps.at(static_cast<size_t>(warp));
    const auto cycles = [&times](size_t at) { return static_cast<double>(times[at]); };
    const auto after = std::ranges::upper_bound(times, from, {}, [](qint64 time) { return static_cast<double>(time); });
    std::map<qint64, double> spent;
    for (auto at = static_cast<size_t>(std::max<qint64>(after - times.begin() - 1, 0));
         at < stretches.size() && cycles(at) < to; ++at)
        spent[stretches[at]] += std::min(cycles(at + 1), to) - std::max(cycles(at), from);
    const auto most = std::ranges::max_element(spent, {}, &decltype(spent)::value_type::second);
    return most == spent.end() ? nullptr : &stamps.stretches[static_cast<size_t>(most->first)];
}

simulation::Counts countsOf(const gpu::Stamps& stamps)
{
    using Kind = gpu::Stamps::Kind;
    simulation::Counts counts{.gpu = {}, .grid = {}};
    counts.measures = {Measure::Time};
    for (const auto& [place, kind, cycles] : stamps.stretches) {
        LineCost cost;
        cost[Measure::Time] = cycles;
        cost[kind == Kind::Math      ? Stall::Product
             : kind == Kind::Wait    ? Stall::Copy
             : kind == Kind::Barrier ? Stall::Barrier
                                     : Stall::Other] = cycles;
        if (cycles > 0)
            counts.sites.emplace_back(place, cost);
    }
    return counts;
}

} // namespace tilescope
