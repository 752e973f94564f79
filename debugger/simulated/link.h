#pragma once

#include "analysis/base/number_lists.h"
#include "analysis/runtime/hosts/host.h"
#include "debugger/engine/inspector.h"
#include "debugger/launch/launch.h"

namespace tilescope {

/// The script's process, as probe/simulation/debugging speaks for it: JSON lines on its own streams.
class SimulatorLink : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    void start(const PreparedLaunch& launch);
    /// What has been asked is refused.
    void end();
    void signal(int number) const;
    void tell(const QString& command, QJsonObject fields = {});
    void ask(const QString& command, QJsonObject fields, const Answer<QJsonValue>& answer);

signals:
    /// Any event but an answer, with its line.
    void received(const QJsonObject& event, const QByteArray& line);
    /// By an interpreter that did not get as far as the script.
    void printed(const QString& text);
    void ended(const tilescope::Exit& exit);

private:
    void read();

    std::unique_ptr<Process> m_process;
    std::map<int, Answer<QJsonValue>> m_asked;
    int m_lastId = 0;
};

BlockIndex indexFromJson(const QJsonValue& json);
Place placeFromJson(const QJsonValue& json, const std::vector<DeviceCodePtr>& codes);

} // namespace tilescope
