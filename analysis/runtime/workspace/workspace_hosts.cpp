// The machines that a workspace's documents are compiled on.

#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/workspace/workspace.h"

namespace tilescope {

void Workspace::applyHost(const QString& path)
{
    Document& document = m_documents[path];
    Options& options = document.options;
    options.host = resolveHost(document.chosen.host, options.project.get());
    RemoteHost* host = options.mayRun ? RemoteHost::of(options.host) : nullptr;
    RemoteHost* earlier = std::exchange(document.host, host);
    if (host == earlier)
        return;
    stopOwnRun(document);
    document.ownRuns.clear();
    document.macros.reset();
    document.meeting = Meeting::Unneeded;
    // It may hold a GPU that others are waiting for. The survey follows the documents in a moment.
    if (earlier && std::ranges::none_of(m_documents, [earlier](const auto& entry) {
            return entry.second.host == earlier && !entry.second.options.isBackground;
        }))
        earlier->closeIfUnused();
    if (!host)
        return;
    if (!m_wasReady.contains(host)) {
        m_wasReady[host] = host->state() == RemoteHost::State::Ready;
        connect(host, &RemoteHost::changed, this, [this, host] { followHost(host); });
    }
    if (document.waitingDryRun)
        needHost(path);
}

void Workspace::needHost(const QString& path)
{
    const Document& document = m_documents[path];
    if (!document.host || document.meeting != Meeting::Unneeded)
        return;
    if (document.options.isInteractive)
        document.host->forgetFailure();
    meetHost(path);
}

void Workspace::meetHost(const QString& path)
{
    RemoteHost* host = m_documents[path].host;
    m_documents[path].meeting = Meeting::Awaited;
    // If it fails, so will each compile, with the reason.
    host->send({{path}}, this, [this, path, host](const QString& /*error*/) {
        if (snapshot(path) && m_documents[path].host == host && m_documents[path].meeting == Meeting::Awaited) {
            m_documents[path].meeting = Meeting::Over;
            analyse(path);
        }
    });
}

void Workspace::followHost(const RemoteHost* host)
{
    const bool isReady = host->state() == RemoteHost::State::Ready;
    if (std::exchange(m_wasReady[host], isReady) || !isReady)
        return;
    // A new link may lead to another machine. What still holds comes back from the cache.
    for (auto& [path, document] : m_documents) {
        if (document.host != host || document.meeting == Meeting::Unneeded)
            continue;
        for (auto& [name, jobs] : document.kernels)
            jobs.outdate();
        document.ownRuns.clear();
        if (document.meeting == Meeting::Over)
            meetHost(path);
    }
    for (auto& [project, search] : m_searches)
        search.forgetAccidents();
    m_apis.forgetOutdated();
}

void Workspace::retryHost(const QString& path)
{
    if (RemoteHost* host = m_documents[path].host; host && host->state() == RemoteHost::State::Failed) {
        host->forgetFailure();
        for (const auto& [other, document] : m_documents) {
            if (document.host == host && document.meeting == Meeting::Over)
                meetHost(other);
        }
    }
}

void Workspace::askHostsForChanges()
{
    QHash<RemoteHost*, Cargo> wanted;
    for (const auto& [path, document] : m_documents) {
        if (document.meeting == Meeting::Over && document.host->state() == RemoteHost::State::Ready)
            wanted[document.host].subjects.append(path);
    }
    for (const auto& [host, cargo] : wanted.asKeyValueRange()) {
        host->send(cargo, this, [this](const QString& /*error*/) {
            m_apis.forgetOutdated();
            outdateDependents({});
        });
    }
}

bool Workspace::knowsMachine(const Document& document) const
{
    return document.host ? document.meeting == Meeting::Over : m_gpu.isSettled();
}

std::optional<Target> Workspace::gpuOf(const Document& document) const
{
    return document.host ? document.host->facts().gpu : document.options.host ? std::nullopt : m_gpu.target();
}

// Of a host that has not answered, the best is assumed, so that a kernel fails for that and not for its arguments.
bool Workspace::canConfine(const Document& document)
{
    return document.host ? document.host->facts().canConfine || document.host->facts().python.isEmpty()
                         : Compiler::canConfine();
}

} // namespace tilescope
