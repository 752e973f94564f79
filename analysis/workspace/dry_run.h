#pragma once

#include "analysis/arguments/call_sites.h"
#include "analysis/compile/probe_pool.h"

#include <QJsonArray>

namespace tilescope {

/// What to run in order to learn the kernels' arguments.
struct DryRunRequest {
    QString script;                ///< Absolute. If empty, the document itself.
    std::optional<QString> test{}; ///< If set, pytest runs the script: all its tests, or the one named.
    QStringList arguments{};

    /// `FILE`, or for a test `FILE::NAME`; a file named like a test is one.
    static DryRunRequest parse(const QString& entry, const QStringList& arguments = {});
};

struct DryRunOutcome {
    int calls = 0;
    QStringList files;              ///< Those whose kernels were called.
    std::optional<Failure> failure; ///< Why the script stopped early. The calls before that still count.
    int skippedStatements = 0;
    QString firstSkipped;
    QString storageError;

    /// A few sentences for the user.
    QString summary() const;
};

/// The calls that dry runs have seen, by the file that defines the kernel. docs/files.md has the format.
class RecordedCalls {
public:
    using ByKernel = QHash<QString, std::vector<Invocation>>;

    /// The latest run's come first.
    ByKernel of(const QString& file);
    /// Takes the place of what an earlier run of the same script recorded for that file. It holds for this
    /// process even if it cannot be stored, in which case the reason is returned.
    QString replace(const QString& file, const QString& script, const QJsonArray& calls);
    QString forget(const QString& file);

private:
    QJsonArray& runsOf(const QString& file);

    QHash<QString, QJsonArray> m_runs;
};

/// Submits a dry run to the pool and records what it sees. Returns the pool's id for it.
/// `request` has the probe's fields for the dialect, the target and the unsaved texts.
qint64 startDryRun(ProbePool& pool, const QString& python, const DryRunRequest& run, QJsonObject request,
                   RecordedCalls& records, const std::function<void(const DryRunOutcome&)>& finished);

} // namespace tilescope
