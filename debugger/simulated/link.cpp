#include "debugger/simulated/link.h"

#include "analysis/model/run_log.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <csignal>

namespace tilescope {

void SimulatorLink::start(const PreparedLaunch& launch)
{
    m_process = std::make_unique<Process>(*launch.host, launch.specFor(launch.program, launch.arguments));
    connect(m_process.get(), &Process::printed, this, &SimulatorLink::read);
    connect(m_process.get(), &Process::printedErrors, this,
            [this] { emit printed(QString::fromUtf8(m_process->takeErrors())); });
    connect(m_process.get(), &Process::ended, this, [this](const Exit& exit) {
        read();
        emit ended(exit);
    });
}

void SimulatorLink::end()
{
    blockSignals(true);
    if (m_process)
        m_process->signalGroup(SIGKILL);
    for (const auto& [id, answer] : std::exchange(m_asked, {}))
        answer({}, tr("The program has ended"));
}

void SimulatorLink::signal(int number) const
{
    if (m_process)
        m_process->signal(number);
}

void SimulatorLink::tell(const QString& command, QJsonObject fields)
{
    fields["command"] = command;
    if (m_process)
        m_process->write(QJsonDocument(fields).toJson(QJsonDocument::Compact) + '\n');
}

void SimulatorLink::ask(const QString& command, QJsonObject fields, const Answer<QJsonValue>& answer)
{
    if (signalsBlocked())
        return answer({}, tr("The program has ended"));
    fields["id"] = ++m_lastId;
    m_asked[m_lastId] = answer;
    tell(command, fields);
}

void SimulatorLink::read()
{
    while (m_process->output().canReadLine()) {
        const QByteArray line = m_process->output().readLine();
        const QJsonObject event = QJsonDocument::fromJson(line).object();
        if (!event.contains("event"))
            emit printed(QString::fromUtf8(line));
        else if (event["event"] != "answer")
            emit received(event, line);
        else if (const auto asked = m_asked.extract(event["id"].toInt()))
            asked.mapped()(event["value"], event["error"].toString());
    }
}

BlockIndex indexFromJson(const QJsonValue& json)
{
    return {json[0].toInteger(), json[1].toInteger(), json[2].toInteger()};
}

Place placeFromJson(const QJsonValue& json, const std::vector<DeviceCodePtr>& codes)
{
    const auto code = std::ranges::find(codes, json["file"].toString(), &DeviceCode::file);
    const Site own = simulation::siteIn(json["own"]);
    return {.code = code == codes.end() ? nullptr : *code,
            .line = json["line"].toInt(),
            .address = json["address"].toString(),
            .function = json["function"].toString(),
            .file = own.empty() ? json["file"].toString() : own.back().file,
            .fileLine = own.empty() ? json["line"].toInt() : own.back().line,
            .own = own};
}

} // namespace tilescope
