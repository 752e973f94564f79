#include "tests/support/debugging.h"

#include <QProcess>

namespace tilescope::test {

class AdapterTest : public QObject {
    Q_OBJECT

private slots:
    void aRealClient_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::newRow("kernel") << QStringList{"kernel", hostLaunch().script, hostLaunch().python};
        QTest::newRow("hybrid") << QStringList{"hybrid", sourcePath("tests/data/kernels/lowered_then_run.py"),
                                               python()};
        QTest::newRow("native") << QStringList{"native", {}, {}};
        QTest::newRow("undebugged") << QStringList{"undebugged", {}, python()};
        QTest::newRow("attach") << QStringList{"attach", {}, python()};
    }

    void aRealClient()
    {
        QFETCH(QStringList, arguments);
        QProcess client;
        client.setProcessChannelMode(QProcess::MergedChannels);
        client.start(python(), QStringList{sourcePath("tests/app/dap/dap_client.py"),
                                           QCoreApplication::applicationDirPath() + "/tilescope"}
                                   + arguments);
        QVERIFY(client.waitForFinished(patience));
        QVERIFY2(client.exitStatus() == QProcess::NormalExit && client.exitCode() == 0, client.readAll());
    }
};

TILESCOPE_TEST(AdapterTest)

} // namespace tilescope::test

#include "adapter_test.moc"
