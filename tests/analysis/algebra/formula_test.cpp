#include "analysis/layout/footprint.h"
#include "tests/support/support.h"

namespace tilescope::test {

class FormulaTest : public QObject {
    Q_OBJECT

    static QStringList reads(const GlobalAccess& access, qint64 block)
    {
        const Footprint footprint = footprints({0, {}, {Size::of(32)}, {access}}, {block, 0, 0}).at(0);
        QStringList boxes;
        for (const Box& box : footprint.reads)
            boxes.append(describeBox(footprint, box) + (footprint.isUpperBound ? "?" : ""));
        return boxes;
    }

    static GlobalAccess rows(const char* start, const char* iterations, const char* guard = "1")
    {
        return {0,
                "A",
                {Size::of(100)},
                true,
                false,
                {Formula(start)},
                {Formula("8")},
                {{"k", Formula("0"), Formula(iterations)}},
                {Formula(guard)}};
    }

private slots:
    void pointsFollowPython()
    {
        const Bindings at{{"i0", {-7, -7}}, {"blockIdx.x", {3, 3}}};
        for (const auto& [text, value] : {std::pair{"(i0 // 2)", -4},
                                          {"(i0 % 4)", 1},
                                          {"((blockIdx.x << 2) ^ 5)", 9},
                                          {"max(i0, -9)", -7},
                                          {"select((i0 < 0), 1, ?)", 1}})
            QCOMPARE(Formula(text).bounds(at), (Interval{value, value}));
        for (const char* text : {"(i0 // 0)", "(? + 1)", "(1 +", "foo(1, 2)", "", "(9223372036854775807 + 1)"})
            QVERIFY2(!Formula(text).bounds(at), text);
        QCOMPARE(Formula("(((i0 % 8) * 4) + (i1 // (2 * 4)))").text(), "i0 % 8 * 4 + i1 // (2 * 4)");
        QCOMPARE(Formula("i0 % 8 * 4 + i1 // (2 * 4)"), Formula("(((i0 % 8) * 4) + (i1 // (2 * 4)))"));
        QCOMPARE(Formula("20 - 3 - 2 * 4 >> 1").constant(), 4);
    }

    void boundsHoldEveryPoint()
    {
        for (const char* op : {"+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>", "<", ">=", "==", "&&"}) {
            const Formula formula(QStringLiteral("(a %1 b)").arg(op));
            const auto bounds = formula.bounds({{"a", {3, 12}}, {"b", {2, 5}}});
            for (qint64 a = 3; a <= 12; ++a) {
                for (qint64 b = 2; b <= 5; ++b) {
                    const qint64 value = formula.bounds({{"a", {a, a}}, {"b", {b, b}}})->low;
                    QVERIFY2(bounds && bounds->low <= value && value <= bounds->high, op);
                }
            }
        }
    }

    void footprintsFollowLoopsAndGuards()
    {
        QCOMPARE(reads(rows("(k * 8)", "(blockIdx.x + 1)"), 2), QStringList{"A[0:24]"});
        QCOMPARE(reads(rows("(((k * 4) + blockIdx.x) * 8)", "4"), 0),
                 QStringList({"A[0:8]", "A[32:40]", "A[64:72]", "A[96:100]"}));
        QCOMPARE(reads(rows("(k * 8)", "4", "(k == blockIdx.x)"), 1), QStringList{"A[8:16]"});
        QCOMPARE(reads(rows("(k * 8)", "4", "(blockIdx.x < 1)"), 1), QStringList());
        QCOMPARE(reads(rows("?", "4"), 0), QStringList{"A[:]?"});
    }
};

TILESCOPE_TEST(FormulaTest)

} // namespace tilescope::test

#include "formula_test.moc"
