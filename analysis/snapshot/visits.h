#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// The kernel of `home` that leads into the file `path`, preferring the selected one; null if none does.
const KernelState* kernelLeadingTo(const Snapshot& home, const QString& path);

/// `kernel` is one of `home`'s, and `analysis` is of the file `path`.
std::shared_ptr<const Visitor> visit(const Snapshot& home, const KernelState& kernel, const QString& path,
                                     const StaticAnalysis& analysis);

/// The other files that the selected kernel leads into, as they were compiled, each with it for its visitor.
std::vector<Snapshot> visitedFiles(const Snapshot& home);

} // namespace tilescope
