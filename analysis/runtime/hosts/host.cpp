#include "analysis/runtime/hosts/host.h"

#include "analysis/runtime/hosts/own_streams.h"

#include <QAbstractEventDispatcher>
#include <QCoreApplication>
#include <QPointer>
#include <QStandardPaths>
#include <QTimer>

#include <atomic>
#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace tilescope {
namespace {

class LocalChannel : public Channel {
public:
    LocalChannel(Process& owner, const ProcessSpec& spec)
        : m_host(Host::local()), m_owner(owner), m_process(new QProcess), m_grace(spec.grace), m_isLink(spec.isLink)
    {
        QObject::connect(m_process, &QProcess::readyReadStandardOutput, &owner, &Process::printed);
        QObject::connect(m_process, &QProcess::readyReadStandardError, &owner, &Process::printedErrors);
        QObject::connect(m_process, &QProcess::finished, &owner, [&owner](int code, QProcess::ExitStatus status) {
            emit owner.ended({status == QProcess::CrashExit ? Exit::Way::Killed : Exit::Way::Returned, code});
        });
        QObject::connect(
            m_process, &QProcess::errorOccurred, &owner,
            [this](QProcess::ProcessError error) {
                if (error == QProcess::FailedToStart)
                    emit m_owner.ended({Exit::Way::NotStarted, 0, m_process->errorString()});
            },
            Qt::QueuedConnection);
        start(spec);
    }
    Q_DISABLE_COPY_MOVE(LocalChannel)

    ~LocalChannel() override
    {
        m_process->disconnect(&m_owner);
        m_process->setParent(&m_host);
        if (m_process->state() == QProcess::NotRunning)
            m_process->deleteLater();
        else
            end();
    }

    qint64 id() const override { return m_process->processId(); }
    void closeInput() override { m_process->closeWriteChannel(); }
    QIODevice& output() override { return *m_process; }
    QByteArray takeErrors() override { return m_process->readAllStandardError(); }

    void write(const QByteArray& bytes) override
    {
        if (m_process->state() != QProcess::NotRunning)
            m_process->write(bytes);
    }

    void signal(int number, bool isForGroup) override
    {
        if (const auto pid = static_cast<pid_t>(m_process->processId()); pid > 1)
            kill(isForGroup ? -pid : pid, number);
    }

private:
    void start(const ProcessSpec& spec)
    {
        QProcessEnvironment environment = spec.environment;
        for (const auto& [name, value] : spec.variables.asKeyValueRange())
            environment.insert(name, value);
        m_process->setWorkingDirectory(spec.workingFolder);
        m_process->setProcessEnvironment(environment);
        if (spec.streams == ProcessSpec::Streams::Ours) {
            m_process->setProcessChannelMode(QProcess::ForwardedChannels);
            m_process->setInputChannelMode(QProcess::ForwardedInputChannel);
            if (spec.tidiesUp)
                m_process->setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGTERM); });
        } else {
            m_process->setProcessChannelMode(spec.streams == ProcessSpec::Streams::Merged ? QProcess::MergedChannels
                                                                                          : QProcess::SeparateChannels);
            m_process->setChildProcessModifier([isLink = m_isLink, farewell = spec.tidiesUp ? SIGTERM : SIGKILL] {
                isLink ? setsid() : setpgid(0, 0); // Ctrl+C in a terminal is for us
                prctl(PR_SET_PDEATHSIG, farewell);
            });
        }
        m_process->start(spec.program, spec.arguments);
    }

    void end()
    {
        QProcess* process = m_process;
        QObject::connect(process, &QProcess::stateChanged, process, [process](QProcess::ProcessState state) {
            if (state == QProcess::NotRunning)
                process->deleteLater();
        });
        // The program may be a wrapper script, with helpers of its own. One that has just forked has no group yet.
        const auto killAll = [&host = m_host, process] {
            host.killGroup(process->processId());
            host.signal(process->processId(), SIGKILL);
        };
        if (m_grace.count() == 0)
            return killAll();
        if (m_isLink)
            process->closeWriteChannel();
        else
            kill(-static_cast<pid_t>(process->processId()), SIGTERM);
        auto* timer = new QTimer(process);
        timer->callOnTimeout(process, killAll);
        timer->setInterval(m_grace);
        if (QAbstractEventDispatcher::instance()) // or the application is ending, and its host keeps the time
            timer->start();
    }

    Host& m_host;
    Process& m_owner;
    QProcess* m_process;
    std::chrono::seconds m_grace;
    bool m_isLink;
};

} // namespace

QString Exit::describe(const QString& program) const
{
    if (way == Way::Lost)
        return error;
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
    qDeleteAll(findChildren<Host*>(Qt::FindDirectChildrenOnly)); // their links are processes of ours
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
        sendSignal(process, number);
}

void Host::killGroup(qint64 leader) const
{
    if (leader > 1)
        sendSignal(-leader, SIGKILL);
}

void Host::passInterruptsOn(qint64 process, const std::function<void()>& during)
{
    static std::atomic<pid_t> receiver;
    receiver = static_cast<pid_t>(process);
    struct sigaction passOn {};
    passOn.sa_flags = SA_SIGINFO | SA_RESTART;
    passOn.sa_sigaction = [](int number, siginfo_t* about, void* /*context*/) {
        if (about->si_code != SI_KERNEL && receiver > 0) // a terminal has sent it to both of us
            kill(receiver, number);
    };
    handleInterrupts(passOn, during);
}

bool Host::startDetached(const QString& program, const QStringList& arguments)
{
    QProcess process;
    process.setProgram(program);
    process.setArguments(arguments);
    process.setStandardInputFile(QProcess::nullDevice());
    process.setStandardOutputFile(QProcess::nullDevice());
    process.setStandardErrorFile(QProcess::nullDevice());
    return process.startDetached();
}

QString Host::variable(const QString& name, const QString& usual) const
{
    return qEnvironmentVariable(qPrintable(name), usual);
}

QString Host::findProgram(const QString& name) const
{
    return QStandardPaths::findExecutable(name);
}

std::unique_ptr<Channel> Host::open(Process& process, const ProcessSpec& spec)
{
    return std::make_unique<LocalChannel>(process, spec);
}

void Host::sendSignal(qint64 receiver, int number) const
{
    kill(static_cast<pid_t>(receiver), number);
}

QString shellQuoted(QString word)
{
    return '\'' + word.replace('\'', R"('\'')") + '\'';
}

} // namespace tilescope
