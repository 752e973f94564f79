#include "debugger/session/npy.h"
#include "tests/support/debugging.h"

#include <QDir>
#include <QRandomGenerator>
#include <QRegularExpression>

namespace tilescope::test {

/// The session against a real gdb. The Python lines are those of `hostPython` in support/debugging.cpp.
class SessionTest : public QObject {
    Q_OBJECT

    static qint64 numberAfter(const QString& word, const QString& text)
    {
        return QRegularExpression(word + R"( (\d+))").match(text).captured(1).toLongLong();
    }

    static bool startAndStop(Debugged& session, const std::vector<Breakpoint>& breakpoints,
                             const LaunchSettings& settings = hostLaunch())
    {
        session.setBreakpoints(settings.script, breakpoints);
        return session.start(settings).isEmpty() && session.waitForStop();
    }

private slots:
    void aBreakpointStopsOnceForEachExecution()
    {
        Debugged session;
        QVERIFY2(startAndStop(session, {{11}, {5}, {40}}), qPrintable(session.notices));
        for (const char* iteration : {"0", "1", "2"}) {
            QCOMPARE(session.pythonLine(), 11);
            QCOMPARE(session.stop().reason, Stop::Reason::Breakpoint);
            QCOMPARE(session.valueOf("k"), iteration);
            session.resume();
            QCOMPARE(session.waitForStop(), iteration != QByteArray("2"));
        }
        QCOMPARE(session.status, 9);
        QVERIFY2(session.output.endsWith("result 18\n"), qPrintable(session.output));
        QCOMPARE(session.problemWith(hostLaunch().script, {11}), "");
        QCOMPARE(session.problemWith(hostLaunch().script, {5}), "This line has no code in the kernel");
        QVERIFY(session.problemWith(hostLaunch().script, {40}).startsWith("No kernel with this line"));
        QVERIFY(session.notices.contains("This is plain gdb"));
    }

    void aCudaFileIsBuiltAndDebuggedByItsOwnLines()
    {
        const QString source = writeFile("native/host code.cu", R"(// <typecheck> flags="-DFACTOR=3"
__global__ void unused() {}
int scaled(int value) {
    return value * FACTOR;
}
int main() {
    int first = scaled(2);
    return scaled(first);
}
)");
        const QString folder = QFileInfo(source).path();
        // The second run is of the executable that the first has built.
        for (const QString& program : {source, folder + "/host code"}) {
            Debugged session;
            session.setBreakpoints(source, {{7}});
            QCOMPARE(session.start({.script = program, .python = python(), .cudaGdb = "gdb", .debugFolder = folder}),
                     "");
            QVERIFY2(session.waitForStop(), qPrintable(session.output + session.notices));
            QCOMPARE(describePlace(session.stop().place), "host code.cu:7");
            for (const auto& [step, line] : {std::pair{Step::PythonLine, 8}, {Step::SourceLine, 4}}) {
                session.step(step);
                QVERIFY(session.waitForStop());
                QCOMPARE(session.pythonLine(), line);
            }
            QCOMPARE(session.valueOf("value"), "6");
            session.resume();
            QVERIFY(session.waitForEnd());
            QCOMPARE(session.status, 18);
        }
    }

    void onlyKernelsAndTheirHelpersHaveLinesOfTheirOwn()
    {
        const QString path = sourcePath("examples/triton_matmul.py");
        const OwnLines own = findOwnLines(path);
        const auto has = [&](const char* text) { return own.contains(lineOf(readFile(path), text)); };
        QVERIFY(has("tl.dot") && has("floor = ") && !has("def matmul") && !has("matmul[grid]"));
        QCOMPARE(own.entries, std::set{lineOf(readFile(path), "rows = ")});
        QVERIFY(findOwnLines(sourcePath("examples/gemm.py")).lines.empty());
    }

    void stepsFollowPythonLines()
    {
        Debugged session;
        LaunchSettings settings = hostLaunch();
        settings.breaksOnLaunch = true;
        QVERIFY(startAndStop(session, {}, settings));
        QCOMPARE(session.stop().reason, Stop::Reason::Launch);
        QList<int> lines;
        for (session.step(Step::PythonLine); session.waitForStop(); session.step(Step::PythonLine)) {
            QCOMPARE(session.stop().reason, Stop::Reason::Step);
            lines.append(session.pythonLine());
        }
        QCOMPARE(lines, (QList{6, 7, 8, 9, 11, 8, 9, 10, 11, 8, 9, 11, 12}));
    }

    void stepsBySourceLineAndInstruction()
    {
        Debugged session;
        QVERIFY(startAndStop(session, {{11, "k == 2"}}));
        QCOMPARE(session.valueOf("k"), "2");
        const int loop = session.stop().place.line;
        for (const int line : {loop + 1, loop + 2, loop + 1}) {
            session.step(Step::SourceLine);
            QVERIFY(session.waitForStop());
            QCOMPARE(session.stop().place.line, line);
        }
        // Inside the function that the line calls, the place is still the line.
        while (session.stop().place.function != "twice") {
            session.step(Step::Instruction);
            QVERIFY(session.waitForStop());
        }
        QCOMPARE(session.stop().place.line, loop + 1);
        QCOMPARE(session.valueOf("i"), "1");

        session.setBreakpoints(session.codes().front()->file(), {{loop + 2, "i == 2"}});
        session.resume();
        QVERIFY(session.waitForStop());
        QCOMPARE(session.valueOf("last"), "8");
    }

    void stateCanBeRead()
    {
        Debugged session;
        QVERIFY(startAndStop(session, {{12}}));
        const auto locals = session.locals();
        QCOMPARE(std::ranges::find(locals, "small", &Variable::name)->value, "{1.5, -inf}");
        QCOMPARE(std::ranges::find(locals, "acc", &Variable::name)->children[1].value, "12");
        QCOMPARE(session.valueOf("small[0]"), "1.5");
        session.valueOf("nothing");
        QVERIFY(session.lastError.contains("No symbol"));
        QVERIFY(
            !session.answerTo<std::vector<Variable>>([&](const auto& answer) { session.inspector().registers(answer); })
                 .empty());
        const auto code = session.answerTo<std::vector<Instruction>>(
            [&](const auto& answer) { session.inspector().disassemble(session.stop().place.address, 4, 2, answer); });
        QCOMPARE(code.at(0).address, session.stop().place.address);
        QCOMPARE(code.at(0).line, session.stop().place.line);
        QCOMPARE(session.answerTo<QByteArray>(
                     [&](const auto& answer) { session.inspector().memory(AddressSpace::Local, "small", 3, answer); }),
                 QByteArray("\0\x3e\0", 3));
        QCOMPARE(session.said("echo a \"b\"\\n"), "a \"b\"\n");
    }

    void tilesAreGatheredThroughTheirLayouts()
    {
        Debugged session;
        QVERIFY(startAndStop(session, {{11, "k == 1"}, {12}}));
        const LiveTile earlier = session.tile("acc");
        session.resume();
        QVERIFY(session.waitForStop());
        QCOMPARE(session.tile("tile", 0).values, (std::vector<double>{20, 21, 22, 23, 24, 25, 26, 27}));
        QCOMPARE(session.tile("tile", 1).values, (std::vector<double>{10, 11, 12, 13, 14, 15, 16, 17}));
        const LiveTile tile = session.tile("acc");
        QCOMPARE(tile.summary(), "min 6, max 18, mean 12, 1 NaN");
        QVERIFY(tile.differsFrom(earlier, 0) && !tile.differsFrom(earlier, 3));

        QProcess numpy;
        numpy.start(python(), {"-c", "import numpy, sys; print(numpy.load(sys.argv[1]).tolist())",
                               writeFile("acc.npy", toNpy(tile))});
        QVERIFY(numpy.waitForFinished());
        QCOMPARE(numpy.readAll(), "[[6.0, 18.0], [12.0, nan]]\n");
    }

    void settingsReachTheProgram()
    {
        Debugged session;
        LaunchSettings settings = hostLaunch();
        settings.arguments.append(R"(a "b" 'c' $HOME; \)");
        settings.environment = {{"GREETING", "it's $(here)"}};
        settings.workingFolder = "/usr";
        QCOMPARE(session.start(settings), "");
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.output.contains(R"(in /usr with [a "b" 'c' $HOME; \] [it's $(here)])"),
                 qPrintable(session.output));
    }

    void lineBreaksStartNoCommand()
    {
        const QString marker = writeFile("injection/folder", {}) + ".marker";
        const QString hostile = "x\nshell touch " + marker + "\n`touch " + marker + '`';
        LaunchSettings settings = hostLaunch();
        settings.arguments.append(hostile);
        settings.environment = {{"GREETING", hostile}};
        Debugged session;
        session.setFunctionBreakpoints({hostile});
        QVERIFY(startAndStop(session, {{12}}, settings));
        session.valueOf(hostile);
        QVERIFY(!session.lastError.isEmpty());
        session.resume();
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.output.contains('[' + hostile + "] [" + hostile + ']'), qPrintable(session.output));

        QProcess prompt;
        prompt.start(QCoreApplication::applicationDirPath() + "/tilescope",
                     {"debug", "--python", settings.python, "--cuda-gdb", "gdb", "--env", "GREETING=" + hostile,
                      settings.script, "run", hostile});
        prompt.write("run\nquit\n");
        QVERIFY(prompt.waitForFinished(patience));
        QCOMPARE(prompt.readAll().count(hostile.toUtf8() + ']'), 2);
        QVERIFY(!QFile::exists(marker));
    }

    void aSlowShimDoesNotHoldTheCallerUp()
    {
        LaunchSettings settings = hostLaunch();
        const QByteArray gate = writeFile("shim/gate", {}).toUtf8();
        settings.python = writeProgram("shim/python", "while [ -e '" + gate + "' ]; do sleep 0.1; done; echo '"
                                                          + settings.python.toUtf8() + "'");
        Debugged session;
        QCOMPARE(session.start(settings), "");
        QVERIFY(QFile::remove(gate));
        QVERIFY(session.waitForEnd());
        QCOMPARE(session.status, 9);
    }

    void theDebuggerMayBeKilledAtAnyMoment()
    {
        QRandomGenerator random(9);
        for (int round = 0; round < 12; ++round) {
            Debugged session;
            session.setBreakpoints(hostLaunch().script, {{11}});
            connect(&session, &Session::stopped, &session, [&session] { session.step(Step::PythonLine); });
            LaunchSettings settings = hostLaunch("spin");
            settings.environment = {{"GREETING", "killed-" + QString::number(QCoreApplication::applicationPid())}};
            QCOMPARE(session.start(settings), "");
            QTest::qWait(random.bounded(60 * round + 1));
            QVERIFY(killDebugger(session));
            QTRY_COMPARE(session.state(), Session::State::Idle);
            QVERIFY2(session.notices.contains("was killed by signal 9"), qPrintable(session.notices));
            QTRY_VERIFY(!anyProcessHas(settings.environment.first()));
        }
    }

    void aFaultStopsOnItsPythonLine()
    {
        Debugged session;
        QVERIFY(startAndStop(session, {}, hostLaunch("crash")));
        QCOMPARE(session.stop().description, "SIGSEGV: Segmentation fault");
        QCOMPARE(session.pythonLine(), 12);
        QCOMPARE(session.valueOf("acc[2]"), "18");
    }

    void pauseRestartAndEndLeaveNothingBehind()
    {
        Debugged session;
        QCOMPARE(session.start(hostLaunch("spin")), "");
        QTRY_VERIFY_WITH_TIMEOUT(session.output.contains("child"), patience);
        session.pause();
        QVERIFY(session.waitForStop());
        QCOMPARE(session.stop().reason, Stop::Reason::Pause);
        session.resume();
        QTest::qWait(50);
        session.setBreakpoints(hostLaunch().script, {{10}});
        QVERIFY(session.waitForStop());
        QCOMPARE(session.pythonLine(), 10);

        for (const bool restarts : {true, false}) {
            const QString output = std::exchange(session.output, {});
            const qint64 gdb = debuggerOf(session);
            if (restarts)
                QVERIFY(session.restart().isEmpty() && session.waitForStop());
            else
                session.end();
            for (const qint64 pid : {numberAfter("pid", output), numberAfter("child", output), gdb})
                QTRY_VERIFY(pid > 0 && !isAlive(pid));
        }
    }

    void theDebuggerMayDie()
    {
        Debugged session;
        QVERIFY(startAndStop(session, {{12}}, hostLaunch("spin")));
        QVERIFY(killDebugger(session));
        session.valueOf("acc");
        QVERIFY(session.lastError.contains("was killed by signal 9"));
        QCOMPARE(session.state(), Session::State::Idle);
        QTRY_VERIFY(!isAlive(numberAfter("pid", session.output)) && !isAlive(numberAfter("child", session.output)));
    }

    void whatIsMissingIsNamed()
    {
        const auto errorWith = [](QString LaunchSettings::*field) {
            LaunchSettings settings = hostLaunch();
            settings.*field = "/dev/null/none";
            return Debugged().start(settings);
        };
        QVERIFY(errorWith(&LaunchSettings::script).startsWith("There is no script"));
        QVERIFY(errorWith(&LaunchSettings::python).startsWith("There is no Python"));
        QVERIFY(errorWith(&LaunchSettings::cudaGdb).startsWith("There is no debugger"));
        QVERIFY(errorWith(&LaunchSettings::workingFolder).startsWith("There is no working folder"));
        QVERIFY(errorWith(&LaunchSettings::debugFolder).startsWith("Cannot write into"));
    }

    void theLauncherReportsRealCompiles()
    {
        const QString script = sourcePath("tests/data/kernels/debugged_gemm.py");
        const QString folder = QFileInfo(writeFile("kept/sources", {})).path();
        Debugged session;
        QCOMPARE(session.start({.script = script,
                                .arguments = {"compile_only", "x y"},
                                .python = python(),
                                .cudaGdb = "gdb",
                                .debugFolder = folder}),
                 "");
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.status == 0 && session.output.contains("compiled ['x y']"), qPrintable(session.output));
        QCOMPARE(session.codes().size(), 2);
        QCOMPARE(QDir(folder).entryList({"debugged_gemm-*.cu"}).size(), 2);

        const auto lineWith = [&](const char* text) { return lineOf(readFile(script), text); };
        const DeviceCode& hopper = *session.codes().front();
        QCOMPARE(readFile(hopper.file()), hopper.listing().text + '\n');
        for (const char* statement : {"T.clear", "T.copy(A", "T.copy(B", "T.gemm", "* 0.5", "T.copy(acc"})
            QVERIFY2(hopper.entriesOf(script, lineWith(statement)).size() == 1, statement);
        QVERIFY(hopper.entriesOf(script, lineWith("acc = T.alloc")).empty());
        QList<int> next;
        for (const int line : hopper.nextStatements(hopper.entriesOf(script, lineWith("T.gemm")).front()))
            next.append(hopper.pythonAt(line).back().line);
        QCOMPARE(next, (QList{lineWith("T.gemm"), lineWith("T.Parallel")}));

        // Two stages make a prologue that loads, and an epilogue that multiplies.
        const DeviceCode& ampere = *session.codes().back();
        QCOMPARE(ampere.entriesOf(script, lineWith("T.copy(A")).size(), 2);
        QCOMPARE(ampere.entriesOf(script, lineWith("T.gemm")).size(), 2);
    }

    void theDebugCommandGivesAPrompt()
    {
        QProcess prompt;
        prompt.setProcessChannelMode(QProcess::MergedChannels);
        const LaunchSettings host = hostLaunch();
        prompt.start(QCoreApplication::applicationDirPath() + "/tilescope",
                     {"debug", "--python", host.python, "--cuda-gdb", "gdb", "--env", "GREETING=a=b", host.script,
                      "run", "--python"});
        prompt.write("break main_kernel\nrun\ncontinue\nquit\n");
        QVERIFY(prompt.waitForFinished(patience));
        const QByteArray said = prompt.readAll();
        QVERIFY2(said.contains("Breakpoint 1, main_kernel") && said.contains("with [--python] [a=b]"), said);
        QCOMPARE(program({"debug", "/no/such.py"}).status, 2);
    }
};

TILESCOPE_TEST(SessionTest)

} // namespace tilescope::test

#include "session_test.moc"
