#include "analysis/runtime/jobs/compiler.h"

#include "analysis/base/data_file.h"
#include "analysis/listing/device_listings.h"
#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/runtime/storage/trust.h"

#include <QDir>
#include <QThread>
#include <QTimer>

#include <sys/syscall.h>
#include <unistd.h>

namespace tilescope {
namespace {

/// A result that rests on unsaved text of an imported module is neither stored nor replaced by a stored one.
bool importsUnsavedText(const QJsonObject& manifest, const Compiler::Terms& terms)
{
    return std::ranges::any_of(toStringList(manifest["imports"]),
                               [&terms](const QString& path) { return terms.unsavedTexts.contains(path); });
}

std::shared_ptr<Compiled> replay(const Variant& variant, Stage lastStage, const CompileCache::Entry& entry)
{
    auto compiled = std::make_shared<Compiled>();
    compiled->marks = entry.marks;
    compiled->manifest = entry.manifest;
    compiled->isFromCache = true;
    for (const QJsonValue stored : entry.events) {
        if (const auto event = probe::decode(stored.toObject())) {
            if (compiled->stage >= lastStage && (event->as<probe::StageReached>() || event->as<probe::Failed>()))
                break;
            applyEvent(variant, *event, *compiled);
        }
    }
    return compiled;
}

} // namespace

Compiler::Compiler(QObject* parent) : QObject(parent)
{
    configure();
}

void Compiler::configure(int timeLimit, bool trustsWorkingFolder)
{
    constexpr std::chrono::days longestTimer(24); // QTimer counts milliseconds in an int
    const Settings settings;
    ProbePool::Limits limits;
    if (const int seconds = timeLimit > 0 ? timeLimit : settings.value("compile/timeLimit").toInt(); seconds > 0)
        limits.time = std::min<std::chrono::seconds>(std::chrono::seconds(seconds), longestTimer);
    if (const qint64 mebibytes = settings.value("compile/memoryLimit").toInt(); mebibytes > 0)
        limits.confinement.memoryBytes = mebibytes << 20;
    limits.totalMemoryBytes = qint64{std::max(settings.value("compile/totalMemory").toInt(), 0)} << 20;
    limits.trustsWorkingFolder = trustsWorkingFolder || isTrusted(QDir::currentPath());
    limits.confinement.writable = settings.value("compile/writable").toStringList();
    m_pool.setLimits(limits);
    bool isNumber = false;
    const qint64 cacheMebibytes = settings.value("compile/cacheSize").toInt(&isNumber);
    m_cache = {cacheFolder() + "/compiles", (isNumber && cacheMebibytes >= 0 ? cacheMebibytes : usualCacheMebibytes)
                                                << 20};
}

bool Compiler::canConfine()
{
    constexpr int askForVersion = 1;
    const QString machine = QSysInfo::currentCpuArchitecture(); // those of probe/user_code/confinement.py
    return (machine == "x86_64" || machine == "arm64")
           && syscall(SYS_landlock_create_ruleset, nullptr, 0, askForVersion) > 0;
}

qint64 Compiler::compile(const Variant& variant, const Terms& terms, Listener listener)
{
    m_tickets.insert(++m_lastTicket,
                     {variant, terms, std::move(listener),
                      terms.usesCache ? CompileCache::keyFor(variant, terms.interpreter) : QByteArray()});
    if (RemoteHost* remote = RemoteHost::of(terms.interpreter.host)) {
        // That also tells whether what a stored result rests on is still there.
        m_tickets[m_lastTicket].awaitsFiles = true;
        remote->send({.named = {variant.path}}, this, std::bind_front(&Compiler::proceedOnHost, this, m_lastTicket));
    } else {
        startSoon(m_lastTicket);
    }
    return m_lastTicket;
}

void Compiler::proceedOnHost(qint64 ticket, const QString& error)
{
    if (!m_tickets.contains(ticket))
        return;
    m_tickets[ticket].awaitsFiles = false;
    if (error.isEmpty())
        return startSoon(ticket);
    const Ticket failed = m_tickets.take(ticket);
    auto compiled = std::make_shared<Compiled>();
    compiled->marks = failed.variant.marks;
    applyEvent(failed.variant, {0, probe::Failed{{Failure::Cause::MissingTool, error}}}, *compiled);
    failed.listener(compiled, true);
}

void Compiler::startSoon(qint64 ticket)
{
    m_stamps = std::make_shared<Stamps>();
    m_unread.append(ticket);
    QTimer::singleShot(0, this, &Compiler::readCache);
}

// A few at a time, so that a file with many kernels never has all their entries in memory at once.
void Compiler::readCache()
{
    while (!m_unread.isEmpty() && std::ssize(m_reading) < 2 * qsizetype{QThread::idealThreadCount()}) {
        const qint64 id = m_unread.takeFirst();
        if (!m_tickets.contains(id) || m_tickets[id].request != 0 || m_tickets[id].awaitsFiles)
            continue;
        const Ticket& ticket = m_tickets[id];
        const auto read = [cache = m_cache, stamps = m_stamps, variant = ticket.variant, terms = ticket.terms,
                           key = ticket.key](const std::stop_token&) {
            const auto entry =
                terms.usesCache ? cache.find(key, terms.lastStage, !terms.isInteractive, stamps.get()) : std::nullopt;
            return entry && !importsUnsavedText(entry->manifest, terms) ? replay(variant, terms.lastStage, *entry)
                                                                        : nullptr;
        };
        m_reading[id].start(read, [this, id](const std::shared_ptr<Compiled>& stored) {
            m_reading.erase(id);
            readCache();
            proceed(id, stored);
        });
    }
}

void Compiler::proceed(qint64 ticket, const std::shared_ptr<Compiled>& stored)
{
    if (!m_tickets.contains(ticket))
        return;
    const auto [variant, terms, listener, key, request, awaitsFiles] = m_tickets[ticket];
    const auto report = [this, ticket, listener = listener](std::shared_ptr<const Compiled> compiled, bool isFinal) {
        if (isFinal)
            forget(ticket);
        listener(std::move(compiled), isFinal);
    };
    if (stored) {
        readOtherFiles(*stored, terms.unsavedTexts);
        report(stored, true);
    } else if (m_twins.contains(key)) {
        m_twins[key].append(ticket);
    } else {
        if (!key.isEmpty() && variant.kernel.isEmpty())
            m_twins.insert(key, {});
        m_tickets[ticket].request = run(variant, terms, key, report);
    }
}

void Compiler::forget(qint64 ticket)
{
    const Ticket ended = m_tickets.take(ticket);
    for (const qint64 twin : ended.request != 0 ? m_twins.take(ended.key) : QList<qint64>())
        startSoon(twin);
}

void Compiler::readOtherFiles(Compiled& compiled, const probe::Texts& unsaved)
{
    QSet<QString> seen{compiled.path};
    for (const Site& site : compiled.sites) {
        for (const auto& [file, line] : site) {
            if (seen.contains(file) || compiled.otherFiles.contains(*seen.insert(file)) || isInstalled(file))
                continue;
            const QByteArray text = unsaved.contains(file) ? unsaved[file].toUtf8() : readTextFile(file).utf8;
            QByteArray& shared = m_otherTexts[file];
            compiled.otherFiles[file] = shared = shared == text ? shared : text;
        }
    }
}

qint64 Compiler::run(const Variant& variant, const Terms& terms, const QByteArray& key, Listener listener)
{
    struct State {
        Compiled compiled;
        QJsonArray events;
    };
    auto receive = [this, variant, terms, key, state = std::make_shared<State>(),
                    listener = std::move(listener)](const probe::Event& event) {
        Compiled& compiled = state->compiled;
        if (event.as<probe::Started>() || compiled.marks.empty()) {
            *state = {};
            compiled.marks = variant.marks;
        }
        const bool isFinal = event.as<probe::Done>() != nullptr;
        if (const auto* manifest = event.as<probe::Manifest>())
            compiled.manifest = sealManifest(manifest->content);
        if (applyEvent(variant, event, compiled))
            state->events.append(event.json);
        else if (!isFinal)
            return;
        const bool isLasting = !isAccident(compiled.failure) || compiled.manifest["explains_lack"].toBool();
        if (isFinal && !key.isEmpty() && isLasting && compiled.manifest["complete"].toBool()
            && !importsUnsavedText(compiled.manifest, terms))
            m_cache.store(
                key, {compiled.marks, compiled.stage, compiled.manifest, state->events, compiled.failure.has_value()});
        readOtherFiles(compiled, terms.unsavedTexts);
        listener(std::make_shared<const Compiled>(compiled), isFinal);
    };
    return m_pool.submit(terms.interpreter, variant.toMessage(terms.lastStage, terms.unsavedTexts, terms.isInteractive),
                         std::move(receive), terms.isUrgent, true);
}

void Compiler::cancel(qint64 ticket)
{
    if (const qint64 request = m_tickets.value(ticket).request)
        m_pool.cancel(request);
    forget(ticket);
}

} // namespace tilescope
