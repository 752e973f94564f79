#pragma once

#include "analysis/model/messages.h"
#include "analysis/runtime/hosts/interpreter.h"

#include <QObject>

#include <chrono>
#include <functional>
#include <map>
#include <set>

namespace tilescope {

class ProbeProcess;
class RemoteHost;

/// Runs probe requests, as many at once as each host has cores and memory for, on one resident server for each
/// interpreter and dialect: two compilers in one process would clash over their copies of LLVM.
class ProbePool : public QObject {
    Q_OBJECT

public:
    /// Gets each event of a request, never from inside `submit`. The last one is always `Done`.
    using Listener = std::function<void(const probe::Event& event)>;

    struct Limits {
        std::chrono::seconds time{300};
        probe::Confinement confinement;
        bool trustsWorkingFolder = false;
        qint64 totalMemoryBytes = 0; ///< For all workers on one host. 0 leaves it to the size of the host.
    };

    explicit ProbePool(QObject* parent = nullptr) : QObject(parent) {}

    void setLimits(const Limits& limits) { m_limits = limits; }
    const Limits& limits() const { return m_limits; }
    /// How many requests run there at once. For another machine it is 1 until that has first been reached.
    int workersOn(const std::optional<HostSpec>& host) const;

    /// Returns the request's id. An urgent one goes before those that wait. A host is first sent the files,
    /// unless the caller says that it `hasFiles`.
    qint64 submit(const Interpreter& interpreter, probe::Request request, Listener listener, bool isUrgent = false,
                  bool hasFiles = false);
    /// Its listener hears nothing more.
    void cancel(qint64 id);
    /// The next request to that interpreter imports the compiler afresh.
    void restart(const QString& python);

private:
    struct Job {
        Interpreter interpreter;
        QString server; ///< Its key in `m_servers`.
        QJsonObject request;
        Listener listener;
        RemoteHost* remote = nullptr;
        bool isUrgent = false;
        bool awaitsFiles = false;
        bool isSent = false;
        bool hasStarted = false;
    };

    int workersOf(const RemoteHost* remote) const;
    void enqueue(qint64 id);
    void dispatch();
    void send(qint64 id, Job& job);
    void deliver(const probe::Event& event);
    void fail(qint64 id, const probe::Failed& failed);
    void replace(const QString& key);
    void failAll(const QString& key, const probe::Failed& failed);
    void timeOut(qint64 id);

    Limits m_limits;
    qint64 m_lastId = 0;
    std::map<qint64, Job> m_jobs;
    /// For each host, in their order: whether it is in the background, whether it is not urgent, and its id.
    std::map<const RemoteHost*, std::set<std::tuple<bool, bool, qint64>>> m_waiting;
    std::set<qint64> m_sent; ///< `dispatch` drops what has ended from both.
    QHash<QString, ProbeProcess*> m_servers;
};

} // namespace tilescope
