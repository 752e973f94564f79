// `tilescope profile --import`: the script's kernels are compiled as for `inspect`, and the report is joined to them.

#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/projects/indexer.h"
#include "app/cli/inputs.h"
#include "app/cli/text_report.h"
#include "debugger/launch/counter_import.h"

#include <QEventLoop>

namespace tilescope {
namespace {

constexpr int mostCalls = 16;

/// The script's own, and those of its project that it is known to lead to.
QStringList kernelFilesOf(const QString& script)
{
    QStringList files{script};
    const QString path = QFileInfo(script).absoluteFilePath();
    const ProjectIndexPtr index = indexProject(readProject(projectFolderOf(path), true)).index;
    for (const auto& [file, module] : index->modules().asKeyValueRange()) {
        const auto isReached = [&, &file = file](const Module::Kernel& kernel) {
            return std::ranges::count(index->callersOf(file, kernel.path), path, &Caller::file) > 0;
        };
        if (file != path && std::ranges::any_of(module->kernels, isReached))
            files.append(nearbyPath(file));
    }
    return files;
}

} // namespace

RunReport importProfile(CommandLine commandLine, Compiler& compiler, const Console& console)
{
    const QString subject = subjectOf(commandLine.launch);
    Options options = commandLine.options;
    options.project = readProject(projectFolderOf(subject), true);
    options.python = preferredPython(options, *options.project);
    CounterReport counters;
    QEventLoop waiting;
    readCounterReport(commandLine.imported, options, subject, &waiting, [&](const CounterReport& read) {
        counters = read;
        waiting.quit();
    });
    waiting.exec();
    if (!counters.error.isEmpty())
        return {.refusal = counters.error};

    // A module's kernels are those of the file among its arguments.
    QStringList arguments = commandLine.launch.arguments;
    const auto isFile = [](const QString& word) { return QFileInfo(word.section("::", 0, 0)).isFile(); };
    const auto named = std::ranges::find_if(arguments, isFile);
    const QString entry = commandLine.launch.module.isEmpty() ? commandLine.launch.script
                          : named == arguments.end()          ? QString()
                                                              : *named;
    if (entry.isEmpty())
        return {.refusal = Inputs::tr("--import needs the script, or a file of tests after the module")};
    commandLine.paths = isFile(entry) ? kernelFilesOf(entry.section("::", 0, 0)) : QStringList{entry};
    if (!isCppPath(entry) && (!arguments.isEmpty() || commandLine.paths.size() > 1))
        commandLine.dryRun =
            DryRunRequest::parse(entry, commandLine.launch.module.isEmpty() ? arguments : QStringList());
    if (!commandLine.options.target && !counters.arch.isEmpty())
        commandLine.options.target = parseTarget(findArchitecture(counters.arch)->fullName()).target;

    // The launch may have been any of the ways that a kernel is called.
    RunReport report;
    for (int calls = 1; commandLine.options.invocation < calls; ++commandLine.options.invocation) {
        Inputs inputs(commandLine, compiler, console);
        if (!inputs.hasMistake())
            inputs.analyse();
        if (inputs.hasMistake())
            return {.refusal = Inputs::tr("The report has not been imported")};
        commandLine.dryRun.reset(); // its calls are stored
        std::vector<SnapshotPtr> documents;
        for (const Inputs::File& file : inputs.files()) {
            for (const KernelState& kernel : documents.emplace_back(inputs.snapshot(file))->kernels)
                calls = std::clamp(static_cast<int>(kernel.plan->invocations.size()), calls, mostCalls);
        }
        if (report = importCounters(counters, documents); report.refusal.isEmpty())
            break;
    }
    return report;
}

} // namespace tilescope
