#include "app/cli/commands.h"

#include <QCoreApplication>
#include <QFile>

#include <csignal>
#include <unistd.h>

using namespace tilescope;

int main(int argc, char** argv)
{
    std::signal(SIGXFSZ, SIG_IGN);                            // so that a write past a size limit fails like any other
    const std::vector<char*> original(argv, argv + argc + 1); // Qt takes its own options out of argv
    const QCoreApplication application(argc, argv);
    QTextStream out(stdout);
    QTextStream err(stderr);
    const Console console{out, err, isatty(STDERR_FILENO) != 0};

    const CommandLine commandLine = parseCommandLine(QCoreApplication::arguments().mid(1));
    if (commandLine.command == CommandLine::Command::Window && !commandLine.exitNow) {
        execv(QFile::encodeName(windowProgram()).constData(), original.data());
        return console.fail(
            QCoreApplication::translate("Main", "Cannot start the window, %1. Without it, use: tilescope inspect FILE")
                .arg(windowProgram()));
    }
    Compiler compiler;
    return runCommand(commandLine, compiler, console);
}
