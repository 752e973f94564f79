#include "analysis/ide/diagnostics.h"
#include "tests/app/desktop/window_fixture.h"
#include "widgets/run/run_pane.h"
#include "widgets/style/caption.h"

#include <QLineEdit>
#include <QPlainTextEdit>

namespace tilescope::test {

class RunPaneTest : public QObject {
    Q_OBJECT

    static QPlainTextEdit* outputOf(const Window& window)
    {
        return window.findChild<RunPane*>()->findChild<QPlainTextEdit*>();
    }
    static QString statusOf(const Window& window)
    {
        return window.findChild<RunPane*>()->findChild<Caption*>()->text();
    }
    static QStringList findingsIn(Window& window) { return problemsOf(*window.snapshot()).filter("RN0"); }
    static QByteArray faulty() { return readFile(sourcePath("tests/data/runs/triton_store_without_mask.py")); }
    static constexpr int patience = 120'000;

private slots:
    void aFindingIsShownUntilItIsMended()
    {
        Window window(writeFile("run/outer.py", faulty()),
                      {"--trusted", "--target", "sm_80", "--up-to", "ttir", "--python", python()});
        window.pointAt("import");
        Window::keys({"Ctrl+F5"});
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(window).startsWith("The script failed"), patience);
        QPlainTextEdit* output = outputOf(window);
        QVERIFY(output->isVisible() && output->toPlainText().contains("Tensor-likes are not close"));
        QTRY_VERIFY(findingsIn(window).contains("14:5 error RN001"));

        QVERIFY(output->find("outer.py:14:5", QTextDocument::FindBackward) || output->find("outer.py:14:5"));
        QTest::keyClick(output, Qt::Key_Return);
        QCOMPARE(window.editor()->cursorLine(), 14);
        Window::keys({"Ctrl+Shift+M"});
        QTRY_VERIFY(rowsOf(window.panes().problems->findChild<QAbstractItemView*>("problems"))
                        .join('\n')
                        .contains("Out of bounds"));

        window.typeOver("import torch", "import torch\r");
        QTRY_VERIFY(findingsIn(window).contains("15:5 error RN001"));
        QVERIFY(diagnostics(*window.snapshot()).front().message.startsWith("Before your last edits"));
        window.typeOver("* right[None, :]", "* right[None, :], mask=inside");
        QTRY_COMPARE(findingsIn(window), QStringList());
        Window::keys({"Ctrl+F5"});
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(window).startsWith("The script succeeded"), patience);
        QVERIFY(!window.documents().current()->isModified());
    }

    void theTestsThatReachAKernelAreRun()
    {
        writeFile("tested/pyproject.toml", "");
        writeFile("tested/tests/test_outer.py", "from outer import main\n\n\nclass TestOuter:\n    def "
                                                "test_it(self):\n        main()\n\n\ndef test_other():\n    pass\n");
        Window window(writeFile("tested/outer.py", faulty()),
                      {"--trusted", "--target", "sm_80", "--up-to", "ttir", "--python", python()});
        window.findChild<RunPane*>()->findChild<QLineEdit*>()->setText("0");
        window.pointAt("tl.store");
        Window::keys({"Ctrl+F6"});
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(window).contains("this is no pass"), patience);
        const QString printed = outputOf(window)->toPlainText();
        QVERIFY2(printed.contains("collected 1 item") && printed.contains("ran: 1 of 4"), qPrintable(printed));
    }

    void stopEndsALaunchThatNeverWould()
    {
        const QString path = writeFile("run/choices.cu", readFile(sourcePath("tests/data/runs/choices.cu")));
        storeDebugSettings(path, "endless", {});
        Window window(path, {"--trusted", "--target", "sm_80", "--up-to", "layouts", "--python", python()});
        window.pointAt("int main");
        Window::keys({"Ctrl+F5"});
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(window).contains("choose a few blocks"), patience);
        Window::keys({"Ctrl+Shift+F6"});
        QTRY_VERIFY(statusOf(window).startsWith("The script was stopped"));
    }

    void nothingIsRunWithoutTrust()
    {
        Window window(writeFile("untrusted/k.py", faulty()), {});
        window.pointAt("import");
        Window::keys({"Ctrl+F5"});
        QTRY_VERIFY(window.notices().contains("must be trusted first"));
        QCOMPARE(outputOf(window)->toPlainText(), "");
    }
};

TILESCOPE_TEST(RunPaneTest)

} // namespace tilescope::test

#include "run_pane_test.moc"
