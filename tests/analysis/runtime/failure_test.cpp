#include "analysis/ide/diagnostics.h"
#include "analysis/ide/explanations.h"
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

    /// A kernel with `statement` in the middle of others, and `setUp` in its factory.
    static QByteArray withStatement(const QByteArray& statement, const QByteArray& setUp = {})
    {
        return imports + QByteArray("@tilelang.jit\ndef middle():") + setUp + R"(
    @T.prim_func
    def main(X: T.Tensor((128,), "float32"), Y: T.Tensor((128,), "float32")):
        with T.Kernel(1):
            held = T.alloc_fragment((128,), "float32")
            T.copy(X, Y)
            )" + statement
               + R"(
            T.copy(Y, held)
            T.copy(held, X)
    return main
)";
    }

    static Options withPython(const QString& interpreter)
    {
        Options options = reallyCompiling("sm_80");
        options.python = interpreter;
        return options;
    }

    static QString reason(const Snapshot& snapshot) { return whyMissing(snapshot, snapshot.selected(), Stage::Sass); }

    static bool isRunning(const QString& pidFile)
    {
        const QByteArray status = statusOf(readFile(pidFile).trimmed().toLongLong());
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
        QCOMPARE(hintOn(*snapshot, "T.copy(X"), "global load 16 B, coalesced");

        writeProgram("cuda/bin/nvcc", "kill -SEGV $$");
        QVERIFY(reason(*compileWith("pass", options)).contains("crashed (nvcc was killed by signal 11)"));

        writeProgram("cuda/bin/nvcc", "echo $$ >'" + home.toUtf8() + "/pid'; exec sleep 600");
        Workspace workspace(compiler());
        workspace.open(snapshot->path, snapshot->text().bytes(), options);
        workspace.waitUntilAnalysed();
        QTRY_VERIFY_WITH_TIMEOUT(QFileInfo(home + "/pid").size() > 0, patience);
        QVERIFY(isRunning(home + "/pid"));
        workspace.cancel(snapshot->path);
        QCOMPARE(workspace.snapshot(snapshot->path)->selected()->progress, Progress::Cancelled);
        QTRY_VERIFY_WITH_TIMEOUT(!isRunning(home + "/pid"), patience);
        compiler().pool().restart(options.python);
    }

    void theCompilerCrashes()
    {
        const SnapshotPtr snapshot = compileWith("import ctypes; print('last words', flush=True); ctypes.string_at(0)",
                                                 reallyCompiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{"7:5 error TS008"});
        QVERIFY2(reason(*snapshot).contains("Segmentation fault"), qPrintable(reason(*snapshot)));
        QVERIFY(diagnostics(*snapshot).front().detail.contains("last words"));
        QCOMPARE(statusName(*compileWith("print('{}')", reallyCompiling("sm_80", Stage::Shapes))->selected()),
                 "compiled");
    }

    void theCompilerHangs()
    {
        compileWith("pass", reallyCompiling("sm_80", Stage::Shapes)); // so that the import does not count
        compiler().configure(1);
        const SnapshotPtr snapshot = compileWith("import time; time.sleep(600)", reallyCompiling("sm_80"));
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
        QVERIFY(reason(*compileWith("bytearray(20 << 30)", reallyCompiling("sm_80"))).contains("ran out of memory"));
    }

    void exceptionsLandOnTheirLine()
    {
        const SnapshotPtr snapshot = compileWith("assert cols < 8, 'too wide'", reallyCompiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{"8:5 error TS009"});
        QCOMPARE(reason(*snapshot), "AssertionError: too wide");
        QCOMPARE(problemsOf(*compileWith("raise SystemExit(0)", reallyCompiling("sm_80"))),
                 QStringList{"8:5 error TS009"});
    }

    void aLoweringErrorKeepsTheEarlierFacts()
    {
        Options options = reallyCompiling("sm_80");
        options.arguments = {{"tile_m", "24"}};
        const SnapshotPtr snapshot =
            analyse(writeFile("failure/k.py", {}), readFile(sourcePath("tests/data/kernels/scaled_gemm.py")), options);
        QCOMPARE(statusName(*snapshot->selected()), "partial");
        QVERIFY(snapshot->selected()->current->listing("tir"));
        QCOMPARE(problemsOf(*snapshot),
                 QStringList{QStringLiteral("%1:17 error TL003").arg(lineOf(snapshot->text().bytes(), "T.gemm"))});
        QVERIFY(diagnostics(*snapshot).front().detail.contains("must be divisible by 16"));
        QVERIFY2(!diagnostics(*snapshot).front().detail.contains("tilescope-site"),
                 qPrintable(diagnostics(*snapshot).front().detail));
    }

    void anErrorOfALatePassLandsOnItsLine()
    {
        // The fragment that comes later must not get in the way of lowering the statements before it.
        const QByteArray text = withStatement("Y[0] = tilelang.tvm.tirx.Var('stray', 'float32')");
        const SnapshotPtr snapshot = analyse(writeFile("failure/k.py", {}), text, reallyCompiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{QStringLiteral("%1:13 error TL001").arg(lineOf(text, "stray"))});
        QCOMPARE(hintOn(*snapshot, "held = "), "f32[128] fragment 512 B, 1/thread");
    }

    void aCrashWhileLoweringLandsOnItsLine()
    {
        const QByteArray text = withStatement("T.evaluate(T.call_extern('int32', 'fatal_' + 'call'))", R"(
    def crash(code, target):
        return __import__("ctypes").string_at(0) if "fatal_call" in code else code
    tilelang.engine.callback.register_cuda_postproc_callback(crash))");
        const SnapshotPtr snapshot = analyse(writeFile("failure/k.py", {}), text, reallyCompiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{QStringLiteral("%1:13 error TS008").arg(lineOf(text, "'fatal_'"))});
        QVERIFY2(reason(*snapshot).contains("Segmentation fault"), qPrintable(reason(*snapshot)));
    }

    void errorsInsideHeadersLandOnTheLineThatCallsThem_data()
    {
        QTest::addColumn<QByteArray>("function");
        QTest::addColumn<QString>("message");
        QTest::newRow("nvcc") << QByteArray(
            R"(template<class T> __device__ int own(T) { static_assert(sizeof(T) == 1, "too wide"); return 0; })")
                              << "nvcc: static assertion failed";
        QTest::newRow("ptxas") << QByteArray(
            R"(__device__ __forceinline__ int own(int) { asm volatile("frobnicate.b32;"); return 0; })")
                               << "ptxas: ";
    }

    void errorsInsideHeadersLandOnTheLineThatCallsThem()
    {
        QFETCH(QByteArray, function);
        QFETCH(QString, message);
        const QByteArray header = writeFile("failure/own.h", function + '\n').toUtf8();
        const QByteArray text = withStatement("T.evaluate(T.call_extern('int32', 'own', 1))")
                                    .replace("T.Kernel(1", "T.Kernel(1, prelude='#include \"" + header + "\"\\n'");
        const SnapshotPtr snapshot = analyse(writeFile("failure/k.py", {}), text, reallyCompiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{QStringLiteral("%1:13 error TS010").arg(lineOf(text, "'own'"))});
        QVERIFY2(reason(*snapshot).startsWith(message), qPrintable(reason(*snapshot)));
    }

    void anNvccErrorLandsOnItsPythonLine()
    {
        const QByteArray text = readFile(sourcePath("examples/softmax.py"))
                                    .replace("T.exp(", "T.call_extern('float32', 'no_such_function', ");
        const SnapshotPtr snapshot = analyse(writeFile("failure/k.py", {}), text, reallyCompiling("sm_80"));
        QCOMPARE(problemsOf(*snapshot), QStringList{QStringLiteral("%1:17 error TS010").arg(lineOf(text, "no_such"))});
        QVERIFY(reason(*snapshot).contains("no_such_function"));
    }
};

TILESCOPE_TEST(FailureTest)

} // namespace tilescope::test

#include "failure_test.moc"
