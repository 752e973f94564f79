#include "analysis/runtime/projects/indexer.h"

#include "analysis/dialects/dialects.h"
#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/storage/source_walker.h"
#include "analysis/runtime/storage/text_file.h"

#include <QThread>

namespace tilescope {
namespace {

/// A home folder under version control is no library.
constexpr qsizetype mostFiles = 50'000;
constexpr qint64 largestModule = 4 << 20;
/// The system has only so many watches for all programs. The rest is looked at when the window is come back to.
constexpr qsizetype mostWatched = 4000;

} // namespace

IndexedFiles indexProject(const ProjectPtr& project, const QMap<QString, QString>& unsaved, const IndexedFiles& before,
                          const std::stop_token& stop)
{
    IndexedFiles result;
    ProjectIndex::Modules modules;
    QStringList files;
    QStringList unread;
    SourceWalker walker(
        {project->root},
        [&](const QString& folder) {
            if (!project->excludes(folder))
                result.folders.append(folder);
            return !project->excludes(folder);
        },
        textPatterns());
    while (!walker.isDone() && result.stamps.size() < mostFiles && !stop.stop_requested()) {
        const auto file = walker.step();
        const QString path = file ? file->filePath() : QString();
        if (!file || project->excludes(path) || file->size() > largestModule)
            continue;
        if (path.endsWith(".py") || files.size() < mostFiles)
            files.append(path);
        if (isCppPath(path))
            result.stamps[path] = stampOf(path);
        if (!path.endsWith(".py"))
            continue;
        const QString stamp = result.stamps[path] =
            unsaved.contains(path) ? QString::number(qHash(unsaved[path], 0)) : stampOf(path);
        if (before.stamps.value(path) == stamp)
            modules.insert(path, before.index->modules()[path]);
        else
            unread.append(path);
    }
    if (before.index && result.stamps == before.stamps && files == before.index->files()) {
        result.index = before.index;
        return result;
    }

    std::vector<ModulePtr> read(unread.size());
    std::atomic<qsizetype> next = 0;
    const auto work = [&] {
        for (qsizetype i = next++; i < unread.size() && !stop.stop_requested(); i = next++) {
            const QString& path = std::as_const(unread)[i];
            read[i] = readModule(unsaved.contains(path) ? unsaved[path].toUtf8() : readTextFile(path).utf8, dialects());
        }
    };
    std::vector<std::unique_ptr<QThread>> helpers;
    while (std::ssize(helpers) + 1 < std::min<qsizetype>(QThread::idealThreadCount(), unread.size() / 16)) {
        helpers.emplace_back(QThread::create(work))->setStackSize(Task::stackBytes);
        helpers.back()->start();
    }
    work();
    for (const auto& helper : helpers)
        helper->wait();
    if (stop.stop_requested())
        return {};
    for (qsizetype i = 0; i < unread.size(); ++i)
        modules.insert(unread[i], read[i]);
    result.index = std::make_shared<const ProjectIndex>(project, std::move(modules), std::move(files));
    return result;
}

Indexer::Indexer(ProjectPtr project, bool watches) : m_project(std::move(project)), m_watches(watches)
{
    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &Indexer::build);
    // Programs write in several steps, so files are looked at once they have had time to finish.
    for (const auto signal : {&QFileSystemWatcher::fileChanged, &QFileSystemWatcher::directoryChanged})
        connect(&m_watcher, signal, this, [this] { m_pause.start(300); });
}

void Indexer::refresh(const QMap<QString, QString>& unsaved, std::chrono::milliseconds delay)
{
    m_unsaved = unsaved;
    m_pause.start(delay);
}

void Indexer::build()
{
    m_task.start(std::bind_front(indexProject, m_project, m_unsaved, m_files), [this](IndexedFiles files) {
        m_files = std::move(files);
        watch();
        emit refreshed();
    });
}

void Indexer::watch()
{
    const QStringList watched = m_watcher.files() + m_watcher.directories();
    const QSet<QString> known(watched.begin(), watched.end());
    QStringList paths = m_watches ? (m_files.folders + m_files.stamps.keys()).mid(0, mostWatched) : QStringList();
    paths.removeIf([&known](const QString& path) { return known.contains(path); });
    if (!paths.isEmpty())
        m_watcher.addPaths(paths);
}

} // namespace tilescope
