#include "debugger/gdb/mi.h"
#include "tests/support/debugging.h"

#include <QJsonArray>

namespace tilescope::test {

/// Sessions over what a real cuda-gdb printed. On a GPU, those that have a script beside them record it anew.
class TranscriptTest : public QObject {
    Q_OBJECT

    static QByteArrayList linesOf(const QString& name)
    {
        return readFile(sourcePath("tests/data/transcripts/" + name + ".mi")).split('\n');
    }

    static QString scriptOf(const QString& name) { return sourcePath("tests/data/transcripts/" + name + ".py"); }

    static LaunchSettings over(const QString& name, const QString& script, bool mayRecord = true)
    {
        QStringList words{python(), sourcePath("tests/support/transcript.py"),
                          sourcePath("tests/data/transcripts/" + name + ".mi")};
        if (mayRecord && qEnvironmentVariableIsSet("TILESCOPE_TEST_GPU"))
            words.append(findCudaTool("cuda-gdb", {}));
        std::ranges::transform(words, words.begin(), shellQuoted);
        return {.script = script,
                .arguments = {name},
                .python = python(),
                .cudaGdb = writeProgram("transcripts/cuda-gdb", "exec " + words.join(' ').toUtf8() + " \"$@\"")};
    }

private slots:
    void everyStopIsRead_data()
    {
        QTest::addColumn<QStringList>("expected");
        QTest::newRow("line-directives") << QStringList{"breakpoint (0,0,0)", "step (0,0,0)", "status 0"};
        QTest::newRow("tilelang") << QStringList{"breakpoint (128,0,0)", "breakpoint (128,0,0)", "breakpoint (255,0,0)",
                                                 "status 0"};
        QTest::newRow("tilelang-fault") << QStringList{"Warp Misaligned Address (0,0,0)", "status -1"};
        QTest::newRow("triton") << QStringList{"breakpoint (0,0,0)", "status 0"};
    }

    void everyStopIsRead()
    {
        QFETCH(QStringList, expected);
        Debugged session;
        QCOMPARE(session.start(over(QTest::currentDataTag(), writeFile("transcripts/empty.py", {}), false)), "");
        QStringList stops;
        for (; stops.size() < 9 && session.waitForStop(); session.resume()) {
            const Stop& stop = session.stop();
            const QString reason = stop.reason == Stop::Reason::Breakpoint ? "breakpoint"
                                   : stop.reason == Stop::Reason::Step     ? "step"
                                                                           : stop.description;
            stops.append(reason + ' ' + formatIndex(stop.focus.value().thread));
        }
        QCOMPARE(stops << "status " + QString::number(session.status.value_or(99)), expected);
    }

    void aKernelIsSteppedAndItsTilesAreRead()
    {
        const QString script = scriptOf("tiles");
        const auto line = [&](const char* text) { return lineOf(readFile(script), text); };
        const Focus focus{{1, 0, 0}, {40, 0, 0}};
        Debugged session;
        session.setBreakpoints(script, {{line("T.copy(A"), {}, focus.block, focus.thread}});
        QVERIFY2(session.start(over("tiles", script)).isEmpty() && session.waitForStop(),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.stop().reason, Stop::Reason::Breakpoint);
        QCOMPARE(session.pythonLine(), line("T.copy(A"));
        session.setBreakpoints(script, {});
        for (const char* next : {"* 2", "T.copy(acc"}) {
            session.step(Step::PythonLine);
            QVERIFY(session.waitForStop());
            QCOMPARE(session.stop().reason, Stop::Reason::Step);
            QCOMPARE(session.pythonLine(), line(next));
            QCOMPARE(session.stop().focus, focus);
        }
        const auto kernels =
            session.answerTo<std::vector<KernelInfo>>([&](const auto& answer) { session.inspector().kernels(answer); });
        QCOMPARE(kernels.at(0).grid, (BlockIndex{2, 1, 1}));
        QCOMPARE(kernels.at(0).block, (BlockIndex{64, 1, 1}));

        const LiveTile staged = session.tile("staged");
        const LiveTile acc = session.tile("acc");
        QCOMPARE(staged.values.size(), 256);
        for (int element = 0; element < 256; ++element)
            QCOMPARE(staged.values[element], 256.0 + element);
        // The other warp need not have got as far.
        int compared = 0;
        for (int element = 0; element < 256; ++element) {
            if (acc.layout.ownersOf(element).front().thread >= lanesPerWarp) {
                const int mirrored = (7 - element / 32) * 32 + element % 32;
                QCOMPARE(acc.values[element], 2 * staged.values[mirrored]);
                ++compared;
            }
        }
        QCOMPARE(compared, 128);

        session.setFocus({focus.block, {3, 0, 0}});
        QTRY_COMPARE(session.stop().focus->thread[0], 3);
        QCOMPARE(session.valueOf("threadIdx.x"), "3");
        session.resume();
        QVERIFY(session.waitForEnd() && session.status == 0);
    }

    void aLaunchStopsAndThenAFault()
    {
        LaunchSettings settings = over("fault", scriptOf("tiles"));
        settings.breaksOnLaunch = true;
        Debugged session;
        QVERIFY2(session.start(settings).isEmpty() && session.waitForStop(),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.stop().reason, Stop::Reason::Launch);
        session.resume();
        QVERIFY(session.waitForStop());
        QCOMPARE(session.stop().reason, Stop::Reason::Fault);
        QCOMPARE(session.pythonLine(), lineOf(readFile(settings.script), "B[Rows"));
        QCOMPARE(session.stop().focus->block, (BlockIndex{1, 0, 0}));
    }

    void aKernelIsSteppedByItsOwnLines()
    {
        const QString script = scriptOf("own_lines");
        const int load = lineOf(readFile(script), "tl.load");
        Debugged session;
        session.setBreakpoints(script, {{load, {}, BlockIndex{2, 0, 0}}});
        QVERIFY2(session.start(over("own_lines", script)).isEmpty() && session.waitForStop(),
                 qPrintable(session.output + session.notices));
        QCOMPARE(session.pythonLine(), load);
        QCOMPARE(session.stop().focus->block, (BlockIndex{2, 0, 0}));
        QCOMPARE(session.stop().blockSize, (BlockIndex{128, 1, 1}));
        session.setBreakpoints(script, {});
        session.step(Step::PythonLine);
        QVERIFY(session.waitForStop());
        QCOMPARE(session.pythonLine(), load + 1);
        std::vector<double> expected(128);
        std::iota(expected.begin(), expected.end(), 256);
        QCOMPARE(session.tile("at").values, expected);
        std::ranges::for_each(expected, [](double& value) { value /= 4; });
        QCOMPARE(session.tile("values").values, expected);
        session.resume();
        QVERIFY(session.waitForEnd() && session.status == 0);
    }

    void aRecordCutShortKeepsItsEarlierFields()
    {
        int cuts = 0;
        for (const QByteArray& line : linesOf("tilelang-fault") + linesOf("tilelang")) {
            if (!line.startsWith("*stopped") || !line.contains("frame="))
                continue;
            const QJsonObject whole = mi::parse(line).fields;
            for (qsizetype size = line.indexOf("frame="); size < line.size(); ++size, ++cuts) {
                const QJsonObject kept = mi::parse(line.left(size)).fields;
                QCOMPARE(kept["reason"], whole["reason"]);
                QCOMPARE(kept["CudaFocus"], whole["CudaFocus"]);
            }
        }
        QVERIFY(cuts > 0);
    }
};

TILESCOPE_TEST(TranscriptTest)

} // namespace tilescope::test

#include "transcript_test.moc"
