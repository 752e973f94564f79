#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

#include <QDir>

namespace tilescope::test {

/// Replays the fuzzer's seeds, and every input that has ever made it fail.
class CorpusTest : public QObject {
    Q_OBJECT

private slots:
    void replay_data()
    {
        QTest::addColumn<QString>("target");
        QTest::addColumn<QString>("path");
        for (const QString& target : fuzzTargets().keys()) {
            const QFileInfoList files = QDir(sourcePath("tests/data/fuzz/" + target)).entryInfoList(QDir::Files);
            QVERIFY2(!files.isEmpty(), qPrintable(target));
            for (const QFileInfo& file : files)
                QTest::newRow(qPrintable(target + '/' + file.fileName())) << target << file.filePath();
        }
    }

    void replay()
    {
        QFETCH(QString, target);
        QFETCH(QString, path);
        QCOMPARE(fuzzTargets()[target](readFile(path)), "");
    }
};

TILESCOPE_TEST(CorpusTest)

} // namespace tilescope::test

#include "corpus_test.moc"
