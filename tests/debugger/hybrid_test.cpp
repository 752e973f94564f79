#include "debugger/session/session.h"
#include "tests/support/debugging.h"

#include <QProcess>

namespace tilescope::test {

/// Python and native code in one session, with real gdb, debugpy and TileLang; and attaching.
class HybridTest : public QObject {
    Q_OBJECT

    static Variable named(const std::vector<Variable>& variables, const QString& name)
    {
        const auto found = std::ranges::find(variables, name, &Variable::name);
        return found == variables.end() ? Variable() : *found;
    }

    static Variable partOf(Debugged& session, const Variable& parent, const QString& name)
    {
        return named(session.answerTo<std::vector<Variable>>(
                         [&](const auto& answer) { session.inspector().children(parent.handle, answer); }),
                     name);
    }

    static QStringList pythonFrames(const Stop& stop, const QString& file)
    {
        QStringList frames;
        for (const StackFrame& frame : stop.stack) {
            if (frame.isPython && frame.file == file)
                frames.append(frame.function + ':' + QString::number(frame.line));
        }
        return frames;
    }

private slots:
    void fromPythonIntoALoweringPass()
    {
        const QString script = sourcePath("tests/data/kernels/lowered_then_run.py");
        const auto line = [&](const char* text) { return lineOf(readFile(script), text); };
        Debugged session;
        session.setBreakpoints(script, {{line("with tilelang.tvm")}});
        QCOMPARE(session.start({.script = script, .python = python(), .cudaGdb = "gdb", .isHybrid = true}), "");
        QVERIFY2(session.waitForStop(), qPrintable(session.output + session.notices));
        QVERIFY(session.isStoppedInPython());
        QCOMPARE(session.pythonLine(), line("with tilelang.tvm"));
        QCOMPARE(partOf(session, named(session.locals(), "options"), "'arch'").value, "'sm_80'");
        session.step(Step::PythonLine);
        QVERIFY(session.waitForStop());
        QCOMPARE(session.pythonLine(), line("tilelang.lower"));
        QCOMPARE(session.valueOf("target.kind.name"), "'cuda'");

        session.setFunctionBreakpoints({"tvm::arith::Analyzer::Simplify"});
        session.resume();
        QVERIFY2(session.waitForStop(), qPrintable(session.output + session.notices));
        QVERIFY(!session.isStoppedInPython());
        QVERIFY(session.stop().stack.front().function.startsWith("tvm::arith::Analyzer::Simplify"));
        QVERIFY(std::ranges::any_of(session.stop().stack,
                                    [](const StackFrame& frame) { return frame.function.contains("tvm::tl::"); }));
        QCOMPARE(pythonFrames(session.stop(), script),
                 (QStringList{"lower:" + QString::number(line("tilelang.lower")),
                              "<module>:" + QString::number(line("source = lower"))}));

        QCOMPARE(session.said("tvm_dump $rdx"), "j * 64 + i\n");
        QCOMPARE(session.said("tvm_type $rdx"), "tirx.Add\n");
        QCOMPARE(session.said("tvm_attr $rdx.a.b"), "$rdx.a.b: ir.IntImm = 64\n");
        QVERIFY(session.said("tvm_fields $rdx").endsWith("  a: tirx.Mul = j * 64\n  b: tirx.Var = i\n"));
        for (const char* mistake : {"tvd 0", "tvd 0x1234", "tvat $rdx.nothing"}) {
            session.said(mistake);
            QVERIFY2(!session.lastError.isEmpty(), mistake);
        }
        const Variable sum = named(session.locals(), "$rdx");
        QCOMPARE(sum.value, "j * 64 + i");
        QCOMPARE(partOf(session, partOf(session, sum, "a"), "b").value, "64");
        QCOMPARE(session.valueOf("$rdx.b"), "i");

        session.setFunctionBreakpoints({});
        session.setBreakpoints(script, {{line("print(\"lowered")}});
        session.resume();
        QVERIFY(session.waitForStop() && session.isStoppedInPython());
        QCOMPARE(session.pythonLine(), line("print(\"lowered"));
        session.resume();
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.status == 0 && session.output.contains("lowered True"), qPrintable(session.output));
    }

    void theControlsActOnTheSideThatIsStopped()
    {
        const LaunchSettings launch = extensionLaunch();
        const QString source = QFileInfo(launch.script).path() + "/native.cpp";
        const auto place = [](const Debugged& session) { return describePlace(session.stop().place); };
        Debugged session;
        session.setBreakpoints(launch.script, {{9, "number == 2"}});
        session.setBreakpoints(source, {{6, "value == 2"}});
        QCOMPARE(session.start(launch), "");
        QVERIFY2(session.waitForStop(), qPrintable(session.output + session.notices));
        QCOMPARE(session.said("total += 100"), "\n");
        using enum Step;
        for (const auto& [step, expected] : std::initializer_list<std::pair<Step, const char*>>{
                 {SourceLine, "计算.py:5"},
                 {PythonLine, "native.cpp:6"}, // the breakpoint in C++ interrupts Python's step
                 {SourceLine, "native.cpp:2"},
                 {Out, "native.cpp:6"},
                 {PythonLine, "native.cpp:7"}}) {
            session.step(step);
            QVERIFY2(session.waitForStop(), expected);
            QCOMPARE(place(session), QString::fromUtf8(expected));
        }
        QCOMPARE(session.valueOf("squared"), "4");
        QCOMPARE(pythonFrames(session.stop(), launch.script), (QStringList{"call:5", "<module>:9"}));

        session.resume();
        QVERIFY(session.waitForStop() && session.isStoppedInPython()); // the step ends at last
        session.resume();
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.output.contains("total 118"), qPrintable(session.output));
    }

    void endingAtAStopInPythonLeavesNothingBehind()
    {
        Debugged session;
        LaunchSettings launch = extensionLaunch();
        launch.python = wrappedPython("shim", {});
        session.setBreakpoints(launch.script, {{9}});
        QVERIFY(session.start(launch).isEmpty() && session.waitForStop());
        QList<qint64> processes{session.valueOf("os.getpid()").toLongLong()};
        for (const Process* helper : session.findChildren<Process*>())
            processes.append(helper->id());
        QCOMPARE(processes.size(), 3);
        session.end();
        for (const qint64 process : processes)
            QTRY_VERIFY(process > 0 && !isAlive(process));
    }

    void aMissingDebugpyIsNamed()
    {
        LaunchSettings launch = extensionLaunch();
        const QString bare = QFileInfo(launch.script).path() + "/.bare";
        QCOMPARE(QProcess::execute(python(), {"-m", "venv", "--without-pip", bare}), 0);
        launch.python = bare + "/bin/python";
        Debugged session;
        QVERIFY(session.start(launch).isEmpty() && session.waitForEnd());
        QVERIFY2(session.notices.contains("pip install debugpy"), qPrintable(session.notices));
    }

    void aProcessLivesOnAfterItWasAttachedTo()
    {
        const QString source = writeFile("attached/waits.cpp", R"(#include <cstdio>
#include <sys/prctl.h>
int doubled(int value) { return 2 * value; }
int main() {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (int value = 0; std::printf("%d\n", doubled(value)), std::fflush(stdout), std::scanf("%d", &value) == 1;) {}
}
)");
        QCOMPARE(QProcess::execute("g++", {"-g", source, "-o", source + ".out"}), 0);
        QProcess waits;
        waits.start(source + ".out", QStringList());
        QVERIFY(waits.waitForReadyRead(patience));

        Debugged session;
        session.setFunctionBreakpoints({"doubled"});
        QCOMPARE(session.start({.script = {}, .cudaGdb = "gdb", .process = waits.processId()}), "");
        session.pause();
        QVERIFY2(session.waitForStop(), qPrintable(session.notices));
        session.resume();
        waits.write("21\n");
        QVERIFY(session.waitForStop());
        QCOMPARE(session.valueOf("value"), "21");
        session.selectFrame(1);
        QCOMPARE(session.stop().stack[1].function, "main");
        session.end();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);

        waits.write("4\nend\n");
        QVERIFY(waits.waitForFinished(patience));
        QCOMPARE(waits.readAll(), "0\n42\n8\n");
        QVERIFY(session.start({.script = {}, .cudaGdb = "gdb", .process = 1 << 30}).startsWith("There is no process"));
    }

    void aCallLeavesVectorRegistersAsTheyWere_data()
    {
        const QString amx = writeFile("calls/amx.so", {});
        QCOMPARE(QProcess::execute("g++", {"-shared", "-fPIC", sourcePath("tests/data/programs/amx.cpp"), "-o", amx}),
                 0);
        QTest::addColumn<QString>("preloaded");
        QTest::addColumn<QString>("value");
        QTest::newRow("it is made") << QString() << "21";
        QTest::newRow("gdb could not undo it") << amx << QString();
    }

    void aCallLeavesVectorRegistersAsTheyWere()
    {
        QFETCH(QString, preloaded);
        QFETCH(QString, value);
        const QString source =
            writeFile("calls/shows.cpp", "#include <cstdio>\n"
                                         "double other() { return 21; }\n"
                                         "[[gnu::noipa]] void show(double v) { std::printf(\"%g\", v); }\n"
                                         "int main() { show(3.5); }\n");
        QCOMPARE(QProcess::execute("g++", {"-g", "-O1", source, "-o", source + ".out"}), 0);
        const QString gdb = writeProgram("calls/gdb", "LD_PRELOAD='" + preloaded.toUtf8() + "' exec gdb \"$@\"");
        Debugged session;
        session.setFunctionBreakpoints({"show"}); // optimised, it has its argument in a register
        QCOMPARE(session.start({.script = source + ".out", .cudaGdb = gdb}), "");
        QVERIFY2(session.waitForStop(), qPrintable(session.notices));
        QCOMPARE(session.valueOf("other()"), value);
        QCOMPARE(session.notices.contains("Use gdb 14 or later"), value.isEmpty());
        session.resume();
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.output.contains("3.5"), qPrintable(session.output));
    }

    void theScriptServesAGdbinit()
    {
        const Outcome outcome = program({"gdb-commands"});
        QCOMPARE(outcome.status, 0);
        QProcess gdb;
        gdb.start("gdb", {"--nx", "--batch", "-ex", "source " + outcome.out.trimmed(), "-ex", "help tvat"});
        QVERIFY(gdb.waitForFinished(patience));
        QVERIFY(gdb.exitCode() == 0 && gdb.readAll().contains("tvm_attr"));
    }
};

TILESCOPE_TEST(HybridTest)

} // namespace tilescope::test

#include "hybrid_test.moc"
