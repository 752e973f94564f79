#include "app/cli/commands.h"

#include "analysis/runtime/storage/trust.h"

#include <QCoreApplication>
#include <QDir>
#include <QFileInfo>

namespace tilescope {
namespace {

ExitStatus runTrust(const CommandLine& commandLine, const Console& console)
{
    const auto text = [](const char* source) { return QCoreApplication::translate("Trust", source); };
    for (const QString& folder : commandLine.paths.isEmpty() ? trustedFolders() : QStringList())
        console.out << folder << '\n';
    for (const QString& folder : commandLine.paths) {
        if (!commandLine.removes && !QFileInfo(folder).isDir())
            return console.fail(text(QT_TRANSLATE_NOOP("Trust", "%1 is not a folder")).arg(folder));
        if (const QString error = setTrusted(folder, !commandLine.removes); !error.isEmpty())
            return console.fail(error);
        const char* outcome = !commandLine.removes ? QT_TRANSLATE_NOOP("Trust", "Trusted %1 and its subfolders")
                              : isTrusted(folder)
                                  ? QT_TRANSLATE_NOOP("Trust", "%1 is still trusted through a folder above it")
                                  : QT_TRANSLATE_NOOP("Trust", "%1 is not trusted");
        console.out << text(outcome).arg(QFileInfo(folder).absoluteFilePath()) << '\n';
    }
    return ExitFine;
}

ExitStatus dispatch(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    if (commandLine.exitNow) {
        (*commandLine.exitNow == ExitFine ? console.out : console.err) << commandLine.message;
        return *commandLine.exitNow;
    }
    // Whoever names files to compile also chooses the folder to do it from.
    compiler.configure(commandLine.timeLimit, !commandLine.paths.isEmpty());
    switch (commandLine.command) {
    case CommandLine::Command::Inspect:
        return runInspect(commandLine, compiler, console);
    case CommandLine::Command::Check:
        return runCheck(commandLine, compiler, console);
    case CommandLine::Command::Layout:
        return runLayout(commandLine, compiler, console);
    case CommandLine::Command::Kernels:
        return runKernels(commandLine, console);
    case CommandLine::Command::Run:
    case CommandLine::Command::Profile:
    case CommandLine::Command::Benchmark:
        return runScript(commandLine, compiler, console);
    case CommandLine::Command::Sweep:
        return runSweep(commandLine, compiler, console);
    case CommandLine::Command::Debug:
        return runDebug(commandLine, console);
    case CommandLine::Command::GdbCommands:
        return runGdbCommands(console);
    case CommandLine::Command::Dap:
        return runDap();
    case CommandLine::Command::Lsp:
        return runLsp(compiler);
    case CommandLine::Command::Targets:
        return runTargets(commandLine, console);
    case CommandLine::Command::Doctor:
        return runDoctor(commandLine, compiler, console);
    case CommandLine::Command::Trust:
        return runTrust(commandLine, console);
    case CommandLine::Command::Window:
        break;
    }
    return ExitBadUsage;
}

} // namespace

ExitStatus Console::fail(const QString& message, ExitStatus status) const
{
    err << "tilescope: " << message << Qt::endl;
    return status;
}

ExitStatus runCommand(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    const ExitStatus status = dispatch(commandLine, compiler, console);
    console.out.flush();
    if (console.out.status() == QTextStream::Ok)
        return status;
    return console.fail(QCoreApplication::translate("Main", "Cannot write the output: %1")
                            .arg(console.out.device() ? console.out.device()->errorString() : QString()));
}

bool complainsOf(const Project& project, const Console& console)
{
    for (const auto& [line, message] : project.problems)
        console.fail(QStringLiteral("%1:%2: %3")
                         .arg(QDir::current().relativeFilePath(project.file), QString::number(line), message));
    return !project.problems.empty();
}

QString windowProgram()
{
    return QCoreApplication::applicationDirPath() + "/tilescope-gui";
}

void printTable(QTextStream& out, const QList<QStringList>& rows)
{
    QList<qsizetype> widths;
    for (const QStringList& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (qsizetype i = 0; i + 1 < row.size(); ++i)
            widths[i] = std::max(widths[i], row[i].size());
    }
    for (const QStringList& row : rows) {
        for (qsizetype i = 0; i < row.size(); ++i)
            out << (i + 1 < row.size() ? row[i].leftJustified(widths[i] + 2) : row[i]);
        out << '\n';
    }
}

} // namespace tilescope
