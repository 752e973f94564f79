#include "analysis/runtime/storage/storage.h"
#include "tests/app/desktop/window_fixture.h"
#include "widgets/help/manual_window.h"
#include "widgets/project/welcome_page.h"

#include <QMenuBar>
#include <QTextBlock>
#include <QTreeWidget>

namespace tilescope::test {

/// The welcome page and the manual.
class HelpTest : public QObject {
    Q_OBJECT

    static QString topOf(const ManualView& view) { return view.cursorForPosition({30, 20}).block().text(); }

private slots:
    void theWelcomePageOpensAnExampleThatCompiles()
    {
        Window window(copyProject("welcomed"), {"--target", "sm_80", "--up-to", "tir"});
        const QList<QTreeWidget*> lists = window.findChild<WelcomePage*>()->findChildren<QTreeWidget*>();
        QTRY_COMPARE(rowsOf(lists[1]), QStringList{"welcomed"});
        QTRY_VERIFY_WITH_TIMEOUT(rowsOf(lists[2], 1).filter("/tilelang").value(0).startsWith("0.1.16"), patience);
        Window::keys({"Esc"});
        Window::type("gemm");
        Window::keys({"Return"});
        QVERIFY(window.settle());
        QCOMPARE(window.documents().current()->path(), dataFolder() + "/examples/gemm.py");
        QCOMPARE(window.editor()->utf8(), readFile(sourcePath("examples/gemm.py")));
        QVERIFY(window.snapshot()->selected()->reaching(Stage::Shapes));
    }

    void f1ExplainsTheProblemOfTheLine()
    {
        Window window(copyProject("explained") + "/attend/totals.py", {"--static"});
        window.pointAt("total[j] +=");
        Window::keys({"F1"});
        auto* view = window.findChild<ManualView*>();
        QTRY_COMPARE(topOf(*view), "TL013");
        emit view->anchorClicked(QUrl("arguments.md#confinement"));
        QCOMPARE(view->textCursor().block().text(), "Confinement");
        view->backward();
        QCOMPARE(view->source().fileName(), "diagnostics.md");
    }

    void theTutorialComesOutAsItSays()
    {
        const QString page = QString::fromUtf8(readFile(sourcePath("docs/tutorial.md")));
        Window window(writeFile("explained/empty.py", {}), {"--target", "sm_90a"});
        Window::keys({"Ctrl+Shift+P"});
        Window::type("tutorial");
        Window::keys({"Return"});
        QCOMPARE(window.findChild<ManualView*>()->source().fileName(), "tutorial.md");
        window.findChild<ManualWindow*>()->close();
        window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window) && window.settle());
        QVERIFY(page.contains("```\n" + window.editor()->labelsOn(15).value(0) + "\n```"));
        QCOMPARE(problemsOf(*window.snapshot()), QStringList{"19:13 warning TL017"});

        Window::keys({"F8", "Shift+End"});
        const QString fix = page.section("```python\n", 1).section("\n```", 0, 0);
        Window::type(fix.section('\n', 0, 0) + '\r' + fix.section('\n', 1).trimmed());
        QVERIFY(window.settle());
        QCOMPARE(problemsOf(*window.snapshot()), QStringList());
        QVERIFY(page.contains('`' + window.editor()->labelsOn(20).value(0) + '`'));
    }

    void theManualHasEveryKey()
    {
        Window window(writeFile("explained/empty.py", {}), {"--static"});
        const QString page = QString::fromUtf8(readFile(sourcePath("docs/keys.md")));
        QStringList keys;
        for (const QAction* action : window.menuBar()->findChildren<QAction*>())
            keys.append(action->shortcut().toString());
        keys.removeIf(
            [](const QString& key) { return key.isEmpty() || key.contains(QRegularExpression(R"(^Alt\+\d)")); });
        QVERIFY(keys.size() > 60);
        QCOMPARE(keys.removeDuplicates(), 0);
        keys.removeIf([&page](const QString& key) { return page.contains('`' + key + '`'); });
        QCOMPARE(keys.join(' '), "");
    }
};

TILESCOPE_TEST(HelpTest)

} // namespace tilescope::test

#include "help_test.moc"
