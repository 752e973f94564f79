#include "analysis/runtime/projects/indexer.h"
#include "app/cli/commands.h"

#include <QCoreApplication>
#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

class KernelsText {
    Q_DECLARE_TR_FUNCTIONS(Kernels)
};

/// The first few tests of each file that may call it.
QStringList callsOf(const ProjectIndex& index, const QString& file, const Module::Kernel& kernel)
{
    QStringList places;
    for (const Caller& caller : index.callersOf(file, kernel.path, kernel.dialect)) {
        for (const auto& [test, kernels] : caller.sought.asKeyValueRange()) {
            if (kernels.contains(file + "::" + kernel.path.join('.')))
                places.append(QDir::current().relativeFilePath(caller.file)
                              + (test.isEmpty() ? QString() : "::" + test));
        }
    }
    return places;
}

} // namespace

ExitStatus runKernels(const CommandLine& commandLine, const Console& console)
{
    const QFileInfo wanted(QDir::cleanPath(QFileInfo(commandLine.paths.value(0, ".")).absoluteFilePath()));
    if (!wanted.exists())
        return console.fail(KernelsText::tr("There is no file or folder %1").arg(commandLine.paths.value(0)));
    const QString root = projectRootOf(wanted.filePath());
    const ProjectPtr project = readProject(!root.isEmpty()  ? root
                                           : wanted.isDir() ? wanted.filePath()
                                                            : wanted.path(),
                                           true);
    for (const auto& [line, message] : project->problems)
        console.fail(QStringLiteral("%1:%2: %3")
                         .arg(QDir::current().relativeFilePath(project->file), QString::number(line), message));
    if (!project->problems.empty())
        return ExitBadUsage;

    const ProjectIndexPtr index = indexProject(project).index;
    QJsonArray all;
    QList<QStringList> rows;
    for (const auto& [path, module] : index->modules().asKeyValueRange()) {
        for (const Module::Kernel& kernel : module->kernels) {
            if (kernel.isHelper || !(path + '/').startsWith(wanted.filePath() + '/'))
                continue;
            const QString file = QDir::current().relativeFilePath(path);
            const QStringList calls = callsOf(*index, path, kernel);
            all.append(QJsonObject{{"name", kernel.name},
                                   {"dialect", kernel.dialect->name()},
                                   {"file", file},
                                   {"line", kernel.line},
                                   {"callers", QJsonArray::fromStringList(calls)}});
            rows.append({file + ':' + QString::number(kernel.line), kernel.name, kernel.dialect->title(),
                         calls.size() > 1 ? KernelsText::tr("%1 and %2 more").arg(calls.front()).arg(calls.size() - 1)
                                          : calls.value(0, "-")});
        }
    }
    if (commandLine.wantsJson)
        console.out << QString::fromUtf8(
            QJsonDocument({{"version", 1}, {"root", project->root}, {"kernels", all}}).toJson(QJsonDocument::Compact))
                    << '\n';
    else
        printTable(console.out, rows);
    return ExitFine;
}

} // namespace tilescope
