#pragma once

#include "analysis/layout/footprint.h"
#include "debugger/engine/device_code.h"

namespace tilescope {

/// On a line of Python, or of a generated source.
struct Breakpoint {
    int line = 0;
    QString condition{}; ///< C, in the generated source's names.
    std::optional<BlockIndex> block{};
    std::optional<BlockIndex> thread{};

    bool operator==(const Breakpoint&) const = default;
};

/// By file.
using Breakpoints = QMap<QString, std::vector<Breakpoint>>;

/// `(3,0,0)`, `3, 1` or `3`; empty if it is none of these.
std::optional<BlockIndex> parseIndex(const QString& text);
/// `(3,0,0)`
QString formatIndex(const BlockIndex& index);
/// Takes the filters out of a condition such as `block (1,2) thread 5 if k == 3`.
Breakpoint parseBreakpoint(int line, const QString& condition);
/// The text that `parseBreakpoint` reads.
QString describeCondition(const Breakpoint& breakpoint);
/// Its filters and its own condition as one expression; empty if it has neither.
QString conditionOf(const Breakpoint& breakpoint);

/// The lines of a generated source that a breakpoint stands for.
std::vector<int> linesOf(const DeviceCode& code, const QString& file, const Breakpoint& breakpoint);
/// Why a breakpoint has no place in any of these; empty if it has one.
QString whyUnplaced(const std::vector<DeviceCodePtr>& codes, const QString& file, const Breakpoint& breakpoint);

} // namespace tilescope
