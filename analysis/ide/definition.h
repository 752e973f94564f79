#pragma once

#include "analysis/ide/resolver.h"
#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// Where the name at `offset` is bound: in the document, in the project or in the installed compiler. A directive's
/// key leads to its parameter.
std::optional<Definition> definitionAt(const Snapshot& snapshot, int offset, const FileReader& read);

QStringList importRootsOf(const Snapshot& snapshot);

} // namespace tilescope
