#include "analysis/runtime/storage/save_file.h"
#include "app/cli/commands.h"
#include "debugger/gdb/gdb_setup.h"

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
    const LaunchSettings& settings = commandLine.launch;
    const QTemporaryDir reports(QDir::tempPath() + "/tilescope-XXXXXX");
    PreparedLaunch launch = prepareLaunch(settings, reports.path(), true);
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

    // In a file, a line break in the user's text would start another command. Only `commands` needs one.
    QStringList options{"--quiet"};
    for (const QString& command : commonGdbSettings(settings) + QStringList{"source " + installGdbScript().path})
        options += {"-iex", command};
    QStringList commands;
    if (settings.breaksOnLaunch)
        commands = {"catch signal SIGWINCH",           "commands", "silent",
                    "source " + launch.launchCommands, "continue", "end"};
    const QString script = reports.filePath("commands.gdb");
    if (const QString error = saveFile(script, (commands.join('\n') + '\n').toUtf8()); !error.isEmpty())
        return console.fail(error);

    const Process gdb(Host::local(),
                      {launch.gdb, options + QStringList{"-ix", script, "--args", launch.program} + launch.arguments,
                       launch.workingFolder, launch.environment, ProcessSpec::Streams::Ours});
    Exit exit;
    QObject::connect(&gdb, &Process::ended, &waiting, [&](const Exit& how) {
        exit = how;
        waiting.quit();
    });
    // Ctrl+C is for the prompt.
    const auto previous = std::signal(SIGINT, SIG_IGN);
    waiting.exec();
    std::signal(SIGINT, previous);
    if (exit.way == Exit::Way::NotStarted)
        return console.fail(exit.describe(launch.gdb));
    return exit.way == Exit::Way::Returned && exit.code == 0 ? ExitFine : ExitKernelErrors;
}

} // namespace tilescope
