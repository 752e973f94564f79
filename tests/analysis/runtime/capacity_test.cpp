#include "analysis/runtime/hosts/capacity.h"
#include "tests/support/support.h"

namespace tilescope::test {

class CapacityTest : public QObject {
    Q_OBJECT

    static constexpr qint64 gibibyte = qint64{1} << 30;

private slots:
    void theTightestGroupAboveUsCounts()
    {
        const QString root = writeFile("v2/proc/self/cgroup", "0::/job/step\n").section('/', 0, -4);
        writeFile("v2/sys/fs/cgroup/job/memory.max", "4294967296\n");
        writeFile("v2/sys/fs/cgroup/job/cpu.max", "max 100000\n");
        writeFile("v2/sys/fs/cgroup/job/step/memory.max", "max\n");
        writeFile("v2/sys/fs/cgroup/job/step/cpu.max", "250000 100000\n");
        QVERIFY((withinControlGroups({64, 256 * gibibyte}, root) == Capacity{3, 4 * gibibyte}));
    }

    void anOldContainerSeesItsGroupAtTheTop()
    {
        const QString root =
            writeFile("v1/proc/self/cgroup", "4:memory:/docker/a\n1:cpu,cpuacct:/docker/a\n").section('/', 0, -4);
        writeFile("v1/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
        writeFile("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "800000\n");
        writeFile("v1/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
        QVERIFY((withinControlGroups({64, 256 * gibibyte}, root) == Capacity{8, 256 * gibibyte}));
    }

    void workersFillTheCoresOrTheMemory()
    {
        QCOMPARE(workersWithin({64, 256 * gibibyte}), 64);
        QCOMPARE(workersWithin({64, 16 * gibibyte}), 20);
        QCOMPARE(workersWithin({64, 256 * gibibyte}, 4 * gibibyte), 4);
        QCOMPARE(workersWithin({64, gibibyte}), 1);
        QCOMPARE(workersWithin({64, 0}), 64);
    }
};

TILESCOPE_TEST(CapacityTest)

} // namespace tilescope::test

#include "capacity_test.moc"
