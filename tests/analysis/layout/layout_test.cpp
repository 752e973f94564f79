#include "analysis/base/dtype.h"
#include "analysis/ide/budget.h"
#include "analysis/ide/hover.h"
#include "analysis/ide/layouts.h"
#include "analysis/ide/tile_picture.h"
#include "analysis/layout/memory_access.h"
#include "tests/support/support.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QXmlStreamReader>

namespace tilescope::test {

class LayoutTest : public QObject {
    Q_OBJECT

    static LaneAddresses lanes(const std::function<qint64(qint64)>& address)
    {
        LaneAddresses addresses;
        for (size_t lane = 0; lane < addresses.size(); ++lane)
            addresses.at(lane) = address(static_cast<qint64>(lane));
        return addresses;
    }

    static SnapshotPtr compile(const QString& file, const Options& options)
    {
        return analyse(sourcePath(file), readFile(sourcePath(file)), options);
    }

    static Outcome layout(const QStringList& arguments, const QString& file = "tests/data/kernels/scaled_gemm.py")
    {
        return command(QStringList{"layout", sourcePath(file), "--python", replayingPython(), "--target", "sm_80"}
                       + arguments);
    }

    /// `values` has the thread, if there is one, and then the index in each dimension.
    static qint64 positionIn(const QJsonArray& values, const QJsonArray& sizes)
    {
        qint64 position = 0;
        for (qsizetype axis = 0; axis < sizes.size(); ++axis)
            position = position * sizes[axis].toInteger() + values[values.size() - sizes.size() + axis].toInteger();
        return position;
    }

private slots:
    void everyElementIsWhereTileLangPutsIt()
    {
        // A dry run is the way to run a script in the interpreter that has TileLang imported already.
        const QString file = "tests/data/kernels/many_layouts.py";
        const QString answers = writeFile("layouts.json", {});
        const Outcome oracle = command({"check", writeFile("oracle/many_layouts.py", readFile(sourcePath(file))),
                                        "--python", python(), "--args", answers, "--up-to", "tir"});
        const QJsonArray settings = QJsonDocument::fromJson(readFile(answers)).array();
        QVERIFY2(settings.size() == 7, qPrintable(oracle.err));

        int layouts = 0;
        for (const QJsonValue setting : settings) {
            Options options = compiling(setting["target"].toString(), Stage::Layouts);
            const QJsonObject arguments = setting["arguments"].toObject();
            for (auto argument = arguments.begin(); argument != arguments.end(); ++argument)
                options.arguments.insert(argument.key(), argument->isString() ? '"' + argument->toString() + '"'
                                                                              : QString::number(argument->toInt()));
            const SnapshotPtr snapshot = compile(file, options);
            for (const LayoutSubject& subject :
                 layoutSubjects(snapshot->file(), *snapshot->selected(), Staleness::Excluded)) {
                if (subject.name.isEmpty())
                    continue;
                const QJsonArray values = setting["layouts"][subject.name]["values"].toArray();
                const QJsonArray sizes = setting["layouts"][subject.name]["sizes"].toArray();
                const Tile tile = *subject.tile();
                QVERIFY2(values.size() >= tile.count() * tile.replicas, qPrintable(subject.title));
                for (qint64 i = 0; i < tile.count() * tile.replicas; ++i) {
                    const QJsonArray theirs = values[i].toArray();
                    if (tile.isShared())
                        QCOMPARE(tile.bitOffsets[i], positionIn(theirs, sizes) * *dtypeBits(subject.dtype));
                    else
                        QCOMPARE(tile.owners[i],
                                 (Owner{theirs[0].toInt(), static_cast<int>(positionIn(theirs, sizes))}));
                }
                ++layouts;
            }
        }
        QCOMPARE(layouts, 7 * 6);
    }

    void exactValuesAgreeWithBounds()
    {
        for (const QString& op : QStringLiteral("+ - * // % & | ^ << >> < <= > >= == != && ||").split(' ')) {
            const Formula formula(QStringLiteral("select((a %1 b), (a %1 b), max(a, min(b, 3)))").arg(op));
            const CompiledFormula compiled(formula, {"a", "b"});
            for (qint64 a = -9; a < 10; ++a) {
                for (qint64 b = 1; b < 10; ++b)
                    QCOMPARE(compiled.at(std::array{a, b}), formula.bounds({{"a", {a, a}}, {"b", {b, b}}})->low);
            }
        }
        for (const char* text : {"(a // 0)", "(a + ?)", "(a + c)", "(a * 9223372036854775807)", "(a << 99)"})
            QVERIFY2(!CompiledFormula(Formula(text), {"a"}).at(std::array<qint64, 1>{2}), text);
        QCOMPARE(CompiledFormula(Formula("(? && (a < 0))"), {"a"}).at(std::array<qint64, 1>{2}), 0);
    }

    void bankRules()
    {
        for (const auto& [stride, degree] : {std::pair{0, 1}, {1, 1}, {2, 2}, {3, 1}, {8, 8}, {32, 32}, {33, 1}})
            QCOMPARE(bankConflictDegree(lanes([s = stride](qint64 lane) { return 4 * s * lane; }), 4), degree);
        QCOMPARE(bankConflictDegree(lanes([](qint64 lane) { return lane; }), 1), 1);
        QCOMPARE(bankConflictDegree(lanes([](qint64 lane) { return lane / 16 * 128; }), 4), 2);
        QCOMPARE(bankConflictDegree(lanes([](qint64 lane) { return 8 * lane; }), 8), 1);
        QCOMPARE(bankConflictDegree(lanes([](qint64 lane) { return 16 * lane; }), 8), 2);
        QCOMPARE(bankConflictDegree(lanes([](qint64 lane) { return 16 * lane; }), 16), 1);
        QCOMPARE(bankConflictDegree(lanes([](qint64 lane) { return 128 * lane; }), 16), 8);
        QCOMPARE(bankConflictDegree(lanes([](qint64 lane) { return 128 * lane + 16 * (lane % 8); }), 16), 1);
    }

    void sectorRules()
    {
        const auto sectors = [](const std::function<qint64(qint64)>& address, int bytes) {
            const auto [touched, fewest] = sectorsOf(lanes(address), bytes);
            return std::pair{touched, fewest};
        };
        QCOMPARE(sectors([](qint64 lane) { return 4 * lane; }, 4), std::pair(4, 4));
        QCOMPARE(sectors([](qint64 lane) { return 4 * lane + 4; }, 4), std::pair(5, 4));
        QCOMPARE(sectors([](qint64 lane) { return 8 * lane; }, 4), std::pair(8, 4));
        QCOMPARE(sectors([](qint64 lane) { return 4096 * (lane / 8) + 16 * (lane % 8); }, 16), std::pair(16, 16));
        QCOMPARE(sectors([](qint64) { return 64; }, 4), std::pair(1, 1));
    }

    void accessesAreJudgedOnTheirLines()
    {
        Options options = compiling("sm_80", Stage::Source);
        const SnapshotPtr snapshot = compile("tests/data/kernels/transpose_banks.py", options);
        QCOMPARE(hintOn(*snapshot, "tile[row, lane] ="),
                 "global load 4 B, shared store 4 B, coalesced, no bank conflict");
        QCOMPARE(hintOn(*snapshot, "= tile[lane, row]"),
                 "shared load 4 B, global store 4 B, coalesced, 32-way bank conflict");
        QCOMPARE(hintOn(*snapshot, "= tile[0, 0]"),
                 "shared load 4 B, global store 4 B, not coalesced (32 sectors for 4), no bank conflict");
        const auto isScatter = [&](const MemoryAccess& access) {
            return access.isStore
                   && snapshot->selected()->current.lineOf(access.site) == lineOf(snapshot->text().bytes(), "T.cast");
        };
        QVERIFY(std::ranges::none_of(snapshot->selected()->current->memoryAccesses, isScatter));
        options.arguments = {{"padding", "1"}};
        QVERIFY(hintOn(*compile("tests/data/kernels/transpose_banks.py", options), "= tile[lane, row]")
                    .endsWith("no bank conflict"));
    }

    void aSwizzleRemovesTheConflictsOfLdmatrix()
    {
        const QString path = sourcePath("examples/gemm.py");
        const Options options = compiling("sm_80", Stage::Source);
        QVERIFY(hintOn(*compile("examples/gemm.py", options), "T.gemm").endsWith("ldmatrix, no bank conflict"));
        // Eight rows of 128 bytes each start in the same bank.
        const QByteArray plain = readFile(path).replace(
            "T.clear(acc)", "T.annotate_layout({a: T.Layout((bm, bk), lambda i, j: (i, j))}); T.clear(acc)");
        QVERIFY(hintOn(*analyse(path, plain, options), "T.gemm").endsWith("8-way bank conflict"));
    }

    void theBudgetIsTheCompilers()
    {
        const SnapshotPtr snapshot = compile("examples/gemm.py", compiling("A100", Stage::Resources));
        const KernelState& kernel = *snapshot->selected();
        const Budget budget = budgetOf(summariseLaunches(snapshot->file(), kernel, Staleness::Excluded).front(),
                                       kernel.plan->target.target);
        QStringList items;
        for (const Budget::Item& item : budget.shared) {
            items.append(QStringLiteral("%1:%2 %3").arg(item.name).arg(item.line).arg(describeItem(item)));
            const QString pointer =
                QStringLiteral(R"(\b%1 = .*buf_dyn_shmem \+ %2\))").arg(item.name).arg(*item.offset);
            QVERIFY(QString::fromUtf8(kernel.current->listing("cuda")->text).contains(QRegularExpression(pointer)));
        }
        QCOMPARE(items, (QStringList{"a:17 3 stages x 16,384 bytes at 0", "b:18 3 stages x 16,384 bytes at 49,152"}));
        const QList<QStringList> rows = describeBudget(budget);
        QCOMPARE(rows.front().back(), "98,304 of 166,912 bytes (59%)");
        QVERIFY(
            rows[3].back().startsWith("1, limited by shared memory (threads allow 16, registers 2, shared memory 1"));
        // 1,024 blocks are 9 times 108, and 52.
        QCOMPARE(rows.back().back(), "9.48 on the 108 SMs of the A100; the last has 52 of 108 blocks");
    }

    void hoverSummarisesALayout()
    {
        const SnapshotPtr snapshot = compile("examples/gemm.py", compiling("sm_80", Stage::Source));
        const auto hover = [&](const char* word) {
            return hoverAt(*snapshot, static_cast<int>(snapshot->text().bytes().indexOf(word)))->paragraphs.join('\n');
        };
        QVERIFY(hover("acc = ").contains("Warp 0 has rows 0-63 and columns 0-63"));
        QVERIFY(hover("Parallel(").contains("Thread 0 has rows 0, 8, 16, 24 etc and columns 0-1, 8-9"));
        QVERIFY(hover("a = ").contains("rows start in banks 0, 4, 8, 12, 16, 20, 24, 28"));
        QVERIFY(hover("copy(A").contains("loads 16 B a thread from A: coalesced"));
    }

    void theLayoutCommand()
    {
        // PTX's figure for mma.m16n8k16 has row 3, columns 2 and 3, of the accumulator in c0 and c1 of lane 13.
        const QString file = "examples/gemm.py";
        QCOMPARE(layout({"acc", "--element", "3,3", "--json"}, file).out.trimmed(),
                 R"({"owners":[{"slot":1,"thread":13}]})");
        QCOMPARE(layout({"acc", "--element", "3,3", "--json", "--target", "sm_90a"}, file).out.trimmed(),
                 R"({"owners":[{"slot":1,"thread":141}]})");
        QCOMPARE(layout({"27", "--element", "3,3"}, file).out, "[3, 3]: thread 13 (warp 0, lane 13), slot 1\n");
        // The 128-byte swizzle moves the 16-byte chunk c of row r to c ^ r: 1 * 128 + (2 ^ 1) * 16 + 2 * 5.
        QCOMPARE(layout({"a", "--element", "1,21", "--json"}, file).out.trimmed(), R"({"bank":14,"byte_offset":186})");
        QVERIFY(layout({"acc"}, file).out.contains("t13:r1"));
        const QJsonObject whole = QJsonDocument::fromJson(layout({"acc:19", "--json"}, file).out.toUtf8()).object();
        QCOMPARE(whole["elements"].toArray().size(), 128 * 128);
        QCOMPARE(whole["elements"][3 * 128 + 3]["owners"][0]["thread"].toInt(), 13);

        for (const auto& [arguments, message] : std::vector<std::pair<QStringList, QString>>{
                 {{"ac"}, "the nearest is a"},
                 {{"A"}, "is no fragment, shared buffer"},
                 {{"acc", "--element", "128,0"}, "its shape is [128, 128]"},
                 {{"acc", "--element", "1"}, "has no element [1]"},
                 {{"acc", "--element", "1,x"}, "is not a list of indices"},
                 {{"acc", "--static"}, "Layouts come from the compiler"},
                 {{"acc", "--svg", "/no/such/folder/a.svg"}, "Cannot write"},
                 {{"acc", "--svg", "unused.svg", "--colour", "bank"}, "cannot be coloured by bank"}}) {
            const Outcome outcome = layout(arguments, file);
            QCOMPARE(outcome.status, 2);
            QVERIFY2(outcome.err.contains(message), qPrintable(outcome.err));
        }
        const Outcome broken = layout({"total"}, "tests/data/cases/gemm_rows_not_multiple_of_16.py");
        QCOMPARE(broken.status, 1);
        QVERIFY(broken.err.contains("TL003"));
    }

    void aConflictIsDrawnAsBothLayouts()
    {
        const QString svg = writeFile("conflict.svg", {});
        QCOMPARE(layout({"hidden", "--svg", svg}, "tests/data/cases/layout_conflict_between_gemms.py").status, 1);
        QXmlStreamReader xml(readFile(svg));
        int cells = 0;
        int faded = 0;
        while (!xml.atEnd()) {
            if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"rect") {
                ++cells;
                faded += xml.attributes().hasAttribute("opacity") ? 1 : 0;
            }
        }
        QVERIFY(!xml.hasError());
        QCOMPARE(cells, 2 * 4096);
        QCOMPARE(faded, 2 * 1024);
    }

    void aTitleStaysTextInADrawing()
    {
        const QString title = "</text><script>alert('&lt;')</script><!-- ]]> 累加";
        const TilePicture picture({.sizes = {2}, .bitOffsets = {0, 32}}, TilePicture::Colouring::Bank, 32);
        // XML has no way to write the escape character, so it is left out.
        QXmlStreamReader xml(toSvg({{title + QChar(0x1b), picture}}, nullptr));
        QStringList texts;
        while (!xml.atEnd()) {
            if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"text")
                texts.append(xml.readElementText());
        }
        QVERIFY2(!xml.hasError(), qPrintable(xml.errorString()));
        QCOMPARE(texts.value(0), title);
    }
};

TILESCOPE_TEST(LayoutTest)

} // namespace tilescope::test

#include "layout_test.moc"
