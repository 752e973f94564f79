#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// Why the kernel has no current facts for `stage`, and what to do about it; empty if it has them.
QString whyMissing(const Snapshot& snapshot, const KernelState* kernel, Stage stage);
/// The same for a small pane. What keeps the kernel from compiling is left to the source and the listings.
QString whyMissingInShort(const Snapshot& snapshot, const KernelState* kernel, Stage stage);

/// Which arguments have no value, why, and how to give them one.
QString describeMissingArguments(const Snapshot& snapshot, const KernelState& kernel);
/// What the script changes before the call, so that only a dry run can tell what to compile.
QString describeUnsettled(const KernelPlan& plan);

/// What to say when `wanted` is none of the kernel's listings.
QString describeListingKinds(const KernelPlan& plan, const QString& wanted);

/// What the compile is doing now: "Inferring layouts".
QString describeProgress(const KernelState& kernel);

/// One sentence, or a few: what went wrong and what to do.
QString describeFailure(const Failure& failure);

} // namespace tilescope
