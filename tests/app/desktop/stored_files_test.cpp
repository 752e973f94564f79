#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "tests/app/desktop/window_fixture.h"

#include <QCryptographicHash>
#include <QDockWidget>

namespace tilescope::test {

/// Files as released versions wrote them, with their paths moved. A new version of a format gets a file beside them.
class StoredFilesTest : public QObject {
    Q_OBJECT

private slots:
    void theyOpenWhole()
    {
        const QString data = sourcePath("tests/data/stored/");
        const QByteArray text = readFile(data + "fill.py");
        const QString path = writeFile("stored/fill.py", text);
        const QString folder = QFileInfo(path).path();
        const QString key = QCryptographicHash::hash(path.toUtf8(), QCryptographicHash::Sha256).toHex().left(32);
        for (const auto& [name, place] : {std::pair{"settings-1.ini", configFolder() + "/settings.ini"},
                                          {"trusted-folders-1.json", configFolder() + "/trusted-folders.json"},
                                          {"dry-run-2.json", dataFolder() + "/dry-runs/" + key + ".json"},
                                          {"typed-arguments-1.json", dataFolder() + "/typed-arguments.json"},
                                          {"recovered-1.json", dataFolder() + "/recovered/0.json"}})
            QCOMPARE(storeFile(place, readFile(data + name).replace("/home/user/project", folder.toUtf8())), "");

        QCOMPARE(Settings().value("theme").toString(), "dark");
        QVERIFY(isTrusted(path));
        const SnapshotPtr snapshot = analyse(path, text, {});
        QVERIFY2(argumentsOf(*snapshot).contains("N=256:dry-run"), qPrintable(argumentsOf(*snapshot)));
        QCOMPARE(problemsOf(*snapshot), QStringList());

        MainWindow window(compiler(), parseCommandLine({"--static"}));
        QVERIFY(window.restoreState(Settings().value("window/panes").toByteArray()));
        window.show();
        QVERIFY(window.files().openInitialPaths().contains("recovered: fill.py"));
        QCOMPARE(window.documents().count(), 1);
        QCOMPARE(window.documents().current()->editor()->utf8(), text + "# not saved yet");
        QCOMPARE(window.findChild<BrowserPane*>()->folder(), folder);
        QVERIFY(window.findChild<QDockWidget*>("listings")->isVisible());
        QCOMPARE(window.documents().current()->options().kernels["fill"].arguments["N"], "64");
        window.panes().raise(window.panes().kernels); // a pane that the layout does not know
        QTRY_VERIFY(window.panes().kernels->visibleRegion().boundingRect().height() > 100);
    }
};

TILESCOPE_TEST(StoredFilesTest)

} // namespace tilescope::test

#include "stored_files_test.moc"
