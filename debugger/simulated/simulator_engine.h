#pragma once

#include "debugger/engine/engine.h"
#include "debugger/launch/run_record.h"
#include "debugger/simulated/simulator_inspector.h"

#include <QTimer>

namespace tilescope {

/// Runs a script with its launches on the simulator, and stops only inside those.
class SimulatorEngine : public Engine, public Replay {
    Q_OBJECT

public:
    SimulatorEngine(const LaunchSettings& settings, Traps& traps, QObject* parent);

    void start(const PreparedLaunch& launch) override;
    void end() override;
    bool terminate() override;
    void resume() override;
    void pause() override;
    void step(Step step) override;
    void updateTraps(const QString& file) override;
    void setFocus(const Focus& focus, const std::function<void(const QString&)>& done) override;
    Inspector& inspector() override { return m_inspector; }
    Replay* replay() override { return this; }

    void stepBack(Step step) override;
    void reverse() override;
    void goToWriter(const ElementPlace& element) override;
    void lastWriter(const ElementPlace& element, const Answer<std::optional<Writer>>& answer) override;
    void watch(const std::optional<ElementPlace>& element, bool onlyNan, const Answer<bool>& answer) override;

private:
    /// With the present traps.
    void order(const QString& command, QJsonObject fields = {});
    void receive(const QJsonObject& event, const QByteArray& line);
    void describeFinding(const QJsonObject& event);
    void announce(const QJsonObject& event);
    QString describeStop(const QJsonObject& event) const;
    Writer writerIn(const QJsonValue& json) const;
    void finish(const Exit& exit);

    const Host& m_host;
    Traps& m_traps;
    SimulatorLink m_link;
    SimulatorInspector m_inspector;
    RunRecord m_record;
    bool m_breaksOnLaunch;
    QString m_program;
    QTimer m_pauseWatch;
};

} // namespace tilescope
