#include "tests/support/support.h"

#include "analysis/ide/diagnostics.h"
#include "analysis/ide/hints.h"
#include "app/cli/commands.h"

#include <QDir>
#include <QTemporaryDir>

namespace tilescope::test {
namespace {

std::vector<std::function<QObject*()>>& registry()
{
    static std::vector<std::function<QObject*()>> tests;
    return tests;
}

} // namespace

bool registerTest(QObject* (*create)()) noexcept
{
    registry().emplace_back(create);
    return true;
}

const std::vector<std::function<QObject*()>>& registeredTests()
{
    return registry();
}

QString sourcePath(const QString& relative)
{
    return qEnvironmentVariable("TILESCOPE_SOURCE_DIR", TILESCOPE_SOURCE_DIR) + '/' + relative;
}

QByteArray readFile(const QString& path)
{
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        qFatal("Cannot read %s", qPrintable(path));
    return file.readAll();
}

QByteArray statusOf(qint64 pid)
{
    QFile file(QStringLiteral("/proc/%1/status").arg(pid));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QString writeFile(const QString& relative, const QByteArray& bytes)
{
    static const QTemporaryDir scratch;
    QString path = scratch.filePath(relative);
    QDir().mkpath(QFileInfo(path).path());
    QFile file(path);
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
        qFatal("Cannot write %s", qPrintable(path));
    return path;
}

QString writeProgram(const QString& relative, const QByteArray& shellCommands)
{
    QString path = writeFile(relative, "#!/bin/sh\n" + shellCommands + '\n');
    QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    return path;
}

QString python()
{
    return qEnvironmentVariable("TILESCOPE_TEST_PYTHON", sourcePath(".venv/bin/python"));
}

QString replayingPython()
{
    static const QString wrapper =
        writeProgram("pythons/replaying", "exec '" + python().toUtf8() + "' '"
                                              + sourcePath("tests/support/replay.py").toUtf8() + "' \"$@\"");
    return wrapper;
}

QString wrappedPython(const QString& name, const QByteArray& shellCommands, const QByteArray& flags)
{
    return writeProgram("pythons/" + name, shellCommands + "\nexec '" + python().toUtf8() + "' " + flags + " \"$@\"");
}

Compiler& compiler()
{
    static auto* shared = new Compiler(QCoreApplication::instance());
    return *shared;
}

Options compiling(const QString& target, Stage lastStage)
{
    Options options;
    options.mayRun = true;
    options.python = replayingPython();
    options.target = target.isEmpty() ? std::nullopt : std::optional(parseTarget(target).target);
    options.lastStage = options.lastStageOfOthers = lastStage;
    return options;
}

Options reallyCompiling(const QString& target, Stage lastStage)
{
    Options options = compiling(target, lastStage);
    options.python = python();
    return options;
}

SnapshotPtr analyse(const QString& path, const QByteArray& text, const Options& options)
{
    Workspace workspace(compiler());
    workspace.open(path, text, options);
    workspace.waitUntilSettled();
    return workspace.snapshot(path);
}

SnapshotPtr analyseStatically(const QByteArray& text, const Options& options)
{
    return analyse("/nowhere/kernel.py", text, options);
}

int lineOf(const QByteArray& text, const QByteArray& needle)
{
    const qsizetype at = text.indexOf(needle);
    if (at < 0)
        qFatal("The text has no %s", needle.constData());
    return SourceText(text).lineAt(static_cast<int>(at));
}

QString hintOn(const Snapshot& snapshot, const QByteArray& needle)
{
    const int line = lineOf(snapshot.text().bytes(), needle);
    QStringList labels;
    for (const Hint& hint : hints(snapshot)) {
        if (snapshot.text().lineAt(hint.offset) == line)
            labels.append(hint.label + (hint.isStale ? " (stale)" : ""));
    }
    return labels.join("; ");
}

QStringList problemsOf(const Snapshot& snapshot)
{
    QStringList problems;
    for (const Diagnostic& diagnostic : diagnostics(snapshot)) {
        const Position at = snapshot.text().positionAt(diagnostic.range.begin);
        if (diagnostic.code != codes::assumedTarget)
            problems.append(QStringLiteral("%1:%2 %3 %4")
                                .arg(at.line)
                                .arg(at.column)
                                .arg(severityName(diagnostic.severity), diagnostic.code));
    }
    return problems;
}

QString argumentsOf(const Snapshot& snapshot)
{
    QStringList parts;
    const KernelPlan& plan = *snapshot.selected()->plan;
    for (const Argument& argument : plan.arguments)
        parts.append(argument.name + '=' + plan.valueOf(argument) + ':' + originName(argument.origin));
    return parts.join(' ');
}

Outcome command(const QStringList& arguments)
{
    Outcome outcome;
    QTextStream out(&outcome.out);
    QTextStream err(&outcome.err);
    outcome.status = runCommand(parseCommandLine(arguments), compiler(), {out, err});
    compiler().configure();
    return outcome;
}

Outcome program(const QStringList& arguments)
{
    QProcess process;
    process.start(QCoreApplication::applicationDirPath() + "/tilescope", arguments);
    const bool hasExited = process.waitForFinished(patience) && process.exitStatus() == QProcess::NormalExit;
    return {hasExited ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardOutput()),
            QString::fromUtf8(process.readAllStandardError())};
}

} // namespace tilescope::test
