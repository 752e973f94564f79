#pragma once

#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/jobs/api_listings.h"
#include "analysis/runtime/projects/call_search.h"
#include "analysis/runtime/workspace/baseline.h"
#include "analysis/runtime/workspace/kernel_jobs.h"
#include "analysis/runtime/workspace/recorded_calls.h"

#include <QElapsedTimer>
#include <QFileSystemWatcher>
#include <QTimer>

namespace tilescope {

/// The open documents, and the one scheduler of their jobs. A change returns at once. It is analysed on another thread,
/// unless the next change overtakes it, and its snapshots come through `changed`: static facts first, then compiled
/// ones.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(Compiler& compiler, QObject* parent = nullptr);
    ~Workspace() override;

    /// `path` is absolute, and the document's name in all other calls. One that is open already is closed first.
    void open(const QString& path, const QByteArray& utf8, const Options& options);
    /// Compiles at once after a quiet spell, and otherwise once typing has paused. Kernels that import the
    /// document are compiled with its unsaved text. A `kernel` that is named becomes the selected one.
    void edit(const QString& path, const QByteArray& utf8, const QString& kernel = {});
    /// Says whether the text is now what is on disk.
    void markSaved(const QString& path, bool isSaved = true);
    void setOptions(const QString& path, const Options& options);
    void close(const QString& path);
    /// Says that the user is looking at it. Of the kernels that use an open file's helpers, the one that was last
    /// opened, edited or looked at is that file's visitor.
    void focus(const QString& path);

    /// Compiles again even if nothing has changed: after a failure, a cancel, a lost link, or installing a tool.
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

    /// Reads the stored calls again, after a run on a GPU has added its own.
    void rereadRecordedCalls();
    /// They take the place of the last run's, in the snapshots of their files.
    void setRunProblems(const std::vector<RunProblem>& problems);
    /// What that run counted. It replaces what was there.
    void setRunCounts(const std::vector<CountedFile>& files);

    /// Makes the document's selected variant the baseline, once its compile has ended. An empty path drops the
    /// baseline.
    void pin(const QString& path);
    const Baseline& baseline() const { return m_baseline; }

    /// Null if the document is not open. Unless it `isAnalysed`, this is of an earlier text or earlier options; at
    /// first, of an empty text.
    SnapshotPtr snapshot(const QString& path) const;
    /// The latest of an open document, without what its project adds.
    const Options& options(const QString& path) const { return m_documents.at(path).chosen; }
    /// Of the project at `root`, which is trusted if it lies in one of `homes`. Null until it has been built, and from
    /// then on it is kept current; `indexed` tells of both.
    ProjectIndexPtr indexOf(const QString& root, const QStringList& homes);
    Compiler& compiler() const { return m_compiler; }
    /// What an open document is analysed with, besides its text and its options.
    Surroundings surroundingsOf(const QString& path);
    probe::Texts unsavedTexts() const;
    bool hasUnsavedText() const { return !unsavedTexts().isEmpty(); }
    /// Gives the open documents' text as it is now, and reads other files. Any thread may use it.
    std::function<QByteArray(const QString& path)> textReader() const;
    /// With an empty path, whether all are.
    bool isAnalysed(const QString& path = {}) const;
    bool isSettled() const;
    /// The blocking entries, for callers with no event loop of their own. The first starts no job.
    void waitUntilAnalysed();
    void waitUntilSettled();

signals:
    void changed(const QString& path);
    void indexed();
    void baselineChanged();
    void dryRunFinished(const QString& path, const tilescope::DryRunOutcome& outcome);

private:
    struct Document {
        QByteArray text;
        Options chosen;
        Options options;            ///< With the project's.
        RemoteHost* host = nullptr; ///< Null also if it may not run.
        /// A host is met once there is work for it. It then says which GPU it has, and what has changed there.
        enum class Meeting { Unneeded, Awaited, Over } meeting = Meeting::Unneeded;
        std::optional<Macros> macros;
        Task analysing;
        bool isCancelledMeanwhile = false;
        std::shared_ptr<const StaticAnalysis> analysis;
        std::map<QString, KernelJobs> kernels;
        SnapshotPtr snapshot;
        bool isUnsaved = false;
        qint64 lastFocus = 0;
        std::optional<DryRunRequest> waitingDryRun;
        qint64 dryRunTicket = 0;
        Task recording; ///< It analyses the files that the dry run has met.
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

        QHash<QString, CallSearch::Answer> found; ///< By a kernel's path.
        bool isSearchCancelled = false;

        bool isDryRunning() const { return waitingDryRun || dryRunTicket != 0 || recording.isRunning(); }
    };
    using Meeting = Document::Meeting;
    using Analyses = std::map<QString, std::shared_ptr<const StaticAnalysis>>;

    /// Compiles may start `delay` after it has ended.
    void analyse(const QString& path, std::chrono::milliseconds delay = {});
    void adopt(const QString& path, std::shared_ptr<const StaticAnalysis> analysis, std::vector<KernelOrder> orders);
    /// Outdates what rests on the document `edited`, or if that is empty, on files that have changed on disk.
    void outdateDependents(const QString& edited);
    void outdateCounts(const QString& path);
    void watch(const QJsonObject& manifest, const Document& document);
    void startWaiting();
    void receive(const QString& path, const Job* job, bool isFinal);
    std::unique_ptr<Trials> tryRemedies(const QString& path, const QString& kernel);
    Compiler::Terms termsFor(const QString& path, const QString& kernel, bool isUrgent);
    void publish(const QString& path);
    std::shared_ptr<const InstalledApi> apiFor(const Snapshot& snapshot);
    std::shared_ptr<const Visitor> visitorOf(const QString& path) const;
    /// Renews the visitors that come from the document, or did.
    void passOn(const QString& path);

    // workspace_projects.cpp
    ProjectPtr projectAt(const QString& root, const QStringList& homes);
    CallSearch& searchIn(const ProjectPtr& project, bool watches);
    void applyProject(const QString& path);
    void rereadProjects();
    void refreshIndices(std::chrono::milliseconds delay);
    /// Asks for the calls of the kernels that need them. Returns whether the document must be analysed again.
    bool seekCalls(const QString& path);
    void followSearches();

    // workspace_hosts.cpp
    /// Follows the document's options.
    void applyHost(const QString& path);
    /// Unless it has been met, or there is none.
    void needHost(const QString& path);
    void meetHost(const QString& path);
    void followHost(const RemoteHost* host);
    /// For something that the user has done: a host that has failed gets another try.
    void retryHost(const QString& path);
    void askHostsForChanges();
    bool knowsMachine(const Document& document) const;
    std::optional<Target> gpuOf(const Document& document) const;
    static bool canConfine(const Document& document);

    // workspace_runs.cpp
    void startDryRun(const QString& path);
    void recordDryRun(const QString& path, const DryRunRequest& run, DryRunOutcome outcome, const Analyses& files,
                      const Analyses& open);
    void renewOutdatedRun(const QString& path);
    void startOwnRun(const QString& path);
    void stopOwnRun(Document& document);
    void noteRefusals(const QString& path, const StaticAnalysis& analysis, const DryRunOutcome& outcome);

    Compiler& m_compiler;
    LocalGpu m_gpu;
    QHash<const RemoteHost*, bool> m_wasReady;
    ApiListings m_apis;
    RecordedCalls m_records;
    Baseline m_baseline;
    QElapsedTimer m_sinceEdit;
    QTimer m_pause;
    QFileSystemWatcher m_watcher;
    QTimer m_diskPause;
    std::map<std::pair<QString, bool>, ProjectPtr> m_projects; ///< By root and trust.
    std::map<ProjectPtr, CallSearch> m_searches;
    QTimer m_searchPause;
    qint64 m_lastFocus = 0;
    QHash<QString, std::vector<RunProblem>> m_runProblems;          ///< By the real path.
    QHash<QString, std::shared_ptr<const CountedFile>> m_runCounts; ///< Likewise.
    std::map<QString, Document> m_documents;
};

} // namespace tilescope
