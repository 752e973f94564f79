#include "analysis/runtime/hosts/link.h"

#include "analysis/runtime/hosts/probe_sources.h"
#include "analysis/runtime/storage/storage.h"

#include <QCryptographicHash>
#include <QDir>
#include <QJsonDocument>
#include <QRegularExpression>

#include <csignal>

namespace tilescope {
namespace {

constexpr int beatsOfPatience = 6;

/// The only word that follows the user's command is `sh`, which is the same whether a shell reads it or not. All else
/// reaches that one shell on its input. Nothing more is sent until Python is there, since a shell reads ahead.
constexpr auto startingScript = R"({
say() { printf '\n{"type": "%s"}\n' "$1"; }
say shell
if [ -t 0 ]; then say terminal; exit; fi
case $python in "~/"*) python=$HOME/${python#??} ;; esac
case $python in */*) if [ -d "$python" ]; then python=$python/bin/python; fi ;; *) python=$(command -v "$python") ;; esac
if [ ! -x "$python" ]; then say no-python; exit; fi
exec "$python" -c 'import os, sys
kind = "python" if sys.version_info >= (3, 9) else "old-python"
os.write(1, ("\n{\"type\": \"%s\", \"version\": \"%d.%d\"}\n" % ((kind,) + sys.version_info[:2])).encode())
if kind == "python":
    exec(sys.argv.pop())' --host "$@"
}
)";

/// Keeps apart the copies of two machines that have the same paths.
QString clientName()
{
    const QByteArray identity = QSysInfo::machineUniqueId() + '\n' + QDir::homePath().toUtf8();
    const QByteArray name = QSysInfo::machineUniqueId().isEmpty() ? QSysInfo::machineHostName().toUtf8() : "";
    return QString::fromLatin1(QCryptographicHash::hash(identity + name, QCryptographicHash::Sha256).toHex().left(12));
}

QByteArray agentSources()
{
    static const QRegularExpression needed(R"(^(?:base/|host/|user_code/confinement|(?:user_code/)?__init__))");
    const QJsonObject all = QJsonDocument::fromJson(probeSources()).object();
    QJsonObject sources;
    for (const QString& name : all.keys().filter(needed))
        sources[name] = all[name];
    const QByteArray json = QJsonDocument(sources).toJson(QJsonDocument::Compact) + '\n';
    return QByteArray::number(json.size()) + '\n' + json;
}

int patienceSetting()
{
    const int seconds = Settings().value("hosts/patience").toInt();
    return seconds > 0 ? std::min(seconds, 86400) : 60;
}

} // namespace

Link::Link(HostSpec spec) : m_spec(std::move(spec)), m_patience(patienceSetting())
{
    m_process = std::make_unique<Process>(Host::local(), ProcessSpec{.program = m_spec.command.value(0),
                                                                     .arguments = m_spec.command.mid(1) << "sh",
                                                                     .tidiesUp = true,
                                                                     .grace = std::chrono::seconds(4),
                                                                     .isLink = true});
    connect(m_process.get(), &Process::printed, this, &Link::read);
    connect(m_process.get(), &Process::printedErrors, this, [this] { hear(m_process->takeErrors()); });
    connect(m_process.get(), &Process::ended, this, &Link::reportEnd);
    m_pulse.callOnTimeout(this, &Link::beat);
    const QString values =
        QStringLiteral("python=%1; set -- %2 %3 %4; ")
            .arg(shellQuoted(m_spec.python), clientName(), QString::number(m_patience), shellQuoted(probeBootstrap()));
    write(values.toUtf8() + startingScript);
}

QByteArray Link::encode(const char* type, QJsonObject fields, const QByteArray& data)
{
    fields["type"] = type;
    if (!data.isEmpty())
        fields["data"] = QLatin1String(qCompress(data, 1).toBase64());
    return QJsonDocument(fields).toJson(QJsonDocument::Compact) + '\n';
}

void Link::write(const QByteArray& encoded)
{
    if (m_process)
        m_process->write(encoded);
}

void Link::close()
{
    m_pulse.stop();
    if (m_process && (m_phase != Phase::Up || m_silentBeats > 1))
        m_process->signal(SIGTERM); // nothing is reading, so the end of the input would go unnoticed
    m_process.reset();
}

QString Link::lastWords() const
{
    return QString::fromUtf8(m_words).trimmed().section('\n', -1).simplified();
}

void Link::hear(const QByteArray& words)
{
    constexpr qsizetype keptBytes = 2000;
    if (!words.trimmed().isEmpty()) {
        m_words = (m_words + words).right(keptBytes);
        emit said();
    }
}

void Link::read()
{
    m_silentBeats = 0;
    while (m_process && m_process->output().canReadLine()) {
        const QByteArray line = m_process->output().readLine();
        const QJsonObject message = QJsonDocument::fromJson(line).object();
        if (!message.contains("type"))
            hear(line); // a login script may print anything
        else if (m_phase != Phase::Up)
            greet(message);
        else if (const QByteArray packed = QByteArray::fromBase64(message["data"].toString().toLatin1());
                 message["type"] != "alive")
            emit received(message, packed.isEmpty() ? packed : qUncompress(packed));
    }
}

void Link::greet(const QJsonObject& message)
{
    const QString type = message["type"].toString();
    const QString advice = tr("Name another with `python` in its settings, or with --python.");
    if (type == "shell") {
        m_phase = Phase::Shell;
        m_words.clear();
    } else if (type == "python") {
        write(agentSources());
    } else if (type == "hello") {
        m_phase = Phase::Up;
        m_words.clear();
        m_pulse.start(m_patience * 1000 / beatsOfPatience);
        emit received(message, {});
    } else if (type == "terminal") {
        fail(tr("The command of %1 makes a terminal, which changes what passes through it. Take out -t or --pty.")
                 .arg(m_spec.name));
    } else if (type == "no-python") {
        fail(tr("%1 has no Python at %2. %3").arg(m_spec.name, m_spec.python, advice));
    } else if (type == "old-python") {
        fail(tr("On %1, %2 is Python %3, and 3.9 or later is needed. %4")
                 .arg(m_spec.name, m_spec.python, message["version"].toString(), advice));
    } else if (type == "unfit") {
        fail(tr("No private folder can be made on %1: %2. Free some space, or set XDG_CACHE_HOME there.")
                 .arg(m_spec.name, message["problem"].toString()));
    }
}

// Beats are counted, and not seconds, so that a pause of our own is not taken for the host's.
void Link::beat()
{
    send("alive");
    if (++m_silentBeats > beatsOfPatience)
        reportEnd({Exit::Way::Lost, 0, tr("nothing came from it for %1 s").arg(m_patience)});
}

void Link::reportEnd(const Exit& exit)
{
    hear(m_process->takeErrors());
    const QString words =
        QString::fromUtf8(m_words).trimmed().section('\n', -3, -1, QString::SectionSkipEmpty).simplified();
    QString reason = exit.describe(m_spec.command.value(0)) + (words.isEmpty() ? words : ": " + words);
    reason.chop(reason.endsWith('.') ? 1 : 0);
    QStringList trial = m_spec.command;
    trial.removeAll("BatchMode=yes"); // in a terminal, the user can be asked about a new key
    if (trial.size() < m_spec.command.size() && trial.value(2) == "-o")
        trial.removeAt(2);
    if (m_phase == Phase::Up)
        fail(tr("The link to %1 was lost (%2). Its processes there are being ended, and your text is untouched. To "
                "connect again, repeat the command, save, or compile again.")
                 .arg(m_spec.name, reason));
    else if (m_phase == Phase::Shell)
        fail(tr("%1 does not work on %2 (%3).").arg(m_spec.python, m_spec.name, reason));
    else if (exit.way == Exit::Way::Returned && exit.code == 0)
        fail(tr("The command of %1 ended without reading its input. It must pass that on, as docker exec does with -i.")
                 .arg(m_spec.name));
    else
        fail(tr("Cannot reach %1 (%2). Try `%3 true` in a terminal: it must work without asking anything.")
                 .arg(m_spec.name, reason, trial.join(' ')));
}

void Link::fail(const QString& message)
{
    close();
    emit failed(message);
}

} // namespace tilescope
