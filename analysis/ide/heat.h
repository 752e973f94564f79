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
    bool isStale = false;        ///< The code or the target has changed since.

    bool isOfListing = false; ///< The lines are a listing's own.

    /// Empty for a line that has no counts.
    QString describe(int line) const;
    /// The line's worst requests, as the static verdicts have them, but for a site and a buffer.
    std::vector<MemoryAccess> accessesOn(int line) const;
};

/// Where kernels share a line, the one that is shown has its say. Of a kernel's launches that is the last with the grid
/// that is shown, if any has it; a line's worst requests are those of all such launches.
Heat heatOf(const Snapshot& snapshot);

/// By instruction, if that is the code which Nsight Compute has counted. Otherwise the document's.
Heat heatOf(const Snapshot& snapshot, const Listing& listing);

/// That launch of the kernel that is shown; null if there is none, or it is stale.
std::shared_ptr<const simulation::Counts> countsOfShown(const Snapshot& snapshot);

} // namespace tilescope
