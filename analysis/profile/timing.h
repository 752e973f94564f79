#pragma once

#include "analysis/model/gpu_log.h"

namespace tilescope {

/// In seconds. Eight repeats in ten lie between `low` and `high`.
struct Timing {
    double median = 0;
    double low = 0;
    double high = 0;
    qint64 repeats = 0;
};

/// Empty if there is no repeat that took any time.
std::optional<Timing> timingOf(const gpu::Rounds& rounds);

/// Of one launch against another, from rounds that took turns.
struct Speedup {
    double ratio = 1; ///< The other's time over this one's.
    double noise = 0; ///< The share by which it may be off.

    bool isWithinNoise() const { return std::abs(std::log(ratio)) <= std::log1p(noise); }
};

std::optional<Speedup> speedupOf(const gpu::Rounds& rounds, const gpu::Rounds& other);

enum class Agreement { Agree, Differ, Unknown };

/// Outputs that differ say nothing while the inputs differ too.
Agreement agreementOf(const std::vector<gpu::ComparedTensor>& tensors);

} // namespace tilescope
