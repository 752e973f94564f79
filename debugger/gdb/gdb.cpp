#include "debugger/gdb/gdb.h"

#include <QPointer>
#include <QRegularExpression>
#include <QTimer>

namespace tilescope {
namespace {

mi::Record failure(const QString& message)
{
    return {mi::Record::Form::Result, 0, "error", {{"msg", message}}};
}

// A program that gdb has started dies with its tracer.
ProcessSpec specOfGdb(const PreparedLaunch& launch, bool detaches)
{
    ProcessSpec spec = launch.specFor(launch.gdb, {"--nx", "--quiet", "--interpreter=mi3"});
    spec.streams = ProcessSpec::Streams::Merged;
    spec.tidiesUp = detaches;
    spec.grace = std::chrono::seconds(detaches ? 10 : 0);
    return spec;
}

} // namespace

bool isTvmCommand(const QString& command)
{
    static const QRegularExpression name(R"(^\s*(?:tvm_\w+|tv(?:d|t|at|f))\s)");
    return command.contains(name);
}

Gdb::Gdb(const PreparedLaunch& launch, bool detaches)
    : m_process(*launch.host, specOfGdb(launch, detaches), this), m_log(qEnvironmentVariable("TILESCOPE_MI_LOG"))
{
    if (!m_log.fileName().isEmpty())
        m_log.open(QIODevice::Append | QIODevice::Unbuffered);
    connect(&m_process, &Process::printed, this, &Gdb::read);
    connect(&m_process, &Process::ended, this, [this, program = launch.gdb](const Exit& exit) {
        end(exit.way == Exit::Way::Lost ? exit.error : (exit.describe(program) + ". " + m_lastWords).trimmed());
    });
}

void Gdb::send(const QString& command, Reply reply)
{
    if (m_hasEnded) {
        if (reply)
            QTimer::singleShot(0, this, [reply] { reply(failure(tr("The debugger has ended"))); });
        return;
    }
    m_waiting.emplace(++m_lastToken, std::move(reply));
    const QByteArray line = QByteArray::number(m_lastToken) + command.toUtf8() + '\n';
    if (m_log.isOpen())
        m_log.write("> " + line);
    m_process.write(line);
}

void Gdb::console(const QString& command, Reply reply)
{
    send("-interpreter-exec console " + mi::quoted(command), std::move(reply));
    if (isTvmCommand(command) || command.startsWith("with unwindonsignal on"))
        m_unwinding.insert(m_lastToken);
}

void Gdb::read()
{
    using Form = mi::Record::Form;
    for (const QPointer self(this); self && m_process.output().canReadLine();) {
        const QByteArray line = m_process.output().readLine();
        if (m_log.isOpen())
            m_log.write(line);
        mi::Record record = mi::parse(line);
        if (record.form == Form::Event) {
            // gdb 13 announces such a crash as a stop, though it then leaves the program where it was.
            if (record.fields["reason"] != "signal-received" || m_waiting.empty()
                || !m_unwinding.contains(m_waiting.begin()->first))
                emit received(record);
        } else if (record.form == Form::Result) {
            record.text = std::exchange(m_printed, {});
            // Replies come in order, so one whose token is damaged belongs to the oldest command.
            auto waiting =
                m_waiting.extract(record.token == 0 && !m_waiting.empty() ? m_waiting.begin()->first : record.token);
            m_unwinding.erase(record.token);
            if (waiting && waiting.mapped())
                waiting.mapped()(record);
            else if (!waiting && record.isError())
                emit received(record); // a command that had answered `running` has failed after all
        } else if (record.form != Form::Stray && !m_waiting.empty()) {
            m_printed += record.text;
        } else if (!record.text.startsWith("(gdb)") && !record.text.isEmpty()) {
            m_lastWords = record.text.trimmed();
            emit said(record.form == Form::Stray ? record.text + '\n' : record.text);
        }
    }
}

void Gdb::end(const QString& reason)
{
    if (std::exchange(m_hasEnded, true))
        return;
    const QPointer self(this);
    const std::map<int, Reply> waiting = std::exchange(m_waiting, {});
    emit died(reason);
    for (const auto& [token, reply] : waiting) {
        if (self && reply)
            reply(failure(reason));
    }
}

} // namespace tilescope
