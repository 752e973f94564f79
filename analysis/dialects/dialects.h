#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

/// The first stands in where a file has no kernel.
const std::vector<const Dialect*>& dialects();

} // namespace tilescope
