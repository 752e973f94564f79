#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "app/desktop/dry_run_dialog.h"
#include "tests/app/desktop/window_fixture.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMenu>
#include <QToolButton>
#include <QTreeView>

namespace tilescope::test {

/// The Kernels, Problems and Arguments panes, and what else takes a project.
class ProjectPanesTest : public QObject {
    Q_OBJECT

private slots:
    void everyKernelIsListedAndCompiled()
    {
        const QString root = copyProject("surveyed");
        Window window(root, {"--target", "sm_80"});
        Window::keys({"Ctrl+Shift+J"});
        auto* table = window.panes().kernels->findChild<QTreeView*>();
        const QAbstractItemModelTester tester(table->model());
        QTRY_COMPARE(rowsOf(table, KernelsModel::State), QStringList(3, "not compiled"));
        QCOMPARE(rowsOf(table), (QStringList{"scaled_scores", "column_totals", "unused"}));
        QCOMPARE(rowsOf(table, KernelsModel::Problems), (QStringList{"", "1 warning", ""}));

        QVERIFY(window.press("Trust Folder"));
        QTRY_COMPARE_WITH_TIMEOUT(rowsOf(table, KernelsModel::State),
                                  (QStringList{"compiled", "compiled", "not compiled"}), patience);
        QCOMPARE(rowsOf(table, KernelsModel::Problems), (QStringList{"none", "1 warning", ""}));
        QCOMPARE(rowsOf(table, KernelsModel::Spills), (QStringList{"0", "0", ""}));
        const QHeaderView* header = table->header();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(KernelsModel::Registers) + 20, 8});
        const QStringList registers = rowsOf(table, KernelsModel::Registers);
        QVERIFY(registers[0].toInt() >= registers[1].toInt() && registers[1].toInt() > 0 && registers[2].isEmpty());

        window.panes().kernels->setFocus();
        Window::type("not comp");
        QCOMPARE(rowsOf(table), QStringList{"unused"});
        Window::keys({"Return"});
        QCOMPARE(window.place(), "totals.py:20:1");

        window.files().openFile(root + "/attend/steps.py");
        Window::keys({"Ctrl+Shift+M", "Down"}); // with no problem in the file, the focus is on the scope
        const auto* problems = window.panes().problems->findChild<QListView*>("problems");
        QTRY_VERIFY(rowsOf(problems).value(0).startsWith("totals.py:13: total (128 float32, line 10) is read"));
        writeFile("surveyed/attend/added.py", readFile(sourcePath("tests/data/cases/accumulator_not_cleared.py")));
        QTRY_VERIFY_WITH_TIMEOUT(rowsOf(problems).value(0).startsWith("added.py:"), patience);
        QVERIFY(!window.press("Add T.clear(total)")); // it would go into the wrong file
        QTest::mouseClick(problems->viewport(), Qt::LeftButton, {}, {20, 10});
        QVERIFY(window.settle() && window.place().startsWith("added.py:"));
        QVERIFY(window.press("Add T.clear(total)"));
        QTRY_VERIFY_WITH_TIMEOUT(rowsOf(problems).value(0).startsWith("totals.py:13:"), patience);
    }

    void argumentsHaveEditorsThatSuitThem()
    {
        const QString root = copyProject("argued");
        QCOMPARE(setTrusted(root, true), "");
        Window window(root + "/attend/scores.py", {"--target", "sm_80", "--up-to", "tir"});
        Window::keys({"Ctrl+Shift+A"});
        QVERIFY(window.settle());
        auto* calls = window.findChild<QListWidget*>("invocations");
        QCOMPARE(rowsOf(calls), (QStringList{"test_scores.py::test_scores[1024] length=1024",
                                             "test_scores.py::test_scores[256] length=256"}));
        QTest::keyClick(calls, Qt::Key_Down);
        QTRY_COMPARE(window.findChild<QLineEdit*>("length")->text(), "256");
        QVERIFY(window.findChild<QLineEdit*>("length")->width() > 20 * window.fontMetrics().horizontalAdvance('0'));

        QTest::keyClicks(window.panes().arguments->findChild<QComboBox*>("dtype"), "bf");
        QTest::keyClick(window.findChild<QCheckBox*>("scales"), Qt::Key_Space);
        QVERIFY(window.settle());
        QCOMPARE(argumentsOf(*window.snapshot()),
                 R"(length=256:dry-run dtype="bfloat16":user scales=False:user block=32:default)");
    }

    void aTensorIsEditedByItsShape()
    {
        Window window(
            writeFile("argued/eager.py", readFile(sourcePath("examples/transpose_eager.py"))
                                             .replace("rows=2048, cols=4096", "X=MockTensor((64, 64), 'float32')")),
            {"--static"});
        Window::keys({"Ctrl+Shift+A", "Tab", "Tab"});
        Window::type("96x32");
        Window::keys({"Return"});
        QVERIFY(window.settle());
        QCOMPARE(hintOn(*window.snapshot(), "T.empty"), "f32[32, 96] global 12 KiB");
    }

    void typedValuesLastAndAreOffered()
    {
        const QString path = copyProject("lasting") + "/attend/totals.py";
        {
            Window window(path, {"--static"});
            Window::keys({"Ctrl+Shift+A"});
            Window::type("16");
            Window::keys({"Esc"});
            QVERIFY(window.settle());
            QCOMPARE(argumentsOf(*window.snapshot()), "length=64:default");
            Window::keys({"Ctrl+Shift+A"});
            Window::type("48");
            window.files().openFile(QFileInfo(path).path() + "/scores.py");
        }
        QCOMPARE(argumentsOf(*Window(path, {"--static", "--set", "length=7"}).snapshot()), "length=7:user");
        {
            Window window(path, {"--static"});
            QCOMPARE(argumentsOf(*window.snapshot()), "length=48:user");
            QVERIFY(window.press("Arguments (1 yours)"));
            window.pointAt("T.clear");
            QTRY_VERIFY(window.notices().contains("You gave another kernel length=48"));
            QVERIFY(window.press("Use") && window.settle());
            QCOMPARE(hintOn(*window.snapshot(), "def main(Y"), "f32[48] global 192 B");
            Window::keys({"Ctrl+Shift+P"});
            Window::type("write arguments");
            Window::keys({"Return"});
            QVERIFY(window.settle() && window.documents().save(window.documents().current()));
        }
        Window window(path, {"--static"});
        window.pointAt("T.clear");
        QTRY_COMPARE(argumentsOf(*window.snapshot()), "length=48:directive");
    }

    void theDryRunDialogSuggestsAndExplains()
    {
        const QString root = copyProject("dry");
        Window window(root + "/attend/scores.py", {"--static"});
        Window::keys({"Ctrl+R"});
        QVERIFY(window.notices().contains("--static forbids"));

        QTRY_VERIFY(window.files().index());
        DryRunDialog dialog(root + "/attend/scores.py", root, &window);
        dialog.suggest(*window.files().index());
        auto* entry = dialog.findChild<QLineEdit*>("entry");
        QCOMPARE(dialog.request().script, root + "/tests/test_scores.py");
        QCOMPARE(dialog.request().test, "test_scores");
        for (const auto& [text, verdict] : {std::pair<QString, QString>{"tests/*.py", "pytest will run it"},
                                            {"totals.py", "Python will run it as a script"},
                                            {"NOTES.md", "NOTES.md is no Python file"},
                                            {"test/a.py::b", "There is no " + root + "/test/a.py"}}) {
            entry->setText(text);
            QCOMPARE(dialog.findChild<QLabel*>("verdict")->text(), verdict);
        }
    }

    void theInterpreterIsChosenForEachProject()
    {
        const QString root = copyProject("chosen");
        const QString own = writeProgram("chosen/env/bin/python", "exit 1");
        {
            Window window(root + "/attend/steps.py", {});
            QMenu* menu = window.findChild<QToolButton*>("interpreter")->menu();
            menu->popup({});
            Window::keys({"Down", "Down", "Return"});
            QTRY_COMPARE(window.findChild<QToolButton*>("interpreter")->text(), "env/bin/python");
        }
        MainWindow window(compiler(), parseCommandLine({"--static"}));
        QCOMPARE(window.files().openFile(root + "/attend/totals.py")->options().python, own);
        QCOMPARE(window.files().openFile(copyProject("other") + "/attend/totals.py")->options().python, "");
    }
};

TILESCOPE_TEST(ProjectPanesTest)

} // namespace tilescope::test

#include "project_panes_test.moc"
