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
};

TILESCOPE_TEST(ToolchainsTest)

} // namespace tilescope::test

#include "toolchains_test.moc"
