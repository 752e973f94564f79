#pragma once

#include "analysis/runtime/probe/probe_pool.h"
#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// What to run in order to learn the kernels' arguments.
struct DryRunRequest {
    QString script;                ///< Absolute. If empty, the document itself.
    std::optional<QString> test{}; ///< If set, pytest runs the script: all its tests, or the one named.
    QStringList arguments{};

    /// `FILE`, or for a test `FILE::NAME`; a file named like a test is one, and so is a folder or a pattern.
    static DryRunRequest parse(const QString& entry, const QStringList& arguments = {});
};

struct DryRunOutcome {
    QMap<QString, std::vector<probe::Called>> calls; ///< By the file that defines the kernel.
    QHash<QString, ScriptState> uncalled; ///< What the script left for those of its kernels that it never called.
    std::optional<Failure> failure;       ///< Why the script stopped early. The calls before that still count.
    std::vector<std::pair<QString, Site>> refusals; ///< What it was kept from doing, and where.
    int skippedStatements = 0;
    QString firstSkipped;
    QJsonObject manifest;
    QStringList unsaved; ///< The documents whose unsaved text it was given.
    QString storageError;

    /// A call says more than the provisional one that it extends.
    void add(const probe::Called& call);
    std::vector<probe::Called> callsIn(const QString& file) const;
    /// Of any file but that one.
    bool usedUnsavedText(const QString& file) const;
    /// A few sentences for the user.
    QString summary() const;
};

Invocation invocationOf(const probe::Called& call);

/// Submits a dry run to the pool, and returns the pool's id for it. `seen` gets each call as it comes.
qint64 startDryRun(ProbePool& pool, const Interpreter& interpreter, const Dialect& dialect, const probe::DryRun& run,
                   const std::function<void(DryRunOutcome)>& finished,
                   const std::function<void(const probe::Called&)>& seen = {});

} // namespace tilescope
