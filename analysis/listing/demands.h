#pragma once

#include "analysis/model/compiled.h"

namespace tilescope {

/// Of one entry point of a PTX module.
Demands readDemands(const QString& ptx, const QString& symbol);

} // namespace tilescope
