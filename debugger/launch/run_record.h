#pragma once

#include "analysis/ide/run_report.h"
#include "analysis/runtime/jobs/task.h"
#include "debugger/launch/launch.h"

#include <QDateTime>

namespace tilescope {

/// The events of a run, and the report that is made of them on another thread. A run on a GPU also stores its calls.
class RunRecord {
public:
    explicit RunRecord(const LaunchSettings& settings);

    void read(const QByteArray& event) { m_settings.gpu ? m_gpuLog.read(event) : m_log.read(event); }
    const simulation::Log& log() const { return m_log; }
    const RunReport& report() const { return m_report; }
    /// Whether the report lacks a finding or a mismatch.
    bool isBehind() const { return m_assembled != m_log.findings.size() + m_log.mismatches.size(); }

    /// `status` is the script's, once it has ended. `then` is not called if another follows too soon.
    void assemble(std::optional<int> status, const std::function<void()>& then);
    /// For one that is not in the log yet. `then` gets nothing if it is suppressed.
    void describe(const simulation::Finding& finding, const std::function<void(const std::vector<RunProblem>&)>& then);

private:
    using Maker = std::function<RunReport(const RunFiles&)>;

    Maker makerFor(simulation::Log log) const;
    void start(Task& task, Maker make, const std::function<void(RunReport)>& then);

    LaunchSettings m_settings;
    QDateTime m_begun = QDateTime::currentDateTimeUtc();
    simulation::Log m_log;
    gpu::Log m_gpuLog;
    size_t m_assembled = 0;
    QHash<QString, SnapshotPtr> m_files; ///< As they were first seen.
    RunReport m_report;
    Task m_assembling;
    Task m_describing;
};

} // namespace tilescope
