#pragma once

#include "analysis/workspace/snapshot.h"

namespace tilescope {

/// Plain text throughout: whoever shows it must escape it.
struct Hover {
    Range range;
    QString title; ///< Code.
    QStringList paragraphs{};
};

std::optional<Hover> hoverAt(const Snapshot& snapshot, int offset);

struct Completions {
    Range replaces;
    QStringList words; ///< Sorted.
};

Completions completionsAt(const Snapshot& snapshot, int offset);

struct Symbol {
    enum class Form { Kernel, Function, Class, Buffer };

    QString name;
    QString detail;
    Form form = Form::Function;
    Range range;
    std::vector<Symbol> children{};
};

std::vector<Symbol> outline(const Snapshot& snapshot);

/// The kernel whose definition holds `offset`, preferring the selected one; null if there is none.
const KernelState* kernelAt(const Snapshot& snapshot, int offset);

} // namespace tilescope
