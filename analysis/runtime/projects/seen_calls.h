#pragma once

#include "analysis/project/index.h"
#include "analysis/runtime/jobs/dry_run.h"

namespace tilescope {

/// What one dry run of a project's test or script saw. It is cached by the contents of the project's files, so a
/// second checkout shares it.
struct SeenCalls {
    std::vector<probe::Called> calls; ///< Of the index's kernels.
    QString problem;                  ///< Why it ended early, or else the first statement that it passed over.
    QJsonObject rests;                ///< What it read.

    /// `index` is as it was when the run began.
    static SeenCalls of(const DryRunOutcome& outcome, const ProjectIndex& index);
    static std::optional<SeenCalls> load(const QByteArray& key, const ProjectIndex& index);
    void store(const QByteArray& key, const Project& project) const;

    /// Without the values that are not to be kept. Calls of what is no kernel are passed over.
    void add(probe::Called call, const ProjectIndex& index);
    bool isCurrent(const ProjectIndex& index) const;
    /// Those of one kernel, the most realistic first. `caller` is the name of the file that was run.
    std::vector<Invocation> invocationsOf(const QString& file, const QString& kernel, const QString& caller) const;
};

} // namespace tilescope
