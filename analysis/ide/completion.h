#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

struct Completion {
    /// `Name` is what any Python tool would offer as well.
    enum class Form { Api, Buffer, Argument, Keyword, Dtype, Target, Key, Kernel, Name };

    QString text;
    Form form = Form::Name;
    QString detail{};
    QString summary{};
};

struct Completions {
    Range replaces;
    std::vector<Completion> items; ///< Those that begin with what has been typed, sorted.
};

Completions completionsAt(const Snapshot& snapshot, int offset);

} // namespace tilescope
