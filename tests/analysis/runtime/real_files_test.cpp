#include "analysis/ide/compare.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/kernel_summary.h"
#include "analysis/runtime/storage/storage.h"
#include "tests/support/support.h"

#include <QCryptographicHash>
#include <QDir>

namespace tilescope::test {

/// Files as people write them, with the real TileLang: imports, scripts, dry runs, edits and the cache.
class RealFilesTest : public QObject {
    Q_OBJECT

    /// A kernel `name(n)` whose tensor has the size `size`.
    static QByteArray kernel(const QByteArray& name, const QByteArray& size = "n",
                             const QByteArray& decorator = "@tilelang.jit(out_idx=[0])\n")
    {
        return decorator + "def " + name + "(n):\n    @T.prim_func\n    def main(X: T.Tensor((" + size
               + ",), 'float32')):\n"
                 "        with T.Kernel(1, threads=32):\n            held = T.alloc_fragment((64,), 'float32')\n"
                 "            T.clear(held)\n            T.copy(held, X[0:64])\n    return main\n";
    }

    static SnapshotPtr compileFile(const QString& path, Stage stage = Stage::Shapes, const QString& target = "sm_80")
    {
        return analyse(path, readFile(path), reallyCompiling(target, stage));
    }

    /// The size of the selected kernel's tensor as the compiler saw it, or why there is none.
    static QString sizeIn(const Snapshot& snapshot)
    {
        const KernelState* state = snapshot.selected();
        const QString reason = whyMissing(snapshot, state, Stage::Shapes);
        return reason.isEmpty() ? state->current->buffers.at(0).shape.at(0).text : reason;
    }

    static QStringList recordedSizes(const QString& path, const QString& name)
    {
        QStringList sizes;
        for (const RecordedRun& run : RecordedCalls().of(path).value(name)) {
            for (const Invocation& call : run.calls)
                sizes.append(findArgument(call.arguments, "n")->code);
        }
        return sizes;
    }

    static Outcome dryRun(const QStringList& arguments)
    {
        return command(QStringList{"check", "--dry-run", "--up-to", "tir", "--target", "sm_80", "--python", python()}
                       + arguments);
    }

private slots:
    void topLevelWorkIsSkippedAndImportsResolve()
    {
        writeFile("project/pkg/__init__.py", "try:\n    import not_installed\nexcept ImportError:\n    pass\n");
        writeFile("project/pkg/sizes.py", "import functools, torch\nx = torch.ones(3, device='cuda')\n"
                                          "@functools.cache\ndef scale(n):\n    return n * 2\n");
        writeFile("project/pkg/ops/__init__.py", "");
        writeFile("project/pkg/ops/sibling.py", "EXTRA = 5\n");
        const QString path = writeFile(
            "project/pkg/ops/k.py",
            imports
                + ("import einops_absent\nimport torch\nfrom ..sizes import scale\nfrom sibling import EXTRA\n"
                   "# <typecheck> n=64\n"
                   + kernel("k", "scale(n) + EXTRA + torch.cuda.get_device_properties(0).multi_processor_count")
                   + "k(64)(torch.randn(1, device='cuda'))\nassert False\n"));
        QCOMPARE(sizeIn(*compileFile(path)), QString::number(64 * 2 + 5 + 108));
    }

    void aFlagThatOnlyAnAssertReadsStillFailsIt()
    {
        const QByteArray text = imports + kernel("k").replace("(n):\n", "(n, causal):\n    assert not causal\n");
        QCOMPARE(sizeIn(*compileFile(writeFile("flag.py", text + "k(64, False)\n"))), "64");
        QVERIFY(sizeIn(*compileFile(writeFile("flag.py", text + "k(64, True)\n"))).startsWith("AssertionError"));
    }

    void aSizeMayComeFromAnyTensor()
    {
        const QByteArray text =
            "import torch\n@tilelang.jit\ndef k(A, B):\n    n = T.const('n')\n    A: T.Tensor((n,), 'float32')\n"
            "    B: T.Tensor((n,), 'float32')\n    with T.Kernel(1):\n        T.copy(A, B)\nk(loaded(), "
            "torch.ones(64))\n";
        QCOMPARE(sizeIn(*compileFile(writeFile("eager.py", imports + text))), "64");
    }

    void autoInTheFileMeansTheChosenTarget()
    {
        const QString path = writeFile("auto.py", imports
                                                      + ("from tilelang.backend.target import determine_target\nARCH = "
                                                         "determine_target('auto', return_object=True).attrs['arch']\n"
                                                         + kernel("k", "int(ARCH[3:5]) * n") + "k(2)\n"));
        QCOMPARE(sizeIn(*compileFile(path)), "160");
        QCOMPARE(sizeIn(*compileFile(path, Stage::Shapes, "sm_89")), "178");
    }

    void otherKindsReachTheirSource_data()
    {
        QTest::addColumn<QByteArray>("expected");
        QTest::newRow("gfx942") << QByteArray("tl_templates/hip");
        QTest::newRow("metal") << QByteArray("metal_stdlib");
        QTest::newRow("webgpu") << QByteArray("@compute");
        QTest::newRow("c") << QByteArray("main_kernel");
        QTest::newRow("cutedsl") << QByteArray("@cute.kernel");
    }

    void otherKindsReachTheirSource()
    {
        QFETCH(QByteArray, expected);
        const QString path = writeFile(
            "kinds.py",
            imports
                + QByteArray(
                    "@T.prim_func\ndef main(X: T.Tensor((64,), 'float32')):\n    with T.Kernel(2, threads=32) as b:\n"
                    "        for i in T.Parallel(32):\n            X[b * 32 + i] = 1\n"));
        const SnapshotPtr snapshot = compileFile(path, Stage::Sass, QTest::currentDataTag());
        QCOMPARE(whyMissing(*snapshot, snapshot->selected(), Stage::Source), QString());
        QCOMPARE(statusName(*snapshot->selected()), "compiled");
        QVERIFY(snapshot->selected()
                    ->current->listing(snapshot->selected()->plan->target.target.kind)
                    ->text.contains(expected));
    }

    void editsElsewhereCompileNothing()
    {
        const QString path = writeFile("edits.py", {});
        const QByteArray text = imports + kernel("other") + kernel("k").replace("held", "mine") + "k(64), other(64)\n";
        Options options = reallyCompiling("sm_80", Stage::Source);
        options.selectedKernel = "k";
        options.usesCache = false;
        Workspace workspace(compiler());
        workspace.open(path, text, options);
        workspace.waitUntilSettled();
        const Compiled* compiled = &*workspace.snapshot(path)->selected()->current;

        workspace.edit(path, "# new\n\n"
                                 + QByteArray(text)
                                       .replace("T.clear(held)", "T.fill(held, 1)\n")
                                       .replace("T.clear(mine)", "T.clear(  # why\n mine)"));
        workspace.waitUntilAnalysed();
        const SnapshotPtr moved = workspace.snapshot(path);
        QCOMPARE(&*moved->selected()->current, compiled);
        QCOMPARE(moved->kernels[0].progress, Progress::Waiting);
        QCOMPARE(hintOn(*moved, "T.copy(mine"), "global store 8 B, coalesced");
        QCOMPARE(hintOn(*moved, "T.copy(held"), "global store 8 B, coalesced (stale)");
        QCOMPARE(hintOn(*moved, "mine = "), "f32[64] fragment 256 B, 2/thread");
    }

    void unsavedTextOfAnImportCounts()
    {
        const QString sizes = writeFile("unsaved/sizes.py", "N = 64\n");
        const QString path = writeFile("unsaved/k.py", imports + ("import sizes\n" + kernel("k") + "k(sizes.N)\n"));
        Workspace workspace(compiler());
        const auto size = [&] {
            workspace.waitUntilSettled();
            return sizeIn(*workspace.snapshot(path));
        };
        workspace.open(path, readFile(path), reallyCompiling("sm_80", Stage::Shapes));
        workspace.open(sizes, readFile(sizes), {});
        QCOMPARE(size(), "64");
        workspace.edit(sizes, "N = 96\n");
        QCOMPARE(size(), "96");
        workspace.close(sizes);
        QCOMPARE(size(), "64");
        writeFile("unsaved/sizes.py", "N = 80\n");
        workspace.checkDependencies();
        QCOMPARE(size(), "80");
    }

    void theCacheIsUsedAndNeverStale()
    {
        writeFile("cached/sizes.py", "N = 64 + int(open('extra.txt').read())\n");
        writeFile("cached/extra.txt", "1");
        const QByteArray text = imports + ("import sizes\n" + kernel("k") + "k(sizes.N)\n");
        const QString path = writeFile("cached/k.py", text);
        const auto outcome = [&path] {
            const SnapshotPtr snapshot = compileFile(path, Stage::Source);
            return sizeIn(*snapshot) + (snapshot->selected()->current->isFromCache ? " cached" : "");
        };
        QCOMPARE(outcome(), "65");
        QCOMPARE(outcome(), "65 cached");
        writeFile("cached/k.py", "# moved\n" + text);
        QCOMPARE(outcome(), "65 cached");
        QCOMPARE(hintOn(*compileFile(path, Stage::Source), "T.copy"), "global store 8 B, coalesced");
        writeFile("cached/extra.txt", "2");
        QCOMPARE(outcome(), "66");
        writeFile("cached/sizes/__init__.py", "N = 70\n");
        QCOMPARE(outcome(), "70");
        QDir(QFileInfo(path).path() + "/sizes").removeRecursively();
        QCOMPARE(outcome(), "66 cached");

        for (const QFileInfo& entry : QDir(cacheFolder() + "/compiles").entryInfoList(QDir::Files))
            QVERIFY(QFile::resize(entry.filePath(), entry.size() / 2));
        QCOMPARE(outcome(), "66");
    }

    void theCacheStaysWithinItsSize()
    {
        const QString folder = QFileInfo(writeFile("small-cache/old", QByteArray(5000, 'x'))).path();
        QFile old(folder + "/old");
        QVERIFY(old.open(QIODevice::Append)
                && old.setFileTime(QDateTime::currentDateTime().addDays(-1), QFile::FileModificationTime));
        CompileCache(folder, 5000).store("new", {});
        QCOMPARE(QDir(folder).entryList(QDir::Files), QStringList{"new"});

        const CompileCache cache(folder, 5000);
        for (int key = 0; key < 200; ++key) {
            cache.store(QByteArray::number(key), {});
            qint64 total = 0;
            for (const QFileInfo& entry : QDir(folder).entryInfoList(QDir::Files))
                total += entry.size();
            QVERIFY(total <= 5000 && (key < 100 || total > 4000));
        }
    }

    void aDryRunGetsPastWhatNeedsAGpu()
    {
        const QString library = writeFile("dry/library.py", imports + kernel("imported"));
        const QString path = writeFile("dry/main.py", readFile(sourcePath("tests/data/kernels/needs_a_dry_run.py")));
        const Outcome outcome = dryRun({path, "--args", "--rows 96"});
        QVERIFY2(outcome.err.contains("skipped") && !outcome.err.contains("stopped early"), qPrintable(outcome.err));
        QCOMPARE(recordedSizes(path, "fill"), QStringList({"72", "96", "192", "108"}));
        QCOMPARE(recordedSizes(path, "tuned"), QStringList{"96"});
        QCOMPARE(recordedSizes(path, "factory.main"), QStringList{"97"});
        QCOMPARE(RecordedCalls().of(path).value("factory.main").at(0).calls.at(0).target,
                 R"({"kind": "cuda", "arch": "sm_89"})");
        QCOMPARE(recordedSizes(library, "imported"), QStringList{"288"});
        QCOMPARE(argumentsOf(*compileFile(library)), "n=288:dry-run");
        QCOMPARE(sizeIn(*compileFile(library)), "288");

        Options options = reallyCompiling("sm_80", Stage::Shapes);
        options.selectedKernel = "eager";
        const SnapshotPtr eager = analyse(path, readFile(path), options);
        QCOMPARE(argumentsOf(*eager), "X=MockTensor((96, 8192), dtype=\"bfloat16\"):dry-run dtype=T.bfloat16:dry-run");
        QCOMPARE(sizeIn(*eager), "96");

        QCOMPARE(command({"inspect", library, "--static", "--write-directive"}).status, 0);
        QVERIFY(readFile(library).contains("\n# <typecheck> n=288\n@tilelang.jit"));
    }

    void aDryRunCanRunATest()
    {
        const QString path = writeFile("tested/k.py", imports + kernel("k"));
        const QString test = writeFile(
            "tested/test_k.py", "import pytest, tilelang.testing\nfrom k import k\n@tilelang.testing.requires_cuda\n"
                                "@pytest.mark.parametrize('n', [64, 128])\ndef test_k(n):\n    assert k(n)().sum() == "
                                "-1\ndef test_other():\n    k(256)\n");
        QCOMPARE(dryRun({path, "--test", test + "::test_k"}).status, 0);
        QCOMPARE(recordedSizes(path, "k"), QStringList({"128", "64"}));
        QVERIFY(command({"inspect", path, "--static", "--call", "2"}).out.contains("n=64 (from a dry run)"));
        QVERIFY(dryRun({path, "--test", test + "::test_absent"}).err.contains("no such test"));
    }

    void aScriptsOwnErrorStopsADryRun()
    {
        const QString marker = writeFile("stops/marker", {});
        const QString path = writeFile(
            "stops/k.py", imports + kernel("k") + "assert False, 'wrong folder'\nopen('marker', 'w').write('ran')\n");
        QVERIFY(dryRun({path}).err.contains("stopped early: AssertionError: wrong folder"));
        QCOMPARE(readFile(marker), "");
    }

    void version1OfADryRunRecordOpens()
    {
        QDir().mkpath(dataFolder() + "/dry-runs");
        QFile record(dataFolder() + "/dry-runs/"
                     + QCryptographicHash::hash("/nowhere/kernel.py", QCryptographicHash::Sha256).toHex().left(32)
                     + ".json");
        QVERIFY(record.open(QIODevice::WriteOnly));
        record.write(R"({"version": 1, "file": "/nowhere/kernel.py", "runs": [{"script": "/nowhere/kernel.py",)"
                     R"("calls": [{"kernel": "k", "arguments": {"n": "77"}, "options": {}, "target": "sm_86"}]}]})");
        record.close();
        const SnapshotPtr snapshot = analyseStatically(imports + kernel("k"));
        const SnapshotPtr called = analyseStatically(imports + kernel("k") + "k(5)\n");
        QVERIFY(record.remove());
        QCOMPARE(argumentsOf(*called), "n=5:call-site");
        QCOMPARE(argumentsOf(*snapshot), "n=77:dry-run");
        QCOMPARE(snapshot->selected()->plan->target.target.arch, "sm_86");
    }

    void diffsIgnoreRenumbering()
    {
        const auto listing = [](const QByteArray& text, bool isAssembly) {
            return Listing{{}, text, {}, std::vector<QByteArray>(isAssembly ? 1 : 0)};
        };
        QCOMPARE(diffListings(listing("a\nb\nc\nd\ne\nf\ng\nh\ni\nj", false),
                              listing("x\na\nb\nc\nd\ne\nf\ng\nh\ni", false)),
                 "@@ -1,3 +1,4 @@\n+x\n a\n b\n c\n@@ -7,4 +8,3 @@\n g\n h\n i\n-j\n");
        QCOMPARE(diffListings(listing("/*0000*/ MOV R1, 0x1 ;", true), listing("/*0010*/ MOV R22, 0x1 ;", true)), "");
        QVERIFY(
            !diffListings(listing("/*0000*/ MOV R1, 0x1 ;", true), listing("/*0000*/ MOV R1, 0x2 ;", true)).isEmpty());
    }
};

TILESCOPE_TEST(RealFilesTest)

} // namespace tilescope::test

#include "real_files_test.moc"
