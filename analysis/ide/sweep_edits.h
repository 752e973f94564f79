#pragma once

#include "analysis/ide/sweep.h"

namespace tilescope {

struct VariantEdits {
    std::vector<TextEdit> edits; ///< They do not overlap.
    /// The names that the file does not set. They go into a directive, which only Tilescope reads.
    QStringList inDirective{};
};

/// Makes the text give the kernel that variant's values. `text` is analysed with no arguments typed, and its selected
/// kernel is the table's.
VariantEdits editsFor(const Snapshot& text, const SweepTable& table, const probe::Configuration& point);

} // namespace tilescope
