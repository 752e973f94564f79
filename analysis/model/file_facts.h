#pragma once

#include "analysis/model/kernel.h"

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

/// One place where the text names a buffer.
struct BufferUse {
    Range range;
    MemoryScope scope = MemoryScope::Global;
    bool isDeclaration = false;
};

/// What a C++ file says besides its kernels.
struct FileFacts {
    std::vector<Symbol> symbols;
    std::vector<BufferUse> uses; ///< In the order of the text.
    std::vector<Diagnostic> diagnostics;
    KernelFacts elsewhere; ///< Shared arrays of device functions, and launches of other files' kernels.
};

} // namespace tilescope
