#pragma once

#include "analysis/workspace/snapshot.h"

namespace tilescope {

/// The first physical line of the statement on `line`, without a comment that follows it.
Range firstLineOf(const PythonFile& file, int line);

struct KernelFindings {
    std::vector<Diagnostic> diagnostics;
    /// One of them says what the compile's failure says, and carries the compiler's message as its detail.
    bool explainFailure = false;
};

/// What the checks have found in one kernel, with the remedies that work and their quick fixes.
KernelFindings describeFindings(const PythonFile& file, const KernelState& kernel);

} // namespace tilescope
