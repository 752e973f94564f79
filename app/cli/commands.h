#pragma once

#include "analysis/ide/run_report.h"
#include "analysis/runtime/workspace/workspace.h"
#include "app/cli/command_line.h"

#include <QTextStream>

namespace tilescope {

struct Console {
    QTextStream& out;
    QTextStream& err;
    bool showsProgress = false; ///< `err` is a terminal.

    /// Prints `tilescope: message` and returns `status`.
    ExitStatus fail(const QString& message, ExitStatus status = ExitBadUsage) const;
};

/// Runs any command but the window.
ExitStatus runCommand(const CommandLine& commandLine, Compiler& compiler, const Console& console);

// analyse.cpp
ExitStatus runInspect(const CommandLine& commandLine, Compiler& compiler, const Console& console);

// check.cpp
ExitStatus runCheck(const CommandLine& commandLine, Compiler& compiler, const Console& console);

// kernels.cpp
ExitStatus runKernels(const CommandLine& commandLine, const Console& console);

// layout.cpp
ExitStatus runLayout(const CommandLine& commandLine, Compiler& compiler, const Console& console);

// run.cpp
ExitStatus runScript(const CommandLine& commandLine, Compiler& compiler, const Console& console);

// sweep.cpp
ExitStatus runSweep(CommandLine commandLine, Compiler& compiler, const Console& console);

// import_profile.cpp
RunReport importProfile(CommandLine commandLine, Compiler& compiler, const Console& console);

// debug.cpp
ExitStatus runDebug(const CommandLine& commandLine, const Console& console);
ExitStatus runGdbCommands(const Console& console);

// serve.cpp
ExitStatus runDap();
ExitStatus runLsp(Compiler& compiler);

// doctor.cpp
ExitStatus runDoctor(const CommandLine& commandLine, Compiler& compiler, const Console& console);

// targets.cpp
ExitStatus runTargets(const CommandLine& commandLine, const Console& console);

/// Prints the mistakes in its settings. Returns whether there are any.
bool complainsOf(const Project& project, const Console& console);

/// Where the window's program would be.
QString windowProgram();

/// Pads the cells of each column to one width.
void printTable(QTextStream& out, const QList<QStringList>& rows);

} // namespace tilescope
