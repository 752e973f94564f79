#include "app/cli/inputs.h"

#include "analysis/workspace/text_file.h"

#include <QDir>

namespace tilescope {

Inputs::Inputs(const CommandLine& commandLine, Compiler& compiler, const Console& console)
    : m_commandLine(commandLine), m_console(console), m_workspace(compiler)
{
    for (const QString& path : commandLine.paths) {
        if (commandLine.command == CommandLine::Command::Check && QFileInfo(path).isDir())
            addFolder(path);
        else
            addFile(path, true);
    }
    checkOptions();
}

void Inputs::complain(const QString& message)
{
    m_console.fail(message);
    m_hasMistake = true;
}

void Inputs::addFolder(const QString& folder)
{
    for (const QFileInfo& entry : QDir(folder).entryInfoList(
             {"*.py"}, QDir::Files | QDir::AllDirs | QDir::NoDotAndDotDot, QDir::Name | QDir::DirsLast)) {
        const QString name = QDir::cleanPath(entry.filePath());
        if (!entry.isDir())
            addFile(name, false);
        else if (!entry.isSymLink() && entry.fileName() != "site-packages" && !QFile::exists(name + "/pyvenv.cfg"))
            addFolder(name);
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
    m_workspace.open(path, file.utf8, m_commandLine.options);
    const KernelState* selected = m_workspace.snapshot(path)->selected();
    const QString& wanted = m_commandLine.options.selectedKernel;
    const bool isWanted = selected && (wanted.isEmpty() || tilescope::isNamed(selected->plan->definition, wanted));
    if (isWanted || (isNamed && (wanted.isEmpty() || m_commandLine.paths.size() == 1)))
        m_files.push_back({name, path});
    else
        m_workspace.close(path);
}

void Inputs::checkOptions()
{
    const Options& options = m_commandLine.options;
    QStringList kernels;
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

void Inputs::analyse()
{
    const auto connection = QObject::connect(&m_workspace, &Workspace::changed, &m_workspace, [this] {
        qsizetype done = 0;
        qsizetype all = 0;
        for (const File& file : m_files) {
            const SnapshotPtr state = snapshot(file);
            done += std::ranges::count(state->kernels, Progress::Done, &KernelState::progress);
            all += std::ranges::count_if(state->kernels,
                                         [](const KernelState& kernel) { return kernel.progress != Progress::Static; });
        }
        showProgress(tr("Compiled %1 of %2 kernels").arg(done).arg(all));
    });
    m_workspace.waitUntilSettled();
    QObject::disconnect(connection);
    showProgress({});
}

} // namespace tilescope
