#pragma once

#include "analysis/runtime/jobs/cache.h"
#include "analysis/runtime/jobs/task.h"
#include "analysis/runtime/probe/probe_pool.h"

namespace tilescope {

/// Turns variants into compiled facts, from the cache or stage by stage. Workspaces may share one, and with it the
/// import.
class Compiler : public QObject {
    Q_OBJECT

public:
    /// How a variant is to be compiled.
    struct Terms {
        Interpreter interpreter;
        probe::Texts unsavedTexts; ///< Of other documents, by path.
        Stage lastStage = Stage::Sass;
        bool isUrgent = false;
        bool usesCache = true;
        bool isInteractive =
            false; ///< Then the next edit is prepared for, and a failure is never taken from the cache.
    };
    /// Called after each stage with all the facts so far, and never from inside `compile`.
    using Listener = std::function<void(std::shared_ptr<const Compiled> compiled, bool isFinal)>;

    static constexpr int usualCacheMebibytes = 512;

    explicit Compiler(QObject* parent = nullptr);

    /// Whether the kernel can keep the user's code from writing files and using the network.
    static bool canConfine();

    /// Reads the limits from the settings again. A time limit other than 0 overrides theirs.
    void configure(int timeLimit = 0, bool trustsWorkingFolder = false);
    ProbePool& pool() { return m_pool; }
    const CompileCache& cache() const { return m_cache; }

private:
    friend class Job;

    struct Ticket {
        Variant variant;
        Terms terms;
        Listener listener;
        QByteArray key;
        qint64 request = 0; ///< Its id in the pool, once it has one.
        bool awaitsFiles = false;
    };

    /// Returns a ticket for `cancel`, which is never 0.
    qint64 compile(const Variant& variant, const Terms& terms, Listener listener);
    /// Does nothing for 0 or a finished compile.
    void cancel(qint64 ticket);
    void proceedOnHost(qint64 ticket, const QString& error);
    void startSoon(qint64 ticket);
    void readCache();
    /// With what the cache had, if anything.
    void proceed(qint64 ticket, const std::shared_ptr<Compiled>& stored);
    void forget(qint64 ticket);
    void readOtherFiles(Compiled& compiled, const probe::Texts& unsaved);
    qint64 run(const Variant& variant, const Terms& terms, const QByteArray& key, Listener listener);

    ProbePool m_pool;
    CompileCache m_cache{{}, 0};
    QHash<QString, QByteArray> m_otherTexts; ///< So that results share them.
    std::shared_ptr<Stamps> m_stamps;        ///< None is older than a request.
    qint64 m_lastTicket = 0;
    QMap<qint64, Ticket> m_tickets; ///< The unfinished ones.
    /// By the key of each C++ file that is being compiled, the tickets that wait for it to reach the cache.
    QHash<QByteArray, QList<qint64>> m_twins;
    QList<qint64> m_unread;
    std::map<qint64, Task> m_reading;
};

} // namespace tilescope
