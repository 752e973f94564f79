#include "analysis/ide/diagnostics.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/hover.h"
#include "analysis/ide/layouts.h"
#include "analysis/ide/symbols.h"
#include "tests/support/support.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope::test {

/// cuTile, Triton, CuTe DSL, CUDA and HIP, with their real compilers.
class DialectsTest : public QObject {
    Q_OBJECT

    static QByteArray example(const QString& name) { return readFile(sourcePath("examples/" + name)); }

    static SnapshotPtr compile(const QString& name, const QByteArray& text, const QString& target = "sm_80",
                               Stage stage = Stage::Sass)
    {
        return analyse(writeFile("dialects/" + name, text), text, compiling(target, stage));
    }

    static LaunchSummary launchOf(const Snapshot& snapshot)
    {
        return summariseLaunches(snapshot.file(), *snapshot.selected(), Staleness::Excluded).at(0);
    }

    static QString explain(const Snapshot& snapshot)
    {
        return whyMissing(snapshot, snapshot.selected(), Stage::Shapes) + problemsOf(snapshot).join(", ");
    }

    /// The one problem: its line and code, and a part of its message.
    static void expectProblem(const Snapshot& snapshot, const char* line, const char* code, const char* words)
    {
        const std::vector<Diagnostic> found = diagnostics(snapshot);
        QVERIFY2(found.size() == 1, qPrintable(explain(snapshot)));
        QVERIFY2(found[0].message.contains(words), qPrintable(found[0].message));
        QCOMPARE(found[0].code, code);
        QCOMPARE(snapshot.text().lineAt(found[0].range.begin), lineOf(snapshot.text().bytes(), line));
    }

private slots:
    void examples_data()
    {
        for (const char* column : {"file", "target", "launch", "listing", "instruction", "statement"})
            QTest::addColumn<QString>(column);
        const auto row = [](const char* file, const char* target, const QStringList& rest) {
            QTest::addRow("%s %s", file, target) << file << target << rest[0] << rest[1] << rest[2] << rest[3];
        };
        row("cutile_matmul.py", "sm_90", {"grid 8x8, ", "sass", "HGMMA", "ct.mma"});
        row("triton_matmul.py", "sm_80", {"grid 8x8, 128 threads", "sass", "HMMA", "tl.dot"});
        row("triton_matmul.py", "gfx942", {"grid 8x8, 256 threads", "amdgcn", "v_mfma", "tl.dot"});
        row("cute_transpose.py", "sm_80", {"grid 64x32, 256 threads", "ptx", "st.shared", "] = src_tile"});
        row("reduce.cu", "sm_80", {"grid 64, 256 threads", "sass", "BAR.SYNC", "__syncthreads"});
        row("reduce.hip", "gfx942", {"grid 64, 256 threads", "amdgcn", "s_barrier", "__syncthreads"});
    }

    void examples()
    {
        QFETCH(QString, file);
        QFETCH(QString, target);
        QFETCH(QString, launch);
        QFETCH(QString, listing);
        QFETCH(QString, instruction);
        QFETCH(QString, statement);
        const SnapshotPtr snapshot = compile(file, example(file), target);
        const KernelState& kernel = *snapshot->selected();
        QVERIFY2(statusName(kernel) == "compiled" && problemsOf(*snapshot).isEmpty(), qPrintable(explain(*snapshot)));
        QVERIFY2(describeLaunch(launchOf(*snapshot)).startsWith(launch),
                 qPrintable(describeLaunch(launchOf(*snapshot))));
        QVERIFY(launchOf(*snapshot).resources->registers > 0 && launchOf(*snapshot).sharedBytes > 0);
        for (const ListingKind& kind : kernel.plan->definition.dialect->listingKinds(kernel.plan->target.target)) {
            const auto each = kernel.current->listing(kind.id);
            QVERIFY2(each
                         && std::ranges::any_of(each->sites, [&](int site) { return kernel.current.lineOf(site) > 0; }),
                     qPrintable(kind.id));
        }

        // Optimisers give some instructions to a neighbouring line.
        const auto shown = kernel.current->listing(listing);
        const QByteArrayList lines = shown->text.split('\n');
        int balance = 0;
        for (qsizetype i = 0; i < lines.size(); ++i) {
            if (lines[i].contains(instruction.toUtf8()))
                balance += kernel.current.lineOf(shown->sites[i]) == lineOf(example(file), statement.toUtf8()) ? 1 : -1;
        }
        QVERIFY(balance > 0);
    }

    void theTextAloneGivesTheCompilersTypes_data()
    {
        QTest::addColumn<QString>("file");
        QTest::newRow("cuTile") << "cutile_matmul.py";
        QTest::newRow("Triton") << "triton_matmul.py";
    }

    void theTextAloneGivesTheCompilersTypes()
    {
        QFETCH(QString, file);
        const auto typesOf = [](const Snapshot& snapshot) {
            QStringList types;
            for (const BufferSummary& summary :
                 summariseBuffers(snapshot.file(), *snapshot.selected(), Staleness::Excluded))
                types.append(QString::number(summary.buffer.range.begin) + ' ' + summary.buffer.name + ' '
                             + describeBuffer({summary.buffer}));
            types.sort();
            return types;
        };
        const QStringList compiled = typesOf(*compile(file, example(file), "sm_80", Stage::Shapes));
        QCOMPARE(typesOf(*analyseStatically(example(file))), compiled);
        QVERIFY(compiled.size() > 10);
    }

    void tritonsNumbersAndKeywords()
    {
        const QByteArray text = R"(import triton, triton.language as tl
def tuned():
    return list(filter(bool, [triton.Config({"N": 64}, num_warps=2)]))
# <typecheck> x=MockTensor((64,), dtype="float16")
@triton.autotune(configs=tuned(), key=[])
@triton.jit
def mix(x, N: tl.constexpr):
    half = tl.load(x + tl.arange(0, 64))
    scale = 2.0
    wide = half * scale
    narrow = half * 2.0
    total = tl.sum(axis=0, input=wide)
    tl.store(x + tl.arange(0, N), total)
)";
        const SnapshotPtr compiled = compile("numbers.py", text, "sm_80", Stage::Source);
        for (const SnapshotPtr& snapshot : {analyseStatically(text), compiled}) {
            QVERIFY2(hintOn(*snapshot, "wide = ").startsWith("f32[64]"), qPrintable(explain(*snapshot)));
            QVERIFY(hintOn(*snapshot, "narrow = ").startsWith("f16[64]"));
            QVERIFY(hintOn(*snapshot, "total = ").startsWith("f32"));
            QCOMPARE(hintOn(*snapshot, "@triton.autotune"), snapshot == compiled ? "64 threads" : "");
        }
    }

    void sizesThatAreNoPowerOfTwo()
    {
        const auto text = [](const char* name) { return readFile(sourcePath("tests/data/dialects/") + name); };
        for (const SnapshotPtr& snapshot : {analyseStatically(text("tile_not_power_of_two.cutile.py")),
                                            compile("odd.py", text("tile_not_power_of_two.cutile.py"))}) {
            expectProblem(*snapshot, "<- here", "CT002",
                          "WIDTH=80 (line 3) is not a power of two, as each size of a tile must be. Use 128");
            QCOMPARE(hintOn(*snapshot, "row = "), "i32");
        }
        const QByteArray triton = text("triton_range_not_power_of_two.py");
        for (const SnapshotPtr& snapshot : {analyseStatically(triton), compile("odd.py", triton)})
            expectProblem(*snapshot, "<- here", "TR002",
                          "WIDTH=80 is not a power of two, as each size of a tile must be. Use 128, and mask");
        for (const char* name : {"tile_not_power_of_two_fixed.cutile.py", "triton_range_not_power_of_two_fixed.py"}) {
            const SnapshotPtr snapshot = compile(name, text(name));
            QVERIFY2(statusName(*snapshot->selected()) == "compiled" && problemsOf(*snapshot).isEmpty(),
                     qPrintable(explain(*snapshot)));
        }
    }

    void errorsLandOnTheirLines()
    {
        expectProblem(*compile("wrong.py", example("cutile_matmul.py").replace("(tile, 0.0)", "(tile, 0.0, 1, 2)")),
                      "clipped = ", "CT001", "argument");
        const SnapshotPtr triton =
            compile("wrong.py", example("triton_matmul.py").replace("tl.dot(a, b,", "tl.dot(b, b,"));
        expectProblem(*triton, "tl.dot", "TR001", "dimension");
        QCOMPARE(hintOn(*triton, "b = tl.load"), "f16[32, 128]");
        expectProblem(*compile("wrong.py", example("cute_transpose.py").replace("(TILE + 1, 1)", "(TILE + 1, 1, 1)")),
                      "padded = ", "TS009", "stride");
        expectProblem(
            *compile("wrong.py", example("cute_transpose.py")
                                     .replace("    cute.arch.sync_threads()", "    if row > 1:\n        return")),
            "return", "CD001", "");
        expectProblem(*compile("wrong.cu", example("reduce.cu").replace("= own;", "= mine;")), "= mine", "CU001",
                      "mine");
        expectProblem(*compile("wrong.hip", example("reduce.hip").replace("__syncthreads", "__sync_all"), "gfx942"),
                      "__sync_all", "CU001", "__sync_all");
    }

    void typevizFiles()
    {
        const QByteArray good = readFile(sourcePath("tests/data/dialects/tile_not_power_of_two_fixed.cutile.py"));
        const QByteArray ended = "import sys\n" + QByteArray(good).replace("</typecheck>", "\n    </typecheck>")
                                 + "# cutile-typeviz: end\nWIDTH = sys.exit(3)\nsys.path.clear()\n";
        const SnapshotPtr snapshot = compile(
            "plain.py", QByteArray(ended).replace("float32", "tfloat32").replace(" * 0.5", ""), "sm_80", Stage::Shapes);
        QVERIFY2(statusName(*snapshot->selected()) == "compiled", qPrintable(explain(*snapshot)));
        QCOMPARE(hintOn(*snapshot, "vals = "), "tf32[1, 128]");

        const auto firstProblem = [&](const char* before, const char* after) {
            return diagnostics(*analyseStatically(QByteArray(good).replace(before, after))).at(0).message;
        };
        QVERIFY(firstProblem("</typecheck>", "7\n</typecheck>").contains("which is 2, but it has 3"));
        QVERIFY(firstProblem("float32", "float33").contains("the nearest is float32"));
        expectProblem(*compile("plain.py", QByteArray(good).replace("= 128", "= 1 // 0")), "WIDTH = ", "TS009",
                      "ZeroDivisionError");
    }

    void tritonsAccumulatorIsLaidOutAsMmaDefinesIt()
    {
        const SnapshotPtr snapshot = compile("triton_matmul.py", example("triton_matmul.py"));
        const std::vector<LayoutSubject> subjects =
            layoutSubjects(snapshot->file(), *snapshot->selected(), Staleness::Excluded);
        const auto total =
            std::ranges::find(subjects, lineOf(example("triton_matmul.py"), "tl.dot"), &LayoutSubject::line);
        QVERIFY(total != subjects.end());
        const Tile tile = total->tile().value();
        // PTX: in a 16x8 result, lane 4 * (row % 8) + column / 2 holds the element, in register 2 * (row / 8) + column
        // % 2.
        for (int row = 0; row < 16; ++row) {
            for (int column = 0; column < 8; ++column)
                QCOMPARE(tile.ownersOf(row * 128 + column).front(),
                         (Owner{4 * (row % 8) + column / 2, 2 * (row / 8) + column % 2}));
        }
    }

    void tritonsConfigurationsAndLimits()
    {
        const QByteArray text = R"(import torch, triton, triton.language as tl
@triton.autotune(configs=[triton.Config({"TILE": size}, num_warps=size // 32, num_stages=4) for size in (64, 256)], key=[])
@triton.heuristics({"EVEN": lambda given: given["n"] % given["TILE"] == 0})
@triton.jit
def square(x, n, row_step, TILE: tl.constexpr, EVEN: tl.constexpr):
    at = x + tl.arange(0, TILE)[:, None] * row_step + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for step in range(0, n, TILE):
        total = tl.dot(tl.load(at + step), tl.load(at + step + TILE), total)
    tl.store(at, total)  # tilescope: ignore[TK003]
data = torch.empty(512, 1024, dtype=torch.float16)
square[lambda meta: (triton.cdiv(data.size(0), meta["TILE"]),)](data, 512, data.stride(0))
)";
        const QString path = writeFile("dialects/tuned.py", text);
        Options options = compiling("sm_80", Stage::Ptx);
        const SnapshotPtr small = analyse(path, text, options);
        QVERIFY2(problemsOf(*small).isEmpty(), qPrintable(explain(*small)));
        QVERIFY(argumentsOf(*small).contains("row_step=1024:call-site TILE=64:autotune"));
        QCOMPARE(describeLaunch(launchOf(*small)), "grid 8, 64 threads");
        // Only arguments that are known to be multiples of 16 allow this width.
        QVERIFY(small->selected()->current->listing("ptx")->text.contains("cp.async.cg"));

        options.invocation = 1;
        options.lastStage = Stage::Source;
        const SnapshotPtr large = analyse(path, text, options);
        QCOMPARE(describeLaunch(launchOf(*large)), "grid 2, 256 threads");
        expectProblem(*large, "def square", "TS013", "sm_80 allows 166,912");
    }

    void dryRunsSupplyArguments_data()
    {
        QTest::addColumn<QString>("file");
        for (const char* file : {"cutile_matmul.py", "triton_matmul.py", "cute_transpose.py"})
            QTest::newRow(file) << file;
    }

    void dryRunsSupplyArguments()
    {
        QFETCH(QString, file);
        const QString path =
            writeFile("dialects/dry/" + file, "import json\n"
                                                  + example(file)
                                                        .replace("1024, 1024, 512", "json.loads('[256, 512, 64]')")
                                                        .replace("1024, 2048", "*json.loads('[64, 128]')")
                                                        .replace("2048, 1024", "128, 64"));
        const Outcome outcome = command({"inspect", path, "--dry-run", "--json", "--python", replayingPython(),
                                         "--target", "sm_80", "--up-to", "ptx"});
        const QJsonValue kernel = QJsonDocument::fromJson(outcome.out.toUtf8())["kernels"][0];
        QVERIFY2(kernel["status"] == "compiled", qPrintable(outcome.err + kernel["reason"].toString()));
        QCOMPARE(kernel["launches"][0]["grid"].toArray(),
                 file.startsWith("cute_") ? QJsonArray({4, 2, 1}) : QJsonArray({2, 4, 1}));
    }

    void cuteLayoutsNeedNoCompiler()
    {
        const QByteArray text = R"(import cutlass.cute as cute
SIDE = 4
@cute.struct
class Storage:
    flag: int
loose = cute.make_layout((SIDE, 2))
@cute.jit
def show():
    nested = cute.make_layout(((2, 2), (SIDE, 2)), stride=((1, 16), (2, 8)))
)";
        const SnapshotPtr snapshot = analyseStatically(text);
        QCOMPARE(hintOn(*snapshot, "loose"), "(4,2):(1,4)");
        QCOMPARE(hintOn(*snapshot, "nested"), "((2,2),(4,2)):((1,16),(2,8))");
        const std::vector<Symbol> symbols = outline(*snapshot);
        QCOMPARE(symbols.at(0).name + ' ' + symbols.at(1).name + ' ' + symbols.at(2).children.at(0).name,
                 "Storage loose nested");
        for (const char* word : {"struct", "jit", "cute.make", "nested"})
            QVERIFY2(hoverAt(*snapshot, static_cast<int>(text.indexOf(word))), word);
        // Row 3 is (1, 1) and column 5 is (1, 1): 1 + 16 + 2 + 8.
        QCOMPARE(command({"layout", writeFile("dialects/nested.py", text), "nested", "--element", "3,5", "--json",
                          "--static"})
                     .out,
                 "{\"index\":27}\n");
    }

    void aCudaFilesKernelsHaveTheirOwnResources()
    {
        const QByteArray text = R"(// <typecheck> flags="-DWORDS=512"
__global__ void small(int* out) { out[0] = 1; }
__global__ void large(int* out) {
    __shared__ int words[WORDS];
    words[threadIdx.x] = out[1];
    __syncthreads();
    out[0] = words[7];
}
)";
        const SnapshotPtr snapshot = compile("two.cu", text);
        QVERIFY2(hintOn(*snapshot, "void small").contains("0 B shared"), qPrintable(explain(*snapshot)));
        QVERIFY(hintOn(*snapshot, "void large").contains("2 KiB shared"));
        QCOMPARE(hintOn(*snapshot, "words[WORDS]"), "i32[512] shared 2 KiB");
    }
};

TILESCOPE_TEST(DialectsTest)

} // namespace tilescope::test

#include "dialects_test.moc"
