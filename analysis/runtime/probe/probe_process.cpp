#include "analysis/runtime/probe/probe_process.h"

#include <QDir>
#include <QDirIterator>
#include <QJsonDocument>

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

ProbeProcess::ProbeProcess(Host& host, const QString& python, const QProcessEnvironment& environment, QObject* parent)
    : QObject(parent), m_host(host), m_python(python), m_scratch(QDir::tempPath() + "/tilescope-XXXXXX")
{
    if (!m_scratch.isValid()) {
        const QString message =
            tr("A compile needs a temporary folder, and none can be made in %1: %2. Set TMPDIR to another")
                .arg(QDir::tempPath(), m_scratch.errorString());
        QMetaObject::invokeMethod(
            this,
            [=, this] {
                emit died({Failure::Cause::MissingTool, message});
            },
            Qt::QueuedConnection);
        return;
    }
    m_process = std::make_unique<Process>(
        host, ProcessSpec{.program = python,
                          .arguments = {"-c", readSource(QString(probeRoot) + "/bootstrap.py"), m_scratch.path()},
                          .environment = environment,
                          .tidiesUp = true});
    connect(m_process.get(), &Process::printed, this, &ProbeProcess::readEvents);
    connect(m_process.get(), &Process::printedErrors, this,
            [this] { m_errorTail = (m_errorTail + m_process->takeErrors()).right(errorTailBytes); });
    connect(m_process.get(), &Process::ended, this, &ProbeProcess::reportDeath);
    m_process->write(QByteArray::number(probeSources().size()) + '\n' + probeSources());
}

void ProbeProcess::cancel(qint64 id)
{
    m_workers.remove(id);
    send(probe::encodeCancel(id));
}

void ProbeProcess::send(const QJsonObject& message)
{
    if (m_process)
        m_process->write(QJsonDocument(message).toJson(QJsonDocument::Compact) + '\n');
}

void ProbeProcess::retire()
{
    disconnect();
    end();
    deleteLater();
}

void ProbeProcess::readEvents()
{
    while (m_process && m_process->output().canReadLine()) {
        // Before the probe takes over its output, a wrapper script or sitecustomize may print anything.
        const auto event = probe::decode(QJsonDocument::fromJson(m_process->output().readLine()).object());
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

void ProbeProcess::reportDeath(const Exit& exit)
{
    Failure failure{Failure::Cause::Crash, exit.describe(m_python), QString::fromUtf8(m_errorTail)};
    if (exit.way == Exit::Way::NotStarted) {
        failure.cause = Failure::Cause::MissingCompiler;
        failure.message =
            tr("Cannot start %1: name a Python that has the kernel compiler, with --python or in the settings")
                .arg(m_python);
    } else if (!m_hasAnswered && exit.way == Exit::Way::Returned) {
        failure.cause = Failure::Cause::MissingCompiler;
        failure.message = tr("%1 exited with status %2 before it had imported the compiler: name a Python that works, "
                             "with --python or in the settings")
                              .arg(m_python, QString::number(exit.code));
    }
    emit died(failure);
}

void ProbeProcess::end()
{
    for (const qint64 group : std::exchange(m_workers, {}))
        m_host.killGroup(group);
    m_process.reset();
}

} // namespace tilescope
