#include "analysis/profile/timing.h"

#include <numeric>

namespace tilescope {

std::optional<Timing> timingOf(const gpu::Rounds& rounds)
{
    std::vector<double> all;
    for (const std::vector<double>& round : rounds)
        std::ranges::copy_if(round, std::back_inserter(all), [](double seconds) { return seconds > 0; });
    if (all.empty())
        return std::nullopt;
    std::ranges::sort(all);
    const auto quantile = [&all](double share) {
        const double at = share * static_cast<double>(all.size() - 1);
        return std::lerp(all[static_cast<size_t>(at)], all[static_cast<size_t>(std::ceil(at))], at - std::floor(at));
    };
    return Timing{quantile(0.5), quantile(0.1), quantile(0.9), std::ssize(all)};
}

std::optional<Speedup> speedupOf(const gpu::Rounds& rounds, const gpu::Rounds& other)
{
    // Two processes have their tensors at other addresses, and no number of rounds averages that out.
    constexpr double leastNoise = 0.01;
    constexpr double leastSeconds = 0.2e-6;
    std::vector<double> ratios;
    for (size_t index = 0; index < std::min(rounds.size(), other.size()); ++index) {
        const auto [ours, theirs] = std::pair(timingOf({rounds[index]}), timingOf({other[index]}));
        if (ours && theirs)
            ratios.push_back(std::log(theirs->median / ours->median));
    }
    const std::optional<Timing> whole = timingOf(rounds);
    if (ratios.size() < 2 || !whole)
        return std::nullopt;
    const auto count = static_cast<double>(ratios.size());
    const double mean = std::reduce(ratios.begin(), ratios.end()) / count;
    const double squares = std::transform_reduce(ratios.begin(), ratios.end(), 0.0, std::plus(),
                                                 [mean](double ratio) { return (ratio - mean) * (ratio - mean); });
    const double error = std::sqrt(squares / (count - 1) / count);
    return Speedup{std::exp(mean), std::max({std::expm1(3 * error), leastNoise, leastSeconds / whole->median})};
}

Agreement agreementOf(const std::vector<gpu::ComparedTensor>& tensors)
{
    const auto any = [&tensors](auto holds) { return std::ranges::any_of(tensors, holds); };
    const bool inputsDiffer = any([](const auto& each) { return !each.isOutput && each.differing != 0; });
    const bool hasOutput = any([](const auto& each) { return each.isOutput; });
    if (any([](const auto& each) { return each.isOutput && each.differing > 0; }))
        return inputsDiffer ? Agreement::Unknown : Agreement::Differ;
    const bool isOpen = any([](const auto& each) { return each.isOutput && !each.differing; });
    return isOpen || tensors.empty() || (inputsDiffer && !hasOutput) ? Agreement::Unknown : Agreement::Agree;
}

} // namespace tilescope
