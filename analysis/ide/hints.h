#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

struct Hint {
    enum class Topic { Buffer, Loop, Launch, Instruction, Wasteful, Resources };

    int offset = 0; ///< After a buffer's name, or at the end of a statement's first line.
    QString label;
    Topic topic = Topic::Buffer;
    bool isStale = false; ///< Part of it is from an older compile.
};

/// `32 iterations, 3 stages`. `layout` may be null.
QString describeLoop(const Loop& loop, const Layout* layout);

/// In the order of the text. Where kernels share a macro, the selected one has its say.
std::vector<Hint> hints(const Snapshot& snapshot);

} // namespace tilescope
