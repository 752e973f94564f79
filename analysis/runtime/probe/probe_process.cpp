#include "analysis/runtime/probe/probe_process.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

constexpr qsizetype errorTailBytes = 8000;

QMap<QString, QString> probeVariables()
{
    // A CUDA context would not survive the fork, and no compile may take memory from a GPU at work.
    return {{"CUDA_VISIBLE_DEVICES", ""}, {"HIP_VISIBLE_DEVICES", ""}, {"PYTHONUTF8", "1"}};
}

QJsonValue withPathsOf(const Host& host, const QJsonValue& value)
{
    if (value.isArray()) {
        QJsonArray items;
        for (const QJsonValue item : value.toArray())
            items.append(withPathsOf(host, item));
        return items;
    }
    if (!value.isObject())
        return value.isString() ? host.there(value.toString()) : value;
    const QJsonObject given = value.toObject();
    QJsonObject fields;
    for (auto field = given.begin(); field != given.end(); ++field)
        fields[host.there(field.key())] = withPathsOf(host, *field);
    return fields;
}

/// Source text stays as it is, and is sent only for files that have copies: others are not that host's business.
QJsonObject requestFor(const RemoteHost& host, QJsonObject request)
{
    for (const char* field : {"path", "import_roots", "argv", "arguments", "state", "sought", "remote", "twins"}) {
        if (request.contains(field))
            request[field] = withPathsOf(host, request.value(field));
    }
    const QJsonObject unsaved = request.value("texts").toObject();
    QJsonObject texts;
    for (auto text = unsaved.begin(); text != unsaved.end(); ++text) {
        if (host.holds(text.key()) || host.placeOf(text.key()) == request.value("path").toString())
            texts[host.placeOf(text.key())] = *text;
    }
    request["texts"] = texts;
    return request;
}

} // namespace

QProcessEnvironment probeEnvironment(bool trustsWorkingFolder)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const auto& [name, value] : probeVariables().asKeyValueRange())
        environment.insert(name, value);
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

ProbeProcess::ProbeProcess(const Interpreter& interpreter, bool trustsWorkingFolder, QObject* parent)
    : QObject(parent), m_remote(RemoteHost::of(interpreter.host)), m_python(interpreter.python)
{
    ProcessSpec spec{.program = m_python, .environment = probeEnvironment(trustsWorkingFolder), .tidiesUp = true};
    for (const auto& [name, value] : interpreter.environment.asKeyValueRange()) {
        if (!name.endsWith("_VISIBLE_DEVICES"))
            spec.variables.insert(name, host().there(value));
    }
    QString scratch;
    if (m_remote) {
        static int count = 0;
        scratch = m_remote->facts().scratch + '/' + QString::number(++count);
        spec.program = m_remote->facts().python;
        spec.variables.insert(probeVariables());
        spec.remote = {.scratch = scratch, .isVerbatim = true, .isResident = true};
    } else if (m_scratch.emplace(QDir::tempPath() + "/tilescope-XXXXXX").isValid()) {
        scratch = m_scratch->path();
    } else {
        const QString message =
            tr("A compile needs a temporary folder, and none can be made in %1: %2. Set TMPDIR to another")
                .arg(QDir::tempPath(), m_scratch->errorString());
        QMetaObject::invokeMethod(
            this,
            [=, this] {
                emit died({Failure::Cause::MissingTool, message});
            },
            Qt::QueuedConnection);
        return;
    }
    spec.arguments = {"-c", probeBootstrap(), scratch};
    m_process = std::make_unique<Process>(host(), spec);
    connect(m_process.get(), &Process::printed, this, &ProbeProcess::readEvents);
    connect(m_process.get(), &Process::printedErrors, this,
            [this] { m_errorTail = (m_errorTail + m_process->takeErrors()).right(errorTailBytes); });
    connect(m_process.get(), &Process::ended, this, &ProbeProcess::reportDeath);
    m_process->write(QByteArray::number(probeSources().size()) + '\n' + probeSources());
}

void ProbeProcess::cancel(qint64 id)
{
    send(probe::encodeCancel(id));
    m_workers.remove(id);
    m_copiedAt.remove(id);
}

void ProbeProcess::send(const QJsonObject& message)
{
    if (m_remote)
        m_copiedAt[message["id"].toInteger()] = m_remote->copiedAt();
    if (m_process)
        m_process->write(
            QJsonDocument(m_remote ? requestFor(*m_remote, message) : message).toJson(QJsonDocument::Compact) + '\n');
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
        const QByteArray line = m_process->output().readLine();
        QJsonObject json = QJsonDocument::fromJson(host().here(line)).object();
        if (m_remote && json.value("event") == "manifest")
            json = m_remote->adoptManifest(QJsonDocument::fromJson(line).object(),
                                           m_copiedAt.take(json.value("id").toInteger()));
        const auto event = probe::decode(json);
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
    if (exit.way == Exit::Way::Lost) {
        failure.cause = Failure::Cause::MissingTool;
        m_workers.clear(); // they have gone with the link, and their numbers mean nothing on the next
    } else if (exit.way == Exit::Way::NotStarted && m_remote) {
        failure.cause = Failure::Cause::MissingTool; // Python is there, so it is the disk or a limit
    } else if (exit.way == Exit::Way::NotStarted) {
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
        host().killGroup(group);
    m_process.reset();
}

} // namespace tilescope
