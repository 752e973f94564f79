#pragma once

#include "analysis/snapshot/snapshot.h"

#include <QTextStream>

namespace tilescope {

/// Each kernel's target, arguments and resources, then the code that it uses with the hints beside it.
void printKernels(QTextStream& out, const Snapshot& snapshot, const QString& file, bool selectedOnly);

/// `file:line:column: severity CODE: message`
/// `file:line:column: severity CODE: message`, with its related lines.
QString describeDiagnostic(const Snapshot& snapshot, const QString& file, const Diagnostic& diagnostic);
void printDiagnostics(QTextStream& out, const Snapshot& snapshot, const QString& file,
                      const std::vector<Diagnostic>& diagnostics);

} // namespace tilescope
