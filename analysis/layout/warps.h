#pragma once

#include "analysis/model/compiled.h"

namespace tilescope {

/// A statement after warp specialisation, with the conditions that say which threads run it.
struct Work {
    int site = 0;
    bool fillsShared = false;
    bool computes = false;
    std::vector<Formula> guards{};
};

/// Empty if the block's size is not known.
std::vector<Warp> assignRoles(const Shape& block, const std::vector<Work>& work, int warpSize);

/// Those that the compiler has told of, if they make up `block`. `launch` may be null.
std::vector<Warp> warpsOf(const Shape& block, const CompiledLaunch* launch, int warpSize);

int threadsInRole(const std::vector<Warp>& warps, WarpRole role);

} // namespace tilescope
