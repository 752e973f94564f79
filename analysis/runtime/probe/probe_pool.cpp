#include "analysis/runtime/probe/probe_pool.h"

#include "analysis/runtime/hosts/capacity.h"
#include "analysis/runtime/probe/probe_process.h"

#include <QTimer>

namespace tilescope {

int ProbePool::workersOn(const std::optional<HostSpec>& host) const
{
    return workersOf(RemoteHost::of(host));
}

int ProbePool::workersOf(const RemoteHost* remote) const
{
    return workersWithin(remote ? Capacity{remote->facts().cores, remote->facts().memoryBytes} : localCapacity(),
                         m_limits.totalMemoryBytes);
}

qint64 ProbePool::submit(const Interpreter& interpreter, probe::Request request, Listener listener, bool isUrgent,
                         bool hasFiles)
{
    ++m_lastId;
    request.importRoots = interpreter.importRoots;
    request.requirements = interpreter.requirements;
    request.isBackground = interpreter.isBackground;
    RemoteHost* remote = RemoteHost::of(interpreter.host);
    m_jobs[m_lastId] = {interpreter,
                        interpreter.key() + '\n' + request.dialect,
                        probe::encode(m_lastId, request, m_limits.confinement),
                        std::move(listener),
                        remote,
                        isUrgent};
    if (remote && !hasFiles) {
        Job& job = m_jobs[m_lastId];
        job.awaitsFiles = true;
        remote->send({{interpreter.subject}, {job.request.value("path").toString()}}, this,
                     [this, id = m_lastId](const QString& error) {
                         if (!error.isEmpty())
                             return fail(id, {{Failure::Cause::MissingTool, error}});
                         if (m_jobs.contains(id)) {
                             m_jobs[id].awaitsFiles = false;
                             enqueue(id);
                         }
                         dispatch();
                     });
    }
    enqueue(m_lastId);
    dispatch();
    return m_lastId;
}

void ProbePool::cancel(qint64 id)
{
    const auto job = m_jobs.extract(id);
    if (job && job.mapped().isSent && m_servers.contains(job.mapped().server))
        m_servers[job.mapped().server]->cancel(id);
    QTimer::singleShot(0, this, &ProbePool::dispatch);
}

void ProbePool::restart(const QString& python)
{
    for (const QString& key : m_servers.keys()) {
        if (key.startsWith(python + '\n'))
            replace(key);
    }
}

void ProbePool::replace(const QString& key)
{
    if (ProbeProcess* server = m_servers.take(key))
        server->retire();
    // Requests that it had taken start again under a new server; their listeners see `started` twice.
    for (auto& [id, job] : m_jobs) {
        if (job.server == key) {
            job.isSent = job.hasStarted = false;
            enqueue(id);
        }
    }
    QTimer::singleShot(0, this, &ProbePool::dispatch);
}

void ProbePool::enqueue(qint64 id)
{
    const Job& job = m_jobs.at(id);
    if (!job.awaitsFiles)
        m_waiting[job.remote].emplace(job.interpreter.isBackground, !job.isUrgent, id);
}

void ProbePool::dispatch()
{
    std::erase_if(m_sent, [this](qint64 id) { return !m_jobs.contains(id) || !m_jobs[id].isSent; });
    for (auto& [remote, queue] : m_waiting) {
        for (; !queue.empty(); queue.erase(queue.begin())) {
            const auto found = m_jobs.find(std::get<qint64>(*queue.begin()));
            if (found == m_jobs.end() || found->second.isSent)
                continue;
            // Work in the background starts only on a free core, and other work does not wait for it to end.
            const auto holdsUp = [this, &job = found->second](qint64 id) {
                const Job& other = m_jobs[id];
                return other.remote == job.remote && (job.interpreter.isBackground || !other.interpreter.isBackground);
            };
            if (std::ranges::count_if(m_sent, holdsUp) >= workersOf(remote))
                break;
            send(found->first, found->second);
        }
    }
}

void ProbePool::send(qint64 id, Job& job)
{
    ProbeProcess*& server = m_servers[job.server];
    if (!server) {
        server = new ProbeProcess(job.interpreter, m_limits.trustsWorkingFolder, this);
        connect(server, &ProbeProcess::received, this, &ProbePool::deliver);
        connect(server, &ProbeProcess::died, this,
                [this, key = job.server](const Failure& failure) { failAll(key, {failure}); });
    }
    job.isSent = true;
    m_sent.insert(id);
    server->send(job.request);
    QTimer::singleShot(m_limits.time, server, [this, id] { timeOut(id); });
}

void ProbePool::deliver(const probe::Event& event)
{
    const auto found = m_jobs.find(event.id);
    if (found == m_jobs.end())
        return;
    Job& job = found->second;
    if (event.as<probe::Outdated>()) {
        replace(QString(job.server)); // the compiler on disk is no longer the one that the server imported
        return;
    }
    if (const auto* failed = event.as<probe::Failed>(); failed && !job.hasStarted) {
        // A half-imported compiler is of no further use, and the user may install one before trying again.
        failAll(QString(job.server), *failed);
        return;
    }
    job.hasStarted = true;
    const Listener listener = job.listener; // it may cancel its own request
    if (event.as<probe::Done>()) {
        m_jobs.erase(found);
        dispatch();
    }
    listener(event);
}

void ProbePool::fail(qint64 id, const probe::Failed& failed)
{
    if (const auto found = m_jobs.find(id); found != m_jobs.end()) {
        found->second.hasStarted = true;
        deliver({id, failed});
        deliver({id, probe::Done()});
    }
}

void ProbePool::failAll(const QString& key, const probe::Failed& failed)
{
    if (ProbeProcess* server = m_servers.take(key))
        server->retire();
    // If the server never got as far as forking, those that wait would only meet the same end.
    const auto isThere = [&key](const auto& entry) { return entry.second.server == key && !entry.second.awaitsFiles; };
    const bool hadStarted =
        std::ranges::any_of(m_jobs, [&](const auto& entry) { return isThere(entry) && entry.second.hasStarted; });
    std::vector<qint64> ids;
    for (auto& entry : m_jobs) {
        if (isThere(entry) && (entry.second.isSent || !hadStarted)) {
            entry.second.isSent = true; // so that no new server is started for it meanwhile
            ids.push_back(entry.first);
        }
    }
    for (const qint64 id : ids)
        fail(id, failed);
}

void ProbePool::timeOut(qint64 id)
{
    const auto found = m_jobs.find(id);
    if (found == m_jobs.end() || !found->second.isSent)
        return;
    const QString key = found->second.server;
    const probe::Failed failed{{Failure::Cause::Timeout, tr("No result after %1 s").arg(m_limits.time.count())}};
    if (found->second.hasStarted) {
        m_servers[key]->cancel(id);
        fail(id, failed);
    } else {
        failAll(key, failed);
    }
}

} // namespace tilescope
