#pragma once

#include "analysis/dialects/cuda/unit.h"
#include "analysis/model/dialect.h"

namespace tilescope::cuda {

const Dialect& dialect();
const Dialect& hipDialect();

// outline.cpp
CppFacts describe(const Unit& unit, const Dialect& dialect);

// wavefront.cpp
/// The places where code for 64 lanes assumes 32.
std::vector<Diagnostic> checkWavefronts(const Unit& unit);

} // namespace tilescope::cuda
