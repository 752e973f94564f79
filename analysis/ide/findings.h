#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// The first physical line of the statement on `line`, without a comment that follows it.
Range firstLineOf(const SourceFile& file, int line);

/// Notes that it is about a statement of another file. An empty location changes nothing.
void placeInside(Diagnostic& diagnostic, const CompiledView& view, const Location& statement);
/// One of `home`'s that has an `inside`, as a diagnostic of that `file`.
Diagnostic seenFromInside(Diagnostic diagnostic, const Snapshot& home, const SourceFile& file);

struct KernelFindings {
    std::vector<Diagnostic> diagnostics;
    /// The message of the one that says what the compile's failure says, and has the compiler's own as its detail.
    QString explanation;
};

/// What the checks have found in one kernel, with the remedies that work and their quick fixes.
KernelFindings describeFindings(const SourceFile& file, const KernelState& kernel);

} // namespace tilescope
