#pragma once

#include "analysis/syntax/names.h"

namespace tilescope {

/// One way in which code may change what a name from outside it stands for.
struct Touch {
    enum class How {
        Rebinds,     ///< `global x`
        Stores,      ///< `x.a = 1`, `del x[0]`, `x += y`
        Invokes,     ///< `x.f()`
        Calls,       ///< `x()`
        Exposes,     ///< `f(x)`, `y = x`
        ExposesPart, ///< `f(x.a)`, `for y in x`
    };

    QString name;
    How how = How::Exposes;
    /// For the first three the start of the expression, such as `os.environ`; for the last two the function that gets
    /// the value, if one does.
    QString dotted{};
    bool isDeferred = false; ///< It stands in a function.

    bool operator==(const Touch&) const = default;
};

/// `used` are the node's `usedNames`.
std::vector<Touch> touchesOf(Node node, const NameSet& used);

/// Whether a dotted path leads into Python's library or a well-known package. Their functions are trusted to leave
/// alone what they are given, and the script's variables.
bool isWellKnown(const QString& path);
/// Whether that builtin or path gives code a way to any variable: `globals`, `exec`, `sys.modules`.
bool reachesAllVariables(const QString& path);
/// Whether using that path changes how the process imports or compiles: `os.environ`, PyTorch's default dtype.
bool changesProcess(const QString& path);

} // namespace tilescope
