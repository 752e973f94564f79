#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// In the order of the text. They are never stale: a compile's go when the kernel changes.
std::vector<Diagnostic> diagnostics(const Snapshot& snapshot);
/// Only those that the kernel of another file brings.
std::vector<Diagnostic> visitorsDiagnostics(const Snapshot& snapshot);
/// The fixes that may be applied unseen. They do not overlap.
std::vector<TextEdit> cures(const Snapshot& snapshot);

/// The error or warning in the document that says what `whyMissing` would, if there is one.
std::optional<Diagnostic> stoppingProblem(const Snapshot& snapshot, const KernelState* kernel);

/// Whether it says that a kernel went unchecked for a reason that lies in the set-up.
bool preventsChecking(const Diagnostic& diagnostic);

} // namespace tilescope
