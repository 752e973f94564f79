#include "analysis/runtime/hosts/interpreter.h"

#include "analysis/runtime/storage/trust.h"

#include <QDir>
#include <QStandardPaths>

#include <unistd.h>

namespace tilescope {
namespace {

QString pythonIn(const QString& environment)
{
    return environment.isEmpty() ? QString() : QStandardPaths::findExecutable("python", {environment + "/bin"});
}

} // namespace

QString preferredPython(const Options& options, const Project& project)
{
    return !project.python.isEmpty() && (options.python.isEmpty() || options.isPythonUsual) ? project.python
                                                                                            : options.python;
}

QString findInterpreter(const QString& preferred, const QString& file, const QStringList& homes)
{
    // Links are never resolved: a virtual environment's python is one, and is told apart only by its path.
    const auto onPath = [](const QString& name) {
        const QString found =
            name.contains('/') ? QFileInfo(name).absoluteFilePath() : QStandardPaths::findExecutable(name);
        return found.isEmpty() ? name : found;
    };
    if (!preferred.isEmpty())
        return QFileInfo(preferred).isDir() ? onPath(preferred + "/bin/python") : onPath(preferred);

    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        if (QString python = pythonIn(qEnvironmentVariable(variable)); !python.isEmpty())
            return python;
    }
    QDir folder = QFileInfo(file).isDir() ? QDir(file) : QFileInfo(file).absoluteDir();
    do {
        // Anyone can put a .venv in /tmp, above everybody's files.
        const QFileInfo environment(folder.absoluteFilePath(".venv"));
        const bool isPlanted =
            environment.ownerId() != geteuid() && QFileInfo(folder.path()).permission(QFile::WriteOther);
        if (QString python = pythonIn(environment.filePath());
            !python.isEmpty() && !isPlanted && isInside(folder.path(), homes))
            return python;
    } while (folder.cdUp());
    return onPath("python3");
}

QStringList knownInterpreters(const QString& root)
{
    QStringList environments;
    for (const QFileInfo& folder :
         root.isEmpty() ? QFileInfoList() : QDir(root).entryInfoList(QDir::Dirs | QDir::Hidden | QDir::NoDotAndDotDot))
        environments.append(folder.filePath());
    environments += {qEnvironmentVariable("VIRTUAL_ENV"), qEnvironmentVariable("CONDA_PREFIX")};
    if (QFile list(QDir::homePath() + "/.conda/environments.txt"); list.open(QIODevice::ReadOnly))
        environments += QString::fromUtf8(list.readAll()).split('\n');

    QStringList found;
    std::ranges::transform(environments, std::back_inserter(found), pythonIn);
    found.append(QStandardPaths::findExecutable("python3"));
    found.removeAll({});
    found.removeDuplicates();
    return found;
}

Interpreter interpreterFor(const Options& options, const QString& file)
{
    Interpreter interpreter{.python = options.host ? options.host->python
                                                   : findInterpreter(options.python, file, options.environmentHomes),
                            .isBackground = options.isBackground,
                            .host = options.host,
                            .subject = file};
    if (const ProjectPtr& project = options.project) {
        interpreter.environment = project->environment;
        interpreter.importRoots = project->importRoots;
        interpreter.requirements = project->requirements;
    }
    return interpreter;
}

} // namespace tilescope
