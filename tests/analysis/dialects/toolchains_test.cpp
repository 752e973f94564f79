#include "tests/support/support.h"

namespace tilescope::test {

/// One compile of each dialect through all its stages, which is never replayed.
class ToolchainsTest : public QObject {
    Q_OBJECT

private slots:
    void everyStageIsReached_data()
    {
        QTest::addColumn<QString>("file");
        for (const char* file : {"gemm.py", "triton_matmul.py", "cutile_matmul.py", "cute_transpose.py", "reduce.cu"})
            QTest::newRow(file) << sourcePath("examples/") + file;
    }

    void everyStageIsReached()
    {
        QFETCH(QString, file);
        const SnapshotPtr snapshot = analyse(file, readFile(file), reallyCompiling("sm_80"));
        const KernelState& kernel = *snapshot->selected();
        QVERIFY(!kernel.current->failure && !kernel.current->isFromCache);
        for (const ListingKind& kind : kernel.plan->definition.dialect->listingKinds(kernel.plan->target.target))
            QVERIFY2(kernel.current->listing(kind.id), qPrintable(kind.id));
        QVERIFY(kernel.current->launches.at(0).resources->registers > 0);
    }

    void oneCompileServesAllKernelsOfACudaFile()
    {
        const QByteArray text = "__global__ void a(int* x) { *x = 1; }\n__global__ void b(int* x) { *x = 2; }\n";
        Options options = reallyCompiling("sm_80");
        options.lastStageOfOthers = Stage::Source;
        const SnapshotPtr snapshot = analyse(writeFile("two.cu", text), text, options);
        const KernelState& second = snapshot->kernels.at(1);
        QCOMPARE(&*second.current, &*snapshot->kernels.at(0).current);
        const auto launches = second.current.launchesOf(second.plan->definition);
        QCOMPARE(launches.size(), size_t{1});
        QCOMPARE(launches.front()->symbol, "_Z1bPi");
    }
};

TILESCOPE_TEST(ToolchainsTest)

} // namespace tilescope::test

#include "toolchains_test.moc"
