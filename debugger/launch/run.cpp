#include "debugger/launch/run.h"

#include "analysis/runtime/hosts/own_streams.h"
#include "analysis/runtime/hosts/remote_host.h"
#include "debugger/launch/delivery.h"

#include <csignal>

namespace tilescope {

QString Run::start(LaunchSettings settings, bool takesTerminal)
{
    if (!m_reports.isValid())
        return tr("Cannot make a temporary folder: %1").arg(m_reports.errorString());
    settings.isDebugged = false;
    m_isSweep = !settings.sweep.isEmpty();
    m_record = std::make_unique<RunRecord>(settings);
    m_host = &hostOf(settings.host);
    if (!settings.host || takesTerminal)
        return begin(awaitLaunch(settings, {m_reports.path()}), takesTerminal);
    m_delivery = std::make_unique<QObject>();
    deliverLaunch(settings, {m_reports.path()}, m_delivery.get(), [this](const PreparedLaunch& launch) {
        m_delivery.release()->deleteLater();
        if (const QString error = begin(launch, false); !error.isEmpty()) {
            emit printed(error + '\n');
            assemble(-1);
        }
    });
    return {};
}

QString Run::begin(const PreparedLaunch& launch, bool takesTerminal)
{
    if (!launch.error.isEmpty())
        return launch.error;
    if (!launch.events.isEmpty()) {
        m_events.setFileName(launch.events);
        if (!m_events.open(QIODevice::ReadOnly))
            return m_events.errorString();
        m_poll.callOnTimeout(this, &Run::readEvents);
        m_poll.start(std::chrono::milliseconds(200));
    }
    ProcessSpec spec = launch.specFor(launch.program, launch.arguments);
    spec.streams = takesTerminal ? ProcessSpec::Streams::Ours : ProcessSpec::Streams::Merged;
    spec.tidiesUp = takesTerminal;
    m_process = std::make_unique<Process>(*m_host, spec);
    m_process->closeInput();
    connect(m_process.get(), &Process::printed, this,
            [this] { emit printed(m_text.decode(m_process->output().readAll())); });
    connect(m_process.get(), &Process::ended, this, [this, program = launch.program](const Exit& exit) {
        if (exit.way != Exit::Way::Returned && exit.code != SIGTERM && exit.code != SIGINT)
            emit printed(exit.describe(program) + '\n');
        m_poll.stop();
        readEvents();
        assemble(exit.way == Exit::Way::Returned ? exit.code : -1);
    });
    return {};
}

void Run::stop()
{
    if (std::exchange(m_delivery, nullptr))
        return assemble(-1);
    if (!m_process)
        return;
    m_process->signal(SIGTERM);
    // A script may catch that, and a compiler that it has started would go on.
    connect(m_process.get(), &Process::ended, this, [this, leader = processId()] { m_host->killGroup(leader); });
    QTimer::singleShot(std::chrono::seconds(2), this, [this] { m_process->signal(SIGKILL); });
}

void Run::passInterruptsOn(const std::function<void()>& during)
{
    if (m_host == &Host::local())
        Host::passInterruptsOn(processId(), during);
    else
        catchInterrupts([this](int number) { m_process->signalGroup(number); }, during);
}

void Run::readEvents()
{
    const qint64 before = m_events.isOpen() ? m_events.pos() : 0;
    while (m_events.isOpen()) {
        const qint64 start = m_events.pos();
        const QByteArray line = m_events.readLine();
        if (!line.endsWith('\n')) {
            m_events.seek(start);
            break;
        }
        if (m_isSweep)
            emit swept(line);
        else
            m_record->read(line);
    }
    if (m_events.isOpen() && m_events.pos() != before)
        emit progressed();
    if (m_record->isBehind())
        assemble(std::nullopt);
}

void Run::assemble(std::optional<int> status)
{
    m_record->assemble(status, [this, status] {
        emit reported();
        if (status)
            emit ended(*status);
    });
}

} // namespace tilescope
