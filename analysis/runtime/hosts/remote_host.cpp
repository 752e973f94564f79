#include "analysis/runtime/hosts/remote_host.h"

#include "analysis/base/data_file.h"
#include "analysis/runtime/hosts/remote_channel.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QRegularExpression>

namespace tilescope {
namespace {

Mirror::Then deferred(QObject* owner, const Mirror::Then& then)
{
    return [owner = QPointer(owner), then](const QString& error) {
        if (owner)
            QTimer::singleShot(0, owner.data(), [then, error] { then(error); });
    };
}

/// The kernel's clock for files lags by a tick.
bool hasChangedSince(const QString& path, const QDateTime& time)
{
    const QFileInfo file(path);
    const QDateTime changed = file.metadataChangeTime();
    return file.isFile() && changed >= time.addMSecs(-10) && changed <= QDateTime::currentDateTimeUtc();
}

} // namespace

RemoteHost* RemoteHost::of(const std::optional<HostSpec>& spec)
{
    if (!spec)
        return nullptr;
    const auto known = local().findChildren<RemoteHost*>(Qt::FindDirectChildrenOnly);
    const auto found = std::ranges::find(known, *spec, &RemoteHost::spec);
    return found == known.end() ? new RemoteHost(*spec) : *found;
}

Host& hostOf(const std::optional<HostSpec>& spec)
{
    return spec ? *RemoteHost::of(spec) : Host::local();
}

RemoteHost::RemoteHost(HostSpec spec) : Host(&local()), m_spec(std::move(spec)), m_stamps(m_spec.key()) {}

RemoteHost::~RemoteHost()
{
    m_gpu.reset();
}

QString RemoteHost::message() const
{
    return m_state == State::Connecting && m_link ? m_link->lastWords() : m_failure;
}

void RemoteHost::forgetFailure()
{
    if (m_state == State::Failed)
        settle(State::Closed, {});
}

void RemoteHost::whenReady(QObject* owner, const Mirror::Then& then)
{
    if (m_state == State::Ready || m_state == State::Failed)
        return deferred(owner, then)(m_failure);
    m_waiting.push_back(deferred(owner, then));
    if (m_state == State::Connecting)
        return;
    if (!m_spec.error.isEmpty())
        return settle(State::Failed, m_spec.error);
    m_link = std::make_unique<Link>(m_spec);
    connect(m_link.get(), &Link::received, this, &RemoteHost::receive);
    connect(m_link.get(), &Link::failed, this, [this](const QString& reason) { hangUp(State::Failed, reason); });
    connect(m_link.get(), &Link::said, this, &RemoteHost::changed);
    m_state = State::Connecting;
    emit changed();
}

void RemoteHost::send(const Cargo& cargo, QObject* owner, const Mirror::Then& then)
{
    if (m_state == State::Ready)
        return m_mirror->send(cargo, deferred(owner, then));
    whenReady(owner, [=, this](const QString& error) { error.isEmpty() ? send(cargo, owner, then) : then(error); });
}

void RemoteHost::doubtCopies()
{
    if (m_mirror)
        m_mirror->doubt();
}

void RemoteHost::closeIfUnused()
{
    if (m_state == State::Connecting
        || (m_state == State::Ready
            && std::ranges::none_of(m_channels, [](const auto& entry) { return entry.second->isInUse(); })))
        hangUp(State::Closed, tr("The link to %1 has been closed.").arg(m_spec.name));
}

void RemoteHost::receive(const QJsonObject& message, const QByteArray& data)
{
    if (message["type"] == "hello")
        meet(message);
    else if (!message.contains("id"))
        m_mirror->receive(message, data);
    else if (const auto channel = m_channels.find(message["id"].toInt()); channel != m_channels.end())
        channel->second->receive(message, data);
}

void RemoteHost::meet(const QJsonObject& hello)
{
    m_root = hello["root"].toString();
    m_facts = {hello["python"].toString(),
               hello["scratch"].toString(),
               hello["system"].toString(),
               hello["cores"].toInt(1),
               hello["confines"].toBool(),
               hello["has_driver"].toBool(),
               std::nullopt,
               hello["memory"].toInteger()};
    m_programs = hello["programs"].toObject();
    m_variables = hello["variables"].toObject();
    m_stamps.reset(stampsFromJson(hello["variable_stamps"].toObject()));
    m_mirror = std::make_unique<Mirror>(*m_link, m_spec.name, m_root);
    connect(m_mirror.get(), &Mirror::stampsChanged, this,
            [this](const Mirror::Files& stamps) { m_stamps.update(stamps); });
    m_gpu = std::make_unique<LocalGpu>(*this);
    const auto finish = [this] {
        m_facts.gpu = m_gpu->target();
        settle(State::Ready, {});
    };
    if (m_gpu->isSettled())
        finish();
    else
        connect(m_gpu.get(), &LocalGpu::settled, this, finish);
}

void RemoteHost::settle(State state, const QString& error)
{
    m_state = state;
    m_failure = state == State::Failed ? error : QString();
    for (const Mirror::Then& then : std::exchange(m_waiting, {}))
        then(error);
    emit changed();
}

void RemoteHost::hangUp(State state, const QString& reason)
{
    m_gpu.reset();
    for (const auto& [id, channel] : std::exchange(m_channels, {}))
        channel->lose(reason);
    if (m_mirror) {
        m_mirror->abandon(reason);
        m_mirror.release()->deleteLater();
    }
    m_link->close();
    m_link.release()->deleteLater(); // it may be calling us
    settle(state, reason);
}

std::unique_ptr<Channel> RemoteHost::open(Process& process, const ProcessSpec& spec)
{
    return std::make_unique<RemoteChannel>(*this, process, spec);
}

void RemoteHost::sendSignal(qint64 receiver, int number) const
{
    if (m_mirror)
        m_link->send("kill", {{"pid", receiver}, {"number", number}});
}

QString RemoteHost::variable(const QString& name, const QString& usual) const
{
    return m_variables[name].toString(usual);
}

QString RemoteHost::findProgram(const QString& name) const
{
    return m_programs[name].toString();
}

QString RemoteHost::there(const QString& text) const
{
    if (!m_mirror || !text.contains('/'))
        return text;
    QStringList folders;
    std::ranges::transform(m_mirror->folders(), std::back_inserter(folders),
                           qOverload<const QString&>(QRegularExpression::escape));
    std::ranges::sort(folders, std::greater(), &QString::size);
    // Installed packages are never sent, so those are the host's own, in a project that both machines have.
    const QRegularExpression start(R"((?:^|(?<=[=:,;'"\s])|(?<=^-[IL]))(?!)" + QRegularExpression::escape(m_root) + ")("
                                   + folders.join('|') + R"()(?![^/:,;'"\s])(?!/[^:]*/(?:site|dist)-packages/))");
    return folders.isEmpty() ? text : QString(text).replace(start, m_root + R"(\1)");
}

QByteArray RemoteHost::here(QByteArray text) const
{
    return m_root.isEmpty() ? text : text.replace(m_root.toUtf8() + '/', "/");
}

QJsonObject RemoteHost::adoptManifest(QJsonObject manifest, const QDateTime& copied)
{
    const auto isCopy = [this](const QString& path) { return path.startsWith(m_root + '/'); };
    // A copy is listed twice: what we have may change, and so may what the host has.
    Mirror::Files theirs = stampsFromJson(manifest["files"].toObject());
    Mirror::Files files;
    for (auto file = theirs.begin(); file != theirs.end(); ++file) {
        files[m_stamps.nameOfFile(file.key())] = *file;
        if (const QString ours = file.key().mid(m_root.size()); isCopy(file.key()))
            files[ours] = hasChangedSince(ours, copied) ? "changed" : stampOf(ours);
        if (*file == "changed")
            *file = "unknown";
    }
    if (const Mirror::Files added = m_stamps.addUnknown(theirs); !added.isEmpty() && m_link)
        m_link->send("watch", {}, QJsonDocument(stampsToJson(added)).toJson(QJsonDocument::Compact));
    for (const QString& variable : toStringList(manifest.take("variables")) + QStringList{""})
        files[m_stamps.nameOfVariable(variable)] = stampOf(m_stamps.nameOfVariable(variable));

    QJsonArray own;
    for (const QString& path : toStringList(manifest["own_files"]))
        own.append(isCopy(path) ? path.mid(m_root.size()) : m_stamps.nameOfFile(path));
    for (const QString& variable : toStringList(manifest.take("own_variables")))
        own.append(m_stamps.nameOfVariable(variable));
    QJsonArray imports;
    for (const QString& path : toStringList(manifest["imports"]))
        imports.append(isCopy(path) ? path.mid(m_root.size()) : path);
    manifest["files"] = stampsToJson(files);
    manifest["own_files"] = own;
    manifest["imports"] = imports;
    return manifest;
}

} // namespace tilescope
