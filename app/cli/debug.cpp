#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/hosts/own_streams.h"
#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/storage/save_file.h"
#include "app/cli/commands.h"
#include "app/cli/place.h"
#include "debugger/gdb/gdb_setup.h"
#include "debugger/launch/delivery.h"
#include "debugger/launch/run_settings.h"

#include <QCoreApplication>
#include <QDir>
#include <QEventLoop>
#include <QTemporaryDir>

#include <csignal>

namespace tilescope {

ExitStatus runGdbCommands(const Console& console)
{
    const GdbScript script = installGdbScript();
    if (!script.error.isEmpty())
        return console.fail(script.error);
    console.out << script.path << '\n';
    return ExitFine;
}

ExitStatus runDebug(const CommandLine& commandLine, const Console& console)
{
    LaunchSettings settings = commandLine.launch;
    if (commandLine.place == "simulator")
        return console.fail(QCoreApplication::translate(
            "Debug", "This prompt is cuda-gdb's. To debug on the simulator, use the window or an editor."));
    const ProjectPtr project = readProject(projectFolderOf(subjectOf(settings)), true);
    if (const QString error = chooseMachine(commandLine, *project, false, settings).error; !error.isEmpty())
        return console.fail(error);
    settings.python = preferredPython(commandLine.options, *project);
    settings.prefersOwnModules = settings.module == "pytest";
    addProject(settings, *project);
    const QString tvmCommands = installGdbScript().path;
    const QTemporaryDir reports(QDir::tempPath() + "/tilescope-XXXXXX");
    // In a file, a line break in the user's text would start another command. Only `commands` needs one.
    const QString script = reports.filePath("commands.gdb");
    const QString breaks = "catch signal SIGWINCH\ncommands\nsilent\nsource "
                           + hostOf(settings.host).placeOf(launchCommandsIn(reports.path())) + "\ncontinue\nend\n";
    if (const QString error = saveFile(script, settings.breaksOnLaunch ? breaks.toUtf8() : "\n"); !error.isEmpty())
        return console.fail(error);
    PreparedLaunch launch = awaitLaunch(settings, {reports.path(), true, {}, {QFileInfo(tvmCommands).path()}});
    if (!launch.error.isEmpty())
        return console.fail(launch.error);
    for (const QString& notice : launch.notices)
        console.fail(notice);

    QEventLoop waiting;
    resolveShim(launch, &waiting, [&](const PreparedLaunch& resolved) {
        launch.program = resolved.program;
        QMetaObject::invokeMethod(&waiting, &QEventLoop::quit, Qt::QueuedConnection);
    });
    waiting.exec();

    QStringList options{"--quiet"};
    for (const QString& command :
         commonGdbSettings(settings) + QStringList{"source " + launch.host->placeOf(tvmCommands)})
        options += {"-iex", command};
    ProcessSpec spec =
        launch.specFor(launch.gdb, options + QStringList{"-ix", launch.host->placeOf(script), "--args", launch.program}
                                       + launch.arguments);
    spec.streams = ProcessSpec::Streams::Ours;
    const Process gdb(*launch.host, spec);
    Exit exit;
    QObject::connect(&gdb, &Process::ended, &waiting, [&](const Exit& how) {
        exit = how;
        waiting.quit();
    });
    // Ctrl+C is for the prompt.
    const auto passOn = [&](int number) {
        if (settings.host)
            gdb.signalGroup(number);
        else if (number == SIGTERM) // one that is here shares our terminal, and has had any Ctrl+C
            gdb.signal(number);
    };
    catchInterrupts(passOn, [&waiting] { waiting.exec(); });
    if (exit.way == Exit::Way::NotStarted || exit.way == Exit::Way::Lost)
        return console.fail(exit.describe(launch.gdb));
    return exit.way == Exit::Way::Returned && exit.code == 0 ? ExitFine : ExitKernelErrors;
}

} // namespace tilescope
