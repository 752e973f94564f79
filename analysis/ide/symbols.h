#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

std::vector<Symbol> outline(const Snapshot& snapshot);

/// Of a C++ file: its own functions and structs, and the shared arrays of the function around `offset`, those first.
std::vector<const Symbol*> symbolsVisibleAt(const Snapshot& snapshot, int offset);
/// Null if none of those has that name.
const Symbol* findSymbol(const Snapshot& snapshot, const QString& name, int offset);

/// In the order of the text.
std::vector<BufferUse> bufferUses(const Snapshot& snapshot);

} // namespace tilescope
