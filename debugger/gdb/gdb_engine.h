#pragma once

#include "debugger/engine/engine.h"
#include "debugger/gdb/gdb_inspector.h"

#include <QTimer>

namespace tilescope {

/// gdb or cuda-gdb, which starts the program or attaches to it.
class GdbEngine : public Engine {
    Q_OBJECT

public:
    /// Starts the debugger alone.
    GdbEngine(const LaunchSettings& settings, const PreparedLaunch& launch, Traps& traps, QObject* parent);

    void start(const PreparedLaunch& launch) override;
    void end() override;
    bool terminate() override;
    void resume() override;
    void pause() override;
    void step(Step step) override;
    void updateTraps(const QString& file) override;
    void setFocus(const Focus& focus, const std::function<void(const QString&)>& done) override;
    void selectFrame(size_t index) override;
    void console(const QString& command, const Answer<QString>& answer) override;
    bool isCommand(const QString& text) const override;
    Inspector& inspector() override { return m_inspector; }

private:
    /// The reply is dropped if the run has ended meanwhile.
    void send(const QString& command, const Gdb::Reply& reply);
    void run(const QString& command);
    void giveUp(const QString& reason);
    /// Makes gdb's breakpoints those that are wanted, and then calls `then`.
    void synchronise(const std::function<void()>& then);
    void interrupt();

    // gdb_stops.cpp
    void receive(const mi::Record& event);
    void handleStop(const QJsonObject& event);
    void readReports();
    bool isStray(const Trap& trap, const QJsonObject& event) const;
    /// Every block that is left would pass a step's breakpoints, slowly, so they go once its thread has ended.
    void dropStepOfEndedThread();
    /// `fault` is the event of a device fault, if it is one.
    void announce(Stop stop, const QJsonObject& fault = {});
    void locate(const std::function<void()>& then);
    /// Before version 14, gdb cannot write vector registers on a processor with AMX, and finds out only after a call.
    void forbidUnsafeCalls(const std::function<void()>& then);
    void addPythonStack(const std::function<void()>& then);

    LaunchSettings m_settings;
    Host& m_host;
    QString m_reports;
    Traps& m_traps;
    Gdb m_gdb;
    GdbInspector m_inspector;
    qint64 m_pid = 0;
    std::map<Trap, QString> m_installed; ///< With gdb's number for each; empty until it has answered.
    QTimer m_stepWatch;
    bool m_isAlive = true;
    bool m_isStopped = false;   ///< And located.
    bool m_isOnTheMove = false; ///< gdb has said that the program runs.
    bool m_isAttaching = false;
    bool m_isTerminating = false;
    bool m_wantsPause = false;
    bool m_hasInterrupted = false;
    bool m_hasCheckedCalls = false;
    bool m_hasEnded = false;
};

} // namespace tilescope
