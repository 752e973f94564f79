#include "debugger/mi.h"
#include "tests/support/support.h"

#include <QJsonArray>

namespace tilescope::test {

/// What a real cuda-gdb printed. Lines that start with `>` are the commands that it was given.
class TranscriptTest : public QObject {
    Q_OBJECT

    static QByteArrayList linesOf(const QString& name)
    {
        return readFile(sourcePath("tests/data/transcripts/" + name + ".mi")).split('\n');
    }

private slots:
    void everyStopIsRead_data()
    {
        QTest::addColumn<QStringList>("expected");
        QTest::newRow("line-directives") << QStringList{"breakpoint-hit 6 (0,0,0)", "end-stepping-range 7 (0,0,0)",
                                                        "exited-normally"};
        QTest::newRow("tilelang") << QStringList{"breakpoint-hit 21 (128,0,0)", "breakpoint-hit 23 (128,0,0)",
                                                 "breakpoint-hit 24 (255,0,0)", "exited-normally"};
        QTest::newRow("tilelang-fault") << QStringList{"signal-received 8 (0,0,0)", "exited-signalled"};
        QTest::newRow("triton") << QStringList{"breakpoint-hit 7 (0,0,0)", "exited-normally"};
    }

    void everyStopIsRead()
    {
        QFETCH(QStringList, expected);
        QStringList stops;
        for (const QByteArray& line : linesOf(QTest::currentDataTag())) {
            const mi::Record record = mi::parse(line);
            if (record.form == mi::Record::Form::Event && record.name == "stopped") {
                const QJsonObject& fields = record.fields;
                const QStringList parts{fields["reason"].toString(), fields["frame"]["line"].toString(),
                                        fields["CudaFocus"]["threadIdx"].toString()};
                stops.append(parts.join(' ').trimmed());
            }
        }
        QCOMPARE(stops, expected);
    }

    void aRecordCutShortKeepsItsEarlierFields()
    {
        int cuts = 0;
        for (const QByteArray& line : linesOf("tilelang-fault") + linesOf("tilelang")) {
            if (!line.startsWith("*stopped") || !line.contains("frame="))
                continue;
            const QJsonObject whole = mi::parse(line).fields;
            for (qsizetype size = line.indexOf("frame="); size < line.size(); ++size, ++cuts) {
                const QJsonObject kept = mi::parse(line.left(size)).fields;
                QCOMPARE(kept["reason"], whole["reason"]);
                QCOMPARE(kept["CudaFocus"], whole["CudaFocus"]);
            }
        }
        QVERIFY(cuts > 0);
    }
};

TILESCOPE_TEST(TranscriptTest)

} // namespace tilescope::test

#include "transcript_test.moc"
