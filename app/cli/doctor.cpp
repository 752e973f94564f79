#include "app/cli/doctor.h"

#include "analysis/dialects/dialects.h"
#include "analysis/ide/explanations.h"
#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "app/cli/place.h"

#include <QDir>
#include <QEventLoop>

namespace tilescope {

Doctor::Doctor(Interpreter interpreter, ProbePool& pool)
    : m_interpreter(std::move(interpreter)), m_pool(pool), m_remote(RemoteHost::of(m_interpreter.host))
{
    add(true, "Tilescope", QStringLiteral(TILESCOPE_VERSION " (Qt %1)").arg(qVersion()));
    if (m_remote)
        add(true, tr("Host"), QStringLiteral("%1, %2").arg(m_remote->spec().name, m_remote->facts().system));
    examine(0);
}

void Doctor::add(bool isFine, const QString& name, const QString& text)
{
    m_rows.push_back({isFine ? Row::Verdict::Fine : Row::Verdict::Missing, name, text});
}

void Doctor::examine(size_t dialect)
{
    if (dialect == dialects().size()) {
        if (m_gpu.isSettled())
            finish();
        else
            connect(&m_gpu, &LocalGpu::settled, this, &Doctor::finish);
        return;
    }
    const QString name = dialects()[dialect]->name();
    m_request = m_pool.submit(m_interpreter, {name, probe::ListTools()}, [=, this](const probe::Event& event) {
        const auto* found = event.as<probe::Tools>();
        for (const probe::Tools::Tool& tool : found ? found->tools : probe::Tools().tools) {
            if (std::ranges::count(m_rows, tool.name, &Row::name) == 0)
                add(!tool.problem, tool.name, tool.problem.value_or(tool.version + ", " + tool.path));
        }
        // Few people use all the languages, so only the first counts as missing.
        if (const auto* failed = event.as<probe::Failed>())
            m_rows.push_back(
                {dialect == 0 ? Row::Verdict::Missing : Row::Verdict::Note, name, describeFailure(failed->failure)});
        if (event.as<probe::Done>()) {
            emit progressed();
            examine(dialect + 1);
        }
    });
}

void Doctor::finish()
{
    const auto note = [this](const QString& name, const QString& text) {
        m_rows.push_back({Row::Verdict::Note, name, text});
    };
    if (const std::optional<Target>& gpu = m_remote ? m_remote->facts().gpu : m_gpu.target())
        add(true, "GPU", gpu->gpu + ", " + gpu->shortName());
    else
        note("GPU", tr("none found; none is needed, and the default target is %1").arg(defaultTarget().shortName()));
    for (const auto& [name, lack] : {std::pair{"cuda-gdb", tr("not found; only debugging on a GPU needs it")},
                                     {"ncu", tr("not found; a profile on a GPU then uses clock stamps")},
                                     {"compute-sanitizer", tr("not found; only --sanitize needs it")}}) {
        // The others are sought from inside a run, which has the project's variables.
        const auto variables = qstrcmp(name, "cuda-gdb") == 0 ? QMap<QString, QString>() : m_interpreter.environment;
        const QString path =
            m_remote ? m_remote->findProgram(name) : findCudaTool(name, m_interpreter.python, variables);
        path.isEmpty() ? note(name, lack) : add(true, name, path);
    }
    if (QFileInfo(windowProgram()).isExecutable())
        add(true, tr("Window"), windowProgram());
    else
        note(tr("Window"), tr("not built; the commands work without it"));
    if (m_remote ? m_remote->facts().canConfine : Compiler::canConfine())
        add(true, tr("Confinement"), tr("compiles and dry runs write only to scratch space, and have no network"));
    else
        note(tr("Confinement"), tr("this kernel has no Landlock, so only Python's own writes and connections are "
                                   "refused, and scripts are dry-run only when asked"));
    note(tr("Settings"), configFolder());
    note(tr("Cache"), cacheFolder());
    if (m_remote)
        note(tr("Copies"), m_remote->spec().name + ':' + m_remote->placeOf({}));
    m_isDone = true;
    emit progressed();
}

ExitStatus runDoctor(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    using Verdict = Doctor::Row::Verdict;
    const ProjectPtr project = readProject(projectFolderOf(QDir::currentPath()), true);
    const std::optional<HostSpec> host = resolveHost(namedHost(commandLine), project.get());
    if (const QString error = host ? reachHost(*host) : QString(); !error.isEmpty())
        return console.fail(error);
    const ProjectPtr obeyed = readProject(project->root, isTrusted(project->root));
    const QString python =
        host ? host->python
             : findInterpreter(preferredPython(commandLine.options, *obeyed), QDir::currentPath(), trustedFolders());
    const Doctor doctor({.python = python, .environment = obeyed->environment, .host = host}, compiler.pool());
    for (QEventLoop loop; !doctor.isDone();)
        loop.processEvents(QEventLoop::WaitForMoreEvents);

    QList<QStringList> rows;
    for (const auto& [verdict, name, text] : doctor.rows())
        rows.append({verdict == Verdict::Fine ? "ok" : verdict == Verdict::Missing ? "MISSING" : "-", name, text});
    printTable(console.out, rows);
    if (const QString nearby = findInterpreter(preferredPython(commandLine.options, *project), QDir::currentPath());
        !host && nearby != python)
        console.out << '\n'
                    << nearby
                    << " was not started, since its folder is not trusted. Name it with --python, or use tilescope "
                       "trust.\n";
    // Status 1 is for kernels with errors; a report of what is missing is a success.
    if (std::ranges::count(doctor.rows(), Verdict::Missing, &Doctor::Row::verdict) > 0)
        console.out << "\nStatic hints work without any of these. A compile goes as far as the tools found allow.\n";
    return ExitFine;
}

} // namespace tilescope
