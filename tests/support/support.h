#pragma once

#include "analysis/runtime/workspace/workspace.h"

#include <QTest>

#include <csignal>
#include <functional>

#include <sys/resource.h>

namespace tilescope::test {

/// Adds a Qt Test class to the program.
#define TILESCOPE_TEST(Class) const bool is##Class##Registered = registerTest(makeTest<Class>);
template<typename Class>
QObject* makeTest()
{
    return new Class;
}
bool registerTest(QObject* (*create)()) noexcept;
const std::vector<std::function<QObject*()>>& registeredTests();

/// Long enough for a compile on a busy machine. Nothing is expected to take this long.
inline constexpr int patience = 240'000;

inline constexpr auto imports = "import tilelang\nimport tilelang.language as T\n";

QString sourcePath(const QString& relative);
/// A file that is not there ends the test run.
QByteArray readFile(const QString& path);
/// Empty once the process has gone.
QByteArray statusOf(qint64 pid);
/// Into a folder that lasts for the test run. Returns the absolute path.
QString writeFile(const QString& relative, const QByteArray& bytes);
QString writeProgram(const QString& relative, const QByteArray& shellCommands);

/// Runs `work` while no file can grow past `room` bytes.
auto onFullDisk(rlim_t room, const auto& work)
{
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{room, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    const auto restore = qScopeGuard([&usual] { setrlimit(RLIMIT_FSIZE, &usual); });
    return work();
}

/// The interpreter with the real compilers: TILESCOPE_TEST_PYTHON, else that of ./dev.
QString python();
/// The same behind replay.py, for tests that are not about the compiler or its processes.
QString replayingPython();
/// The same interpreter behind a script that first runs `shellCommands`, and passes `flags` to it.
QString wrappedPython(const QString& name, const QByteArray& shellCommands, const QByteArray& flags = {});
/// Shared by the tests of a class, so that TileLang is imported once at most.
Compiler& compiler();

Options compiling(const QString& target, Stage lastStage = Stage::Sass);
/// The same with no replay.
Options reallyCompiling(const QString& target, Stage lastStage = Stage::Sass);
SnapshotPtr analyse(const QString& path, const QByteArray& text, const Options& options);
SnapshotPtr analyseStatically(const QByteArray& text, const Options& options = {});

/// The first line that holds `needle`.
int lineOf(const QByteArray& text, const QByteArray& needle);
/// The hints of that line, joined with "; ".
QString hintOn(const Snapshot& snapshot, const QByteArray& needle);
/// `line:column severity CODE`, for all but the note about an assumed target.
QStringList problemsOf(const Snapshot& snapshot);
/// `M=1024:call-site ...` for the selected kernel.
QString argumentsOf(const Snapshot& snapshot);

struct Outcome {
    int status = 0;
    QString out;
    QString err;
};

/// Runs a command in this process, with the shared compiler.
Outcome command(const QStringList& arguments);
/// Runs the built program.
Outcome program(const QStringList& arguments);

} // namespace tilescope::test
