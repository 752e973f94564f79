#pragma once

#include "analysis/model/dialect.h"

namespace tilescope::triton {

const Dialect& dialect();

} // namespace tilescope::triton
