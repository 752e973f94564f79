#include "debugger/launch/run_settings.h"

#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/text_file.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRegularExpression>

namespace tilescope {
namespace {

QString testId(const Project& project, const QString& file, const QString& test)
{
    return project.relative(file).replace(QRegularExpression("^-"), "./-") + "::" + test;
}

} // namespace

std::optional<BlockRanges> parseBlocks(const QString& text)
{
    static const QRegularExpression pattern(R"(^\s*(\d{1,10})(?:\s*-\s*(\d{1,10}))?\s*$)");
    BlockRanges ranges;
    for (const QString& part : text.trimmed().isEmpty() ? QStringList() : text.split(',')) {
        const auto match = pattern.match(part);
        const auto& [first, last] =
            ranges.emplace_back(match.captured(1).toLongLong(), match.captured(match.lastCapturedIndex()).toLongLong());
        if (!match.hasMatch() || last < first)
            return std::nullopt;
    }
    return ranges;
}

void addProject(LaunchSettings& settings, const Project& project)
{
    QMap<QString, QString> environment = project.environment;
    environment.insert(settings.environment);
    settings.environment = environment;
    settings.importRoots = project.importRoots;
    settings.ignoredCodes += project.ignoredCodes;
}

LaunchSettings simulatedWith(LaunchSettings settings, const Snapshot& snapshot)
{
    const Options& options = snapshot.options;
    const KernelState* kernel = snapshot.shown();
    settings.python = findInterpreter(options.python, snapshot.path, options.environmentHomes);
    settings.host = options.host;
    settings.simulation = {kernel ? kernel->plan->target.target : options.target.value_or(defaultTarget())};
    settings.ignoredCodes = options.ignoredCodes;
    if (options.project)
        addProject(settings, *options.project);
    return settings;
}

Target simulatedTarget(const QString& script, const Project& project)
{
    if (!project.targets.empty() || !QFileInfo(script).isFile())
        return project.targets.empty() ? defaultTarget() : project.targets.front();
    const Snapshot snapshot = staticSnapshot(script, readTextFile(script).utf8);
    return snapshot.selected() && snapshot.selected()->plan->target.target.kind == "cuda"
               ? snapshot.selected()->plan->target.target
               : defaultTarget();
}

bool suitsSimulator(const LaunchSettings& settings)
{
    return !hasNvidiaGpu(settings.host) && !settings.isHybrid && settings.cudaGdb.isEmpty() && !isNative(settings);
}

QString describeSimulation(const LaunchSettings& settings)
{
    const QStringList words =
        QStringList{settings.module.isEmpty() ? settings.script.section('/', -1) : settings.module}
        + settings.arguments;
    const QString text = QCoreApplication::translate("Run", "%1, on a simulated %2")
                             .arg(words.join(' '), settings.simulation->target.shortName());
    return settings.host ? text + " (" + settings.host->name + ')' : text;
}

LaunchSettings runningTest(LaunchSettings settings, const QString& file, const QString& test)
{
    const Project project{folderAround(file)};
    settings.script.clear();
    settings.module = "pytest";
    settings.arguments = {testId(project, file, test), "--capture=no"};
    settings.workingFolder = project.root;
    settings.prefersOwnModules = true;
    return settings;
}

std::optional<LaunchSettings> testsReaching(const ProjectIndex& index, const QString& file,
                                            const KernelDefinition& kernel)
{
    const Project& project = index.project();
    LaunchSettings settings{.script = {}, .workingFolder = project.root, .module = "pytest"};
    for (const Caller* caller : index.callersOf(file, kernel.path)) {
        for (const auto& [test, sought] : caller->sought.asKeyValueRange()) {
            if (caller->isTest && caller->twins.isEmpty() && sought.contains(file + "::" + kernel.path.join('.')))
                settings.arguments.append(testId(project, caller->file, QString(test).replace('.', "::")));
        }
    }
    // They must reach the text that is being edited, and not a copy that is installed.
    settings.importRoots = project.importRoots;
    settings.prefersOwnModules = true;
    return settings.arguments.isEmpty() ? std::nullopt : std::optional(settings);
}

} // namespace tilescope
