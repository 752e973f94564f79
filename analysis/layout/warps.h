#pragma once

#include "analysis/model/compiled.h"

namespace tilescope {

enum class WarpRole {
    Uniform,  ///< The block is not split into producers and consumers.
    Producer, ///< It belongs to the warps that fill shared memory for others.
    Consumer,
    Other,
};

struct Warp {
    int firstThread = 0;
    int threads = 0;
    WarpRole role = WarpRole::Uniform;
    /// The statements that it runs and some other warp does not. A producer with none only waits.
    std::vector<int> ownSites{};
};

/// Empty if the block's size is not known.
std::vector<Warp> warpsOf(const Shape& block, const std::vector<Work>& work, int warpSize);

int threadsInRole(const std::vector<Warp>& warps, WarpRole role);

} // namespace tilescope
