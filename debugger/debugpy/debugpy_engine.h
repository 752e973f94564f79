#pragma once

#include "analysis/base/framing.h"
#include "analysis/runtime/hosts/host.h"
#include "debugger/engine/engine.h"

namespace tilescope {

/// The host Python of a program that another engine runs, through debugpy's adapter. That waits on a port of the
/// loopback interface for the script to connect, and answers nothing while the other engine has the program stopped.
class DebugpyEngine : public Engine, private Inspector {
    Q_OBJECT

public:
    DebugpyEngine(const Traps& traps, QObject* parent);

    void start(const PreparedLaunch& launch) override;
    void end() override;
    void resume() override { run("continue"); }
    void step(Step step) override;
    void updateTraps(const QString& file) override;
    void console(const QString& command, const Answer<QString>& answer) override;
    bool isCommand(const QString& /*text*/) const override { return true; }
    Inspector& inspector() override { return *this; }

private:
    void kernels(const Answer<std::vector<KernelInfo>>& answer) override { answer({}, {}); }
    void threadsOfBlock(const Answer<std::vector<ThreadRun>>& answer) override { answer({{{0, 0}, m_stop.place}}, {}); }
    void locals(const Answer<Variables>& answer) override;
    void evaluate(const QString& expression, const Answer<Variable>& answer) override
    {
        evaluateIn("watch", expression, answer);
    }
    void children(const QString& handle, const Answer<Variables>& answer) override;

    void request(const QString& command, const QJsonObject& arguments, const Answer<QJsonObject>& reply = {});
    void receive(const QJsonObject& message);
    void handleStop(const QJsonObject& event);
    void run(const QString& command) { request(command, {{"threadId", m_thread}}); }
    void evaluateIn(const QString& context, const QString& expression, const Answer<Variable>& answer);
    int selectedFrame() const { return m_stop.stack.at(m_stop.selectedFrame).number; }

    const Traps& m_traps;
    Host* m_host = nullptr;
    QString m_reports;
    std::unique_ptr<Process> m_adapter;
    MessageBuffer m_buffer;
    QHash<int, Answer<QJsonObject>> m_replies;
    int m_lastNumber = 0;
    int m_thread = 0;
    bool m_isConnected = false;
};

} // namespace tilescope
