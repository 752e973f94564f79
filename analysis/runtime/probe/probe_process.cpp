#include "analysis/runtime/probe/probe_process.h"

#include <QDir>
#include <QDirIterator>
#include <QJsonDocument>

#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace tilescope {
namespace {

constexpr qsizetype errorTailBytes = 8000;
constexpr auto probeRoot = ":/tilescope/probe";

QString readSource(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

} // namespace

const QByteArray& probeSources()
{
    static const QByteArray json = [] {
        QJsonObject sources;
        for (QDirIterator files(probeRoot, {"*.py"}, QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
            const QString path = files.next();
            sources.insert(QDir(probeRoot).relativeFilePath(path), readSource(path));
        }
        return QJsonDocument(sources).toJson(QJsonDocument::Compact);
    }();
    return json;
}

QProcessEnvironment probeEnvironment(bool trustsWorkingFolder)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    // A CUDA context would not survive the fork, and no compile may take memory from a GPU at work.
    environment.insert("CUDA_VISIBLE_DEVICES", "");
    environment.insert("HIP_VISIBLE_DEVICES", "");
    environment.insert("PYTHONUTF8", "1");
    for (const char* variable : {"PYTHONPATH", "PATH", "LD_LIBRARY_PATH"}) {
        QStringList kept;
        for (const QString& entry : environment.value(variable).split(':', Qt::SkipEmptyParts)) {
            if (entry.startsWith('/') || trustsWorkingFolder)
                kept.append(entry.startsWith('/') ? entry : QDir::cleanPath(QDir::current().filePath(entry)));
        }
        kept.isEmpty() ? environment.remove(variable) : environment.insert(variable, kept.join(':'));
    }
    return environment;
}

ProbeProcess::ProbeProcess(const QString& python, const QProcessEnvironment& environment, QObject* parent)
    : QObject(parent), m_scratch(QDir::tempPath() + "/tilescope-XXXXXX")
{
    m_process.setProcessEnvironment(environment);
    m_process.setChildProcessModifier([] {
        setpgid(0, 0); // Ctrl+C in a terminal is for us; the server then sees its input end and cleans up
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    });

    connect(&m_process, &QProcess::readyReadStandardOutput, this, &ProbeProcess::readEvents);
    connect(&m_process, &QProcess::readyReadStandardError, this,
            [this] { m_errorTail = (m_errorTail + m_process.readAllStandardError()).right(errorTailBytes); });
    connect(&m_process, &QProcess::finished, this, &ProbeProcess::reportDeath);
    connect(
        &m_process, &QProcess::errorOccurred, this,
        [this](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart)
                reportDeath();
        },
        Qt::QueuedConnection);

    if (!m_scratch.isValid()) {
        QMetaObject::invokeMethod(this, &ProbeProcess::reportDeath, Qt::QueuedConnection);
        return;
    }
    m_process.start(python, {"-c", readSource(QString(probeRoot) + "/bootstrap.py"), m_scratch.path()});
    if (m_process.isOpen())
        m_process.write(QByteArray::number(probeSources().size()) + '\n' + probeSources());
}

ProbeProcess::~ProbeProcess()
{
    m_process.disconnect(this);
    killWorkers();
    m_process.kill();
    m_process.waitForFinished();
}

void ProbeProcess::cancel(qint64 id)
{
    m_workers.remove(id);
    send(probe::encodeCancel(id));
}

void ProbeProcess::send(const QJsonObject& message)
{
    if (m_process.state() != QProcess::NotRunning)
        m_process.write(QJsonDocument(message).toJson(QJsonDocument::Compact) + '\n');
}

void ProbeProcess::retire()
{
    disconnect();
    killWorkers();
    m_process.disconnect(this);
    connect(&m_process, &QProcess::finished, this, &QObject::deleteLater);
    if (m_process.state() == QProcess::NotRunning)
        deleteLater();
    m_process.kill();
}

void ProbeProcess::readEvents()
{
    while (m_process.canReadLine()) {
        // Before the probe takes over its output, a wrapper script or sitecustomize may print anything.
        const auto event = probe::decode(QJsonDocument::fromJson(m_process.readLine()).object());
        if (!event)
            continue;
        if (const auto* started = event->as<probe::Started>())
            m_workers.insert(event->id, started->processGroup);
        else if (event->as<probe::Done>())
            m_workers.remove(event->id);
        m_hasAnswered = true;
        emit received(*event);
    }
}

void ProbeProcess::reportDeath()
{
    const QString python = m_process.program();
    Failure failure{Failure::Cause::Crash, {}, QString::fromUtf8(m_errorTail)};
    if (!m_scratch.isValid()) {
        failure.cause = Failure::Cause::MissingTool;
        failure.message =
            tr("A compile needs a temporary folder, and none can be made in %1: %2. Set TMPDIR to another")
                .arg(QDir::tempPath(), m_scratch.errorString());
    } else if (m_process.error() == QProcess::FailedToStart) {
        failure.cause = Failure::Cause::MissingCompiler;
        failure.message =
            tr("Cannot start %1: name a Python that has the kernel compiler, with --python or in the settings")
                .arg(python);
    } else if (!m_hasAnswered && m_process.exitStatus() == QProcess::NormalExit) {
        failure.cause = Failure::Cause::MissingCompiler;
        failure.message = tr("%1 exited with status %2 before it had imported the compiler: name a Python that works, "
                             "with --python or in the settings")
                              .arg(python, QString::number(m_process.exitCode()));
    } else {
        const bool bySignal = m_process.exitStatus() == QProcess::CrashExit;
        failure.message = (bySignal ? tr("%1 was killed by signal %2") : tr("%1 exited with status %2"))
                              .arg(python, QString::number(m_process.exitCode()));
    }
    emit died(failure);
}

void ProbeProcess::killWorkers()
{
    for (const qint64 group : std::exchange(m_workers, {})) {
        if (group > 1)
            kill(-static_cast<pid_t>(group), SIGKILL);
    }
}

} // namespace tilescope
