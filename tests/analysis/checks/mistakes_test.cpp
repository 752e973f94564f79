#include "analysis/ide/diagnostics.h"
#include "tests/support/support.h"

#include <QDir>
#include <QRegularExpression>

namespace tilescope::test {

/// tests/data/cases holds faulty kernels, each with a corrected twin. tests/data/mistakes holds other kernels with the
/// same kinds of mistake, and sound ones that look like them. There, a faulty line ends in `# CODE [static] [fix]:
/// phrase`: `static` if the text alone shows it, and `fix` if there is a quick fix.
class MistakesTest : public QObject {
    Q_OBJECT

    static QList<QStringList> cases()
    {
        QList<QStringList> rows;
        for (const QByteArray& line :
             readFile(sourcePath("tests/data/cases/expected.tsv")).trimmed().split('\n').mid(1))
            rows.append(QString::fromUtf8(line).split('\t'));
        return rows;
    }

    static Options withoutCompiler(const QString& target = "sm_80")
    {
        Options options = compiling(target);
        options.mayRun = false;
        return options;
    }

    /// `line severity CODE`
    static QStringList linesOf(const Snapshot& snapshot)
    {
        return problemsOf(snapshot).replaceInStrings(QRegularExpression(R"(:\d+)"), "");
    }

    static QByteArray edited(QByteArray text, const TextEdit& edit)
    {
        return text.replace(edit.range.begin, edit.range.end - edit.range.begin, edit.text.toUtf8());
    }

    static std::optional<Fix> cureFor(const Diagnostic& diagnostic)
    {
        const bool hasOne = !diagnostic.fixes.empty() && !diagnostic.fixes.front().title.startsWith("Ignore");
        return hasOne ? std::optional(diagnostic.fixes.front()) : std::nullopt;
    }

    static SnapshotPtr analyseCase(const QString& name, const Options& options)
    {
        const QString path = sourcePath("tests/data/cases/" + name + ".py");
        return analyse(path, readFile(path), options);
    }

private slots:
    void initTestCase()
    {
        // Side by side they use every core, and those that compile are then in the cache.
        Workspace workspace(compiler());
        for (const QFileInfo& file : QDir(sourcePath("tests/data/cases")).entryInfoList({"*_fixed.py"}))
            workspace.open(file.filePath(), readFile(file.filePath()), compiling("sm_80", Stage::Resources));
        workspace.waitUntilSettled();
    }

    void eachCase_data()
    {
        QTest::addColumn<QStringList>("row");
        for (const QStringList& row : cases())
            QTest::newRow(qPrintable(row.front())) << row;
        QCOMPARE(2 * cases().size(), QDir(sourcePath("tests/data/cases")).entryList({"*.py"}).size());
    }

    void eachCase()
    {
        QFETCH(QStringList, row);
        const QStringList expected{row[1] + ' ' + row[2]};
        QCOMPARE(linesOf(*analyseCase(row[0], withoutCompiler())), row[3] == "text" ? expected : QStringList());
        QCOMPARE(linesOf(*analyseCase(row[0] + "_fixed", withoutCompiler())), QStringList());
        const SnapshotPtr twin = analyseCase(row[0] + "_fixed", compiling("sm_80", Stage::Resources));
        QCOMPARE(linesOf(*twin), QStringList());
        QCOMPARE(twin->selected()->current->stage, Stage::Resources);

        const SnapshotPtr snapshot =
            analyseCase(row[0], compiling("sm_80", row[2].endsWith("TL012") ? Stage::Resources : Stage::Source));
        QCOMPARE(linesOf(*snapshot), expected);
        const Diagnostic diagnostic = diagnostics(*snapshot).front();
        for (const QString& phrase : row[4].split('|'))
            QVERIFY2(diagnostic.message.contains(phrase), qPrintable(diagnostic.message));
        QCOMPARE(diagnostic.detail.isEmpty(), !snapshot->selected()->current->failure && !row[2].endsWith("TS005"));
        QCOMPARE(cureFor(diagnostic) ? "fix" : "none", row[5]);
        if (const auto fix = cureFor(diagnostic))
            QCOMPARE(linesOf(*analyse(snapshot->path, edited(snapshot->text().bytes(), fix->edit),
                                      compiling("sm_80", Stage::Source))),
                     QStringList());
    }

    void eachKindOfMistake_data()
    {
        QTest::addColumn<QString>("path");
        for (const QFileInfo& file : QDir(sourcePath("tests/data/mistakes")).entryInfoList({"*.py"}))
            QTest::newRow(qPrintable(file.baseName())) << file.filePath();
    }

    void eachKindOfMistake()
    {
        QFETCH(QString, path);
        QByteArray text = readFile(path);
        QMap<int, QRegularExpressionMatch> marks;
        QStringList fromText;
        QStringList fromCompiler;
        for (const auto& mark :
             QRegularExpression(R"(# (T[LS]\d+)( static)?( fix)?: (.*))").globalMatch(QString::fromUtf8(text))) {
            const int line = SourceText(text).lineAt(static_cast<int>(mark.capturedStart()));
            marks.insert(line, mark);
            fromCompiler.append(QString::number(line) + ' ' + mark.captured(1));
            if (mark.hasCaptured(2))
                fromText.append(fromCompiler.back());
        }
        const auto found = [](const Snapshot& snapshot) {
            return linesOf(snapshot).replaceInStrings(QRegularExpression(" (error|warning)"), "");
        };
        QCOMPARE(found(*analyse(path, text, withoutCompiler())).join(", "), fromText.join(", "));
        const SnapshotPtr snapshot = analyse(path, text, compiling("sm_80", Stage::Source));
        QCOMPARE(found(*snapshot).join(", "), fromCompiler.join(", "));

        // All the fixes together leave just the mistakes that have none.
        const std::vector<Diagnostic> all = diagnostics(*snapshot);
        QStringList left;
        for (const Diagnostic& diagnostic : std::vector(all.rbegin(), all.rend())) {
            const QRegularExpressionMatch& mark = marks[snapshot->text().lineAt(diagnostic.range.begin)];
            QVERIFY2(diagnostic.message.contains(mark.captured(4)), qPrintable(diagnostic.message));
            QCOMPARE(cureFor(diagnostic).has_value(), mark.hasCaptured(3));
            if (const auto fix = cureFor(diagnostic))
                text = edited(text, fix->edit);
            else
                left.prepend(diagnostic.code);
        }
        if (text != snapshot->text().bytes())
            QCOMPARE(found(*analyse(path, text, compiling("sm_80", Stage::Source)))
                         .replaceInStrings(QRegularExpression(R"(^\d+ )"), ""),
                     left);
    }

    void aMistakeThatHopperCompilesIsStillReported()
    {
        for (const Options& options : {withoutCompiler("sm_90a"), compiling("sm_90a", Stage::Source)}) {
            const SnapshotPtr snapshot = analyseCase("pipeline_buffer_written_twice", options);
            QCOMPARE(linesOf(*snapshot), QStringList{"21 warning TL018"});
            QVERIFY(diagnostics(*snapshot).front().message.contains("The kernel is valid, but"));
        }
    }

    void aRejectedSpellingIsReportedUnderAnotherTarget()
    {
        QCOMPARE(linesOf(*analyseCase("target_spelled_with_flags", compiling("gfx942", Stage::Shapes))),
                 QStringList{"5 error TS005"});
        const QByteArray text =
            readFile(sourcePath("tests/data/cases/target_spelled_with_flags_fixed.py")).replace("@tilelang.jit(", "#")
            + "tilelang.compile(halve(), target='sm_90')\n";
        const SnapshotPtr snapshot = analyseStatically(text);
        QCOMPARE(problemsOf(*snapshot), QStringList{QStringLiteral("%1:34 error TS005").arg(lineOf(text, "'sm_90'"))});
    }

    void whatTheTextDoesNotShowIsNotGuessed()
    {
        const QByteArray faulty = readFile(sourcePath("tests/data/cases/accumulator_not_cleared.py"));
        for (const char* statement : {"helpers.prepare(total)", "T.clear(helpers.choose(total))",
                                      "T.clear(helpers.any)", "if helpers.FLAG: T.clear(total)"}) {
            const QByteArray text =
                "import helpers\n"
                + QByteArray(faulty).replace("for step", statement + QByteArray("\n            for step"));
            QCOMPARE(problemsOf(*analyseStatically(text, withoutCompiler())), QStringList());
        }
    }

    void aMacroOfAnotherFileIsCheckedOnceCompiled()
    {
        writeFile("mistakes/steps.py", imports + QByteArray("@T.macro\ndef step(a, b, c):\n    T.gemm(a, b, c)\n"));
        const QByteArray text = readFile(sourcePath("tests/data/cases/accumulator_not_cleared.py"))
                                    .replace("import tilelang\n", "import tilelang, steps\n")
                                    .replace("T.gemm(", "steps.step(");
        const QString path = writeFile("mistakes/k.py", text);
        QCOMPARE(linesOf(*analyse(path, text, withoutCompiler())), QStringList());
        QCOMPARE(linesOf(*analyse(path, text, compiling("sm_80", Stage::Shapes))), QStringList{"20 warning TL013"});
    }

    void findingsFollowTheirLines()
    {
        const QString path = sourcePath("tests/data/cases/race_in_parallel_sum.py");
        Workspace workspace(compiler());
        workspace.open(path, readFile(path), compiling("sm_80", Stage::Layouts));
        workspace.waitUntilSettled();
        workspace.edit(path, "# one\n# two\n" + readFile(path));
        workspace.waitUntilAnalysed();
        const SnapshotPtr snapshot = workspace.snapshot(path);
        QCOMPARE(linesOf(*snapshot), QStringList{"18 warning TL014"});
        QCOMPARE(snapshot->text().lineAt(diagnostics(*snapshot).front().related.front().range.begin), 17);
    }

    void suppression_data()
    {
        QTest::addColumn<QByteArray>("before");
        QTest::addColumn<QByteArray>("after");
        QTest::addColumn<QStringList>("expected");
        const auto row = [](const char* name, const char* before, const char* after, const QStringList& expected) {
            QTest::newRow(name) << QByteArray(before) << QByteArray(after) << expected;
        };
        row("on the line", "# <- here", "# why  # tilescope: ignore[TL012, tl006]", {});
        row("every code", "# <- here", "# tilescope: ignore", {});
        row("above", "T.gemm(", "# tilescope: ignore[TL006] -- close enough\n            # more\n            T.gemm(",
            {});
        row("on a later line", "total)  # <- here", "\n                total)  # tilescope: ignore[TL006]", {});
        row("whole file", "import tilelang\n", "import tilelang  # tilescope: ignore-file[TL006]\n", {});
        row("another code", "# <- here", "# tilescope: ignore[TL012]", {"20 warning TL006"});
        row("another line", "T.clear(total)", "T.clear(total)  # tilescope: ignore", {"20 warning TL006"});
        row("misspelt", "# <- here", "# tilescope: ignore TL006", {"20 warning TL006", "20 warning TS002"});
    }

    void suppression()
    {
        QFETCH(QByteArray, before);
        QFETCH(QByteArray, after);
        QFETCH(QStringList, expected);
        const QByteArray text =
            readFile(sourcePath("tests/data/cases/gemm_float32_loses_precision.py")).replace(before, after);
        const SnapshotPtr snapshot = analyseStatically(text, withoutCompiler());
        QCOMPARE(linesOf(*snapshot), expected);
        if (expected.size() == 1)
            QCOMPARE(linesOf(*analyseStatically(edited(text, diagnostics(*snapshot).front().fixes.back().edit),
                                                withoutCompiler())),
                     QStringList());
    }

    void everyCodeIsInTheManual()
    {
        const QString manual = QString::fromUtf8(readFile(sourcePath("docs/diagnostics.md")));
        const QString header = QString::fromUtf8(readFile(sourcePath("analysis/model/diagnostic.h")));
        for (const auto& code : QRegularExpression(R"re("([A-Z]+\d{3})")re").globalMatch(header))
            QVERIFY2(manual.contains("\n### " + code.captured(1) + '\n'), qPrintable(code.captured(1)));
    }
};

TILESCOPE_TEST(MistakesTest)

} // namespace tilescope::test

#include "mistakes_test.moc"
