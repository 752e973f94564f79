#pragma once

#include "analysis/layout/footprint.h"
#include "analysis/model/counts.h"

namespace tilescope {

/// What a block did read and write in a run, for each of its launch's tensors. Empty if that block was not followed.
std::optional<std::vector<Footprint>> footprintsInRun(const simulation::Counts& counts, const BlockIndex& block);

/// Of a block that is counted along x first.
BlockIndex placeInGrid(const simulation::Counts& counts, qint64 block);

} // namespace tilescope
