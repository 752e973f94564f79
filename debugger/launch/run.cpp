#include "debugger/launch/run.h"

#include <csignal>

namespace tilescope {

QString Run::start(LaunchSettings settings, bool takesTerminal)
{
    if (!m_reports.isValid())
        return tr("Cannot make a temporary folder: %1").arg(m_reports.errorString());
    settings.isDebugged = false;
    PreparedLaunch launch = prepareLaunch(settings, m_reports.path(), false);
    if (!launch.error.isEmpty())
        return launch.error;

    m_record = std::make_unique<RunRecord>(settings);
    if (!launch.events.isEmpty()) {
        m_events.setFileName(launch.events);
        if (!m_events.open(QIODevice::ReadOnly))
            return m_events.errorString();
        m_poll.callOnTimeout(this, &Run::readEvents);
        m_poll.start(std::chrono::milliseconds(200));
    }
    const auto streams = takesTerminal ? ProcessSpec::Streams::Ours : ProcessSpec::Streams::Merged;
    m_process =
        std::make_unique<Process>(Host::local(), ProcessSpec{launch.program, launch.arguments, launch.workingFolder,
                                                             launch.environment, streams, takesTerminal});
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
    const qint64 leader = processId();
    if (leader == 0)
        return;
    m_process->signal(SIGTERM);
    // A script may catch that, and a compiler that it has started would go on.
    connect(m_process.get(), &Process::ended, this, [leader] { Host::local().killGroup(leader); });
    QTimer::singleShot(std::chrono::seconds(2), this, [this] { m_process->signal(SIGKILL); });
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
