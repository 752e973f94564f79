#pragma once

#include "analysis/snapshot/snapshot.h"

#include <functional>

namespace tilescope {

struct Definition {
    QString path;
    SourceFilePtr file;
    Range range;
};

/// A file's present text, or null if there is none.
using FileReader = std::function<SourceFilePtr(const QString& path)>;

/// Where the name at `offset` is bound. Imports are followed into the files beside and above this one, and a
/// directive's key leads to its parameter.
std::optional<Definition> definitionAt(const Snapshot& snapshot, int offset, const FileReader& read);

} // namespace tilescope
