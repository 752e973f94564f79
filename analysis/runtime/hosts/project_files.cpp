#include "analysis/runtime/hosts/project_files.h"

#include "analysis/runtime/hosts/host.h"
#include "analysis/runtime/storage/source_walker.h"
#include "analysis/runtime/storage/storage.h"

#include <QDir>

namespace tilescope {
namespace {

bool isInRepository(const QString& root)
{
    for (QString folder = root; !folder.isEmpty(); folder = folder.section('/', 0, -2)) {
        if (QFileInfo::exists(folder + "/.git"))
            return true;
    }
    return false;
}

/// With it, git reads the .gitignore files of a folder that is in no repository.
QString emptyRepository()
{
    QString folder = cacheFolder() + "/empty.git";
    // Whatever tidies the cache may have removed only the empty folders.
    if (makePrivateFolder(folder + "/objects") && makePrivateFolder(folder + "/refs")
        && !QFileInfo::exists(folder + "/HEAD"))
        std::ignore = storeFile(folder + "/HEAD", "ref: refs/heads/none\n", Saving::Cached); // git will complain
    return folder;
}

class GitListing : public QObject {
public:
    using Then = std::function<void(const QStringList&, const QString&)>;

    GitListing(QObject* owner, Then then) : QObject(owner), m_then(std::move(then)) {}

    void list(const QString& folder, bool isRepository)
    {
        ProcessSpec spec{"git", {"-c", "core.fsmonitor=false"}, folder};
        for (const char* variable : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) // as a hook has them
            spec.environment.remove(variable);
        if (!isRepository)
            spec.arguments += {"--git-dir", emptyRepository(), "--work-tree", "."};
        spec.arguments +=
            {"ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard", "-xsite-packages", "-x__pycache__"};
        if (!isRepository)
            spec.arguments += {"-x.*", "-xnode_modules"};
        ++m_unfinished;
        auto* git = new Process(Host::local(), spec, this);
        connect(git, &Process::ended, this, [=, this](const Exit& exit) {
            const QByteArray printed = git->output().readAll();
            if (exit.way != Exit::Way::Returned || exit.code != 0)
                m_error = Host::tr("git must say which files of %1 to send. %2")
                              .arg(folder, (exit.describe("git") + ' ' + git->takeErrors()).simplified());
            else if (printed.isEmpty() && isRepository && !QFileInfo::exists(folder + "/.git"))
                list(folder, false); // a repository above ignores the whole project
            read(folder, printed);
            if (--m_unfinished == 0)
                finish();
        });
    }

private:
    /// An entry is `? PATH`, or if it is tracked, `H MODE HASH STAGE<tab>PATH`.
    void read(const QString& folder, const QByteArray& printed)
    {
        for (const QByteArray& entry : printed.split('\0')) {
            const bool isTracked = !entry.startsWith('?');
            const QString name = QFile::decodeName(entry.mid(isTracked ? entry.indexOf('\t') + 1 : 2));
            const QString path = QDir::cleanPath(folder + '/' + name);
            if (name.endsWith('/') || (isTracked && entry.mid(2, 6) == "160000")) {
                if (QFileInfo::exists(path + "/.git"))
                    list(path, true);
            } else if (!isTracked && (name.endsWith("/pyvenv.cfg") || name.endsWith("/conda-meta/history"))) {
                m_environments.append(path.section('/', 0, name.endsWith("cfg") ? -2 : -3) + '/');
            } else if (!name.isEmpty()) {
                m_files.append(path);
            }
        }
    }

    void finish()
    {
        for (const QString& environment : std::as_const(m_environments))
            m_files.removeIf([&environment](const QString& path) { return path.startsWith(environment); });
        deleteLater();
        m_then(m_files, m_error);
    }

    Then m_then;
    int m_unfinished = 0;
    QStringList m_files;
    QStringList m_environments;
    QString m_error;
};

} // namespace

void listProject(const QString& root, QObject* owner, const GitListing::Then& then)
{
    (new GitListing(owner, then))->list(root, isInRepository(root));
}

QStringList listSources(const QString& folder, qsizetype most)
{
    // Below a home or a temporary folder lie many things that have nothing to do with a script there.
    const bool isCrowded = (QDir::home().canonicalPath() + '/').startsWith(QDir::cleanPath(folder + "/_").chopped(1))
                           || QFileInfo(folder) == QFileInfo(QDir::tempPath()) || folder == "/tmp";
    SourceWalker walker({folder}, [&](const QString& inner) {
        return inner == folder || !isCrowded || QFileInfo::exists(inner + "/__init__.py");
    });
    QStringList files;
    while (!walker.isDone() && files.size() < most) {
        if (const auto file = walker.step())
            files.append(file->filePath());
    }
    return files;
}

} // namespace tilescope
