#include "analysis/dialects/dialects.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "app/cli/commands.h"

#include <QCoreApplication>
#include <QDir>
#include <QEventLoop>
#include <QJsonArray>

namespace tilescope {
namespace {

class Doctor {
    Q_DECLARE_TR_FUNCTIONS(Doctor)

public:
    Doctor(const QString& python, ProbePool& pool)
    {
        const LocalGpu gpu;
        add(true, "Tilescope", QStringLiteral(TILESCOPE_VERSION " (Qt %1)").arg(qVersion()));
        for (const Dialect* dialect : dialects())
            examine(*dialect, python, pool);
        for (QEventLoop loop; !gpu.isSettled();)
            loop.processEvents(QEventLoop::WaitForMoreEvents);

        const auto note = [this](const QString& name, const QString& text) { rows.append({"-", name, text}); };
        if (gpu.target())
            add(true, tr("GPU"), gpu.target()->gpu + ", " + gpu.target()->shortName());
        else
            note(tr("GPU"),
                 tr("none found; none is needed, and the default target is %1").arg(defaultTarget().shortName()));
        if (const QString debugger = findCudaGdb(); !debugger.isEmpty())
            add(true, "cuda-gdb", debugger);
        else
            note("cuda-gdb", tr("not found; only debugging needs it"));
        if (QFileInfo(windowProgram()).isExecutable())
            add(true, tr("Window"), windowProgram());
        else
            note(tr("Window"), tr("not built; the commands work without it"));
        if (Compiler::canConfine())
            add(true, tr("Confinement"), tr("compiles and dry runs write only to scratch space, and have no network"));
        else
            note(tr("Confinement"), tr("this kernel has no Landlock, so only Python's own writes and connections are "
                                       "refused, and scripts are dry-run only when asked"));
        note(tr("Settings"), configFolder());
        note(tr("Cache"), cacheFolder());
    }

    QList<QStringList> rows;
    bool isHealthy = true;

private:
    void add(bool isFine, const QString& name, const QString& text)
    {
        rows.append({isFine ? tr("ok") : tr("MISSING"), name, text});
        isHealthy = isHealthy && isFine;
    }

    void examine(const Dialect& dialect, const QString& python, ProbePool& pool)
    {
        QEventLoop loop;
        pool.submit({python}, {dialect.name(), probe::ListTools()}, [&](const probe::Event& event) {
            const auto* found = event.as<probe::Tools>();
            for (const probe::Tools::Tool& tool : found ? found->tools : probe::Tools().tools) {
                if (std::ranges::none_of(rows, [&](const QStringList& row) { return row[1] == tool.name; }))
                    add(!tool.problem, tool.name, tool.problem.value_or(tool.version + ", " + tool.path));
            }
            // Few people use all the languages, so only the first counts as missing.
            const auto* failed = event.as<probe::Failed>();
            if (failed && &dialect != dialects().front())
                rows.append({"-", dialect.name(), describeFailure(failed->failure)});
            else if (failed)
                add(false, dialect.name(), describeFailure(failed->failure));
            else if (event.as<probe::Done>())
                loop.quit();
        });
        loop.exec();
    }
};

} // namespace

ExitStatus runDoctor(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    const QString python = findInterpreter(commandLine.options.python, QDir::currentPath(), trustedFolders());
    const Doctor doctor(python, compiler.pool());
    printTable(console.out, doctor.rows);
    if (const QString nearby = findInterpreter(commandLine.options.python, QDir::currentPath()); nearby != python)
        console.out << '\n'
                    << Doctor::tr("%1 was not started, since its folder is not trusted. Name it with --python, or use "
                                  "tilescope trust.")
                           .arg(nearby)
                    << '\n';
    // Status 1 is for kernels with errors; a report of what is missing is a success.
    if (!doctor.isHealthy)
        console.out << '\n'
                    << Doctor::tr(
                           "Static hints work without any of these. A compile goes as far as the tools found allow.")
                    << '\n';
    return ExitFine;
}

} // namespace tilescope
