#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "tests/app/desktop/window_fixture.h"
#include "widgets/listing/listing_view.h"

#include <QFileSystemModel>
#include <QTreeWidget>

namespace tilescope::test {

/// Getting around a project, by the keys.
class NavigationTest : public QObject {
    Q_OBJECT

    static QStringList located(const Window& window)
    {
        return rowsOf(window.findChild<Locator*>()->findChild<QTreeWidget*>());
    }

    static void locate(const QString& chord, const QString& text)
    {
        Window::keys({chord});
        Window::type(text);
        Window::keys({"Return"});
    }

private slots:
    void cleanup() { QFile::remove(Settings().fileName()); }

    void aKernelIsOpenedFollowedAndChangedByKeysAlone()
    {
        const QString root = copyProject("walk");
        Window window(root, {"--target", "sm_80"});
        locate("Ctrl+P", "scsc");
        QTRY_COMPARE(window.place(), "scores.py:8:1");
        QTRY_VERIFY(window.notices().contains("Do you trust " + root + '?'));
        locate("Ctrl+Shift+P", "trust");
        Window::keys({"Alt+6"});
        QCOMPARE(trustedFolders(), QStringList{root});
        QVERIFY(window.settle());
        const ListingView* listing = window.panes().listings->view();
        QVERIFY2(listing->isVisible() && listing->utf8().contains("MUFU.EX2"), qPrintable(window.notices()));

        locate("Ctrl+G", "17");
        Window::keys({"F12"});
        QTRY_VERIFY2(window.place().startsWith("steps.py:"), qPrintable(window.place()));
        QVERIFY(window.settle());
        QTRY_COMPARE(listing->sourceLineOf(lineOf(listing->utf8(), "MUFU.EX2")), 8);
        QCOMPARE(window.editor()->labelsOn(7), QStringList{"32x64 in parallel, 16/thread"});
        Window::keys({"Alt+Left"});
        QCOMPARE(window.place(), "scores.py:17:17");

        Window::keys({"Ctrl+Shift+A", "Tab", "Tab", "Tab"});
        Window::type("64");
        Window::keys({"Return", "Esc"});
        QVERIFY(window.settle());
        QCOMPARE(window.editor()->labelsOn(14), QStringList{"f32[64, 64] fragment 16 KiB, 32/thread"});
        QVERIFY(window.editor()->hasFocus());

        Window::keys({"Ctrl+Shift+G"});
        locate("Ctrl+F", "MUFU.EX2");
        Window::keys({"Esc", "Return"});
        QTRY_COMPARE(window.place(), "steps.py:8:13");
    }

    void definitionsLeadAcrossFilesAndBack()
    {
        const QString root = copyProject("defined");
        Window window(root + "/tests/test_scores.py", {"--static"});
        QCOMPARE(window.files().folder(), root);
        window.pointAt("scaled_scores(length)");
        Window::keys({"F12"});
        QTRY_COMPARE(window.place(), "scores.py:8:5");
        const int offset = static_cast<int>(window.editor()->utf8().indexOf("scale(block"));
        QTest::mouseClick(window.editor()->viewport(), Qt::LeftButton, Qt::ControlModifier,
                          {window.editor()->send(CodeView::SCI_POINTXFROMPOSITION, 0, offset),
                           window.editor()->lineRect(9).center().y()});
        QTRY_COMPARE(window.place(), "steps.py:4:5");
        Window::keys({"Alt+Left", "Alt+Left", "Alt+Left"});
        QCOMPARE(window.place(), "test_scores.py:7:12");
        Window::keys({"Alt+Right"});
        QCOMPARE(window.place(), "scores.py:9:18");
        QTest::mouseClick(window.editor()->viewport(), Qt::ForwardButton);
        QCOMPARE(window.place(), "steps.py:4:5");
        Window::keys({"Ctrl+PgDown"});
        QCOMPARE(window.place(), "test_scores.py:7:12");
        Window::keys({"Ctrl+PgUp", "Ctrl+Shift+E"});
        const auto* tree = qobject_cast<QTreeView*>(QApplication::focusWidget());
        QCOMPARE(tree->currentIndex().data(QFileSystemModel::FilePathRole).toString(), root + "/attend/steps.py");

        QTRY_VERIFY(window.files().index());
        window.typeOver("return scale", "rows.column_totals");
        Window::keys({"F12"});
        QTRY_COMPARE(located(window).value(0), "column_totals");
    }

    void theLocatorFindsFilesSymbolsAndCommands()
    {
        const QString root = copyProject("located");
        Window window(root + "/attend/totals.py", {"--static"});
        locate("Ctrl+P", "tests/sco:6");
        QTRY_COMPARE(window.place(), "test_scores.py:6:1");
        locate("Ctrl+G", "2:7");
        QCOMPARE(window.place(), "test_scores.py:2:7");
        locate("Ctrl+P", "");
        QVERIFY(window.place().startsWith("totals.py:"));
        locate("Ctrl+Shift+O", "unu");
        QCOMPARE(window.place(), "totals.py:20:1");
        locate("Ctrl+P", "no such thing");
        QVERIFY(window.findChild<Locator*>()->isVisible() && located(window).isEmpty());
        Window::keys({"Esc"});
        QVERIFY(window.editor()->hasFocus());
        locate("Ctrl+Shift+P", "dupl");
        QCOMPARE(window.editor()->utf8().count("def unused"), 2);
        Window::keys({"Ctrl+Z", "Ctrl+W", "Ctrl+W"});
        locate("Ctrl+Shift+P", "recent test_scores");
        QVERIFY(window.place().startsWith("test_scores.py:"));
    }

    void aRestartKeepsThePlace()
    {
        const QString root = copyProject("kept");
        {
            Window window(root + "/attend/totals.py", {"--static"});
            locate("Ctrl+P", writeFile("elsewhere/totals.py", "a\nb\n") + ":2");
            QCOMPARE(window.documents().tabText(1), "elsewhere/totals.py");
            Window::keys({"Alt+Left"});
            locate("Ctrl+G", "22:9");
            QVERIFY(window.close());
        }
        MainWindow window(compiler(), parseCommandLine({"--static"}));
        window.files().openInitialPaths();
        window.workspace().waitUntilAnalysed();
        QCOMPARE(window.documents().currentIndex(), 0);
        QCOMPARE(window.documents().current()->editor()->cursorLine(), 22);
    }

    void referencesAndTextAreListed()
    {
        const QString root = copyProject("searched");
        Window window(root + "/attend/scores.py", {"--static"});
        const auto* list = window.panes().search->findChild<QTreeWidget*>();
        window.pointAt("make_scale(block");
        Window::keys({"Shift+F12"});
        QTRY_COMPARE(rowsOf(list), (QStringList{"attend/scores.py", "4 from .steps import make_scale",
                                                "9 scale = make_scale(block, 64)", "attend/steps.py",
                                                "4 def make_scale(rows, columns):"}));
        Window::keys({"Down", "Down", "Down", "Return"});
        QCOMPARE(window.place(), "steps.py:4:5");

        window.typeOver("return scale", "return scaled.x");
        locate("Ctrl+Shift+F", "scaled.");
        QTRY_COMPARE(rowsOf(list),
                     (QStringList{"NOTES.md", "1 Scores are SCALED.", "attend/steps.py", "10 return scaled.x"}));
        QVERIFY(window.press("Aa"));
        QTRY_COMPARE(rowsOf(list).size(), 2);
        QVERIFY(window.press(".*"));
        QTRY_VERIFY(rowsOf(list).contains("2 from attend import scaled_scores"));
    }

    void problemsAreVisitedInTurn()
    {
        Window window(copyProject("visited") + "/attend/totals.py", {"--static"});
        window.typeOver("T.clear(Y)", "Y[-2] = 0 +");
        Window::keys({"Ctrl+Home", "F8"});
        QCOMPARE(window.settle() ? window.editor()->cursorLine() : 0, 13);
        Window::keys({"Shift+F8"});
        QCOMPARE(window.editor()->cursorLine(), 24);
    }

    void panesOpenByTheirKeysAndShareTheirSpots()
    {
        Window window(copyProject("arranged") + "/attend/totals.py", {"--static"});
        const auto after = [&window](const QStringList& chords) {
            Window::keys(chords);
            QStringList open;
            for (const QWidget* dock : window.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
                if (dock->inherits("QDockWidget") && !dock->visibleRegion().isEmpty())
                    open.append(dock->objectName());
            }
            open.sort();
            return open.join(' ');
        };
        QCOMPARE(after({}), "listings");
        QCOMPARE(after({"Ctrl+2"}), "arguments launch listings run");
        QCOMPARE(after({"Ctrl+Shift+J", "Ctrl+Shift+C", "Ctrl+Shift+Y"}),
                 "arguments compare kernelList layout listings");
        QCOMPARE(after({"Ctrl+Shift+J", "Ctrl+Shift+J"}), "arguments compare layout listings");
        QVERIFY(window.editor()->hasFocus());
        QCOMPARE(after({"Ctrl+J"}), "arguments listings");
        QCOMPARE(after({"Ctrl+3"}), "debugger launch runningCode tile");
        QCOMPARE(after({"Ctrl+1"}), "listings");
    }
};

TILESCOPE_TEST(NavigationTest)

} // namespace tilescope::test

#include "navigation_test.moc"
