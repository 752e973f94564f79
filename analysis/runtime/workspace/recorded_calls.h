#pragma once

#include "analysis/runtime/jobs/dry_run.h"

namespace tilescope {

/// As they are stored: without the arguments that their kernels have no use for.
QJsonArray usedParts(std::vector<probe::Called> calls, const StaticAnalysis& analysis);

/// The calls that the user's dry runs have seen, by the file that defines the kernel. docs/files.md has the format.
class RecordedCalls {
public:
    using ByKernel = QHash<QString, std::vector<RecordedRun>>;

    /// The latest run comes first.
    ByKernel of(const QString& file);
    /// Takes the place of what an earlier run of the same request recorded for the file that `analysis` is of. It
    /// holds for this process even if it cannot be stored, in which case the reason is returned.
    QString replace(const QString& file, const StaticAnalysis& analysis, const DryRunRequest& request,
                    const DryRunOutcome& outcome);
    QString forget(const QString& file);
    /// What is stored has changed.
    void reread() { m_runs.clear(); }
    /// How to make that run again, if that is known. A script's arguments are not stored.
    std::optional<DryRunRequest> requestOf(const QString& file, const QString& name);
    /// Notes which runs rest on files that have changed on disk, or on `edited`. Returns whether any newly does.
    bool recheck(const QString& edited = {});

private:
    struct Run {
        QJsonObject stored;
        bool isCurrent = false;
    };

    std::vector<Run>& runsOf(const QString& file);

    QHash<QString, std::vector<Run>> m_runs;
    QHash<QString, DryRunRequest> m_requests; ///< By name, those that this process has made.
};

} // namespace tilescope
