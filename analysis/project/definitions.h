#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

struct Definitions {
    std::vector<KernelDefinition> kernels; ///< In the order of the text, each with a name of its own.
    std::vector<KernelDefinition> helpers;
};

Definitions findDefinitions(const PythonFile& file, std::span<const Dialect* const> dialects);

} // namespace tilescope
