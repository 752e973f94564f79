#pragma once

#include "analysis/runtime/projects/indexer.h"
#include "analysis/runtime/projects/seen_calls.h"

namespace tilescope {

/// Finds how a project's kernels are called, by dry runs of its tests and scripts. Each kernel's callers are run in
/// their order until one has called it, and one run serves every kernel that it meets.
class CallSearch : public QObject {
    Q_OBJECT

public:
    struct Query {
        QString file;
        QStringList kernel;
        const Dialect* dialect = nullptr;
        Target target;
        Interpreter interpreter;
        bool usesCache = true;
    };

    struct Answer {
        std::vector<Invocation> calls{};
        QString soughtIn{}; ///< If not empty, the search goes on.
        QString whyNotFound{};
        std::optional<Failure> obstacle{}; ///< What the set-up lacks for a run.
    };

    CallSearch(ProbePool& pool, ProjectPtr project, bool watches);
    ~CallSearch() override;

    /// What is known now. The runs that it takes to know more start from the event loop, and go on while some
    /// `asker` wants them.
    std::vector<Answer> ask(const QString& asker, const std::vector<Query>& queries);
    /// After an edit, or a change on disk.
    void refresh(const probe::Texts& unsaved, std::chrono::milliseconds delay);
    /// Null until the first has been built.
    const ProjectIndexPtr& index() const { return m_index; }
    /// The runs that may have failed by accident are made again.
    void forgetAccidents();

signals:
    /// Answers may have changed.
    void progressed();
    void indexed();

private:
    struct Run {
        Caller caller;
        Query query;
        QSet<QString> askers{};
        SeenCalls seen{};
        qint64 ticket = 0;
        bool isDone = false;
        bool wasAccident = false;
        std::optional<Failure> obstacle{};
    };

    Answer answer(const QString& asker, const Query& query);
    Run& runFor(const Caller& caller, const Query& query);
    void startAndStop();
    void start(const QByteArray& key, Run& run);
    void adoptIndex();

    ProbePool& m_pool;
    Indexer m_indexer;
    ProjectIndexPtr m_index;
    probe::Texts m_unsaved;
    std::map<QByteArray, Run> m_runs;
    QTimer m_soon;
};

} // namespace tilescope
