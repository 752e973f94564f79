#pragma once

#include "analysis/model/counts.h"
#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// What the last run counted on a document's lines, moved to where those stand now.
struct Heat {
    struct Line {
        LineCost cost;
        const CountedFile::Launch* launch = nullptr;
        double share = 0;  ///< Of its launch's total of the measure that is shown.
        double length = 0; ///< Of its bar: 1 for the launch's hottest line in this file.
    };

    std::shared_ptr<const CountedFile> counted{};
    std::map<int, Line> lines{}; ///< A call has what its callee does in another file.
    bool isStale = false;        ///< The text has changed since.

    /// Empty for a line that has no counts.
    QString describe(int line) const;
    /// The line's worst requests, as the static verdicts have them, but for a site and a buffer.
    std::vector<MemoryAccess> accessesOn(int line) const;
};

/// Where kernels share a line, the one that is shown has its say.
Heat heatOf(const Snapshot& snapshot);

/// The last launch of the kernel that is shown; null if there is none, or the text has changed since.
std::shared_ptr<const simulation::Counts> countsOfShown(const Snapshot& snapshot);

} // namespace tilescope
