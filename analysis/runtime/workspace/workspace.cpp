#include "analysis/runtime/workspace/workspace.h"

#include "analysis/base/data_file.h"
#include "analysis/dialects/dialects.h"
#include "analysis/model/counts.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/snapshot/visits.h"

#include <QDir>
#include <QEventLoop>
#include <QFileInfo>

namespace tilescope {
namespace {

using namespace std::chrono_literals;

/// A compile is cheap to start and to cancel, so this only has to outlast the gap between two quick keys.
constexpr auto typingPause = 150ms;

} // namespace

Workspace::Workspace(Compiler& compiler, QObject* parent) : QObject(parent), m_compiler(compiler), m_apis(compiler)
{
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &Workspace::startWaiting);
    // Programs write in several steps, so files are looked at once they have had time to finish.
    m_diskPause.setSingleShot(true);
    m_diskPause.setInterval(200ms);
    connect(&m_diskPause, &QTimer::timeout, this, &Workspace::checkDependencies);
    for (const auto signal : {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged}) {
        connect(&m_watcher, signal, this, [this] {
            if (!m_diskPause.isActive())
                m_diskPause.start();
        });
    }
    m_searchPause.setSingleShot(true);
    connect(&m_searchPause, &QTimer::timeout, this, &Workspace::followSearches);
    connect(&m_apis, &ApiListings::arrived, this, [this] {
        for (const auto& [path, document] : m_documents) {
            if (document.options.isInteractive)
                publish(path);
        }
    });
    connect(&m_gpu, &LocalGpu::settled, this, [this] {
        for (const auto& [path, document] : m_documents)
            analyse(path);
    });
}

Workspace::~Workspace()
{
    blockSignals(true);
    while (!m_documents.empty())
        close(QString(m_documents.begin()->first));
}

void Workspace::open(const QString& path, const QByteArray& utf8, const Options& options)
{
    close(path);
    Document& document = m_documents[path];
    document.text = utf8;
    document.chosen = options;
    document.lastFocus = ++m_lastFocus;
    applyProject(path);
    Snapshot unread = staticSnapshot(path, {});
    unread.isUnread = true;
    document.snapshot = std::make_shared<const Snapshot>(std::move(unread));
    document.analysis = document.snapshot->analysis;
    analyse(path);
}

void Workspace::edit(const QString& path, const QByteArray& utf8, const QString& kernel)
{
    if (!snapshot(path) || m_documents[path].text == utf8)
        return;
    const bool isTyping = m_sinceEdit.isValid() && !m_sinceEdit.hasExpired(typingPause.count());
    m_sinceEdit.start();
    Document& document = m_documents[path];
    document.text = utf8;
    document.isUnsaved = true;
    document.lastFocus = ++m_lastFocus;
    document.isCancelledMeanwhile = document.isSearchCancelled = false;
    if (!kernel.isEmpty())
        document.chosen.selectedKernel = document.options.selectedKernel = kernel;
    refreshIndices(document.options.isInteractive ? 1s : 0s);
    analyse(path, isTyping ? typingPause : 0ms);
    outdateDependents(path);
}

void Workspace::markSaved(const QString& path, bool isSaved)
{
    if (snapshot(path) && !std::exchange(m_documents[path].isUnsaved, !isSaved) && !isSaved)
        outdateDependents(path);
    if (snapshot(path) && isSaved)
        retryHost(path);
}

void Workspace::setOptions(const QString& path, const Options& options)
{
    if (!snapshot(path))
        return;
    Document& document = m_documents[path];
    document.chosen = options;
    applyProject(path);
    // Consent ends now, and not when the analysis does.
    for (auto& [name, jobs] : document.kernels) {
        if (!options.mayRun)
            jobs.outdate();
    }
    if (!options.mayRun)
        seekCalls(path);
    analyse(path);
}

void Workspace::close(const QString& path)
{
    if (auto document = m_documents.extract(path)) {
        m_compiler.pool().cancel(document.mapped().dryRunTicket);
        stopOwnRun(document.mapped());
        for (auto& [project, search] : m_searches)
            search.ask(path, {});
        if (document.mapped().isUnsaved)
            refreshIndices(0ms);
        if (m_baseline.awaited() == path)
            pin({});
        if (document.mapped().isUnsaved)
            outdateDependents(path);
        if (document.mapped().options.isInteractive)
            passOn(path);
    }
}

void Workspace::focus(const QString& path)
{
    if (!snapshot(path))
        return;
    m_documents[path].lastFocus = ++m_lastFocus;
    passOn(path);
}

void Workspace::outdateDependents(const QString& edited)
{
    const bool hasOutdatedRecords = m_records.recheck(edited);
    for (auto& [path, document] : m_documents) {
        if (path == edited)
            continue;
        bool isAffected = hasOutdatedRecords;
        QHash<const Job*, bool> verdicts;
        for (auto& [name, jobs] : document.kernels) {
            if (jobs.job() && !verdicts.contains(jobs.job()))
                verdicts.insert(jobs.job(), jobs.job()->isOutdatedBy(edited));
            if (verdicts.value(jobs.job())) {
                jobs.outdate();
                isAffected = true;
            }
        }
        const auto isOutdated = [&](const auto& entry) { return restsOnChange(entry.second.manifest, edited); };
        isAffected = std::erase_if(document.ownRuns, isOutdated) > 0 || isAffected;
        // What a run under way imports is not known yet.
        if (document.ownRunTicket != 0 && !edited.isEmpty()) {
            stopOwnRun(document);
            isAffected = true;
        }
        if (isAffected) {
            outdateCounts(path);
            document.renewed.clear();
            analyse(path, edited.isEmpty() ? 0ms : typingPause);
        }
    }
}

void Workspace::checkDependencies()
{
    m_apis.forgetOutdated();
    rereadProjects();
    refreshIndices(0ms);
    outdateDependents({});
    askHostsForChanges();
}

void Workspace::watch(const QJsonObject& manifest, const Document& document)
{
    if (!document.options.isInteractive)
        return;
    // A file that is replaced drops out of the watch, and one that is absent cannot be in it. Their folders tell.
    QSet<QString> paths;
    for (const QString& path : toStringList(manifest["own_files"]))
        paths.unite({QDir::cleanPath(path), QFileInfo(path).path()});
    const QStringList watched = m_watcher.files() + m_watcher.directories();
    paths.subtract({watched.begin(), watched.end()});
    paths.removeIf([](const QString& path) { return !QFileInfo::exists(path); });
    if (!paths.isEmpty())
        m_watcher.addPaths(paths.values());
    if (manifest.contains("files") && !isCurrent(ownPartOf(manifest, {})))
        m_diskPause.start();
}

probe::Texts Workspace::unsavedTexts() const
{
    probe::Texts texts;
    for (const auto& [path, document] : m_documents) {
        if (document.isUnsaved)
            texts.insert(path, QString::fromUtf8(document.text));
    }
    return texts;
}

std::function<QByteArray(const QString&)> Workspace::textReader() const
{
    QHash<QString, QByteArray> open;
    for (const auto& [path, document] : m_documents)
        open.insert(path, document.text);
    return [open](const QString& path) { return open.contains(path) ? open[path] : readTextFile(path).utf8; };
}

void Workspace::recompile(const QString& path)
{
    if (!snapshot(path))
        return;
    Document& document = m_documents[path];
    for (auto& [name, jobs] : document.kernels)
        jobs.outdate();
    document.ownRuns.clear();
    if (document.host)
        document.host->doubtCopies();
    retryHost(path);
    for (auto& [project, search] : m_searches)
        search.forgetAccidents();
    document.isCancelledMeanwhile = document.isSearchCancelled = false;
    analyse(path);
}

void Workspace::cancel(const QString& path)
{
    if (!snapshot(path))
        return;
    Document& document = m_documents[path];
    m_compiler.pool().cancel(std::exchange(document.dryRunTicket, 0));
    document.waitingDryRun.reset();
    stopOwnRun(document);
    for (auto& [name, jobs] : document.kernels)
        jobs.cancel();
    document.isCancelledMeanwhile = document.analysing.isRunning();
    document.isSearchCancelled = true;
    seekCalls(path);
    publish(path);
}

void Workspace::pin(const QString& path)
{
    m_baseline.await(path);
    if (snapshot(path) && isAnalysed(path))
        m_baseline.offer(snapshot(path));
    emit baselineChanged();
}

SnapshotPtr Workspace::snapshot(const QString& path) const
{
    const auto found = m_documents.find(path);
    return found == m_documents.end() ? nullptr : found->second.snapshot;
}

bool Workspace::isAnalysed(const QString& path) const
{
    if (const auto found = m_documents.find(path); found != m_documents.end())
        return !found->second.analysing.isRunning();
    return std::ranges::none_of(m_documents, [](const auto& entry) { return entry.second.analysing.isRunning(); });
}

bool Workspace::isSettled() const
{
    return m_gpu.isSettled() && isAnalysed() && std::ranges::all_of(m_documents, [](const auto& entry) {
               return entry.second.meeting != Meeting::Awaited && entry.second.snapshot->isSettled();
           });
}

void Workspace::waitUntilAnalysed()
{
    for (auto& [path, document] : m_documents) {
        while (document.analysing.isRunning())
            document.analysing.wait();
    }
}

void Workspace::waitUntilSettled()
{
    for (QEventLoop loop; !isSettled();)
        loop.processEvents(QEventLoop::WaitForMoreEvents);
}

void Workspace::analyse(const QString& path, std::chrono::milliseconds delay)
{
    Document& document = m_documents[path];
    const auto work = [path, text = document.text, options = document.options, surroundings = surroundingsOf(path),
                       before = document.analysis](const std::stop_token& stop) {
        SourceFilePtr file =
            before->file().text().bytes() == text ? before->sharedFile() : parseSource(path, text, &before->file());
        auto analysis =
            std::make_shared<const StaticAnalysis>(std::move(file), options, surroundings, before.get(), stop);
        return std::pair{analysis,
                         stop.stop_requested() ? std::vector<KernelOrder>() : ordersFor(path, *analysis, options)};
    };
    document.analysing.start(work, [this, path, delay](auto result) {
        m_pause.start(delay);
        adopt(path, std::move(result.first), std::move(result.second));
    });
}

void Workspace::adopt(const QString& path, std::shared_ptr<const StaticAnalysis> analysis,
                      std::vector<KernelOrder> orders)
{
    Document& document = m_documents[path];
    document.analysis = std::move(analysis);
    std::map<QString, KernelJobs> before = std::exchange(document.kernels, {});
    SharedJobs shared;
    for (const auto& [name, jobs] : before)
        jobs.offerJob(shared);
    for (size_t i = 0; i < orders.size(); ++i) {
        const QString& name = document.analysis->kernels()[i].definition.name;
        document.kernels.insert(before.extract(name));
        document.kernels[name].take(m_compiler, std::move(orders[i]), shared);
    }
    shared.clear();
    if (!orders.empty() || !document.analysis->helpers().empty())
        needHost(path);
    if (document.isCancelledMeanwhile)
        return cancel(path);
    if (seekCalls(path))
        return analyse(path);
    renewOutdatedRun(path);
    publish(path);
}

void Workspace::startWaiting()
{
    // Each analysis that ends comes back here.
    if (!isAnalysed())
        return;
    QStringList started;
    for (auto& [path, document] : m_documents) {
        if (!knowsMachine(document))
            continue;
        if (document.waitingDryRun)
            startDryRun(path);
        if (document.isDryRunning())
            continue;
        for (const bool isSelected : {true, false}) {
            for (const KernelPlan& kernel : document.analysis->kernels()) {
                const QString& name = kernel.definition.name;
                Job* job = document.kernels[name].job();
                if ((&kernel == document.snapshot->selected()->plan) == isSelected && job
                    && job->progress() == Progress::Waiting) {
                    job->start(termsFor(path, name, isSelected), std::bind_front(&Workspace::receive, this, path, job));
                    started.append(path);
                }
            }
        }
        startOwnRun(path);
    }
    started.removeDuplicates();
    for (const QString& path : started)
        publish(path);
}

Compiler::Terms Workspace::termsFor(const QString& path, const QString& kernel, bool isUrgent)
{
    Document& document = m_documents[path];
    return {interpreterFor(document.options, path),
            unsavedTexts(),
            document.kernels[kernel].wanted(),
            isUrgent,
            document.options.usesCache,
            document.options.isInteractive};
}

void Workspace::receive(const QString& path, const Job* job, bool isFinal)
{
    Document& document = m_documents[path];
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the job may replace its own
    const std::shared_ptr<const Compiled> compiled = job->result();
    QStringList served;
    for (const auto& [name, jobs] : document.kernels) {
        if (jobs.job() == job)
            served.append(name);
    }
    if (isFinal && job->isOutrun()) {
        for (const QString& kernel : served)
            document.kernels[kernel].outdate();
        return analyse(path);
    }
    if (isFinal) {
        watch(compiled->manifest, document);
        if (!m_pause.isActive())
            m_pause.start(0ms); // a run for the other kernels may have waited for this
        for (const QString& kernel : served)
            document.kernels[kernel].conclude(document.analysis->file().python() ? tryRemedies(path, kernel) : nullptr);
    }
    if (compiled->macros && compiled->macros != document.macros) {
        document.macros = compiled->macros;
        return analyse(path);
    }
    publish(path);
}

std::unique_ptr<Trials> Workspace::tryRemedies(const QString& path, const QString& kernel)
{
    Document& document = m_documents[path];
    const auto plan = std::ranges::find(document.analysis->kernels(), kernel,
                                        [](const KernelPlan& each) { return each.definition.name; });
    CompiledViews views;
    return std::make_unique<Trials>(m_compiler, termsFor(path, kernel, false), document.snapshot,
                                    document.kernels[kernel].state(*plan, views), surroundingsOf(path),
                                    [this, path] { publish(path); });
}

void Workspace::setRunProblems(const std::vector<RunProblem>& problems)
{
    m_runProblems.clear();
    for (const RunProblem& problem : problems)
        m_runProblems[QFileInfo(problem.location.file).canonicalFilePath()].push_back(problem);
    m_runProblems.remove({});
    QStringList paths;
    for (const auto& [path, document] : m_documents) {
        if (!document.snapshot->runProblems.empty() || m_runProblems.contains(QFileInfo(path).canonicalFilePath()))
            paths.append(path);
    }
    for (const QString& path : paths)
        publish(path);
}

void Workspace::setRunCounts(const std::vector<CountedFile>& files)
{
    // A run's counts are set again when another measure is chosen, and a new run begins with none.
    const auto earlier = std::exchange(m_runCounts, {});
    for (CountedFile file : files) {
        const QString path = QFileInfo(file.path).canonicalFilePath();
        file.isOutdated = earlier.contains(path) && earlier[path]->isOutdated;
        m_runCounts[path] = std::make_shared<const CountedFile>(std::move(file));
    }
    m_runCounts.remove({});
    QStringList paths;
    for (const auto& [path, document] : m_documents) {
        if (document.snapshot->counted || m_runCounts.contains(QFileInfo(path).canonicalFilePath()))
            paths.append(path);
    }
    for (const QString& path : paths)
        publish(path);
}

void Workspace::outdateCounts(const QString& path)
{
    if (const auto found = m_runCounts.find(QFileInfo(path).canonicalFilePath()); found != m_runCounts.end()) {
        auto outdated = std::make_shared<CountedFile>(**found);
        outdated->isOutdated = true;
        *found = std::move(outdated);
    }
}

void Workspace::publish(const QString& path)
{
    // An analysis under way will publish, with all that has happened meanwhile.
    if (!snapshot(path) || !isAnalysed(path))
        return;
    Document& document = m_documents[path];
    auto snapshot = std::make_shared<Snapshot>(Snapshot{path,
                                                        document.options,
                                                        document.analysis,
                                                        {},
                                                        document.isDryRunning(),
                                                        document.lastDryRun,
                                                        document.runNotes});
    CompiledViews views;
    for (const KernelPlan& kernel : document.analysis->kernels()) {
        KernelState& state =
            snapshot->kernels.emplace_back(document.kernels[kernel.definition.name].state(kernel, views));
        if (const auto found = document.found.constFind(kernel.definition.path.join('.'));
            kernel.needsCallers && found != document.found.cend()) {
            state.soughtIn = found->soughtIn;
            state.whyNotFound = found->whyNotFound;
            state.searchObstacle = found->obstacle;
        }
    }
    const bool isInteractive = document.options.isInteractive;
    snapshot->visitor = isInteractive ? visitorOf(path) : nullptr;
    snapshot->api = isInteractive ? apiFor(*snapshot) : nullptr;
    if (!m_runProblems.isEmpty())
        snapshot->runProblems = m_runProblems.value(QFileInfo(path).canonicalFilePath());
    if (!m_runCounts.isEmpty())
        snapshot->counted = m_runCounts.value(QFileInfo(path).canonicalFilePath());
    document.snapshot = snapshot;
    m_baseline.offer(snapshot);
    if (m_baseline.snapshot() == snapshot)
        emit baselineChanged();
    emit changed(path);
    if (isInteractive)
        passOn(path);
}

std::shared_ptr<const InstalledApi> Workspace::apiFor(const Snapshot& snapshot)
{
    if (!snapshot.options.mayRun || !snapshot.file().python() || !snapshot.hasDeviceCode()
        || (m_documents[snapshot.path].host && m_documents[snapshot.path].meeting != Meeting::Over))
        return nullptr;
    const Interpreter interpreter = interpreterFor(snapshot.options, snapshot.path);
    for (const Dialect* dialect : dialects()) {
        if (snapshot.isSettled() && dialect->mayBeIn(snapshot.text().bytes())
            && (snapshot.kernels.empty() || snapshot.selected()->plan->definition.dialect == dialect))
            m_apis.ask(interpreter, *dialect);
    }
    return m_apis.of(interpreter);
}

std::shared_ptr<const Visitor> Workspace::visitorOf(const QString& path) const
{
    const Document* home = nullptr;
    for (const auto& [other, document] : m_documents) {
        if (!document.options.isBackground && (!home || document.lastFocus > home->lastFocus)
            && kernelLeadingTo(*document.snapshot, path))
            home = &document;
    }
    return home ? visit(*home->snapshot, *kernelLeadingTo(*home->snapshot, path), path, *m_documents.at(path).analysis)
                : nullptr;
}

void Workspace::passOn(const QString& path)
{
    const SnapshotPtr home = snapshot(path);
    QStringList visited;
    for (auto& [other, document] : m_documents) {
        const Visitor* visitor = document.snapshot->visitor.get();
        if (isAnalysed(other)
            && ((visitor && visitor->home->path == path) || (home && kernelLeadingTo(*home, other)))) {
            auto renewed = std::make_shared<Snapshot>(*document.snapshot);
            renewed->visitor = visitorOf(other);
            document.snapshot = std::move(renewed);
            visited.append(other);
        }
    }
    for (const QString& other : visited)
        emit changed(other);
}

} // namespace tilescope
