#pragma once

#include "analysis/model/run_log.h"

namespace tilescope {

/// What happened, with its numbers, and what to do about it.
RunProblem describeFinding(const simulation::Finding& finding);

} // namespace tilescope
