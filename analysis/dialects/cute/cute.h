#pragma once

#include "analysis/model/dialect.h"

namespace tilescope::cute {

const Dialect& dialect();

/// Whether an imported path is `name` of cutlass.cute, by whichever of its modules.
bool isCutes(const QString& path, const char* name);

// tracer.cpp
KernelFacts trace(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments);

} // namespace tilescope::cute
