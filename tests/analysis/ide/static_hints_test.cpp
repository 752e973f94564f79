#include "analysis/ide/completion.h"
#include "analysis/ide/hints.h"
#include "analysis/ide/hover.h"
#include "analysis/ide/symbols.h"
#include "tests/support/support.h"

#include <QDir>
#include <QRandomGenerator>

namespace tilescope::test {

class StaticHintsTest : public QObject {
    Q_OBJECT

    static QStringList labelsByLine(const Snapshot& snapshot)
    {
        QStringList labels(snapshot.text().lineCount());
        for (const Hint& hint : hints(snapshot)) {
            QString& label = labels[snapshot.text().lineAt(hint.offset) - 1];
            label += (label.isEmpty() ? "" : "; ") + hint.label;
        }
        return labels;
    }

    const QByteArray m_gemm = readFile(sourcePath("tests/data/kernels/scaled_gemm.py"));

private slots:
    /// Each file in cases/ carries the hints that it should get. TILESCOPE_REFRESH=1 rewrites them.
    void cases_data()
    {
        QTest::addColumn<QString>("path");
        for (const QFileInfo& file : QDir(sourcePath("tests/data/hints")).entryInfoList({"*.case"}))
            QTest::newRow(qPrintable(file.baseName())) << file.filePath();
    }

    void cases()
    {
        QFETCH(QString, path);
        const QString expected = QString::fromUtf8(readFile(path));
        const QString bare = QString(expected).remove(QRegularExpression("  # hint: .*"));
        const SnapshotPtr snapshot = analyseStatically(bare.toUtf8());
        QStringList lines = bare.split('\n');
        const QStringList labels = labelsByLine(*snapshot);
        for (qsizetype i = 0; i < lines.size(); ++i)
            lines[i] += labels[i].isEmpty() ? QString() : "  # hint: " + labels[i];
        if (QFile file(path); qEnvironmentVariableIsSet("TILESCOPE_REFRESH") && file.open(QIODevice::WriteOnly))
            file.write(lines.join('\n').toUtf8());
        QCOMPARE(lines, expected.split('\n'));
    }

    void namesEveryKindOfKernel()
    {
        const SnapshotPtr snapshot =
            analyseStatically(readFile(sourcePath("tests/data/hints/factories_and_macros.case")));
        QStringList names;
        for (const KernelState& kernel : snapshot->kernels)
            names.append(kernel.plan->definition.name);
        QCOMPARE(names, QStringList({"bare", "factory", "inner"}));
    }

    void halfTypedCodeKeepsOtherHints_data()
    {
        QTest::addColumn<QByteArray>("before");
        QTest::addColumn<QByteArray>("after");
        const auto row = [](const char* name, const char* before, const char* after) {
            QTest::newRow(name) << QByteArray(before) << QByteArray(after);
        };
        row("open call", "T.clear(acc)", "T.clear(acc");
        row("open call after a comma", "T.copy(A[by * tile_m, k * tile_k], a_tile)", "T.copy(A[by * tile_m,");
        row("open bracket in a header", "threads=128) as", "threads=128 as");
        row("open bracket in a signature", "(K, N), \"float16\"),", "(K, N), \"float16\",");
        row("no colon on a loop", "num_stages=2):", "num_stages=2)");
        row("no colon on the def", "tile_k=32):", "tile_k=32)");
        row("no colon on the inner def", "    ):", "    )");
        row("no colon and an open bracket", "T.Parallel(tile_m, tile_n):", "T.Parallel(tile_m,");
        row("trailing dot", "T.clear(acc)", "T.");
        row("trailing operator", "acc[i, j] * 0.5", "acc[i, j] *");
        row("stray bracket", "T.clear(acc)", "T.clear(acc))");
        row("open string", "T.clear(acc)", "T.print(\"acc)");
        row("open long string", "T.clear(acc)", "\"\"\"acc");
        row("nonsense", "T.clear(acc)", "acc acc $ 3");
        row("empty block", "T.clear(acc)", "if bx == 0:");
        row("wrong indent", "            T.clear(acc)", "          T.clear(acc)");
    }

    void halfTypedCodeKeepsOtherHints()
    {
        QFETCH(QByteArray, before);
        QFETCH(QByteArray, after);
        const int line = lineOf(m_gemm, before);
        const SnapshotPtr broken = analyseStatically(QByteArray(m_gemm).replace(before, after));
        QStringList labels = labelsByLine(*broken);
        QStringList intact = labelsByLine(*analyseStatically(m_gemm));
        labels[line - 1] = intact[line - 1] = QString();
        if (QByteArray(QTest::currentDataTag()).contains("signature"))
            labels[line] = intact[line] = labels[line - 2] = intact[line - 2] = QString(); // they are one statement
        QCOMPARE(labels, intact);
        QCOMPARE(problemsOf(*broken).size(), 1);
        QVERIFY(problemsOf(*broken).front().endsWith("error TS001"));
        QCOMPARE(broken->file().statementLine(broken->file().errors().front().range.begin),
                 broken->file().statementLine(broken->text().trimmedLine(line).begin));
        QVERIFY(!broken->selected()->plan->isCompilable());
    }

    void lineEndsTabsAndChineseChangeNothing()
    {
        const QStringList expected = labelsByLine(*analyseStatically(m_gemm));
        for (const auto& [before, after] :
             {std::pair{"\n", "\r\n"}, {"\n", "\r"}, {"    ", "\t"}, {"\n", "  # 注释 (\n"}}) {
            const SnapshotPtr snapshot = analyseStatically(QByteArray(m_gemm).replace(before, after));
            QCOMPARE(labelsByLine(*snapshot), expected);
            QCOMPARE(problemsOf(*snapshot), QStringList());
        }
    }

    void columnsCountCharacters()
    {
        const SnapshotPtr snapshot = analyseStatically(QByteArray(m_gemm).replace("acc = ", "累加 = "));
        const auto all = hints(*snapshot);
        const auto hint =
            std::ranges::find_if(all, [](const Hint& candidate) { return candidate.label.contains("fragment"); });
        QCOMPARE(snapshot->text().positionAt(hint->offset).column, 15);
    }

    void randomEditsMatchAFreshAnalysis()
    {
        QRandomGenerator random(7);
        const QByteArrayList pieces{"(", ")", "[", ":",    "\n", "    ", "\"", "#",
                                    "x", "2", ",", "def ", "\\", "=",    "中"};
        const QString path = "/nowhere/kernel.py";
        Workspace workspace(compiler());
        const QByteArray original = readFile(sourcePath("examples/flash_attention.py"));
        workspace.open(path, original, {});
        workspace.waitUntilAnalysed();
        QString text = QString::fromUtf8(original);
        for (int step = 0; step < 300; ++step) {
            text = step % 4 == 0 ? QString::fromUtf8(original) : text;
            text.replace(random.bounded(text.size()), random.bounded(4),
                         QString::fromUtf8(pieces[random.bounded(pieces.size())]));
            workspace.edit(path, text.toUtf8());
            workspace.waitUntilAnalysed();
            const SnapshotPtr fresh = analyseStatically(text.toUtf8());
            QCOMPARE(labelsByLine(*workspace.snapshot(path)), labelsByLine(*fresh));
            QCOMPARE(problemsOf(*workspace.snapshot(path)), problemsOf(*fresh));
        }
    }

    void onlyTheEditedKernelIsTracedAgain()
    {
        const QByteArray text = m_gemm + QByteArray(m_gemm).replace("scaled_gemm", "second");
        Workspace workspace(compiler());
        workspace.open("/k.py", text, {});
        workspace.waitUntilAnalysed();
        QCOMPARE(workspace.snapshot("/k.py")->analysis->tracedCount(), 2);
        workspace.edit("/k.py", "# moved\n" + QByteArray(text).replace("second(M=1024", "second(M=64"));
        workspace.waitUntilAnalysed();
        QCOMPARE(workspace.snapshot("/k.py")->analysis->tracedCount(), 1);
        QCOMPARE(hintOn(*workspace.snapshot("/k.py"), "acc = "), "f32[128, 128] fragment 64 KiB");
    }

    void endlessAndHugeCodeIsGivenUpOn()
    {
        const QByteArray deep = QByteArray(5000, '(') + "1" + QByteArray(5000, ')');
        const SnapshotPtr snapshot = analyseStatically(
            imports
            + ("def f(n):\n    return f(n + 1) + f(n + 2)\na = f(0)\nb = 1\nwhile True:\n    b = b + 1\n"
               "c = "
               + deep
               + "\nd = [0] * 10**9\nd.append(d)\n"
                 "@T.prim_func\ndef main(X: T.Tensor((a, b, c, len(d), 2), 'int8')):\n    pass\n"));
        QCOMPARE(hintOn(*snapshot, "def main"), "i8[a, b, c, len(d), 2] global");
    }

    void hoverCompletionAndOutline()
    {
        const SnapshotPtr snapshot = analyseStatically(m_gemm);
        const auto at = [this](const char* needle) { return static_cast<int>(m_gemm.indexOf(needle)); };
        QCOMPARE(hoverAt(*snapshot, at("b_tile, acc"))->title, "b_tile: f16[32, 128] shared 8 KiB");
        QCOMPARE(hoverAt(*snapshot, at("tile_k), \"float16\")"))->title, "tile_k = 32");
        QVERIFY(hoverAt(*snapshot, at("gemm(a_tile"))->title.startsWith("T.gemm(A, B, C"));
        QVERIFY(!hoverAt(*snapshot, at("return")));
        const auto words = [&](int offset) {
            QStringList texts;
            std::ranges::transform(completionsAt(*snapshot, offset).items, std::back_inserter(texts),
                                   &Completion::text);
            return texts;
        };
        QCOMPARE(words(at("alloc_fragment") + 7), QStringList{"alloc_fragment"});
        QCOMPARE(words(at("tile_k), \"float16\")") + 5), QStringList({"tile_k", "tile_m", "tile_n"}));
        QCOMPARE(outline(*snapshot).front().children.size(), 6U);
    }
};

TILESCOPE_TEST(StaticHintsTest)

} // namespace tilescope::test

#include "static_hints_test.moc"
