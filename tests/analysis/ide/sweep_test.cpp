#include "analysis/ide/sweep_edits.h"
#include "analysis/ide/sweep_table.h"
#include "tests/support/support.h"

namespace tilescope::test {

class SweepTest : public QObject {
    Q_OBJECT

    static QString axesOf(const QString& text)
    {
        QStringList parts;
        for (const Axis& axis : parseAxes(text).axes)
            parts.append(axis.name + ':' + axis.values.join('|'));
        return parts.join(' ');
    }

    /// The lines that the values change.
    static QStringList applied(const QString& file, const QString& kernel, const probe::Texts& values)
    {
        return applied(file, readFile(sourcePath(file)), kernel, values);
    }

    static QStringList applied(const QString& file, QByteArray text, const QString& kernel, const probe::Texts& values)
    {
        Options options;
        options.selectedKernel = kernel;
        const SweepTable table{analyse(sourcePath(file), text, options), values.keys()};
        const QStringList before = QString::fromUtf8(text).split('\n');
        std::vector<TextEdit> edits = editsFor(text, table, {values})->edits;
        std::ranges::sort(edits, std::greater(), &TextEdit::range);
        for (const TextEdit& edit : edits)
            text.replace(edit.range.begin, edit.range.end - edit.range.begin, edit.text.toUtf8());
        QStringList changed;
        for (const QString& line : QString::fromUtf8(text).split('\n')) {
            if (!before.contains(line))
                changed.append(line.trimmed());
        }
        return changed;
    }

private slots:
    void axesAreListsAndRanges()
    {
        QCOMPARE(axesOf("a=1,2,2 b = 2..4, c=16..100*2;d=8..24+8"), "a:1|2 b:2|3|4 c:16|32|64 d:8|16|24");
        QCOMPARE(axesOf("shape=(1, 2),(3,4) s='a b=1,',f(x=1) r=range(2, 7, 2),range(2)"),
                 "shape:(1, 2)|(3,4) s:'a b=1,'|f(x=1) r:2|4|6|0|1");
        QCOMPARE(axesOf("target=A100,cuda -arch=sm_90"), "target:A100|cuda -arch=sm_90");
        for (const char* wrong : {"a", "1=2", "a=", "a=1..4*1", "a=0..4*2", "a=(1", "a=1..2..3", "a=range(0)"})
            QVERIFY2(!parseAxes(wrong).error.isEmpty(), wrong);
    }

    void aVariantIsWrittenWhereItsValuesAre()
    {
        const QString scale = "tests/data/sweep/scale.py";
        QCOMPARE(applied("examples/gemm.py", "gemm_relu", {{"bm", "64"}, {"stages", "2"}}),
                 QStringList{"def gemm_relu(M, N, K, bm=64, bn=128, bk=64, stages=2):"});
        QCOMPARE(applied(scale, "by_variable", {{"TILE", "32"}}),
                 QStringList{R"(values, tile = torch.ones(192, device="cuda"), 32)"});
        QCOMPARE(applied(scale, "by_number", {{"TILE", "32"}, {"num_stages", "1"}, {"num_warps", "2"}}),
                 QStringList{"by_number[(3,)](values, TILE=32, num_stages=1, num_warps=2)"});
        QCOMPARE(
            applied(scale, "tuned", {{"TILE", "64"}, {"num_warps", "2"}}),
            QStringList{
                R"(@triton.autotune([triton.Config({"TILE": 64}, num_warps=2)], key=["size"], restore_value=["x"]))"});
        QCOMPARE(applied("tests/data/sweep/tuners.py", "decorated", {{"tile", "64"}}),
                 QStringList{R"(@tilelang.autotune(configs=[{"tile": 64}]))"});
        QCOMPARE(applied("tests/data/sweep/rows.py", "row_sums", {{"unused", "bfloat16"}}),
                 QStringList{"def row_sums(rows, width, tile=32, unused=T.bfloat16):"});
        QCOMPARE(applied("tests/data/sweep/fill.cu", "fill", {{"THREADS", "96"}}),
                 QStringList{R"(// <typecheck> flags="-DTHREADS=96")"});
    }

    void aVariableThatIsWorkedOutIsSetWithAllThatRestsOnIt()
    {
        const QByteArray text = "import triton\nimport triton.language as tl\n\n"
                                "@triton.jit\ndef k(x, TILE: tl.constexpr, WIDE: tl.constexpr):\n    pass\n\n"
                                "def launch(x, n, wide):\n"
                                "    tile, warps = settings(\n        n)  # by size\n"
                                "    if n <= tile:\n"
                                "        k[(1,)](x, tile, wide, num_warps=warps)\n";
        QCOMPARE(applied("k.py", text, "k", {{"TILE", "32"}, {"WIDE", "True"}, {"num_warps", "2"}}),
                 QStringList({"tile = 32", "warps = 2", "k[(1,)](x, tile, True, num_warps=warps)"}));
    }

    void theGridFollowsAParameterOrALookUp()
    {
        const QByteArray text = "import triton\nimport triton.language as tl\n\n"
                                "@triton.jit\ndef k(x, ROWS: tl.constexpr, TILE: tl.constexpr):\n    pass\n\n"
                                "def launch(x, rows, chosen):\n"
                                "    'Launches it.'\n"
                                "    grid = (64 // rows, 512 // chosen['tile'])\n"
                                "    warps = 8\n    warps = 4\n"
                                "    k[grid](x, rows, TILE=chosen['tile'], num_warps=warps)\n";
        QCOMPARE(applied("k.py", text, "k", {{"ROWS", "2"}, {"TILE", "32"}, {"num_warps", "1"}}),
                 QStringList({"rows = 2", "grid = (64 // rows, 512 // 32)", "warps = 1",
                              "k[grid](x, rows, TILE=32, num_warps=warps)"}));
    }

    void theBestTradeOffsAndThePrunedList()
    {
        SweepTable table{analyseStatically(readFile(sourcePath("examples/gemm.py")))};
        for (const auto& [registers, shared, spills] :
             {std::tuple{100, 30, 0}, {200, 10, 128}, {150, 40, 0}, {100, 30, 129}, {50, 5, 0}})
            table.rows.push_back({.point = {},
                                  .status = SweepRow::Status::Compiled,
                                  .registers = registers,
                                  .spillBytes = spills,
                                  .sharedBytes = shared});
        table.rows[4].result = SweepRow::Result::Wrong;
        const std::vector<SweepColumn> columns = columnsOf(table);
        const auto column = [&columns](const char* key) {
            return *std::ranges::find(columns, QString(key), &SweepColumn::key);
        };
        QCOMPARE(bestTradeOffs(table, allRows(table), column("registers"), column("shared_bytes")), QList({0, 3, 1}));
        QCOMPARE(pruned(table, allRows(table)), QList({0, 1, 2}));
        for (const auto& [row, seconds] : {std::pair{0, 1.3}, {1, 1.2}, {3, 1.0}})
            table.rows[row].seconds = seconds;
        QCOMPARE(pruned(table, allRows(table)), QList({1, 2, 3}));
    }
};

TILESCOPE_TEST(SweepTest)

} // namespace tilescope::test

#include "sweep_test.moc"
