#include "analysis/ide/explanations.h"
#include "analysis/listing/device_listings.h"
#include "tests/support/support.h"

#include <QRandomGenerator>

namespace tilescope::test {

/// Properties of source maps, over inputs from fixed seeds.
class SourceMapTest : public QObject {
    Q_OBJECT

    /// Edits that move a kernel's statements and change none: blank lines, comments, code that it does not use.
    static QByteArray shuffled(const QByteArray& text, QRandomGenerator& random, bool rewraps)
    {
        QByteArray result;
        int brackets = 0;
        for (const QByteArray& line : text.split('\n')) {
            const int choice = brackets > 0 && !rewraps ? 6 : random.bounded(8);
            brackets += static_cast<int>(line.count('(') - line.count(')'));
            if (choice < 2)
                result += QByteArray(random.bounded(1, 4), '\n');
            else if (choice == 2)
                result += QByteArray(random.bounded(40, 44), ' ') + "# T.gemm(\n";
            else if (choice < 6 && line.startsWith("import"))
                result += "unused = [\n    1,\n]\n";
            result += line + (choice == 7 && !line.isEmpty() ? "  # 注释\n" : "\n");
        }
        return result;
    }

    static QList<int> linesOf(const Snapshot& snapshot, const QString& kind)
    {
        const CompiledView& view = snapshot.selected()->current;
        QList<int> lines;
        for (const int site : view->listing(kind)->sites)
            lines.append(view.lineOf(site));
        return lines;
    }

private slots:
    void aMovedMapIsThatOfAFreshCompile_data()
    {
        QTest::addColumn<QString>("target");
        QTest::newRow("softmax.py") << "sm_80";
        QTest::newRow("gemm.py") << "sm_90a";
        QTest::newRow("triton_matmul.py") << "sm_80";
    }

    void aMovedMapIsThatOfAFreshCompile()
    {
        QFETCH(QString, target);
        const QByteArray original = readFile(sourcePath(QStringLiteral("examples/") + QTest::currentDataTag()));
        const QString path = writeFile("maps/k.py", {});
        Options options = compiling(target, Stage::Source);
        options.usesCache = false;
        Workspace workspace(compiler());
        workspace.open(path, original, options);
        workspace.waitUntilSettled();
        QRandomGenerator random(11);
        for (int round = 0; round < 5; ++round) {
            const QByteArray text = shuffled(original, random, round >= 3);
            workspace.edit(path, text);
            workspace.waitUntilAnalysed();
            if (round >= 3) // new lines between parameters need a compile
                workspace.waitUntilSettled();
            const SnapshotPtr moved = workspace.snapshot(path);
            QVERIFY2(moved->isSettled() && moved->selected()->current, text);
            const SnapshotPtr fresh = analyse(path, text, options);
            QVERIFY2(fresh->selected()->current->stage == Stage::Source,
                     qPrintable(whyMissing(*fresh, fresh->selected(), Stage::Source)));
            for (const auto& listing : fresh->selected()->current->listings)
                QCOMPARE(linesOf(*moved, listing->kind), linesOf(*fresh, listing->kind));
        }
    }

    void aCommentThatTileLangCannotDedentIsAnEdit()
    {
        const QByteArray original = readFile(sourcePath("examples/softmax.py"));
        const QString path = writeFile("maps/k.py", {});
        Workspace workspace(compiler());
        workspace.open(path, original, compiling("sm_80", Stage::Shapes));
        const auto failsWith = [&](const QByteArray& comment) {
            workspace.edit(path,
                           QByteArray(original).replace("        with T.Kernel", comment + "        with T.Kernel"));
            workspace.waitUntilSettled();
            return workspace.snapshot(path)->selected()->current->failure.has_value();
        };
        QVERIFY(!failsWith("    # under the def\n"));
        QVERIFY(failsWith("# left of it\n"));
        QVERIFY(!failsWith(""));
    }

    void aStatementMapsToItselfOrToNothing()
    {
        QRandomGenerator random(5);
        for (int round = 0; round < 500; ++round) {
            StatementMarks before;
            StatementMarks after;
            QMap<int, int> expected;
            const auto append = [&random](StatementMarks& marks, quint64 hash) {
                const int first = (marks.empty() ? 0 : marks.back().lastLine) + random.bounded(1, 4);
                marks.push_back({first, first + random.bounded(3), hash});
                return first;
            };
            for (int left = random.bounded(40); left > 0; --left) {
                const quint64 hash = random.generate64();
                if (random.bounded(5) == 0)
                    append(after, random.generate64());
                const int line = append(before, hash);
                expected[line] = random.bounded(5) == 0 ? 0 : append(after, hash);
            }
            const LineMap map(before, after);
            for (auto entry = expected.begin(); entry != expected.end(); ++entry)
                QCOMPARE(map.map(entry.key()), entry.value());
        }
    }

    void everyInstructionKeepsItsChainOfInlining()
    {
        const QStringList files{"/k.py", "/macros.py", "/env/site-packages/library.py"};
        QRandomGenerator random(3);
        for (int round = 0; round < 200; ++round) {
            QByteArray ptx = ".entry k()\n{\n";
            QByteArray sass;
            std::vector<Site> expected;
            for (int index = 0; index < 12; ++index) {
                Site& own = expected.emplace_back();
                QByteArray caller;
                QByteArray links;
                QByteArray outer;
                for (int depth = 0, deepest = random.bounded(4); depth <= deepest; ++depth) {
                    const int file = depth == 0 ? 0 : random.bounded(3);
                    const int line = 10 * depth + random.bounded(1, 4);
                    const QByteArray place = QByteArray::number(file + 1) + ' ' + QByteArray::number(line) + " 1";
                    ptx += "\t.loc\t" + place + (depth > 0 ? ", function_name f, inlined_at " + caller : "") + '\n';
                    caller = place;
                    const QByteArray link = '"' + files[file].toUtf8() + "\", line " + QByteArray::number(line);
                    links.prepend("//## File " + link + (depth > 0 ? " inlined at " + outer : "") + '\n');
                    outer = link;
                    if (file < 2)
                        own.push_back({files[file], line});
                }
                ptx += "\tadd.s32 %r1, %r1, 1;\n";
                sass += links + "/*0000*/ IADD3 R1, R1, 0x1, RZ ;\n";
            }
            for (int file = 0; file < 3; ++file)
                ptx += "\t.file\t" + QByteArray::number(file + 1) + " \"" + files[file].toUtf8() + "\"\n";

            std::vector<Site> sites{Site()};
            const LineTable table = intoFiles("/k.py", sites);
            for (const Listing& listing : {readPtx(ptx, table), readSass(sass, table, {})}) {
                std::vector<Site> found;
                for (size_t line = 0; line < listing.sites.size(); ++line) {
                    if (!listing.opcodes[line].isEmpty())
                        found.push_back(sites[listing.sites[line]]);
                }
                QVERIFY2(found == expected, listing.kind == "ptx" ? ptx : sass);
            }
        }
    }
};

TILESCOPE_TEST(SourceMapTest)

} // namespace tilescope::test

#include "source_map_test.moc"
