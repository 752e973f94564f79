#pragma once

#include "analysis/workspace/snapshot.h"

namespace tilescope {

struct Symbol {
    enum class Form { Kernel, Function, Class, Buffer };

    QString name;
    QString detail;
    Form form = Form::Function;
    Range range; ///< Of the name.
    Range whole; ///< It holds the name, and all of the children.
    std::vector<Symbol> children{};
};

std::vector<Symbol> outline(const Snapshot& snapshot);

/// One place where the text names a buffer.
struct BufferUse {
    Range range;
    MemoryScope scope = MemoryScope::Global;
    bool isDeclaration = false;
};

/// In the order of the text.
std::vector<BufferUse> bufferUses(const Snapshot& snapshot);

} // namespace tilescope
