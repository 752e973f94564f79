#pragma once

#include "analysis/runtime/hosts/host.h"
#include "debugger/launch/launch.h"
#include "debugger/launch/run_record.h"
#include "debugger/launch/terminal.h"

#include <QFile>
#include <QTemporaryDir>
#include <QTimer>

namespace tilescope {

/// One run of a program with no debugger, as it is or on the simulator. It ends with this object.
class Run : public QObject {
    Q_OBJECT

public:
    /// Returns why, if it cannot start. With `takesTerminal`, the program has our streams and nothing is `printed`,
    /// and a host is waited for. Otherwise what goes wrong with a host is printed, and ends the run.
    QString start(LaunchSettings settings, bool takesTerminal = false);
    void stop();
    /// Those that have come so far. It does that by itself, several times a second.
    void readEvents();
    qint64 processId() const { return m_process ? m_process->id() : 0; }
    /// While `during` runs, SIGINT and SIGTERM are for the program.
    void passInterruptsOn(const std::function<void()>& during);

    // Once it has been started.
    bool hasEnded() const { return report().scriptStatus.has_value(); }
    const RunReport& report() const { return m_record->report(); }
    /// A launch that has been running for a while.
    const std::optional<simulation::Launch>& running() const { return m_record->log().running; }
    size_t launchCount() const { return m_record->log().launches.size(); }

signals:
    void printed(const QString& text);
    void progressed();
    /// Each event of a sweep. Its report has only the script's status.
    void swept(const QByteArray& event);
    /// The report has new problems, or is final.
    void reported();
    /// After the final report. -1 if it did not get to exit.
    void ended(int status);

private:
    QString begin(const PreparedLaunch& launch, bool takesTerminal);
    void assemble(std::optional<int> status);

    QTemporaryDir m_reports;
    QFile m_events;
    QTimer m_poll;
    Host* m_host = nullptr;
    bool m_isSweep = false;
    std::unique_ptr<QObject> m_delivery; ///< While files are on their way.
    std::unique_ptr<Process> m_process;
    PlainText m_text;
    std::unique_ptr<RunRecord> m_record;
};

} // namespace tilescope
