#pragma once

#include <QString>

#include <set>

namespace tilescope {

/// The lines of a user's file that a binary's line table names itself, with no generated source in between: all of a
/// C++ file, and in Python the kernels of Triton, cuTile and CuTe DSL with their helpers.
struct OwnLines {
    bool isWholeFile = false;
    std::set<int> lines{};
    std::set<int> entries{}; ///< The first statement of each kernel.
    std::set<int> traced{};  ///< Every line of a kernel in any dialect. Python runs them only to trace them, if at all.

    bool contains(int line) const { return isWholeFile || lines.contains(line); }
};

/// From the text on disk, of which nothing is run.
OwnLines findOwnLines(const QString& path);

} // namespace tilescope
