#include "debugger/launch/run.h"

#include "analysis/runtime/storage/save_file.h"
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

} // namespace

ExitStatus runScript(const CommandLine& commandLine, const Console& console)
{
    LaunchSettings settings = commandLine.launch;
    const QFileInfo home(settings.module.isEmpty() ? settings.script : settings.workingFolder);
    const ProjectPtr project = readProject(projectFolderOf(home.absoluteFilePath()), true);
    if (complainsOf(*project, console))
        return ExitBadUsage;
    settings.ignoredCodes = commandLine.options.ignoredCodes;
    addProject(settings, *project);
    if (commandLine.options.isPythonUsual && !project->python.isEmpty())
        settings.python = project->python;

    const bool isProfile = commandLine.command == CommandLine::Command::Profile;
    const bool needsSimulator = isProfile || !commandLine.blocks.empty() || commandLine.options.target;
    if (commandLine.place == "gpu" && needsSimulator)
        return console.fail(RunText::tr("--blocks and --target are for the simulator."));
    const Machine machine =
        chooseMachine(commandLine, *project, commandLine.place != "simulator" && !needsSimulator, settings);
    if (!machine.error.isEmpty())
        return console.fail(machine.error);
    if (!machine.hasGpu) {
        if (commandLine.place == "gpu")
            return console.fail(RunText::tr("This machine has no GPU. Use --on simulator."));
        const std::optional<Target>& chosen = commandLine.options.target;
        settings.simulation = {chosen ? *chosen : simulatedTarget(settings.script, *project), commandLine.blocks};
        settings.simulation->counts = isProfile || !commandLine.report.isEmpty();
        settings.simulation->profiling = isProfile ? std::optional(Profiling{commandLine.sample}) : std::nullopt;
    }
    if (const QFileInfo report(commandLine.report);
        !commandLine.report.isEmpty() && (report.isDir() || !QFileInfo(report.absolutePath()).isWritable()))
        return console.fail(RunText::tr("Cannot write the report to %1.").arg(commandLine.report));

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

    if (isProfile)
        console.out << run.report().profileText(nearbyPath) << Qt::flush;
    console.err << run.report().toText(nearbyPath);
    console.err.flush();
    const QString error = commandLine.report.isEmpty()
                              ? QString()
                              : saveFile(commandLine.report, QJsonDocument(run.report().toJson(nearbyPath)).toJson());
    return error.isEmpty() ? static_cast<ExitStatus>(run.report().exitStatus()) : console.fail(error);
}

} // namespace tilescope
