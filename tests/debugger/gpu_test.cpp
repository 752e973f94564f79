#include "tests/support/debugging.h"

#include <QDir>
#include <QElapsedTimer>
#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope::test {

/// Real TileLang under real cuda-gdb on a Hopper GPU: ./dev test-gpu. It prints the times that it measures.
class GpuTest : public QObject {
    Q_OBJECT

    const QString m_script = sourcePath("tests/data/kernels/debugged_gemm.py");
    const BlockIndex m_block{1, 2, 0};

    int lineWith(const char* text) const { return lineOf(readFile(m_script), text); }

    LaunchSettings launch(const QStringList& arguments) const
    {
        return {.script = m_script, .arguments = arguments, .python = python()};
    }

    template<typename Act>
    static auto timed(const char* what, Act act)
    {
        QElapsedTimer clock;
        clock.start();
        auto result = act();
        qInfo("%s: %lld ms", what, clock.elapsed());
        return result;
    }

    static bool stepped(Debugged& session, Step step, const char* what)
    {
        return timed(what, [&] {
            session.step(step);
            return session.waitForStop();
        });
    }

private slots:
    /// Not in initTestCase: a skip there stays set, and empties the classes that run afterwards.
    void init()
    {
        if (!qEnvironmentVariableIsSet("TILESCOPE_TEST_GPU"))
            QSKIP("This needs a Hopper GPU: ./dev test-gpu");
    }

    void stepAndReadTiles()
    {
        const QString expectations = writeFile("gpu/expected.json", {});
        Debugged session;
        session.setBreakpoints(m_script, {{lineWith("T.gemm"), {}, m_block, BlockIndex{128, 0, 0}}});
        QCOMPARE(session.start(launch({"multiply", expectations})), "");
        QVERIFY2(timed("start to the first stop", [&] { return session.waitForStop(); }),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.pythonLine(), lineWith("T.gemm"));
        QCOMPARE(session.stop().focus, (Focus{m_block, {128, 0, 0}}));
        session.setBreakpoints(m_script, {});

        const auto kernels =
            session.answerTo<std::vector<KernelInfo>>([&](const auto& answer) { session.inspector().kernels(answer); });
        QCOMPARE(kernels.at(0).grid, (BlockIndex{8, 8, 1}));
        QVERIFY(!kernels.at(0).resident.empty());
        for (const char* line : {"T.gemm", "T.gemm", "T.gemm", "T.Parallel", "* 0.5"}) {
            QVERIFY(stepped(session, Step::PythonLine, "step by Python line"));
            QCOMPARE(session.pythonLine(), lineWith(line));
            QCOMPARE(session.stop().focus, (Focus{m_block, {128, 0, 0}}));
            if (line != QByteArray("T.Parallel"))
                continue;

            const QJsonObject expected = QJsonDocument::fromJson(readFile(expectations)).object();
            for (const QString& key : expected.keys()) {
                const LiveTile tile = timed(qPrintable("read " + key), [&] {
                    return session.tile(key.section(' ', 0, 0), key.section(' ', 1).toInt());
                });
                QVERIFY2(session.lastError.isEmpty(), qPrintable(session.lastError));
                qInfo("%s %s", qPrintable(tile.summary()), qPrintable(tile.warning));
                QJsonArray values;
                std::ranges::copy(tile.values, std::back_inserter(values));
                QVERIFY2(values == expected[key].toArray(), qPrintable(key));
            }
        }

        const int line = session.stop().place.line;
        QVERIFY(stepped(session, Step::SourceLine, "step by CUDA line"));
        QVERIFY(session.stop().place.line != line && session.stop().place.frame == 0);
        const quint64 address = session.stop().place.address.toULongLong(nullptr, 0);
        QVERIFY(stepped(session, Step::Instruction, "step by instruction"));
        QCOMPARE(session.stop().place.address.toULongLong(nullptr, 0), address + 16);

        QCOMPARE(session.answerTo<QString>([&](const auto& answer) {
            session.setFocus({m_block, {205, 0, 0}}, [=](const QString& error) { answer(error, {}); });
        }),
                 "");
        QCOMPARE(session.valueOf("threadIdx.x"), "205");
        const auto locals = timed("locals", [&] { return session.locals(); });
        QCOMPARE(std::ranges::find(locals, "acc", &Variable::name)->children.size(), 128);
        const auto registers = timed("registers", [&] {
            return session.answerTo<std::vector<Variable>>(
                [&](const auto& answer) { session.inspector().registers(answer); });
        });
        QVERIFY2(std::ranges::count(registers, "R1", &Variable::name) == 1, qPrintable(session.lastError));
        const auto code = timed("disassembly", [&] {
            return session.answerTo<std::vector<Instruction>>([&](const auto& answer) {
                session.inspector().disassemble(session.stop().place.address, 8, 8, answer);
            });
        });
        QVERIFY2(code.size() == 16 && code[8].address == session.stop().place.address && code[8].line > 0,
                 qPrintable(session.lastError));
        for (const auto& [space, name] :
             {std::pair{AddressSpace::Shared, "a_tile"}, {AddressSpace::Local, "&acc"}, {AddressSpace::Global, "C"}}) {
            const QByteArray bytes = session.answerTo<QByteArray>(
                [&, s = space, n = name](const auto& answer) { session.inspector().memory(s, n, 64, answer); });
            QVERIFY2(bytes.size() == 64 && (space == AddressSpace::Global || bytes.count('\0') < 64),
                     qPrintable(name + session.lastError));
        }

        session.resume();
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.status == 0 && session.output.contains("correct"), qPrintable(session.output));
    }

    void aFaultStopsOnItsLine()
    {
        Debugged session;
        LaunchSettings settings = launch({"fault"});
        settings.breaksOnLaunch = true;
        QVERIFY2(session.start(settings).isEmpty() && session.waitForStop(),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.stop().reason, Stop::Reason::Launch);
        QVERIFY(session.stop().place.code);
        session.resume();
        QVERIFY2(session.waitForStop(), qPrintable(session.output));
        qInfo("%s", qPrintable(session.stop().description));
        QCOMPARE(session.stop().reason, Stop::Reason::Fault);
        QCOMPARE(session.pythonLine(), lineWith("X[Index"));
        QCOMPARE(session.stop().focus->block, (BlockIndex{1, 0, 0}));
        QCOMPARE(session.stop().focus->thread[0] / 32, 77 / 32);
        QCOMPARE(session.valueOf("X[3]"), "1.5");
    }

    void lineOnlyModeStopsToo()
    {
        Debugged session;
        LaunchSettings settings = launch({"multiply"});
        settings.isFull = false;
        session.setBreakpoints(m_script, {{lineWith("T.gemm"), {}, m_block}});
        QVERIFY2(session.start(settings).isEmpty() && session.waitForStop(),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.pythonLine(), lineWith("T.gemm"));
        session.setBreakpoints(m_script, {});
        session.resume();
        QVERIFY(session.waitForEnd() && session.output.contains("correct"));
    }

    void theAutotunersKernelsAreFollowed()
    {
        Debugged session;
        session.setBreakpoints(m_script, {{lineWith("T.copy(acc")}});
        QVERIFY2(session.start(launch({"tune"})).isEmpty() && session.waitForStop(),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.pythonLine(), lineWith("T.copy(acc"));
        QVERIFY(session.tile("acc").isRead.front());
    }

    void aPlainPromptHasPythonLines()
    {
        QProcess prompt;
        prompt.setProcessChannelMode(QProcess::MergedChannels);
        prompt.start(QCoreApplication::applicationDirPath() + "/tilescope",
                     {"debug", "--python", python(), "--break-on-launch", m_script, "multiply"});
        prompt.write(QStringLiteral("run\ntbreak debugged_gemm.py:%1\ncontinue\ncontinue\nquit\n")
                         .arg(lineWith("T.copy(acc"))
                         .toUtf8());
        QVERIFY(prompt.waitForFinished(patience));
        const QByteArray said = prompt.readAll();
        QVERIFY2(said.count("Temporary breakpoint") >= 4 && said.contains("T.copy(acc, C[") && said.contains("correct"),
                 said.right(3000));
    }

    void hostPythonThenTheCompilerThenAKernel()
    {
        const QString script = sourcePath("tests/data/kernels/lowered_then_run.py");
        const auto line = [&](const char* text) { return lineOf(readFile(script), text); };
        Debugged session;
        session.setBreakpoints(
            script, {{line("tilelang.lower")}, {line("= 1.5"), {}, {}, BlockIndex{7, 0, 0}}, {line("print(\"sum")}});
        QCOMPARE(session.start({.script = script, .arguments = {"run"}, .python = python(), .isHybrid = true}), "");
        QVERIFY2(timed("start to Python", [&] { return session.waitForStop(); }),
                 qPrintable(session.output + session.notices));
        QVERIFY(session.isStoppedInPython());
        QCOMPARE(session.valueOf("arch"), "'sm_80'");

        session.setFunctionBreakpoints({"tvm::arith::Analyzer::Simplify"});
        session.resume();
        QVERIFY(timed("on to C++", [&] { return session.waitForStop(); }));
        QVERIFY(session.stop().stack.back().isPython);
        // Not every cuda-gdb has Python.
        QCOMPARE(session.said("tvd $rdx"), session.notices.contains("tvm_dump") ? "" : "j * 64 + i\n");
        qInfo("%s", qPrintable(session.notices));

        session.setFunctionBreakpoints({});
        session.resume();
        QVERIFY2(timed("on to the kernel", [&] { return session.waitForStop(); }),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.pythonLine(), line("= 1.5"));
        QCOMPARE(session.stop().focus, (Focus{{0, 0, 0}, {7, 0, 0}}));

        session.setBreakpoints(script, {{line("print(\"sum")}});
        session.resume();
        QVERIFY(session.waitForStop() && session.isStoppedInPython());
        QCOMPARE(session.valueOf("values[3].item()"), "1.5");
        session.resume();
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.status == 0 && session.output.contains("sum 768"), qPrintable(session.output));
    }

    void byTheirOwnLines_data()
    {
        for (const char* column : {"file", "from", "to"})
            QTest::addColumn<QString>(column);
        QTest::newRow("triton") << "triton_matmul.py"
                                << "a = tl.load"
                                << "tl.dot";
        QTest::newRow("cute") << "cute_transpose.py"
                              << "] = src_tile"
                              << "] = staged";
        QTest::newRow("cutile") << "cutile_matmul.py"
                                << "ct.mma"
                                << "ct.store";
    }

    void byTheirOwnLines()
    {
        QFETCH(QString, file);
        QFETCH(QString, from);
        QFETCH(QString, to);
        const QString script = sourcePath("examples/" + file);
        const auto line = [&](const QString& text) { return lineOf(readFile(script), text.toUtf8()); };
        Debugged session;
        session.setBreakpoints(script, {{line(from), {}, m_block}});
        QCOMPARE(session.start({.script = script, .python = python()}), "");
        QVERIFY2(timed("start to the first stop", [&] { return session.waitForStop(); }),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.pythonLine(), line(from));
        const Focus focus = session.stop().focus.value();
        QCOMPARE(focus.block, m_block);
        QVERIFY(session.stop().blockSize->at(0) >= 128);
        session.setBreakpoints(script, {});
        QList<int> lines{session.pythonLine()};
        while (lines.back() != line(to) && lines.size() < 60) {
            QVERIFY(stepped(session, Step::PythonLine, "step by Python line"));
            QVERIFY(session.pythonLine() != lines.back());
            QCOMPARE(session.stop().focus, focus);
            lines.append(session.pythonLine());
        }
        qInfo() << lines;
        QCOMPARE(lines.back(), line(to));
        session.resume();
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.output.contains("matches PyTorch"), qPrintable(session.output));
    }

    void tritonsTilesAreReadByTheirNames()
    {
        const QString script = sourcePath("tests/data/kernels/stepped_triton.py");
        const auto line = [&](const char* text) { return lineOf(readFile(script), text); };
        const Factors factors;
        Debugged session;
        session.setBreakpoints(script, {{line("tl.dot"), {}, m_block}});
        QCOMPARE(session.start({.script = script, .arguments = {factors.folder, "multiply"}, .python = python()}), "");
        QVERIFY2(session.waitForStop(), qPrintable(session.output + session.notices));
        session.setBreakpoints(script, {});
        QCOMPARE(timed("read a", [&] { return session.tile("a"); }).values, factors.expected("a[128:192, :32]"));
        for (const char* next : {"depth = ", "sources = ", "a = tl.load", "b = tl.load", "tl.dot", "depth = "}) {
            QVERIFY(stepped(session, Step::PythonLine, "step by Python line"));
            QCOMPARE(session.pythonLine(), line(next));
        }
        const LiveTile acc = timed("read acc", [&] { return session.tile("acc"); });
        qInfo("%s %s", qPrintable(acc.summary()), qPrintable(acc.warning));
        QCOMPARE(acc.values, factors.expected("a[128:192, :64] @ b[:64, 64:128]"));
        session.resume();
        QVERIFY(session.waitForEnd());
        QVERIFY2(session.output.contains("the product is right"), qPrintable(session.output));
    }

    void debuggingChangesNoResult_data()
    {
        QTest::addColumn<QString>("script");
        for (const QFileInfo& example : QDir(sourcePath("examples")).entryInfoList({"*.py"}))
            QTest::newRow(qPrintable(example.fileName())) << example.filePath();
        QTest::newRow("vectorised_softmax.py") << sourcePath("tests/data/kernels/vectorised_softmax.py");
    }

    /// Each script ends by comparing its result with PyTorch's.
    void debuggingChangesNoResult()
    {
        QFETCH(QString, script);
        Debugged session;
        QCOMPARE(session.start({.script = script, .python = python()}), "");
        QVERIFY2(!timed("the run", [&] { return session.waitForStop(); }), qPrintable(session.stop().description));
        QVERIFY2(session.status == 0, qPrintable(session.output + session.notices));
    }

    void aStepOffTheEndOfALargeGridReturns()
    {
        const QString script = sourcePath("tests/data/kernels/triton_library_calls.py");
        Debugged session;
        session.setBreakpoints(script, {{lineOf(readFile(script), "tl.store(y")}});
        QVERIFY(session.start({.script = script, .python = python()}).isEmpty() && session.waitForStop());
        session.setBreakpoints(script, {});
        for (int steps = 0; steps < 50 && stepped(session, Step::PythonLine, "step"); ++steps)
            qInfo("at line %d", session.pythonLine());
        QVERIFY2(session.status == 0 && session.output.contains("triton OK"),
                 qPrintable(session.output + session.notices));
    }

    void aCudaProgramByItsSource()
    {
        const QString source = sourcePath("examples/reduce.cu");
        const auto line = [&](const char* text) { return lineOf(readFile(source), text); };
        Debugged session;
        session.setBreakpoints(source, {{line("cudaMemset")},
                                        {line("own = warpTotal(own)"), {}, BlockIndex{3, 0, 0}, BlockIndex{65, 0, 0}}});
        QCOMPARE(session.start({.script = source, .python = python()}), "");
        QVERIFY2(timed("start to the first stop", [&] { return session.waitForStop(); }),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.pythonLine(), line("cudaMemset"));
        QVERIFY(!session.stop().focus);
        session.resume();
        QVERIFY(session.waitForStop());
        // The thread has added 64 values that are all 65 % 4.
        QCOMPARE(session.valueOf("own.sum"), "64");
        QCOMPARE(session.valueOf("warp"), "2");
        session.setBreakpoints(source, {});
        QVERIFY(stepped(session, Step::PythonLine, "step by line"));
        QCOMPARE(session.pythonLine(), line("if (lane == 0)"));
        session.resume();
        QVERIFY(session.waitForEnd());
        QCOMPARE(session.status, 0);
    }

    void aKilledDebuggerLeavesNothingBehind()
    {
        enum class Moment { Starting, Stopped, Stepping };
        const QString mark = "killed-" + QString::number(QCoreApplication::applicationPid());
        LaunchSettings settings = launch({"multiply"});
        settings.environment = {{"GREETING", mark}};
        Debugged session;
        session.setBreakpoints(m_script, {{lineWith("T.gemm"), {}, m_block}});
        for (const Moment moment : {Moment::Starting, Moment::Stopped, Moment::Stepping}) {
            session.notices.clear();
            QCOMPARE(session.start(settings), "");
            QTRY_VERIFY_WITH_TIMEOUT(anyProcessHas(mark), patience);
            if (moment == Moment::Starting)
                QTest::qWait(2000);
            else
                QVERIFY2(session.waitForStop(), qPrintable(session.output + session.notices));
            if (moment == Moment::Stepping) {
                session.step(Step::PythonLine);
                QTest::qWait(50);
            }
            QVERIFY(killDebugger(session));
            QTRY_COMPARE_WITH_TIMEOUT(session.state(), Session::State::Idle, patience);
            QVERIFY2(session.notices.contains("was killed by signal 9"), qPrintable(session.notices));
            QTRY_VERIFY_WITH_TIMEOUT(!anyProcessHas(mark), patience);
        }
        session.setBreakpoints(m_script, {});
        QVERIFY2(session.start(settings).isEmpty() && session.waitForEnd(), qPrintable(session.notices));
        QVERIFY2(session.status == 0 && session.output.contains("correct"), qPrintable(session.output));
    }
};

TILESCOPE_TEST(GpuTest)

} // namespace tilescope::test

#include "gpu_test.moc"
