#include "app/desktop/debug_dialog.h"
#include "tests/app/desktop/window_fixture.h"
#include "tests/support/debugging.h"
#include "widgets/debug/breakpoint_margin.h"
#include "widgets/debug/tile_pane.h"
#include "widgets/launch/block_view.h"
#include "widgets/launch/grid_view.h"
#include "widgets/layout/tile_view.h"

#include <QApplication>
#include <QCheckBox>
#include <QComboBox>
#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTreeWidget>

#include <sys/prctl.h>

namespace tilescope::test {

/// The window's debugger against a real gdb, and against cuda-gdb under ./dev test-gpu.
class DebugPaneTest : public QObject {
    Q_OBJECT

    static bool pressAndStop(Window& window, Qt::Key key)
    {
        QTest::keyClick(&window, key);
        return QTest::qWaitFor([&] { return window.session().state() != Session::State::Running; }, patience)
               && window.session().state() == Session::State::Stopped;
    }

    static int stoppedLineIn(const QObject* view) { return view->findChild<BreakpointMargin*>()->stoppedLine(); }

    static QString valueIn(const Window& window, const char* tree, const QString& name)
    {
        const auto found = window.findChild<QTreeWidget*>(tree)->findItems(name, Qt::MatchExactly | Qt::MatchRecursive);
        return found.isEmpty() ? QString() : found.front()->text(1);
    }

    static void enter(const Window& window, int tab, const char* entry, const QString& text)
    {
        window.findChild<QTabWidget*>("debugViews")->setCurrentIndex(tab);
        QTest::keyClicks(window.findChild<QLineEdit*>(entry), text);
        QTest::keyClick(window.findChild<QLineEdit*>(entry), Qt::Key_Return);
    }

    static void setCondition(Window& window, int line, const QString& condition)
    {
        window.editor()->goToLine(line);
        QTimer::singleShot(0, [condition] {
            auto* dialog = qobject_cast<QInputDialog*>(QApplication::activeModalWidget());
            dialog->setTextValue(condition);
            dialog->accept();
        });
        window.editor()->findChild<BreakpointMargin*>()->edit(line);
        window.activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(&window));
    }

private slots:
    void stopStepAndLook()
    {
        const LaunchSettings host = hostLaunch();
        storeDebugSettings(host.script, "run", "gdb");
        Window window(host.script, {"--trusted", "--python", host.python});
        QTest::mouseClick(window.editor()->viewport(), Qt::LeftButton, {},
                          {6, window.editor()->lineRect(5).center().y()});
        setCondition(window, 11, "k == 1");
        QVERIFY2(pressAndStop(window, Qt::Key_F5), qPrintable(window.notices()));
        QVERIFY(window.notices().contains("This is plain gdb"));
        QVERIFY(window.notices().contains("Breakpoint on line 5: This line has no code in the kernel"));
        QCOMPARE(stoppedLineIn(window.editor()), 11);
        QCOMPARE(stoppedLineIn(window.findChild<CodeView*>("runningCUDA")), window.session().stop().place.line);
        QTRY_VERIFY(stoppedLineIn(window.findChild<CodeView*>("runningSASS")) > 0);
        QTRY_COMPARE(valueIn(window, "locals", "small"), "{1.5, -inf}");
        enter(window, 0, "watch", "k * 7");
        QTRY_COMPARE(valueIn(window, "locals", "k * 7"), "7");
        const auto* caption = window.findChild<QLabel*>("liveCaption");
        QTRY_VERIFY(caption->text().startsWith("min 0, max 4, mean 2, 1 NaN"));

        QVERIFY(pressAndStop(window, Qt::Key_F10));
        QCOMPARE(stoppedLineIn(window.editor()), 8);
        QTRY_COMPARE(valueIn(window, "locals", "k * 7"), "14");
        QTRY_VERIFY(caption->text().startsWith("min 2, max 10"));
        auto* tile = window.findChild<TileView*>("liveTile");
        QTest::mouseClick(tile, Qt::LeftButton, {}, tile->cellRect(1).center().toPoint());
        QVERIFY2(caption->text().endsWith("10 at [0, 1]: thread 0 (warp 0, lane 0), slot 2; it was 4"),
                 qPrintable(caption->text()));
        QCOMPARE(tile->grab().toImage().pixelColor((tile->cellRect(3).topLeft() + QPointF(2, 2)).toPoint()),
                 QColor(255, 0, 255));

        window.findChild<QComboBox*>("dtype")->setCurrentText("float32");
        enter(window, 3, "address", "tile");
        QTRY_VERIFY(window.findChild<QPlainTextEdit*>("memory")->toPlainText().simplified().startsWith(
            "+000 0 1 2 3 +010 5 4 7 6"));
        enter(window, 4, "consoleEntry", "print 6 * 7");
        QTRY_VERIFY(window.findChild<QPlainTextEdit*>("console")->toPlainText().endsWith("= 42\n"));
        window.findChild<QTabWidget*>("debugViews")->setCurrentIndex(2);
        QTRY_VERIFY(window.findChild<QTreeWidget*>("registers")->topLevelItemCount() > 8);

        QVERIFY(!pressAndStop(window, Qt::Key_F5));
        QCOMPARE(window.findChild<QLabel*>("debugStatus")->text(), "The program exited with status 9");
        QVERIFY(window.findChild<QPlainTextEdit*>("output")->toPlainText().contains("result 18"));
        QCOMPARE(stoppedLineIn(window.editor()), 0);
    }

    void aHybridRunShowsTvmsObjectsAsTrees()
    {
        const QByteArray text = readFile(sourcePath("tests/data/kernels/lowered_then_run.py"));
        const QString script = writeFile("hybrid/lowered_then_run.py", text);
        DebugDialog dialog(script, {}, nullptr);
        dialog.findChild<QCheckBox*>("hybrid")->setChecked(true);
        dialog.findChild<QLineEdit*>("functions")->setText("tvm::arith::Analyzer::Simplify");
        dialog.findChild<QLineEdit*>("cudaGdb")->setText("gdb");
        dialog.accept();
        applyTheme("light");
        Window window(script, {"--trusted", "--python", python(), "--target", "sm_80"});
        window.resize(1400, 900);
        const auto expand = [&](const char* name) {
            window.findChild<QTreeWidget*>("locals")->findItems(name, Qt::MatchRecursive).front()->setExpanded(true);
        };
        window.editor()->goToLine(lineOf(text, "tilelang.lower"));
        QTest::keyClick(&window, Qt::Key_F9);
        do
            QVERIFY2(pressAndStop(window, Qt::Key_F5), qPrintable(window.notices()));
        while (!window.session().isStoppedInPython()); // the kernel's definition may simplify too
        QCOMPARE(stoppedLineIn(window.editor()), lineOf(text, "tilelang.lower"));
        QTRY_VERIFY_WITH_TIMEOUT(!valueIn(window, "locals", "options").isEmpty(), patience);
        expand("options");
        QTRY_COMPARE_WITH_TIMEOUT(valueIn(window, "locals", "'kind'"), "'cuda'", patience);

        QVERIFY(pressAndStop(window, Qt::Key_F5));
        QCOMPARE(stoppedLineIn(window.editor()), lineOf(text, "tilelang.lower"));
        QTRY_COMPARE_WITH_TIMEOUT(valueIn(window, "locals", "$rdx"), "j * 64 + i", patience);
        expand("$rdx");
        QTRY_COMPARE_WITH_TIMEOUT(valueIn(window, "locals", "a"), "j * 64", patience);
        expand("a");
        QTRY_COMPARE_WITH_TIMEOUT(valueIn(window, "locals", "b"), "64", patience);
        QVERIFY(qEnvironmentVariableIsEmpty("TILESCOPE_TEST_PICTURE")
                || window.grab().save(qEnvironmentVariable("TILESCOPE_TEST_PICTURE")));
        window.findChild<QTabWidget*>("debugViews")->setCurrentIndex(1);
        QTRY_COMPARE(valueIn(window, "threads", "<module>"),
                     "lowered_then_run.py:" + QString::number(lineOf(text, "source = lower")));
    }

    void aProcessIsAttachedToByItsNumber()
    {
        QProcess sleeper;
        sleeper.setChildProcessModifier([] { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); });
        sleeper.start("sleep", {"600"});
        QVERIFY(sleeper.waitForStarted());
        storeDebugSettings(hostLaunch().script, "run", "gdb");
        Window window(hostLaunch().script, {});
        QTimer::singleShot(0, [&sleeper] {
            auto* dialog = qobject_cast<QInputDialog*>(QApplication::activeModalWidget());
            dialog->setIntValue(static_cast<int>(sleeper.processId()));
            dialog->accept();
        });
        window.findChild<QAction*>("attach")->trigger();
        window.session().pause();
        QTRY_COMPARE_WITH_TIMEOUT(window.session().state(), Session::State::Stopped, patience);
        QVERIFY(window.session().stop().stack.front().function.contains("nanosleep"));
        window.session().end();
        QTRY_VERIFY(statusOf(sleeper.processId()).contains("TracerPid:\t0"));
        QVERIFY(isAlive(sleeper.processId()));
        sleeper.kill();
        sleeper.waitForFinished();
    }

    void theWindowOutlivesItsDebugger()
    {
        const LaunchSettings host = hostLaunch();
        storeDebugSettings(host.script, "run", "gdb");
        Window window(host.script, {"--trusted", "--python", host.python});
        window.editor()->goToLine(12);
        QTest::keyClick(&window, Qt::Key_F9);
        QVERIFY(pressAndStop(window, Qt::Key_F5));
        QVERIFY(killDebugger(window.session()));
        QTRY_VERIFY(window.notices().contains("was killed by signal 9"));
        QVERIFY(pressAndStop(window, Qt::Key_F5));
    }

    void anUntrustedFileIsNotRun()
    {
        Window window(hostLaunch().script, {});
        QVERIFY(!pressAndStop(window, Qt::Key_F5));
        QVERIFY(window.notices().contains("must be trusted first"));
    }

    void onAGpu()
    {
        if (!qEnvironmentVariableIsSet("TILESCOPE_TEST_GPU"))
            QSKIP("This needs a Hopper GPU: ./dev test-gpu");
        const QByteArray text = readFile(sourcePath("tests/data/kernels/debugged_gemm.py"));
        const QString script = writeFile("gpu/debugged_gemm.py", text);
        storeDebugSettings(script, "multiply", {});
        applyTheme("light");
        Window window(script, {"--trusted", "--target", "H100"});
        window.resize(1680, 1000);
        setCondition(window, lineOf(text, "T.gemm"), "block (1,2) thread 128");
        QVERIFY(window.settle());
        QVERIFY2(pressAndStop(window, Qt::Key_F5), qPrintable(window.notices()));
        const auto* pane = window.findChild<TilePane*>();
        QTRY_VERIFY_WITH_TIMEOUT(pane->tile(), patience);
        QCOMPARE(pane->tile()->statistics().greatest, 0);
        QVERIFY(pressAndStop(window, Qt::Key_F10));
        QCOMPARE(stoppedLineIn(window.editor()), lineOf(text, "T.gemm"));
        QTRY_VERIFY_WITH_TIMEOUT(pane->tile()->statistics().greatest > 0, patience);
        QTRY_VERIFY(stoppedLineIn(window.findChild<CodeView*>("runningSASS")) > 0);
        QTRY_VERIFY(window.findChild<BlockView*>()->describeThread(200).contains("It stands on line"));
        QVERIFY(qEnvironmentVariableIsEmpty("TILESCOPE_TEST_PICTURE")
                || window.grab().save(qEnvironmentVariable("TILESCOPE_TEST_PICTURE")));

        auto* block = window.findChild<BlockView*>();
        QTest::mouseClick(block, Qt::LeftButton, {}, block->threadRect(200).center().toPoint());
        QTRY_COMPARE(window.session().stop().focus, (Focus{{1, 2, 0}, {200, 0, 0}}));
        QTRY_COMPARE(window.selection().threadIndex(), 200);
        window.findChild<QTabWidget*>("debugViews")->setCurrentIndex(1);
        QTRY_VERIFY(valueIn(window, "threads", "Warp 6").startsWith("debugged_gemm.py:"));
        auto* grid = window.findChild<GridView*>();
        QTest::mouseClick(grid, Qt::LeftButton, {}, grid->blockRect({5, 6, 0}).center().toPoint());
        QTRY_COMPARE(window.session().stop().focus->block, (BlockIndex{5, 6, 0}));

        window.editor()->findChild<BreakpointMargin*>()->toggle(lineOf(text, "T.gemm"));
        QVERIFY(!pressAndStop(window, Qt::Key_F5));
        QVERIFY(window.findChild<QPlainTextEdit*>("output")->toPlainText().contains("correct"));
    }
};

TILESCOPE_TEST(DebugPaneTest)

} // namespace tilescope::test

#include "debug_pane_test.moc"
