#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// What `inspect --json` prints; docs/cli.md describes it. Keys are public interface: add, never rename.
/// `file` is the name to print for the document. With `selectedOnly`, other kernels are left out.
QJsonObject jsonReport(const Snapshot& snapshot, const QString& file, bool selectedOnly, bool withListings = true);
/// The macros and helpers of other files, as the selected kernel uses them.
QJsonArray otherFilesReport(const Snapshot& home, bool withListings);

/// The document's diagnostics; with `selectedOnly`, without the notes that ask for other kernels' arguments.
std::vector<Diagnostic> reportedDiagnostics(const Snapshot& snapshot, bool selectedOnly);

} // namespace tilescope
