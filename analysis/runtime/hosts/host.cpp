#include "analysis/runtime/hosts/host.h"

#include <QCoreApplication>
#include <QPointer>
#include <QTimer>

#include <atomic>
#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace tilescope {

QString Exit::describe(const QString& program) const
{
    if (way == Way::NotStarted)
        return Host::tr("Cannot start %1: %2").arg(program, error);
    return (way == Way::Killed ? Host::tr("%1 was killed by signal %2") : Host::tr("%1 exited with status %2"))
        .arg(program, QString::number(code));
}

Host& Host::local()
{
    static QPointer<Host> host;
    if (!host)
        host = new Host(QCoreApplication::instance());
    return *host;
}

Host::~Host()
{
    for (QProcess* process : findChildren<QProcess*>()) {
        const auto* grace = process->findChild<QTimer*>();
        process->disconnect();
        if (!process->waitForFinished(grace ? grace->interval() : 0))
            killGroup(process->processId());
        process->waitForFinished();
    }
}

void Host::signal(qint64 process, int number) const
{
    if (process > 1)
        kill(static_cast<pid_t>(process), number);
}

void Host::killGroup(qint64 leader) const
{
    if (leader > 1)
        kill(-static_cast<pid_t>(leader), SIGKILL);
}

void Host::passInterruptsOn(qint64 process, const std::function<void()>& during) const
{
    static std::atomic<pid_t> receiver;
    receiver = static_cast<pid_t>(process);
    struct sigaction passOn {};
    passOn.sa_flags = SA_SIGINFO | SA_RESTART;
    passOn.sa_sigaction = [](int number, siginfo_t* about, void* /*context*/) {
        if (about->si_code != SI_KERNEL && receiver > 0) // a terminal has sent it to both of us
            kill(receiver, number);
    };
    struct sigaction previous {};
    sigaction(SIGINT, &passOn, &previous);
    during();
    sigaction(SIGINT, &previous, nullptr);
}

bool Host::startDetached(const QString& program, const QStringList& arguments) const
{
    QProcess process;
    process.setProgram(program);
    process.setArguments(arguments);
    process.setStandardInputFile(QProcess::nullDevice());
    process.setStandardOutputFile(QProcess::nullDevice());
    process.setStandardErrorFile(QProcess::nullDevice());
    return process.startDetached();
}

void Host::start(QProcess& process, const ProcessSpec& spec) const
{
    process.setWorkingDirectory(spec.workingFolder);
    process.setProcessEnvironment(spec.environment);
    if (spec.streams == ProcessSpec::Streams::Ours) {
        process.setProcessChannelMode(QProcess::ForwardedChannels);
        process.setInputChannelMode(QProcess::ForwardedInputChannel);
        if (spec.tidiesUp)
            process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });
    } else {
        process.setProcessChannelMode(spec.streams == ProcessSpec::Streams::Merged ? QProcess::MergedChannels
                                                                                   : QProcess::SeparateChannels);
        process.setChildProcessModifier([farewell = spec.tidiesUp ? SIGTERM : SIGKILL] {
            setpgid(0, 0); // Ctrl+C in a terminal is for us
            prctl(PR_SET_PDEATHSIG, farewell);
        });
    }
    process.start(spec.program, spec.arguments);
}

void Host::end(QProcess* process, std::chrono::seconds grace)
{
    process->setParent(this);
    if (process->state() == QProcess::NotRunning)
        return process->deleteLater();
    connect(process, &QProcess::stateChanged, process, [process](QProcess::ProcessState state) {
        if (state == QProcess::NotRunning)
            process->deleteLater();
    });
    // The program may be a wrapper script, with helpers of its own. One that has just forked has no group yet.
    const auto killAll = [this, process] {
        killGroup(process->processId());
        signal(process->processId(), SIGKILL);
    };
    if (grace.count() == 0)
        return killAll();
    kill(-static_cast<pid_t>(process->processId()), SIGTERM);
    auto* timer = new QTimer(process);
    timer->callOnTimeout(process, killAll);
    timer->start(grace);
}

Process::Process(Host& host, const ProcessSpec& spec, QObject* parent)
    : QObject(parent), m_host(host), m_process(new QProcess), m_grace(spec.grace)
{
    connect(m_process, &QProcess::readyReadStandardOutput, this, &Process::printed);
    connect(m_process, &QProcess::readyReadStandardError, this, &Process::printedErrors);
    connect(m_process, &QProcess::finished, this, [this](int code, QProcess::ExitStatus status) {
        emit ended({status == QProcess::CrashExit ? Exit::Way::Killed : Exit::Way::Returned, code});
    });
    connect(
        m_process, &QProcess::errorOccurred, this,
        [this](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart)
                emit ended({Exit::Way::NotStarted, 0, m_process->errorString()});
        },
        Qt::QueuedConnection);
    host.start(*m_process, spec);
}

Process::~Process()
{
    m_process->disconnect(this);
    m_host.end(m_process, m_grace);
}

void Process::write(const QByteArray& bytes)
{
    if (m_process->state() != QProcess::NotRunning)
        m_process->write(bytes);
}

} // namespace tilescope
