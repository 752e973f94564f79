#include "debugger/launch/run.h"

#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/storage/save_file.h"
#include "app/cli/baseline_texts.h"
#include "app/cli/commands.h"
#include "app/cli/place.h"
#include "app/cli/text_report.h"
#include "debugger/launch/run_settings.h"

#include <QCoreApplication>
#include <QEventLoop>
#include <QFileInfo>
#include <QJsonDocument>

namespace tilescope {
namespace {

class RunText {
    Q_DECLARE_TR_FUNCTIONS(Run)
};

/// Has the settings name the simulator, or the work on a GPU. Returns why, if neither can be had.
QString chooseEngine(const CommandLine& commandLine, const Project& project, LaunchSettings& settings)
{
    const bool isProfile = commandLine.command == CommandLine::Command::Profile;
    const bool needsSimulator = !commandLine.blocks.empty() || commandLine.options.target || commandLine.sample;
    const bool needsGpu = commandLine.place == "gpu" || commandLine.needsGpu;
    if (needsGpu && needsSimulator)
        return RunText::tr("--blocks, --sample and --target are for the simulator.");
    if (needsGpu && commandLine.place == "simulator")
        return RunText::tr("Benchmarks, --sanitize, --kernel, --launch and --stamps need a GPU.");
    const Machine machine =
        chooseMachine(commandLine, project, commandLine.place != "simulator" && !needsSimulator, settings);
    if (!machine.error.isEmpty())
        return machine.error;
    if (machine.hasGpu) {
        settings.gpu = commandLine.gpu;
        return {};
    }
    if (needsGpu)
        return commandLine.needsGpu
                   ? RunText::tr("That needs a GPU, and there is none. --on names a host that has one.")
                   : RunText::tr("This machine has no GPU. Use --on simulator.");
    const std::optional<Target>& chosen = commandLine.options.target;
    settings.simulation = {chosen ? *chosen : simulatedTarget(settings.script, project), commandLine.blocks};
    settings.simulation->counts = isProfile || !commandLine.report.isEmpty();
    settings.simulation->profiling = isProfile ? std::optional(Profiling{commandLine.sample}) : std::nullopt;
    return {};
}

ExitStatus present(const RunReport& report, const CommandLine& commandLine, const Console& console)
{
    if (!report.refusal.isEmpty())
        return console.fail(report.summary());
    if (commandLine.command != CommandLine::Command::Run || !report.isSimulated)
        console.out << report.profileText(nearbyPath) << Qt::flush;
    console.err << report.toText(nearbyPath);
    console.err.flush();
    const QString error = commandLine.report.isEmpty()
                              ? QString()
                              : saveFile(commandLine.report, QJsonDocument(report.toJson(nearbyPath)).toJson());
    return error.isEmpty() ? static_cast<ExitStatus>(report.exitStatus()) : console.fail(error);
}

} // namespace

ExitStatus runScript(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    if (const QFileInfo report(commandLine.report);
        !commandLine.report.isEmpty() && (report.isDir() || !QFileInfo(report.absolutePath()).isWritable()))
        return console.fail(RunText::tr("Cannot write the report to %1.").arg(commandLine.report));
    if (!commandLine.imported.isEmpty())
        return present(importProfile(commandLine, compiler, console), commandLine, console);

    LaunchSettings settings = commandLine.launch;
    const QFileInfo home(settings.module.isEmpty() ? settings.script : settings.workingFolder);
    const ProjectPtr project = readProject(projectFolderOf(home.absoluteFilePath()), true);
    if (complainsOf(*project, console))
        return ExitBadUsage;
    settings.ignoredCodes = commandLine.options.ignoredCodes;
    addProject(settings, *project);
    settings.python = preferredPython(commandLine.options, *project);
    if (const QString error = chooseEngine(commandLine, *project, settings); !error.isEmpty())
        return console.fail(error);
    if (!commandLine.baseline.isEmpty()) {
        const BaselineTexts baseline =
            readBaseline(commandLine.baseline, settings.script, home.isDir() ? home.filePath() : home.absolutePath());
        if (!baseline.error.isEmpty())
            return console.fail(baseline.error);
        if (baseline.texts.isEmpty())
            console.fail(RunText::tr("No file has changed since %1, so the text is compared with itself.")
                             .arg(commandLine.baseline));
        settings.gpu->baseline = baseline.texts;
    }

    Run run;
    if (const QString error = run.start(settings, true); !error.isEmpty())
        return console.fail(error);
    QEventLoop waiting;
    QSet<QString> announced;
    QObject::connect(&run, &Run::ended, &waiting, &QEventLoop::quit);
    QObject::connect(&run, &Run::printed, &waiting, [&console](const QString& text) { console.fail(text.trimmed()); });
    QObject::connect(&run, &Run::progressed, &waiting, [&] {
        const auto& launch = run.running();
        const QString key = launch ? launch->context.symbol + QString::number(launch->blocks) : QString();
        if (launch && isTooLarge(*launch) && !announced.contains(key)) {
            announced.insert(key);
            console.fail(
                RunText::tr("%1. Use smaller sizes, or choose a few blocks with --blocks 0-3. Ctrl+C stops it.")
                    .arg(describeRunning(*launch)));
        }
    });
    // An interrupt is for the script, and what has been found by then is still reported.
    run.passInterruptsOn([&waiting] { waiting.exec(); });

    if (settings.host)
        console.err << RunText::tr("Any files that the script wrote are on %1, in %2")
                           .arg(settings.host->name,
                                hostOf(settings.host).placeOf(QFileInfo(settings.workingFolder).absoluteFilePath()))
                    << Qt::endl;
    return present(run.report(), commandLine, console);
}

} // namespace tilescope
