#pragma once

#include "analysis/model/dialect.h"

namespace tilescope::cutile {

const Dialect& dialect();

} // namespace tilescope::cutile
