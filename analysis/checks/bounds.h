#pragma once

#include "analysis/model/program.h"

namespace tilescope {

/// Reports the accesses that provably leave their buffer.
void checkBounds(const Program& program, Findings& findings);

} // namespace tilescope
