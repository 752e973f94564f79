#pragma once

#include "analysis/ide/resolver.h"
#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// Where the name at `offset` is bound: in the document, in the project or in the installed compiler. A directive's
/// key leads to its parameter.
std::optional<Definition> definitionAt(const Snapshot& snapshot, int offset, const FileReader& read);

/// Where the compile saw the macro that is called at `offset` begin, if that is in another file. It finds a macro that
/// a factory made, whose name leads only to an assignment.
std::optional<Location> macroCalledAt(const Snapshot& snapshot, int offset);

QStringList importRootsOf(const Snapshot& snapshot);

} // namespace tilescope
