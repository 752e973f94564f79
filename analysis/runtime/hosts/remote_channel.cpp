#include "analysis/runtime/hosts/remote_channel.h"

#include <QFile>
#include <QJsonArray>

#include <csignal>

namespace tilescope {

RemoteChannel::RemoteChannel(RemoteHost& host, Process& process, const ProcessSpec& spec)
    : m_host(&host), m_process(process), m_spec(spec)
{
    m_output.open(QIODevice::ReadOnly);
    if (!host.m_mirror) {
        lose(host.m_failure.isEmpty() ? Host::tr("The link to %1 has been closed.").arg(host.spec().name)
                                      : host.m_failure);
        return;
    }
    m_number = ++host.m_lastChannel;
    host.m_channels[m_number] = this;
    if (spec.streams == ProcessSpec::Streams::Ours) {
        m_ours = std::make_unique<OwnStreams>([this](const QByteArray& typed) {
            tell("write", {{"closes", typed.isEmpty()}}, typed);
        });
    }
    QJsonObject variables;
    for (const auto& [name, value] : spec.variables.asKeyValueRange())
        variables[name] = value;
    const auto window = m_ours ? m_ours->window() : std::nullopt;
    const ProcessSpec::Remote& remote = spec.remote;
    tell("start", {{"program", spec.program},
                   {"arguments", QJsonArray::fromStringList(spec.arguments)},
                   {"folder", spec.workingFolder},
                   {"variables", variables},
                   {"merges", spec.streams == ProcessSpec::Streams::Merged},
                   {"scratch", remote.reports.isEmpty() ? remote.scratch : host.placeOf(remote.reports)},
                   {"reports", !remote.reports.isEmpty()},
                   {"terminal", remote.terminal},
                   {"window", window ? QJsonArray{window->first, window->second} : QJsonValue()},
                   {"is_paced", m_ours != nullptr},
                   {"is_verbatim", remote.isVerbatim}});
}

RemoteChannel::~RemoteChannel()
{
    tell("release", {{"grace", static_cast<int>(m_spec.grace.count())}});
    if (m_host) {
        m_host->m_channels.erase(m_number);
        if (!m_hasEnded && !m_spec.remote.isResident)
            m_host->doubtCopies();
    }
}

void RemoteChannel::tell(const char* type, QJsonObject fields, const QByteArray& data)
{
    fields["id"] = m_number;
    if (m_host)
        m_host->m_link->send(type, fields, data);
}

void RemoteChannel::closeInput()
{
    if (m_spec.streams != ProcessSpec::Streams::Ours)
        tell("write", {{"closes", true}});
}

void RemoteChannel::signal(int number, bool isForGroup)
{
    tell("signal", {{"number", number}, {"is_for_group", isForGroup}});
}

void RemoteChannel::receive(const QJsonObject& message, const QByteArray& data)
{
    const QString type = message["type"].toString();
    if (type == "started") {
        m_pid = message["pid"].toInteger();
    } else if (type == "report") {
        addToReport(message["name"].toString(), data);
    } else if (type == "ended") {
        const int code = message["code"].toInt();
        m_host->doubtCopies();
        finish(message.contains("error") ? Exit{Exit::Way::NotStarted, 0, message["error"].toString()}
                                         : Exit{code < 0 ? Exit::Way::Killed : Exit::Way::Returned, std::abs(code)});
    } else if (m_spec.streams == ProcessSpec::Streams::Ours) {
        if (type == "taken" && m_ours)
            m_ours->readOn();
        else if (!OwnStreams::print(data, type == "errors"))
            tell("deafen", {{"stream", type}});
    } else if (type == "errors") {
        m_errors += data;
        emit m_process.printedErrors();
    } else if (type == "output") {
        m_output.buffer().remove(0, m_output.pos()).append(data);
        m_output.seek(0);
        emit m_process.printed();
    }
}

void RemoteChannel::addToReport(const QString& name, const QByteArray& data)
{
    // The host may write nowhere else.
    if (m_spec.remote.reports.isEmpty() || name.contains('/'))
        return;
    QFile file(m_spec.remote.reports + '/' + name);
    if (!m_hasEnded && (!file.open(QIODevice::Append) || file.write(data) != data.size() || !file.flush())) {
        signal(SIGKILL, true); // a report with a hole in it could pass for a clean one
        finish({Exit::Way::Lost, 0, Host::tr("Cannot write %1: %2").arg(file.fileName(), file.errorString())});
    }
}

void RemoteChannel::lose(const QString& reason)
{
    m_host.clear();
    m_pid = 0;
    QTimer::singleShot(0, &m_process, [this, reason] { finish({Exit::Way::Lost, 0, reason}); });
}

void RemoteChannel::finish(const Exit& exit)
{
    m_pid = 0;
    m_ours.reset();
    if (!std::exchange(m_hasEnded, true))
        emit m_process.ended(exit);
}

} // namespace tilescope
