#pragma once

#include "analysis/model/run_log.h"

namespace tilescope {

/// What happened, with its numbers, and what to do about it.
RunProblem describeFinding(const simulation::Finding& finding);
/// What a warp is waiting for at a stop, which need not be for ever.
QString describeWait(const simulation::Finding& wait);

} // namespace tilescope
