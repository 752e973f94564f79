#include "analysis/ide/diagnostics.h"
#include "tests/support/debugging.h"

#include <QSemaphore>
#include <QSignalSpy>
#include <QThread>

namespace tilescope::test {

/// What runs where, and what is overtaken or ended.
class WorkspaceTest : public QObject {
    Q_OBJECT

    static QByteArray kernelOf(const QByteArray& size, const QByteArray& head = {})
    {
        return imports + head + "\n@T.prim_func\ndef main(A: T.Tensor((" + size
               + ",), 'float32')):\n    with T.Kernel(1, threads=32):\n        A[0] = 1\n";
    }

private slots:
    void aTaskRunsElsewhereAndTheNextStopsIt()
    {
        QSemaphore hasBegun;
        QSemaphore hasStopped;
        QList<const QThread*> answers;
        const auto keep = [&](const QThread* where) { answers += {where, QThread::currentThread()}; };
        const auto endless = [&](const std::stop_token& stop) {
            for (hasBegun.release(); !stop.stop_requested();)
                QThread::msleep(1);
            hasStopped.release();
            return QThread::currentThread();
        };
        Task task;
        task.start(endless, keep);
        QVERIFY(hasBegun.tryAcquire(1, patience));
        task.start([](const std::stop_token&) { return QThread::currentThread(); }, keep);
        QVERIFY(hasStopped.tryAcquire(1, patience));
        QTRY_VERIFY(!task.isRunning());
        QCOMPARE(answers.size(), 2);
        QVERIFY(answers[0] != thread() && answers[1] == thread());
    }

    void aStoppedAnalysisTracesNothing()
    {
        const std::stop_source stop;
        const auto traced = [&stop] {
            return StaticAnalysis(parseSource("/k.py", kernelOf("8")), {}, {}, nullptr, stop.get_token()).tracedCount();
        };
        QCOMPARE(traced(), 1);
        stop.request_stop();
        QCOMPARE(traced(), 0);
    }

    void onlyTheLastOfQuickEditsIsPublished()
    {
        Workspace workspace(compiler());
        QList<QByteArray> published;
        connect(&workspace, &Workspace::changed, this,
                [&] { published.append(workspace.snapshot("/k.py")->text().bytes()); });
        workspace.open("/k.py", kernelOf("8"), {});
        for (const char* size : {"16", "32", "64"})
            workspace.edit("/k.py", kernelOf(size));
        QVERIFY(published.isEmpty() && !workspace.isAnalysed("/k.py") && !workspace.isSettled());
        workspace.waitUntilSettled();
        QCOMPARE(published, QList{kernelOf("64")});
    }

    void whatComesDuringAnAnalysisHolds_data()
    {
        QTest::addColumn<Progress>("progress");
        QTest::newRow("cancel") << Progress::Cancelled;
        QTest::newRow("no consent") << Progress::Static;
    }

    void whatComesDuringAnAnalysisHolds()
    {
        QFETCH(Progress, progress);
        const QString mark = writeFile("workspace/started", {});
        Options options = compiling("sm_80");
        options.python = wrappedPython("marking", "echo yes > '" + mark.toUtf8() + "'");
        Workspace workspace(compiler());
        workspace.open("/k.py", kernelOf("8"), options);
        options.mayRun = false;
        progress == Progress::Cancelled ? workspace.cancel("/k.py") : workspace.setOptions("/k.py", options);
        workspace.waitUntilSettled();
        QTest::qWait(100);
        QCOMPARE(workspace.snapshot("/k.py")->selected()->progress, progress);
        QCOMPARE(readFile(mark), "");
    }

    void anImportEditedDuringACompileIsFollowed()
    {
        const QString sizes = writeFile("workspace/sizes.py", "N = 64\n");
        const QString path = writeFile("workspace/k.py", kernelOf("N", "from sizes import N"));
        Workspace workspace(compiler());
        workspace.open(sizes, readFile(sizes), {});
        workspace.open(path, readFile(path), compiling("sm_80", Stage::Shapes));
        connect(&workspace, &Workspace::changed, this, [&] {
            if (const KernelState* kernel = workspace.snapshot(path)->selected();
                kernel && kernel->progress == Progress::Running)
                workspace.edit(sizes, "N = 96\n");
        });
        workspace.waitUntilSettled();
        QCOMPARE(knownSizes(workspace.snapshot(path)->selected()->current->buffers.at(0).shape),
                 std::vector<qint64>{96});
    }

    void aFailureInAnotherFileIsPlacedThere()
    {
        const QString helper = writeFile("workspace/helper.py", "def size():\n    return 1 // 0\n");
        const QString path =
            writeFile("workspace/calls.py", kernelOf("8", "import helper") + "        A[helper.size()] = 2\n");
        const std::vector<Diagnostic> found =
            diagnostics(*analyse(path, readFile(path), compiling("sm_80", Stage::Shapes)));
        QCOMPARE(found.size(), 1);
        QCOMPARE(found[0].related.back().location, (Location{helper, 2}));
        const Outcome checked = command({"check", path, "--up-to", "tir", "--python", replayingPython()});
        QVERIFY2(checked.out.contains('[' + helper + ":2: "), qPrintable(checked.out));
    }

    void aProcessEndsWithItsChildren_data()
    {
        QTest::addColumn<int>("grace");
        QTest::newRow("at once") << 0;
        QTest::newRow("after a SIGTERM that it ignores") << 1;
    }

    void aProcessEndsWithItsChildren()
    {
        QFETCH(int, grace);
        auto process = std::make_unique<Process>(
            Host::local(), ProcessSpec{.program = "sh",
                                       .arguments = {"-c", "trap '' TERM; sleep 600 & echo $!; wait"},
                                       .grace = std::chrono::seconds(grace)});
        QTRY_VERIFY(process->output().canReadLine());
        const qint64 child = process->output().readLine().trimmed().toLongLong();
        const qint64 parent = process->id();
        process.reset();
        QVERIFY(grace == 0 || (isAlive(parent) && isAlive(child)));
        QTRY_VERIFY(statusOf(parent).isEmpty() && !isAlive(child));
    }

    void aProgramThatCannotStartEndsOnce()
    {
        const Process process(Host::local(), {writeFile("workspace/no program", {})});
        QSignalSpy ends(&process, &Process::ended);
        QVERIFY(ends.wait());
        QTest::qWait(20);
        QCOMPARE(ends.size(), 1);
        QCOMPARE(ends[0][0].value<Exit>().way, Exit::Way::NotStarted);
    }
};

TILESCOPE_TEST(WorkspaceTest)

} // namespace tilescope::test

#include "workspace_test.moc"
