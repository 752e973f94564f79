#include "app/cli/inputs.h"

#include "analysis/dialects/dialects.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/project/use_graph.h"
#include "analysis/runtime/projects/indexer.h"
#include "analysis/runtime/storage/source_walker.h"
#include "analysis/runtime/storage/text_file.h"
#include "app/cli/place.h"
#include "app/cli/text_report.h"

#include <QDir>

namespace tilescope {

ExitStatus statusOf(const std::vector<Diagnostic>& diagnostics)
{
    if (std::ranges::any_of(diagnostics, preventsChecking))
        return ExitBadUsage;
    return std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) > 0 ? ExitKernelErrors : ExitFine;
}

Inputs::Inputs(const CommandLine& commandLine, Compiler& compiler, const Console& console)
    : m_commandLine(commandLine), m_options(commandLine.options), m_console(console), m_workspace(compiler)
{
    m_options.host = namedHost(commandLine);
    for (const QString& path : commandLine.paths) {
        if (commandLine.command == CommandLine::Command::Check && QFileInfo(path).isDir())
            addFolder(path);
        else if (!isExcluded(path) || commandLine.command != CommandLine::Command::Check)
            addFile(path, true);
        else // a hook names every changed file
            m_console.err << tr("%1 is excluded by the project's settings").arg(path) << Qt::endl;
    }
    keepWanted();
    if (commandLine.command == CommandLine::Command::Check)
        addUsersOfHelpers();
    m_hasBadProject =
        std::ranges::any_of(m_projects, [](const ProjectPtr& project) { return !project->problems.empty(); });
    checkOptions();
    if (!m_hasBadProject)
        reachHosts();
}

void Inputs::reachHosts()
{
    QHash<QString, std::pair<HostSpec, QStringList>> wanted; // each project may have its own by that name
    for (const File& file : m_options.mayRun ? m_files : std::vector<File>()) {
        if (const std::optional<HostSpec> host = snapshot(file)->options.host) {
            wanted[host->key()].first = *host;
            wanted[host->key()].second.append(file.path);
        }
    }
    for (const auto& [host, files] : std::as_const(wanted)) {
        if (const QString error = reachHost(host, files); !error.isEmpty()) {
            complain(error);
            m_hasBadProject = true;
        }
    }
}

void Inputs::complain(const QString& message)
{
    m_console.fail(message);
    m_hasMistake = true;
}

bool Inputs::isExcluded(const QString& name)
{
    const QString path = QDir::cleanPath(QFileInfo(name).absoluteFilePath());
    const QString root = projectRootOf(path);
    if (!root.isEmpty() && !m_projects.contains(root)) {
        const ProjectPtr project = m_projects[root] = readProject(root, true);
        for (const auto& [line, message] : project->problems)
            complain(QStringLiteral("%1:%2: %3")
                         .arg(QDir::current().relativeFilePath(project->file), QString::number(line), message));
    }
    return !root.isEmpty() && m_projects[root]->excludes(path);
}

void Inputs::addFolder(const QString& folder)
{
    for (SourceWalker walker({folder}, [this](const QString& inner) { return !isExcluded(inner); });
         !walker.isDone();) {
        if (const auto file = walker.step(); file && !isExcluded(file->filePath()))
            addFile(QDir::cleanPath(file->filePath()), false);
    }
}

void Inputs::addFile(const QString& name, bool isNamed)
{
    const QString path = QFileInfo(name).absoluteFilePath();
    if (m_workspace.snapshot(path))
        return;
    const TextFile file = readTextFile(name);
    if (!file.error.isEmpty()) {
        complain(file.error);
        return;
    }
    if (!isNamed && std::ranges::none_of(dialects(), [&](const Dialect* dialect) {
            return isCppPath(path) || dialect->mayBeIn(file.utf8);
        }))
        return;
    Options options = optionsFor(path);
    if (m_commandLine.dryRun) // any script may call the kernels of any file, so no compile starts before all have run
        options.lastStage = options.lastStageOfOthers = Stage::None;
    m_workspace.open(path, file.utf8, options);
    m_opened.emplace_back(File{name, path}, isNamed);
}

Options Inputs::optionsFor(const QString& path) const
{
    Options options = m_options;
    // No check reads the SASS of a C++ file, and making it takes more than linear time.
    if (m_commandLine.command == Command::Check && !m_commandLine.wantsJson && isCppPath(path)) {
        options.lastStage = std::min(options.lastStage, Stage::Resources);
        options.lastStageOfOthers = std::min(options.lastStageOfOthers, Stage::Resources);
    }
    return options;
}

void Inputs::keepWanted()
{
    m_workspace.waitUntilAnalysed();
    const QString& wanted = m_commandLine.options.selectedKernel;
    for (const auto& [file, isNamed] : std::exchange(m_opened, {})) {
        const SnapshotPtr state = snapshot(file);
        const KernelState* selected = state->selected();
        const bool isWanted = selected && (wanted.isEmpty() || tilescope::isNamed(selected->plan->definition, wanted));
        const bool hasFindings = wanted.isEmpty() && state->analysis->cppDialect();
        if (isNamed && !state->analysis->helpers().empty())
            m_helperFiles.append(QDir::cleanPath(file.path));
        if (isWanted || hasFindings || (isNamed && (wanted.isEmpty() || m_commandLine.paths.size() == 1))) {
            m_files.push_back(file);
            continue;
        }
        for (const KernelState& kernel : state->kernels)
            m_otherKernels.append(kernel.plan->definition.name);
        m_workspace.close(file.path);
    }
}

// A macro or a helper is compiled only as part of a kernel.
void Inputs::addUsersOfHelpers()
{
    QMap<QString, QStringList> byRoot;
    for (const QString& path : std::as_const(m_helperFiles))
        byRoot[projectRootOf(path)].append(path);
    byRoot.remove({});
    for (const auto& [root, paths] : byRoot.asKeyValueRange()) {
        const ProjectIndexPtr index = indexProject(m_projects[root], {}, {}, {}).index;
        const UseGraph graph(index->project(), index->modules());
        for (const QString& path : paths) {
            for (const QString& user : graph.filesBuiltOn(path))
                addFile(nearbyPath(user), false);
        }
    }
    keepWanted();
}

void Inputs::checkOptions()
{
    const Options& options = m_commandLine.options;
    QStringList kernels = m_otherKernels;
    QStringList parameters;
    bool hasWanted = options.selectedKernel.isEmpty();
    for (const File& file : m_files) {
        for (const KernelState& kernel : snapshot(file)->kernels) {
            const KernelDefinition& definition = kernel.plan->definition;
            kernels.append(definition.name);
            if (options.selectedKernel.isEmpty() || isNamed(definition, options.selectedKernel)) {
                hasWanted = true;
                std::ranges::transform(definition.parameters, std::back_inserter(parameters), &Parameter::name);
            }
        }
    }
    parameters.removeDuplicates();
    if (m_hasMistake)
        return;
    if (!hasWanted)
        complain(tr("No kernel is named %1. The kernels are: %2")
                     .arg(options.selectedKernel, kernels.isEmpty() ? tr("none") : kernels.join(", ")));
    for (const QString& name : hasWanted ? options.arguments.keys() : QStringList()) {
        if (!parameters.contains(name))
            complain(tr("--set: no parameter is named %1. The parameters are: %2")
                         .arg(name, parameters.isEmpty() ? tr("none") : parameters.join(", ")));
    }
}

void Inputs::showProgress(const QString& text)
{
    if (m_console.showsProgress)
        m_console.err << "\r\033[K" << text << Qt::flush;
}

void Inputs::makeDryRuns()
{
    const std::span<const File> scripts(
        m_files.data(), m_commandLine.dryRun->script.isEmpty() ? m_files.size() : std::min<size_t>(m_files.size(), 1));
    int finished = 0;
    const auto connection = QObject::connect(
        &m_workspace, &Workspace::dryRunFinished, &m_workspace, [&](const QString& path, const DryRunOutcome& outcome) {
            showProgress({});
            m_hasFailedRun = m_hasFailedRun || outcome.failure;
            m_console.err << std::ranges::find(m_files, path, &File::path)->name << ": " << outcome.summary()
                          << Qt::endl;
            showProgress(tr("Dry-ran %1 of %2 files").arg(++finished).arg(scripts.size()));
        });
    for (const File& file : scripts)
        m_workspace.dryRun(file.path, *m_commandLine.dryRun);
    m_workspace.waitUntilSettled();
    QObject::disconnect(connection);
    for (const File& file : m_files)
        m_workspace.setOptions(file.path, optionsFor(file.path));
    m_workspace.waitUntilAnalysed();
}

void Inputs::checkCallNumber()
{
    qsizetype most = 1;
    for (const File& file : m_files) {
        for (const KernelState& kernel : snapshot(file)->kernels)
            most = std::max<qsizetype>(most, std::ssize(kernel.plan->invocations));
    }
    if (m_commandLine.options.invocation >= most)
        complain(tr("--call takes at most %1, since no kernel is called in more ways").arg(most));
}

bool Inputs::rewrite(const File& file, std::vector<TextEdit> edits)
{
    const TextFile onDisk = readTextFile(file.path);
    QByteArray text = snapshot(file)->text().bytes();
    if (onDisk.utf8 != text) {
        complain(tr("%1 has changed meanwhile, so nothing is written").arg(file.name));
        return false;
    }
    std::ranges::sort(edits, std::greater(), &TextEdit::range);
    for (const TextEdit& edit : edits)
        text.replace(edit.range.begin, edit.range.end - edit.range.begin, edit.text.toUtf8());
    if (const QString error = edits.empty() ? QString() : writeTextFile(file.path, text, onDisk.encoding);
        !error.isEmpty()) {
        complain(error);
        return false;
    }
    m_workspace.edit(file.path, text);
    m_workspace.markSaved(file.path);
    return true;
}

void Inputs::writeDirectives(const File& file)
{
    const SnapshotPtr state = snapshot(file);
    std::vector<TextEdit> edits;
    for (const KernelState& kernel : state->kernels) {
        const auto edit = kernel.plan->directiveForArguments(state->file());
        if (edit && (m_commandLine.options.selectedKernel.isEmpty() || &kernel == state->selected()))
            edits.push_back(*edit);
    }
    if (rewrite(file, edits))
        m_console.fail(tr("Directives written to %1: %2").arg(file.name, QString::number(edits.size())));
    settle();
}

void Inputs::applyFixes()
{
    for (const File& file : m_files) {
        const std::vector<TextEdit> edits = cures(*snapshot(file));
        if (!edits.empty() && rewrite(file, edits))
            m_console.err << tr("Fixes applied to %1: %2").arg(file.name, QString::number(edits.size())) << Qt::endl;
    }
    settle();
}

void Inputs::retarget(const QHash<QString, Target>& targets)
{
    for (const auto& [path, target] : targets.asKeyValueRange()) {
        Options options = optionsFor(path);
        options.target = target;
        m_workspace.setOptions(path, options);
    }
    settle();
}

void Inputs::settle()
{
    const auto connection = QObject::connect(&m_workspace, &Workspace::changed, &m_workspace, [this] {
        qsizetype done = 0;
        qsizetype all = 0;
        QString caller;
        for (const File& file : m_console.showsProgress ? m_files : std::vector<File>()) {
            for (const SnapshotPtr state = snapshot(file); const KernelState& kernel : state->kernels) {
                done += kernel.progress == Progress::Done ? 1 : 0;
                all += kernel.progress != Progress::Static || kernel.isBusy() ? 1 : 0;
                caller = caller.isEmpty() ? kernel.soughtIn : caller;
            }
        }
        const QString text = tr("Compiled %1 of %2 kernels").arg(done).arg(all);
        showProgress(caller.isEmpty() ? text
                                      : tr("%1; looking for calls in %2").arg(text, caller.section('/', -1).left(30)));
    });
    m_workspace.waitUntilSettled();
    QObject::disconnect(connection);
    showProgress({});
}

void Inputs::analyse()
{
    if (m_commandLine.dryRun)
        makeDryRuns();
    if (m_hasMistake && m_commandLine.command != CommandLine::Command::Check)
        return;
    settle();
    checkCallNumber();
}

} // namespace tilescope
