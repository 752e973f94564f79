#pragma once

#include "analysis/ide/run_report.h"
#include "analysis/runtime/hosts/host.h"
#include "analysis/runtime/jobs/task.h"
#include "debugger/launch/launch.h"
#include "debugger/launch/terminal.h"

#include <QFile>
#include <QTemporaryDir>
#include <QTimer>

namespace tilescope {

/// One run of a program with no debugger, as it is or on the simulator. It ends with this object.
class Run : public QObject {
    Q_OBJECT

public:
    /// Returns why, if it cannot start. With `takesTerminal`, the program has our streams and nothing is `printed`.
    QString start(LaunchSettings settings, const QStringList& ignoredCodes = {}, bool takesTerminal = false);
    void stop();
    qint64 processId() const { return m_process ? m_process->id() : 0; }

    bool hasEnded() const { return m_report.scriptStatus.has_value(); }
    const RunReport& report() const { return m_report; }
    /// A launch that has been running for a while.
    const std::optional<simulation::Launch>& running() const { return m_log.running; }
    size_t launchCount() const { return m_log.launches.size(); }

signals:
    void printed(const QString& text);
    void progressed();
    /// The report has new problems, or is final.
    void reported();
    /// After the final report. -1 if it did not get to exit.
    void ended(int status);

private:
    void readEvents();
    void assemble(std::optional<int> status);

    QTemporaryDir m_reports;
    QFile m_events;
    QTimer m_poll;
    std::unique_ptr<Process> m_process;
    PlainText m_text;
    QStringList m_ignoredCodes;
    simulation::Log m_log;
    size_t m_reportedFindings = 0;
    QHash<QString, SnapshotPtr> m_files; ///< As they were first seen.
    Task m_assembling;
    RunReport m_report;
};

} // namespace tilescope
