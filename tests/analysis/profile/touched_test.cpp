#include "analysis/profile/touched.h"
#include "tests/support/support.h"

namespace tilescope::test {

class TouchedTest : public QObject {
    Q_OBJECT

    /// Of a tensor of 4-byte elements. The stripes are in elements.
    static QString read(const simulation::Numbers& shape, const simulation::Numbers& strides, qint64 start,
                        qint64 length, qint64 pitch = 0, qint64 count = 1)
    {
        const simulation::Counts counts{.gpu = {},
                                        .grid = {2, 1, 1},
                                        .followedBlocks = {1},
                                        .tensors = {{"t", shape, strides, 4}},
                                        .stripes = {{1, 0, false, 4 * start, 4 * length, 4 * pitch, count}}};
        const Footprint footprint = footprintsInRun(counts, {1, 0, 0}).value().at(0);
        QStringList boxes;
        for (const Box& box : footprint.reads)
            boxes.append(describeBox(footprint, box));
        return boxes.join(' ') + (footprint.isUpperBound ? " at most" : "");
    }

private slots:
    void bytesBecomeIndices()
    {
        QCOMPARE(read({8, 10}, {10, 1}, 23, 4, 10, 3), "t[2:5, 3:7]");
        QCOMPARE(read({8, 10}, {10, 1}, 17, 25), "t[1, 7:10] t[2:4, :] t[4, 0:2]");
        QCOMPARE(read({10, 8}, {1, 10}, 23, 4, 10, 3), "t[3:7, 2:5]");
        QCOMPARE(read({8, 6}, {10, 1}, 10, 6, 10, 2), "t[1:3, :]");
        QCOMPARE(read({5, 10}, {0, 1}, 2, 3), "t[:, 2:5]");
        QCOMPARE(read({8}, {3}, 3, 1, 3, 4), "t[1:5]");
        QCOMPARE(read({2, 3, 4}, {12, 4, 1}, 12, 12), "t[1, :, :]");
    }

    void whatIsNotKnownExactlyIsAnUpperBound()
    {
        QCOMPARE(read({100}, {1}, 10, 50, 0, 0), "t[10:60] at most");
        QCOMPARE(read({8, 6}, {10, 1}, 4, 4), "t[:, :] at most");
    }

    void aBlockThatWasNotFollowedHasNone()
    {
        const simulation::Counts counts{.gpu = {}, .grid = {2, 2, 1}, .followedBlocks = {2}};
        QVERIFY(footprintsInRun(counts, {0, 1, 0}));
        QVERIFY(!footprintsInRun(counts, {1, 1, 0}));
        QVERIFY(!footprintsInRun(counts, {2, 0, 0}));
    }
};

TILESCOPE_TEST(TouchedTest)

} // namespace tilescope::test

#include "touched_test.moc"
