#include "tests/support/debugging.h"

#include <QProcess>

namespace tilescope::test {

class AdapterTest : public QObject {
    Q_OBJECT

private slots:
    void aRealClientDebugsTheHostProgram()
    {
        const LaunchSettings host = hostLaunch();
        QProcess client;
        client.setProcessChannelMode(QProcess::MergedChannels);
        client.start(python(), {sourcePath("tests/debugger/dap_client.py"),
                                QCoreApplication::applicationDirPath() + "/tilescope", host.script, host.python});
        QVERIFY(client.waitForFinished(patience));
        QVERIFY2(client.exitStatus() == QProcess::NormalExit && client.exitCode() == 0, client.readAll());
    }
};

TILESCOPE_TEST(AdapterTest)

} // namespace tilescope::test

#include "adapter_test.moc"
