#include "analysis/ide/diagnostics.h"
#include "tests/support/support.h"

#include <QRegularExpression>

namespace tilescope::test {

class TileChecksTest : public QObject {
    Q_OBJECT

private slots:
    void onlyTheMarkedLinesGetWarnings_data()
    {
        QTest::addColumn<QString>("name");
        QTest::newRow("Triton") << "triton_kernels.py";
        QTest::newRow("cuTile") << "cutile_kernels.py";
    }

    void onlyTheMarkedLinesGetWarnings()
    {
        QFETCH(QString, name);
        const QString path = sourcePath("tests/data/tile_mistakes/" + name);
        Options options;
        options.target = defaultTarget();
        const SnapshotPtr snapshot = analyse(path, readFile(path), options);
        QMap<int, QString> marks;
        for (const auto& mark : QRegularExpression("# (TK.*)").globalMatch(QString::fromUtf8(readFile(path))))
            marks.insert(snapshot->text().lineAt(static_cast<int>(mark.capturedStart())), mark.captured(1));
        QVERIFY(marks.size() >= 3);
        for (const Diagnostic& found : diagnostics(*snapshot)) {
            const int line = snapshot->text().lineAt(found.range.begin);
            const QString mark = marks.take(line);
            QVERIFY2(mark.startsWith(found.code) && found.message.contains(mark.mid(6)),
                     qPrintable(QString::number(line) + ": " + found.message));
        }
        QCOMPARE(marks.values(), QStringList());
    }
};

TILESCOPE_TEST(TileChecksTest)

} // namespace tilescope::test

#include "tile_checks_test.moc"
