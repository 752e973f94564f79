#include "analysis/ide/diagnostics.h"
#include "analysis/ide/kernel_summary.h"
#include "tests/support/support.h"

namespace tilescope::test {

/// Whatever goes wrong in a compile, the rest still works and the message says what to do.
class FailureTest : public QObject {
    Q_OBJECT

    /// The softmax example, with `statement` run as its factory starts.
    static SnapshotPtr compileWith(const QByteArray& statement, const Options& options)
    {
        const QByteArray text = readFile(sourcePath("examples/softmax.py"))
                                    .replace("    @T.prim_func", "    " + statement + "\n    @T.prim_func");
        return analyse(writeFile("failure/k.py", {}), text, options);
    }

    static Options withPython(const QString& interpreter)
    {
        Options options = compiling("sm_80");
        options.python = interpreter;
        return options;
    }

    static QString reason(const Snapshot& snapshot) { return whyMissing(snapshot, snapshot.selected(), Stage::Sass); }

    static bool isRunning(const QString& pidFile)
    {
        const QByteArray status = readFile("/proc/" + readFile(pidFile).trimmed() + "/status");
        return !status.isEmpty() && !status.contains("zombie");
    }

private slots:
    void cleanup() { compiler().configure(); }

    void noInterpreter()
    {
        const SnapshotPtr snapshot = compileWith("pass", withPython("/no/such/python"));
        QCOMPARE(problemsOf(*snapshot), QStringList{"7:5 warning TS007"});
        QVERIFY(reason(*snapshot).contains("Cannot start /no/such/python"));
    }

    void noTileLang()
    {
        const SnapshotPtr snapshot = compileWith("pass", withPython(wrappedPython("bare", "echo a greeting", "-S -E")));
        QCOMPARE(problemsOf(*snapshot), QStringList{"7:5 warning TS007"});
        QVERIFY(reason(*snapshot).contains("pip install 'tilelang[nvcc]'"));
        QCOMPARE(statusName(*snapshot->selected()), "static");
        QCOMPARE(hintOn(*snapshot, "values = "), "f32[4, 1024] fragment 16 KiB");
    }

    void nvccIsMissingThenFailsThenHangs()
    {
        const QString home = QFileInfo(writeFile("cuda/version", {})).path();
        const Options options = withPython(wrappedPython("own-toolkit", "export CUDA_HOME='" + home.toUtf8() + "'"));
        SnapshotPtr snapshot = compileWith("pass", options);
        QCOMPARE(statusName(*snapshot->selected()), "partial");
        QVERIFY(snapshot->selected()->current->listing("cuda"));
        QVERIFY2(reason(*snapshot).contains("nvcc not found") && reason(*snapshot).contains("pip install"),
                 qPrintable(reason(*snapshot)));
        QCOMPARE(hintOn(*snapshot, "T.copy(X"), "global load 16 B");

        writeProgram("cuda/bin/nvcc", "kill -SEGV $$");
        QVERIFY(reason(*compileWith("pass", options)).contains("crashed (nvcc was killed by signal 11)"));

        writeProgram("cuda/bin/nvcc", "echo $$ >'" + home.toUtf8() + "/pid'; exec sleep 600");
        Workspace workspace(compiler());
        workspace.open(snapshot->path, snapshot->text().bytes(), options);
        QTRY_VERIFY_WITH_TIMEOUT(!readFile(home + "/pid").isEmpty(), patience);
        QVERIFY(isRunning(home + "/pid"));
        workspace.cancel(snapshot->path);
        QCOMPARE(workspace.snapshot(snapshot->path)->selected()->progress, Progress::Cancelled);
        QTRY_VERIFY_WITH_TIMEOUT(!isRunning(home + "/pid"), patience);
        compiler().pool().restart(options.python);
    }

    void theCompilerCrashes()
    {
        const SnapshotPtr snapshot =
            compileWith("import ctypes; print('last words', flush=True); ctypes.string_at(0)", compiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{"7:5 error TS008"});
        QVERIFY(reason(*snapshot).contains("Segmentation fault"));
        QVERIFY(diagnostics(*snapshot).front().detail.contains("last words"));
        QCOMPARE(statusName(*compileWith("print('{}')", compiling("sm_80", Stage::Shapes))->selected()), "compiled");
    }

    void theCompilerHangs()
    {
        compileWith("pass", compiling("sm_80", Stage::Shapes)); // so that the import does not count
        compiler().configure(1);
        const SnapshotPtr snapshot = compileWith("import time; time.sleep(600)", compiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{"7:5 error TS008"});
        QVERIFY(reason(*snapshot).contains("raise the time limit"));
    }

    void theInterpreterHangsOrDies()
    {
        compiler().configure(1);
        const QString pid = writeFile("hanging.pid", {});
        QVERIFY(reason(*compileWith("pass", withPython(writeProgram("hangs", "echo $$ >'" + pid.toUtf8()
                                                                                 + "'; exec sleep 600"))))
                    .contains("No result after 1 s"));
        QTRY_VERIFY_WITH_TIMEOUT(!isRunning(pid), patience);
        compiler().configure();
        const SnapshotPtr snapshot = compileWith("pass", withPython(writeProgram("dies", "echo broken >&2; exit 3")));
        QVERIFY(reason(*snapshot).contains("exited with status 3"));
    }

    void memoryIsLimited()
    {
        QVERIFY(reason(*compileWith("bytearray(20 << 30)", compiling("sm_80"))).contains("ran out of memory"));
    }

    void exceptionsLandOnTheirLine()
    {
        const SnapshotPtr snapshot = compileWith("assert cols < 8, 'too wide'", compiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{"8:5 error TS009"});
        QCOMPARE(reason(*snapshot), "AssertionError: too wide");
        QCOMPARE(problemsOf(*compileWith("raise SystemExit(0)", compiling("sm_80"))), QStringList{"8:5 error TS009"});
    }

    void aLoweringErrorKeepsTheEarlierFacts()
    {
        Options options = compiling("sm_80");
        options.arguments = {{"tile_m", "24"}};
        const SnapshotPtr snapshot =
            analyse(writeFile("failure/k.py", {}), readFile(sourcePath("tests/kernels/scaled_gemm.py")), options);
        QCOMPARE(statusName(*snapshot->selected()), "partial");
        QVERIFY(snapshot->selected()->current->listing("tir"));
        QVERIFY(problemsOf(*snapshot).at(0).endsWith("error TL001"));
        QVERIFY2(!diagnostics(*snapshot).front().detail.contains("tilescope-site"),
                 qPrintable(diagnostics(*snapshot).front().detail));
    }

    void anNvccErrorLandsOnItsPythonLine()
    {
        const QByteArray text = readFile(sourcePath("examples/softmax.py"))
                                    .replace("T.exp(", "T.call_extern('float32', 'no_such_function', ");
        const SnapshotPtr snapshot = analyse(writeFile("failure/k.py", {}), text, compiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{QStringLiteral("%1:17 error TS010").arg(lineOf(text, "no_such"))});
        QVERIFY(reason(*snapshot).contains("no_such_function"));
    }
};

TILESCOPE_TEST(FailureTest)

} // namespace tilescope::test

#include "failure_test.moc"
