#pragma once

#include "analysis/ide/run_report.h"
#include "analysis/runtime/jobs/task.h"
#include "debugger/launch/launch.h"

#include <QDateTime>

namespace tilescope {

/// The events of a run, and the report that is made of them on another thread.
class RunRecord {
public:
    explicit RunRecord(const LaunchSettings& settings);

    void read(const QByteArray& event) { m_log.read(event); }
    const simulation::Log& log() const { return m_log; }
    const RunReport& report() const { return m_report; }
    /// Whether the report lacks a finding or a mismatch.
    bool isBehind() const { return m_assembled != m_log.findings.size() + m_log.mismatches.size(); }

    /// `status` is the script's, once it has ended. `then` is not called if another follows too soon.
    void assemble(std::optional<int> status, const std::function<void()>& then);
    /// For one that is not in the log yet. `then` gets nothing if it is suppressed.
    void describe(const simulation::Finding& finding, const std::function<void(const std::vector<RunProblem>&)>& then);

private:
    void start(Task& task, simulation::Log log, const std::function<void(RunReport)>& then);

    QStringList m_ignoredCodes;
    QDateTime m_begun = QDateTime::currentDateTimeUtc();
    simulation::Log m_log;
    size_t m_assembled = 0;
    QHash<QString, SnapshotPtr> m_files; ///< As they were first seen.
    RunReport m_report;
    Task m_assembling;
    Task m_describing;
};

} // namespace tilescope
