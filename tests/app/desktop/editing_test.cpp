#include "analysis/runtime/storage/storage.h"
#include "tests/app/desktop/window_fixture.h"
#include "widgets/editor/find_bar.h"

#include <QDir>
#include <QDockWidget>
#include <QJsonDocument>
#include <QLineEdit>

namespace tilescope::test {

/// The window as a text editor: nothing typed is ever lost.
class EditingTest : public QObject {
    Q_OBJECT

    static void save(Window& window) { QTest::keyClick(window.editor(), Qt::Key_S, Qt::ControlModifier); }

    static QFileInfoList copies() { return QDir(dataFolder() + "/recovered").entryInfoList({"*.json"}); }

private slots:
    void cleanup() { QFile::remove(Settings().fileName()); }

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

        window.files().openFile(path);
        window.typeOver("1", "3");
        answerNextQuestion(QMessageBox::Save);
        QVERIFY(window.close());
        QCOMPARE(readFile(path), "x = 3\n");
    }

    void unsavedTextIsCopiedUntilItIsSaved()
    {
        const QString path = writeFile("editing/copied.py", "x = 1\n");
        Window window(path, {"--static"});
        window.typeOver("1", "2");
        QTRY_COMPARE(copies().size(), 1);
        QVERIFY(readFile(copies().front().filePath()).contains("x = 2"));
        QCOMPARE(Window(path, {"--static"}).editor()->utf8(), "x = 1\n"); // the first window still holds it
        QVERIFY(window.documents().save(window.documents().current()));
        QCOMPARE(copies().size(), 0);
    }

    void textComesBack_data()
    {
        QTest::addColumn<QByteArray>("onDisk");
        QTest::addColumn<QString>("notice");
        QTest::newRow("unchanged") << QByteArray("x = 1\n") << "were recovered: lost.py";
        QTest::newRow("changed") << QByteArray("x = 9\n") << "Another program has changed";
        QTest::newRow("gone") << QByteArray() << "no longer on disk";
    }

    void textComesBack()
    {
        QFETCH(QByteArray, onDisk);
        QFETCH(QString, notice);
        const QString path = writeFile("editing/lost.py", onDisk);
        QVERIFY(!onDisk.isEmpty() || QFile::remove(path));
        // Version 1, as a killed window leaves it.
        const QByteArray left =
            QJsonDocument(QJsonObject{{"version", 1},
                                      {"file", path},
                                      {"text", "x = '中'\r\n"},
                                      {"base", "9e26bf369911c45c243c684147b23fc9e1dcfcf257d299a1c632016a6fcd33f4"}})
                .toJson();
        QDir().mkpath(dataFolder() + "/recovered");
        QCOMPARE(writeTextFile(dataFolder() + "/recovered/left.json", left, {}), "");
        {
            Window window(writeFile("editing/other.py", {}), {"--static"});
            QCOMPARE(window.editor()->utf8(), "x = '中'\r\n");
            QVERIFY2(window.notices().contains(notice), qPrintable(window.notices()));
            QCOMPARE(window.documents().current()->conflictsWithDisk(), onDisk == "x = 9\n");
            QCOMPARE(copies().size(), 1);
            window.editor()->undo();
            QCOMPARE(window.editor()->utf8(), onDisk);
        }
        QCOMPARE(copies().size(), 0);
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

    void replaceAll()
    {
        Window window(writeFile("editing/c.py", imports + QByteArray("a = aa + A\n")), {"--static"});
        QTest::keyClick(window.editor(), Qt::Key_H, Qt::ControlModifier);
        const FindBar* bar = window.documents().current()->findBar();
        QTest::keyClicks(bar->findChild<QLineEdit*>("pattern"), "aa");
        QTest::keyClicks(bar->findChild<QLineEdit*>("replacement"), "aaa");
        QVERIFY(window.press("All"));
        QVERIFY(window.editor()->utf8().endsWith("a = aaa + A\n"));
    }

    void aQuickFixLeavesTheCursorWhereTheValueGoes()
    {
        Window window(writeFile("editing/d.py",
                                readFile(sourcePath("tests/data/kernels/scaled_gemm.py")).replace("M=1024, N", "M, N")),
                      {"--static"});
        Window::keys({"Ctrl+Shift+M"});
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
            Window::keys({"Ctrl+2", "Ctrl+Shift+A", "Ctrl+Shift+A", "Ctrl+="});
            QVERIFY(window.close());
        }
        QCOMPARE(Settings().value("version").toInt(), 1);
        CodeView::setZoom(0);
        const Window window(path, {"--static"});
        QCOMPARE(CodeView::zoom(), 1);
        CodeView::setZoom(0);
        QVERIFY(window.findChild<QDockWidget*>("arguments")->isHidden()
                && window.findChild<QDockWidget*>("run")->isVisible());
    }
};

TILESCOPE_TEST(EditingTest)

} // namespace tilescope::test

#include "editing_test.moc"
