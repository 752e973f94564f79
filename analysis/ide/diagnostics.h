#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// In the order of the text. They are never stale: a compile's go when the kernel changes.
std::vector<Diagnostic> diagnostics(const Snapshot& snapshot);
/// Only those that the kernel of another file brings.
std::vector<Diagnostic> visitorsDiagnostics(const Snapshot& snapshot);
/// The fixes that may be applied unseen. They do not overlap.
std::vector<TextEdit> cures(const Snapshot& snapshot);

/// Why the kernel has no current facts for `stage`, and what to do about it; empty if it has them.
QString whyMissing(const Snapshot& snapshot, const KernelState* kernel, Stage stage);

/// The same for a small pane. What keeps the kernel from compiling is left to the source and the listings.
QString whyMissingInShort(const Snapshot& snapshot, const KernelState* kernel, Stage stage);
/// The error or warning in the document that says what `whyMissing` would, if there is one.
std::optional<Diagnostic> stoppingProblem(const Snapshot& snapshot, const KernelState* kernel);

/// What to say when `wanted` is none of the kernel's listings.
QString describeListingKinds(const KernelPlan& plan, const QString& wanted);

/// What the compile is doing now: "Inferring layouts".
QString describeProgress(const KernelState& kernel);

/// One sentence, or a few: what went wrong and what to do.
QString describeFailure(const Failure& failure);

/// Whether it says that a kernel went unchecked for a reason that lies in the set-up.
bool preventsChecking(const Diagnostic& diagnostic);

} // namespace tilescope
