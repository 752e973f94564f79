#pragma once

#include "analysis/ide/sweep.h"

namespace tilescope {

struct VariantEdits {
    std::vector<TextEdit> edits; ///< They do not overlap.
    /// The names that the file does not set. They go into a directive, which only Tilescope reads.
    QStringList inDirective{};
    /// The names whose values were worked out by code, which a literal now overrules.
    QStringList overruled{};
};

/// Makes the file's present text give the table's kernel that variant's values. Empty if the kernel has gone.
std::optional<VariantEdits> editsFor(const QByteArray& utf8, const SweepTable& table,
                                     const probe::Configuration& point);

} // namespace tilescope
