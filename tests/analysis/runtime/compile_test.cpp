#include "analysis/ide/diagnostics.h"
#include "analysis/ide/kernel_summary.h"
#include "analysis/layout/footprint.h"
#include "analysis/listing/instruction_mix.h"
#include "tests/support/support.h"

namespace tilescope::test {

/// What TileLang, nvcc, ptxas and nvdisasm make of kernels.
class CompileTest : public QObject {
    Q_OBJECT

    static SnapshotPtr compileFile(const QString& relative, const QString& target, Stage stage = Stage::Sass)
    {
        QFETCH_GLOBAL(QString, interpreter);
        Options options = compiling(target, stage);
        options.python = interpreter;
        return analyse(sourcePath(relative), readFile(sourcePath(relative)), options);
    }

    /// The Python lines that the lines of a listing that match `pattern` lead to.
    static QList<int> origins(const Snapshot& snapshot, const QString& kind, const QString& pattern)
    {
        const CompiledView& view = snapshot.selected()->current;
        const auto listing = view->listing(kind);
        const QStringList lines = listing ? QString::fromUtf8(listing->text).split('\n') : QStringList();
        const QRegularExpression expression(pattern);
        QMap<int, bool> found;
        for (qsizetype i = 0; i < lines.size(); ++i) {
            if (lines[i].contains(expression))
                found[view.lineOf(listing->sites.at(i))] = true;
        }
        return found.keys();
    }

    static int sassCount(const Snapshot& snapshot, const QByteArray& opcode, int line)
    {
        const CompiledView& view = snapshot.selected()->current;
        const InstructionMix mix =
            instructionMix(*view->listing("sass"), [&](int site) { return view.involves(site, line); });
        const auto found = std::ranges::find(mix, opcode, &OpcodeCount::opcode);
        return found == mix.end() ? 0 : found->count;
    }

    static LaunchSummary launchOf(const Snapshot& snapshot)
    {
        return summariseLaunches(snapshot.file(), *snapshot.selected(), Staleness::Excluded).at(0);
    }

    static QStringList touched(const Snapshot& snapshot, const BlockIndex& block)
    {
        QStringList boxes;
        for (const Footprint& footprint : footprints(snapshot.selected()->current->launches.at(0), block)) {
            for (const Box& box : footprint.reads)
                boxes.append("reads " + describeBox(footprint, box));
            for (const Box& box : footprint.writes)
                boxes.append("writes " + describeBox(footprint, box));
        }
        return boxes;
    }

    static constexpr int copyA = 19;
    static constexpr int copyB = 20;
    static constexpr int gemm = 21;

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("interpreter");
        QTest::addColumn<QString>("version");
        QTest::newRow("current") << replayingPython() << "0.1.16";
        if (!qEnvironmentVariableIsSet("TILESCOPE_TEST_COMPILERS"))
            return;
        QTest::newRow("older") << writeProgram("pythons/older",
                                               "PYTHONPATH='" + sourcePath(".venv/compilers/tilelang-0.1.15").toUtf8()
                                                   + "' exec '" + replayingPython().toUtf8() + "' \"$@\"")
                               << "0.1.15";
    }

    void theVersionIsTheOneNamed()
    {
        QFETCH_GLOBAL(QString, interpreter);
        QFETCH_GLOBAL(QString, version);
        const QString report = command({"doctor", "--python", interpreter}).out;
        QVERIFY2(report.contains(QRegularExpression(QStringLiteral("ok +TileLang +%1,").arg(version))),
                 qPrintable(report));
        QVERIFY2(!report.contains("MISSING"), qPrintable(report));
    }

    void gemmOnAmpere()
    {
        const SnapshotPtr snapshot = compileFile("tests/data/kernels/scaled_gemm.py", "sm_80");
        QCOMPARE(problemsOf(*snapshot), QStringList());
        QCOMPARE(origins(*snapshot, "tir", R"(T\.gemm\()"), QList{gemm});
        QCOMPARE(origins(*snapshot, "lowered", R"(T\.ptx_mma\()"), QList{gemm});
        QCOMPARE(origins(*snapshot, "cuda", "mma_sync"), QList{gemm});
        QCOMPARE(origins(*snapshot, "ptx", R"(mma\.sync|ldmatrix)"), QList{gemm});
        QCOMPARE(origins(*snapshot, "sass", "HMMA"), QList{gemm});
        QCOMPARE(origins(*snapshot, "cuda", "cp_async_gs.*a_tile"), QList{copyA});
        QCOMPARE(origins(*snapshot, "cuda", "cp_async_gs.*b_tile"), QList{copyB});
        QCOMPARE(origins(*snapshot, "ptx", R"(cp\.async\.c[ga])"), QList({copyA, copyB}));
        QCOMPARE(origins(*snapshot, "sass", "LDGSTS"), QList({copyA, copyB}));
        QCOMPARE(origins(*snapshot, "cuda", "#line"), QList<int>());
        QVERIFY(!origins(*snapshot, "cuda", "^  +\\S").contains(0));
        QVERIFY(snapshot->selected()->current->listing("host")->text.contains("main_kernel"));

        QCOMPARE(hintOn(*snapshot, "a_tile = "), "f16[128, 32] shared 8 KiB x 2 stages, swizzled");
        QCOMPARE(hintOn(*snapshot, "acc = "), "f32[128, 128] fragment 64 KiB, 128/thread");
        // Its rows have 64 bytes, as those of pipelined_gemm in tests/data/profile, whose counters show the same.
        QCOMPARE(hintOn(*snapshot, "T.copy(A"), "cp.async 16 B, coalesced, 2-way bank conflict");
        QCOMPARE(hintOn(*snapshot, "T.gemm"), "128x128x32, mma m16n8k16, ldmatrix, no bank conflict");
        QCOMPARE(hintOn(*snapshot, "T.copy(acc"), "global store 4 B, not coalesced (8 sectors for 4)");
        const LaunchSummary launch = launchOf(*snapshot);
        QCOMPARE(describeLaunch(launch), "grid 8x8, 128 threads");
        QCOMPARE(launch.sharedBytes, 2 * 2 * 128 * 32 * 2);
        QVERIFY(launch.resources->registers > 128
                && launch.resources->registers <= 255); // the accumulator alone takes 128
        QCOMPARE(launch.resources->spillStoreBytes, 0);
        QCOMPARE(touched(*snapshot, {2, 5, 0}),
                 QStringList({"reads A[640:768, :]", "reads B[:, 256:384]", "writes C[640:768, 256:384]"}));
    }

    void gemmOnHopper()
    {
        const SnapshotPtr snapshot = compileFile("tests/data/kernels/scaled_gemm.py", {});
        QCOMPARE(diagnostics(*snapshot).size(), 1U);
        QVERIFY(diagnostics(*snapshot).front().message.contains("compiled for sm_90a"));
        QCOMPARE(origins(*snapshot, "ptx", R"(wgmma\.mma_async)"), QList{gemm});
        QCOMPARE(origins(*snapshot, "sass", "HGMMA"), QList{gemm});
        QCOMPARE(origins(*snapshot, "cuda", R"(tma_load\(A_desc)"), QList{copyA});
        QCOMPARE(origins(*snapshot, "cuda", R"(tma_load\(B_desc)"), QList{copyB});
        QCOMPARE(origins(*snapshot, "ptx", R"(cp\.async\.bulk\.tensor)"), QList({copyA, copyB}));
        QCOMPARE(origins(*snapshot, "sass", "UTMALDG"), QList({copyA, copyB}));
        // Each iteration loads A in one piece and B in two.
        QCOMPARE(2 * sassCount(*snapshot, "UTMALDG", copyA), sassCount(*snapshot, "UTMALDG", copyB));
        QCOMPARE(origins(*snapshot, "cuda", R"(for \(int k(_1)? =)"), QList{copyA - 1});
        QCOMPARE(hintOn(*snapshot, "T.copy(B"), "TMA load");
        QCOMPARE(hintOn(*snapshot, "T.gemm"), "128x128x32, wgmma m64n128k16");

        const LaunchSummary launch = launchOf(*snapshot);
        QCOMPARE(describeLaunch(launch), "grid 8x8, 256 threads (128 producers, 128 consumers)");
        QCOMPARE(launch.warps[3].role, WarpRole::Producer);
        QCOMPARE(launch.warps[4].role, WarpRole::Consumer);
        QCOMPARE(launch.warps[0].ownSites.size(), 2U);
        // By the PTX manual, lane 4 * row + column / 2 of the first warp holds that element of a wgmma result.
        const Layout layout =
            *summariseBuffers(snapshot->file(), *snapshot->selected(), Staleness::Excluded).back().layout;
        QCOMPARE(layout.firstThread + layout.thread->bounds({{"i0", {3, 3}}, {"i1", {2, 2}}})->low, 128 + 13);
    }

    void libraryMacrosBelongToTheUsersCall()
    {
        const SnapshotPtr snapshot = compileFile("examples/flash_attention.py", "sm_90a");
        const QByteArray& text = snapshot->text().bytes();
        QCOMPARE(problemsOf(*snapshot), QStringList());
        QCOMPARE(origins(*snapshot, "cuda", "AllReduce<tl::MaxOp"), QList{lineOf(text, "T.reduce_max")});
        QCOMPARE(origins(*snapshot, "ptx", R"(shfl\.sync\.bfly)"),
                 QList({lineOf(text, "T.reduce_max"), lineOf(text, "T.reduce_sum")}));
        QCOMPARE(origins(*snapshot, "ptx", R"(wgmma\.mma_async)"),
                 QList({lineOf(text, "T.gemm(q"), lineOf(text, "T.gemm(weights")}));
        QCOMPARE(origins(*snapshot, "cuda", R"(tma_load\(V_desc)"), QList{lineOf(text, "T.copy(V")});

        QCOMPARE(sassCount(*snapshot, "HGMMA", lineOf(text, "T.gemm(q")),
                 sassCount(*snapshot, "HGMMA", lineOf(text, "T.gemm(weights")));

        const CompiledView& view = snapshot->selected()->current;
        const auto reduce = std::ranges::find_if(
            view->listing("cuda")->sites, [&](int site) { return view.lineOf(site) == lineOf(text, "T.reduce_max"); });
        QVERIFY(view.involves(*reduce, lineOf(text, "    fold_scores(")));
        QCOMPARE(touched(*snapshot, {2, 3, 1}).at(1), "reads K[1, 3, 0:192, :]");
        // The decorator's pass_configs reach nvcc: fast math flushes denormals.
        QVERIFY(!origins(*snapshot, "ptx", R"(ex2\.approx\.ftz)").isEmpty());
    }

    void theOtherExamplesCompile_data()
    {
        QTest::addColumn<QByteArray>("line");
        QTest::addColumn<QString>("hint");
        QTest::newRow("gemm.py") << QByteArray("T.gemm") << "128x128x64, wgmma m64n128k16";
        QTest::newRow("softmax.py") << QByteArray("T.copy(X") << "global load 16 B, coalesced";
        QTest::newRow("transpose_eager.py") << QByteArray("T.Parallel") << "64x64 in parallel, 16/thread";
    }

    void theOtherExamplesCompile()
    {
        QFETCH(QByteArray, line);
        const SnapshotPtr snapshot = compileFile(QStringLiteral("examples/") + QTest::currentDataTag(), "sm_90a");
        QCOMPARE(problemsOf(*snapshot), QStringList());
        QCOMPARE(snapshot->selected()->current->stage, Stage::Sass);
        QTEST(hintOn(*snapshot, line), "hint");
    }
};

TILESCOPE_TEST(CompileTest)

} // namespace tilescope::test

#include "compile_test.moc"
