#pragma once

#include "analysis/snapshot/snapshot.h"

#include <QTextStream>

namespace tilescope {

/// Each kernel's target, arguments and resources, then the code that it uses with the hints beside it.
void printKernels(QTextStream& out, const Snapshot& snapshot, const QString& file, bool selectedOnly);

/// A diagnostic, in the file that it is printed for.
struct Reported {
    SnapshotPtr snapshot;
    QString file; ///< As the user would write it.
    Diagnostic diagnostic;
};

/// A mistake in a macro or a helper goes to the file that defines that.
Reported reportedAs(const SnapshotPtr& snapshot, const QString& file, const Diagnostic& diagnostic);
/// From the working folder, if it lies below that.
QString nearbyPath(const QString& path);

/// `file:line:column: severity CODE: message`, with its related lines.
QString describeDiagnostic(const Reported& reported);
void printDiagnostics(QTextStream& out, const SnapshotPtr& snapshot, const QString& file,
                      const std::vector<Diagnostic>& diagnostics);

} // namespace tilescope
