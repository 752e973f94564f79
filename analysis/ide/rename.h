#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

struct Renaming {
    std::vector<TextEdit> edits{}; ///< In the order of the text; none if it is refused.
    QString message{};             ///< Why it is refused, or what it leaves for the user to change.
};

/// Empty if the word at `offset` is a variable or a parameter of a function.
QString whyNotRenamed(const Snapshot& snapshot, int offset);
/// For a parameter it also changes the keyword in this file's calls and directives.
Renaming renameAt(const Snapshot& snapshot, int offset, const QString& newName);

} // namespace tilescope
