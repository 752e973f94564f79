#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// A function, or a class of them, that pytest would collect.
struct Test {
    QString name; ///< As it follows the file in pytest's ids: `TestNorm::test_rows`.
    Range nameRange;
    Range range; ///< With its decorators.
    bool isClass = false;
};

/// In the order of the text, so a class comes before its tests.
std::vector<Test> testsIn(const SourceFile& file);
/// The innermost on that line.
std::optional<Test> testOn(const SourceFile& file, int line);
/// Whether it is named as its project names tests, and uses PyTorch or a kernel compiler.
bool isFileOfGpuTests(const Snapshot& snapshot);

} // namespace tilescope
