#include "analysis/runtime/workspace/workspace.h"

#include "analysis/base/data_file.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/jobs/manifest.h"

#include <QDir>
#include <QEventLoop>
#include <QFileInfo>

namespace tilescope {
namespace {

using namespace std::chrono_literals;

/// A compile is cheap to start and to cancel, so this only has to outlast the gap between two quick keys.
constexpr auto typingPause = 150ms;

} // namespace

Workspace::Workspace(Compiler& compiler, QObject* parent) : QObject(parent), m_compiler(compiler)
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
    connect(&m_gpu, &LocalGpu::settled, this, [this] {
        for (const auto& [path, document] : m_documents)
            analyse(path, document.analysis->sharedFile(), 0ms);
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
    m_documents[path].options = options;
    analyse(path, parseSource(path, utf8), 0ms);
}

void Workspace::edit(const QString& path, const QByteArray& utf8, const QString& kernel)
{
    const SnapshotPtr before = snapshot(path);
    if (!before || before->text().bytes() == utf8)
        return;
    const bool isTyping = m_sinceEdit.isValid() && !m_sinceEdit.hasExpired(typingPause.count());
    m_sinceEdit.start();
    m_documents[path].isUnsaved = true;
    if (!kernel.isEmpty())
        m_documents[path].options.selectedKernel = kernel;
    analyse(path, parseSource(path, utf8, &before->file()), isTyping ? typingPause : 0ms);
    outdateDependents(path);
}

void Workspace::markSaved(const QString& path, bool isSaved)
{
    if (snapshot(path))
        m_documents[path].isUnsaved = !isSaved;
}

void Workspace::setOptions(const QString& path, const Options& options)
{
    if (const SnapshotPtr before = snapshot(path)) {
        m_documents[path].options = options;
        analyse(path, before->analysis->sharedFile(), 0ms);
    }
}

void Workspace::close(const QString& path)
{
    if (auto document = m_documents.extract(path)) {
        for (auto& [name, build] : document.mapped().builds)
            outdate(build);
        m_compiler.pool().cancel(document.mapped().dryRunTicket);
        stopOwnRun(document.mapped());
        if (document.mapped().isUnsaved)
            outdateDependents(path);
    }
}

void Workspace::outdateDependents(const QString& edited)
{
    const bool hasOutdatedRecords = m_records.recheck(edited);
    for (auto& [path, document] : m_documents) {
        if (path == edited)
            continue;
        bool isAffected = hasOutdatedRecords;
        for (auto& [name, build] : document.builds) {
            if (build.progress == Progress::Running && !edited.isEmpty() && !build.editedMeanwhile.contains(edited))
                build.editedMeanwhile.append(edited);
            if (build.current && restsOnChange(build.current->manifest, edited)) {
                outdate(build);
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
            document.renewed.clear();
            analyse(path, document.analysis->sharedFile(), edited.isEmpty() ? 0ms : typingPause);
        }
    }
}

void Workspace::checkDependencies()
{
    outdateDependents({});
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
    if (!manifest.isEmpty() && !isCurrent(ownPartOf(manifest, {})))
        m_diskPause.start();
}

probe::Texts Workspace::unsavedTexts() const
{
    probe::Texts texts;
    for (const auto& [path, document] : m_documents) {
        if (document.isUnsaved)
            texts.insert(path, QString::fromUtf8(document.analysis->file().text().bytes()));
    }
    return texts;
}

void Workspace::recompile(const QString& path)
{
    if (const SnapshotPtr before = snapshot(path)) {
        for (auto& [name, build] : m_documents[path].builds)
            outdate(build);
        m_documents[path].ownRuns.clear();
        analyse(path, before->analysis->sharedFile(), 0ms);
    }
}

void Workspace::cancel(const QString& path)
{
    if (!snapshot(path))
        return;
    Document& document = m_documents[path];
    m_compiler.pool().cancel(std::exchange(document.dryRunTicket, 0));
    document.waitingDryRun.reset();
    stopOwnRun(document);
    for (auto& [name, build] : document.builds) {
        m_compiler.cancel(std::exchange(build.ticket, 0));
        if (build.trials)
            build.trials->stop();
        if (build.progress == Progress::Waiting || build.progress == Progress::Running)
            build.progress = Progress::Cancelled;
    }
    publish(path);
}

SnapshotPtr Workspace::snapshot(const QString& path) const
{
    const auto found = m_documents.find(path);
    return found == m_documents.end() ? nullptr : found->second.snapshot;
}

bool Workspace::isSettled() const
{
    return m_gpu.isSettled()
           && std::ranges::all_of(m_documents, [](const auto& entry) { return entry.second.snapshot->isSettled(); });
}

void Workspace::waitUntilSettled()
{
    for (QEventLoop loop; !isSettled();)
        loop.processEvents(QEventLoop::WaitForMoreEvents);
}

void Workspace::analyse(const QString& path, SourceFilePtr file, std::chrono::milliseconds delay)
{
    Document& document = m_documents[path];
    const Options& options = document.options;
    document.analysis =
        std::make_shared<const StaticAnalysis>(std::move(file), options, surroundingsOf(path), document.analysis.get());

    std::map<QString, Build> leftOver = std::exchange(document.builds, {});
    const std::vector<KernelPlan>& kernels = document.analysis->kernels();
    const Stage ofOthers =
        options.isInteractive && kernels.size() > mostKernelsCompiled ? Stage::None : options.lastStageOfOthers;
    for (int i = 0; i < std::ssize(kernels); ++i) {
        const QString& name = kernels[i].definition.name;
        document.builds.insert(leftOver.extract(name));
        const Stage wanted = std::max(i == document.analysis->selected() ? options.lastStage : ofOthers,
                                      options.kernels.value(name).lastStage);
        Build& build = document.builds[name];
        plan(path, kernels[i], options.mayRun ? wanted : Stage::None, build);
        build.wantsListings = options.keepsAllListings || i == document.analysis->selected()
                              || options.kernels.value(name).lastStage != Stage::None;
        if (build.wantsListings && build.isPruned)
            build.progress = Progress::Waiting; // the cache has them
        prune(build);
    }
    for (auto& [name, build] : leftOver)
        outdate(build);
    renewOutdatedRun(path);
    m_pause.start(delay);
    publish(path);
}

void Workspace::plan(const QString& path, const KernelPlan& kernel, Stage wanted, Build& build)
{
    if (wanted != Stage::None && kernel.awaitsRun) {
        if (const QByteArray identity = QByteArray::number(kernel.runDigest); identity != build.identity) {
            outdate(build);
            build.identity = identity;
            build.progress = Progress::Waiting;
        }
        build.wanted = wanted;
        return;
    }
    if (wanted == Stage::None || !kernel.isCompilable()) {
        outdate(build);
        build.wanted = wanted;
        return;
    }
    const Document& document = m_documents[path];
    const CompileRequest request = requestFor(path, document.analysis->file(), kernel);
    if (const QByteArray identity = request.identity() + document.options.python.toUtf8(); identity != build.identity) {
        outdate(build);
        build.identity = identity;
    }
    build.wanted = std::min(wanted, request.finalStage());
    if (build.asked < build.wanted && build.progress != Progress::Cancelled
        && !(build.current && build.current->failure)) {
        m_compiler.cancel(std::exchange(build.ticket, 0));
        build.progress = Progress::Waiting;
        build.trials.reset();
    }
}

void Workspace::outdate(Build& build)
{
    m_compiler.cancel(build.ticket);
    // While keys come faster than nvcc finishes, the last full set of listings is the one worth keeping.
    const bool isBetter = build.current && (!build.previous || build.current->stage >= build.previous->stage);
    std::shared_ptr<const Compiled> kept = isBetter ? build.current : build.previous;
    build = {};
    build.previous = std::move(kept);
}

void Workspace::prune(Build& build)
{
    if (build.wantsListings || build.isPruned || build.progress != Progress::Done)
        return;
    auto lean = std::make_shared<Compiled>(*build.current);
    lean->listings.clear();
    lean->manifest = packManifest(lean->manifest);
    for (CompiledLaunch& launch : lean->launches) {
        launch.traced.reset();
        launch.accesses = std::vector<GlobalAccess>();
    }
    build.current = std::move(lean);
    build.isPruned = true;
}

void Workspace::startWaiting()
{
    if (!m_gpu.isSettled())
        return;
    QStringList started;
    for (auto& [path, document] : m_documents) {
        if (document.waitingDryRun)
            startDryRun(path);
        if (document.dryRunTicket != 0)
            continue;
        for (const bool isSelected : {true, false}) {
            for (const KernelPlan& kernel : document.analysis->kernels()) {
                const QString& name = kernel.definition.name;
                if ((&kernel == document.snapshot->selected()->plan) == isSelected && !kernel.awaitsRun
                    && document.builds[name].progress == Progress::Waiting) {
                    start(path, name, isSelected);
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

Compiler::Job Workspace::jobFor(const QString& path, const QString& kernel, bool isUrgent)
{
    Document& document = m_documents[path];
    const auto plan = std::ranges::find(document.analysis->kernels(), kernel,
                                        [](const KernelPlan& each) { return each.definition.name; });
    return {requestFor(path, document.analysis->file(), *plan),
            interpreterFor(document.options, path),
            unsavedTexts(),
            document.builds[kernel].wanted,
            isUrgent,
            document.options.usesCache};
}

void Workspace::start(const QString& path, const QString& kernel, bool isSelected)
{
    Build& build = m_documents[path].builds[kernel];
    build.progress = Progress::Running;
    build.asked = build.wanted;
    build.isPruned = false;
    build.editedMeanwhile.clear();
    build.ticket = m_compiler.compile(jobFor(path, kernel, isSelected),
                                      [this, path, kernel](std::shared_ptr<const Compiled> compiled, bool isFinal) {
                                          receive(path, kernel, std::move(compiled), isFinal);
                                      });
}

void Workspace::receive(const QString& path, const QString& kernel, std::shared_ptr<const Compiled> compiled,
                        bool isFinal)
{
    Build& build = m_documents[path].builds[kernel];
    const auto isImported = [&compiled](const QString& edited) { return restsOnChange(compiled->manifest, edited); };
    if (isFinal && std::ranges::any_of(build.editedMeanwhile, isImported)) {
        build.current = std::move(compiled);
        outdate(build);
        return analyse(path, m_documents[path].analysis->sharedFile(), 0ms);
    }
    if (isFinal) {
        watch(compiled->manifest, m_documents[path]);
        if (!m_pause.isActive())
            m_pause.start(0ms); // a run for the other kernels may have waited for this
    }
    // A compile that goes on from an earlier, shorter one starts from the beginning again.
    if (!build.current || compiled->stage >= build.current->stage || compiled->failure)
        build.current = std::move(compiled);
    if (isFinal) {
        build.ticket = 0;
        build.progress = Progress::Done;
        if (!build.current->failure)
            build.previous = nullptr;
        tryRemedies(path, kernel);
        prune(build);
    }
    if (Document& document = m_documents[path]; build.current->macros && build.current->macros != document.macros) {
        document.macros = build.current->macros;
        return analyse(path, document.analysis->sharedFile(), 0ms);
    }
    publish(path);
}

void Workspace::tryRemedies(const QString& path, const QString& kernel)
{
    Document& document = m_documents[path];
    Build& build = document.builds[kernel];
    for (const KernelPlan& plan : document.analysis->kernels()) {
        if (plan.definition.name != kernel)
            continue;
        const KernelState state{&plan, build.progress, build.wanted, {build.current, plan.slice.marks, false}};
        build.trials = std::make_unique<Trials>(m_compiler, jobFor(path, kernel, false), *document.snapshot, state,
                                                surroundingsOf(path), [this, path] { publish(path); });
    }
}

void Workspace::publish(const QString& path)
{
    const auto found = m_documents.find(path);
    if (found == m_documents.end())
        return;
    Document& document = found->second;
    auto snapshot = std::make_shared<Snapshot>(Snapshot{path,
                                                        document.options,
                                                        document.analysis,
                                                        {},
                                                        document.waitingDryRun || document.dryRunTicket != 0,
                                                        document.lastDryRun,
                                                        document.runNotes});
    for (const KernelPlan& kernel : document.analysis->kernels()) {
        const Build& build = document.builds[kernel.definition.name];
        snapshot->kernels.push_back({&kernel,
                                     build.trials && build.trials->isRunning() ? Progress::Trying : build.progress,
                                     build.wanted,
                                     {build.current, kernel.slice.marks, false},
                                     {build.previous, kernel.slice.marks, true},
                                     build.trials ? build.trials->results() : TrialResults()});
    }
    document.snapshot = std::move(snapshot);
    emit changed(path);
}

} // namespace tilescope
