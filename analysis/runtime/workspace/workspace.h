#pragma once

#include "analysis/runtime/hosts/local_gpu.h"
#include "analysis/runtime/jobs/compiler.h"
#include "analysis/runtime/jobs/trials.h"
#include "analysis/runtime/workspace/recorded_calls.h"

#include <QElapsedTimer>
#include <QFileSystemWatcher>
#include <QTimer>

namespace tilescope {

/// The open documents, and the one scheduler of their compiles. Static analysis is done by the time
/// a change returns; compiled facts follow through `changed`.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(Compiler& compiler, QObject* parent = nullptr);
    ~Workspace() override;

    /// `path` is absolute, and the document's name in all other calls.
    void open(const QString& path, const QByteArray& utf8, const Options& options);
    /// Compiles at once after a quiet spell, and otherwise once typing has paused. Kernels that import the
    /// document are compiled with its unsaved text. A `kernel` that is named becomes the selected one.
    void edit(const QString& path, const QByteArray& utf8, const QString& kernel = {});
    /// Says whether the text is now what is on disk.
    void markSaved(const QString& path, bool isSaved = true);
    void setOptions(const QString& path, const Options& options);
    void close(const QString& path);

    /// Compiles again even if nothing has changed: after a failure, a cancel, or installing a tool.
    void recompile(const QString& path);
    /// Stops the document's compiles and its dry run.
    void cancel(const QString& path);
    /// Compiles again what rests on a file or tool that has changed on disk. For interactive documents the user's
    /// own files are watched, so this is for the rest.
    void checkDependencies();

    /// Needs the document's `mayRun`. Its kernels wait for the result, which `dryRunFinished` brings.
    void dryRun(const QString& path, const DryRunRequest& request);
    /// Returns why, if the record could not be removed from disk.
    QString forgetDryRuns(const QString& path);

    /// Null if the document is not open.
    SnapshotPtr snapshot(const QString& path) const;
    bool isSettled() const;
    /// The blocking entry, for callers with no event loop of their own.
    void waitUntilSettled();

signals:
    void changed(const QString& path);
    void dryRunFinished(const QString& path, const tilescope::DryRunOutcome& outcome);

private:
    /// The compiles of one kernel, which outlive revisions.
    struct Build {
        QByteArray identity; ///< Empty if there is nothing to compile.
        Stage wanted = Stage::None;
        Stage asked = Stage::None;
        Progress progress = Progress::Static;
        qint64 ticket = 0;
        std::shared_ptr<const Compiled> current;
        std::shared_ptr<const Compiled> previous;
        std::unique_ptr<Trials> trials;
        QStringList editedMeanwhile; ///< The documents that have been edited since the compile began.
        bool wantsListings = true;
        bool isPruned = false; ///< `current` has lost its listings.
    };

    struct Document {
        std::optional<Macros> macros;
        Options options;
        std::shared_ptr<const StaticAnalysis> analysis;
        std::map<QString, Build> builds;
        SnapshotPtr snapshot;
        bool isUnsaved = false;
        std::optional<DryRunRequest> waitingDryRun;
        qint64 dryRunTicket = 0;
        QString lastDryRun;
        std::vector<RunNote> runNotes;
        QSet<QString> renewed; ///< The stored runs that have been made again.

        /// What the runs that nobody asked for saw, by a kernel's path.
        struct OwnRun {
            RecordedRun run;
            QJsonObject manifest;
        };
        std::map<QString, OwnRun> ownRuns;
        qint64 ownRunTicket = 0;
        QHash<QString, quint64> ownRunDigests; ///< Of the kernels that the one under way is for.
    };

    void analyse(const QString& path, SourceFilePtr file, std::chrono::milliseconds delay);
    void plan(const QString& path, const KernelPlan& kernel, Stage wanted, Build& build);
    void outdate(Build& build);
    static void prune(Build& build);
    /// Outdates what rests on the document `edited`, or if that is empty, on files that have changed on disk.
    void outdateDependents(const QString& edited);
    void watch(const QJsonObject& manifest, const Document& document);
    probe::Texts unsavedTexts() const;
    void startWaiting();
    void start(const QString& path, const QString& kernel, bool isSelected);
    void receive(const QString& path, const QString& kernel, std::shared_ptr<const Compiled> compiled, bool isFinal);
    void tryRemedies(const QString& path, const QString& kernel);
    Compiler::Job jobFor(const QString& path, const QString& kernel, bool isUrgent);
    void publish(const QString& path);

    // workspace_runs.cpp
    Surroundings surroundingsOf(const QString& path);
    void startDryRun(const QString& path);
    void renewOutdatedRun(const QString& path);
    void startOwnRun(const QString& path);
    void stopOwnRun(Document& document);
    void noteRefusals(const QString& path, const StaticAnalysis& analysis, const DryRunOutcome& outcome);

    Compiler& m_compiler;
    LocalGpu m_gpu;
    RecordedCalls m_records;
    QElapsedTimer m_sinceEdit;
    QTimer m_pause;
    QFileSystemWatcher m_watcher;
    QTimer m_diskPause;
    std::map<QString, Document> m_documents;
};

} // namespace tilescope
