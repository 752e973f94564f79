#pragma once

#include "analysis/model/counts.h"
#include "analysis/model/gpu_log.h"

namespace tilescope {

/// The warps of a block that do the same kinds of work.
struct TimelineRole {
    enum class Name { All, Producer, Consumer, Idle };

    Name name = Name::All;
    std::vector<int> warps{}; ///< The first stands for them.

    /// Of that warp's time, by `gpu::Stamps::Kind`.
    std::array<double, 6> shares{};

    double share(gpu::Stamps::Kind kind) const { return shares.at(static_cast<size_t>(kind)); }
};

std::vector<TimelineRole> rolesOf(const gpu::Stamps& stamps);

/// The cycles from the block's start to its last stamp.
qint64 lengthOf(const gpu::Stamps& stamps);

/// The stretch that a warp spends most of these cycles in, if it spends any.
const gpu::Stamps::Stretch* stretchDuring(const gpu::Stamps& stamps, int warp, double from, double to);

/// The cycles of each line, as its time.
simulation::Counts countsOf(const gpu::Stamps& stamps);

} // namespace tilescope
