#include "analysis/base/data_file.h"
#include "analysis/ide/project_kernels.h"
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

} // namespace

ExitStatus runKernels(const CommandLine& commandLine, const Console& console)
{
    const QFileInfo wanted(QDir::cleanPath(QFileInfo(commandLine.paths.value(0, ".")).absoluteFilePath()));
    if (!wanted.exists())
        return console.fail(KernelsText::tr("There is no file or folder %1").arg(commandLine.paths.value(0)));
    const ProjectPtr project = readProject(projectFolderOf(wanted.filePath()), true);
    if (complainsOf(*project, console))
        return ExitBadUsage;

    const ProjectIndexPtr index = indexProject(project).index;
    const QJsonObject report = kernelsReport(*index, wanted.filePath(), QDir::currentPath());
    QList<QStringList> rows;
    for (const QJsonValue kernel : report["kernels"].toArray()) {
        const QStringList calls = toStringList(kernel["callers"]);
        rows.append({kernel["file"].toString() + ':' + QString::number(kernel["line"].toInt()),
                     kernel["name"].toString(), kernel["dialect"].toString(),
                     calls.size() > 1 ? KernelsText::tr("%1 and %2 more").arg(calls.front()).arg(calls.size() - 1)
                                      : calls.value(0, "-")});
    }
    if (commandLine.wantsJson)
        console.out << QString::fromUtf8(QJsonDocument(report).toJson(QJsonDocument::Compact)) << '\n';
    else
        printTable(console.out, rows);
    return ExitFine;
}

} // namespace tilescope
