#include "analysis/workspace/storage.h"
#include "tests/desktop/window_fixture.h"
#include "widgets/editor/find_bar.h"

#include <QDockWidget>
#include <QLineEdit>

namespace tilescope::test {

/// The window as a text editor: nothing typed is ever lost.
class EditingTest : public QObject {
    Q_OBJECT

    static void save(Window& window) { QTest::keyClick(window.editor(), Qt::Key_S, Qt::ControlModifier); }

private slots:
    void cleanup() { Settings().clear(); }

    void savingKeepsEncodingAndLineEnds()
    {
        const QString path = writeFile("editing/gbk.py", "# coding: gbk\r\n# \xD6\xD0\r\nif a:\r\n");
        Window window(path, {"--static"});
        window.typeOver("a:", "b:");
        QTest::keyClick(window.editor(), Qt::Key_Return);
        QTest::keyClicks(window.editor(), "pass");
        save(window);
        QCOMPARE(readFile(path), "# coding: gbk\r\n# \xD6\xD0\r\nif b:\r\n    pass\r\n");
        QVERIFY(!window.documents().current()->isModified());
    }

    void closingWithUnsavedTextAsks()
    {
        const QString path = writeFile("editing/a.py", "x = 1\n");
        Window window(path, {"--static"});
        window.typeOver("1", "2");
        answerNextQuestion(QMessageBox::Cancel);
        QVERIFY(!window.close());
        answerNextQuestion(QMessageBox::Discard);
        QVERIFY(window.documents().closePage(window.documents().current()));
        QCOMPARE(readFile(path), "x = 1\n");

        window.openFile(path);
        window.typeOver("1", "3");
        answerNextQuestion(QMessageBox::Save);
        QVERIFY(window.close());
        QCOMPARE(readFile(path), "x = 3\n");
    }

    void anOutsideChangeNeverTakesUnsavedText()
    {
        const QString path = writeFile("editing/b.py", "x = 1\n");
        Window window(path, {"--static"});
        QCOMPARE(writeTextFile(path, "x = 2\n", {}), QString());
        QTRY_COMPARE(window.editor()->utf8(), "x = 2\n");

        window.typeOver("2", "3");
        writeFile("editing/b.py", "x = 4\n");
        QTRY_VERIFY(window.notices().contains("Another program has changed"));
        QCOMPARE(window.editor()->utf8(), "x = 3\n");
        answerNextQuestion(QMessageBox::Cancel);
        QVERIFY(!window.documents().save(window.documents().current()));
        QCOMPARE(readFile(path), "x = 4\n");
        QVERIFY(window.press("Reload"));
        QCOMPARE(window.editor()->utf8(), "x = 4\n");
        window.editor()->undo();
        QCOMPARE(window.editor()->utf8(), "x = 3\n");
    }

    void replaceCommentAndComplete()
    {
        Window window(writeFile("editing/c.py", imports + QByteArray("a = aa + A\n")), {"--static"});
        QTest::keyClick(window.editor(), Qt::Key_H, Qt::ControlModifier);
        const FindBar* bar = window.documents().current()->findBar();
        QTest::keyClicks(bar->findChild<QLineEdit*>("pattern"), "aa");
        QTest::keyClicks(bar->findChild<QLineEdit*>("replacement"), "aaa");
        QVERIFY(window.press("All"));
        QVERIFY(window.editor()->utf8().endsWith("a = aaa + A\n"));

        window.typeOver("aaa + A", "T.alloc_sh");
        QVERIFY(window.editor()->isListActive());
        QTest::keyClick(window.editor(), Qt::Key_Tab);
        QVERIFY(window.editor()->utf8().endsWith("\na = T.alloc_shared\n"));
        window.editor()->toggleComment();
        QVERIFY(window.editor()->utf8().endsWith("\n# a = T.alloc_shared\n"));
        window.editor()->toggleComment();
        QVERIFY(window.editor()->utf8().endsWith("\na = T.alloc_shared\n"));
    }

    void aQuickFixLeavesTheCursorWhereTheValueGoes()
    {
        Window window(writeFile("editing/d.py",
                                readFile(sourcePath("tests/kernels/scaled_gemm.py")).replace("M=1024, N", "M, N")),
                      {"--static"});
        QVERIFY(
            window.press(window.fontMetrics().elidedText("Add M to a <typecheck> directive", Qt::ElideMiddle, 200)));
        QTest::keyClicks(window.editor(), "256");
        QVERIFY(window.settle());
        QCOMPARE(hintOn(*window.snapshot(), "A: T.Tensor"), "f16[256, 1024] global 512 KiB");
    }

    void theLayoutIsRemembered()
    {
        const QString path = writeFile("editing/e.py", {});
        {
            Window window(path, {"--static"});
            window.findChild<QDockWidget*>("arguments")->hide();
            QVERIFY(window.close());
        }
        QCOMPARE(Settings().value("version").toInt(), 1);
        const Window window(path, {"--static"});
        QVERIFY(window.findChild<QDockWidget*>("arguments")->isHidden()
                && window.findChild<QDockWidget*>("problems")->isVisible());
    }
};

TILESCOPE_TEST(EditingTest)

} // namespace tilescope::test

#include "editing_test.moc"
