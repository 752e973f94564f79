#include "tests/app/desktop/window_fixture.h"
#include "tests/support/debugging.h"
#include "widgets/debug/breakpoint_margin.h"
#include "widgets/debug/mismatch_pane.h"
#include "widgets/debug/tile_pane.h"
#include "widgets/launch/grid_view.h"
#include "widgets/layout/tile_view.h"

#include "app/desktop/debug_dialog.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QToolButton>
#include <QTreeWidget>

namespace tilescope::test {

/// Whole debugging runs on the simulator, by the window's keys. NumPy says what the tiles must hold.
class SimulatedDebuggingTest : public QObject {
    Q_OBJECT

    struct Bench : Window {
        Bench(const QString& script, const QString& target)
            : Window(script, {"--trusted", "--target", target, "--up-to", "shapes", "--python", python()}),
              text(readFile(script))
        {
            resize(1680, 1000);
            pointAt("import");
        }

        void toggleBreakpoint(const char* line)
        {
            editor()->goToLine(lineOf(text, line));
            keys({"F9"});
        }
        bool waitForStop()
        {
            return QTest::qWaitFor([this] { return session().state() == Session::State::Stopped; }, patience);
        }
        /// Until the stop is on a line with that text.
        bool pressUntil(const QString& key, const char* line)
        {
            for (int presses = 0; presses < 8; ++presses) {
                const int before = session().stop().number;
                keys({key});
                if (!QTest::qWaitFor([&] { return session().stop().number != before; }, patience))
                    return false;
                if (editor()->findChild<BreakpointMargin*>()->stoppedLine() == lineOf(text, line))
                    return true;
            }
            return false;
        }
        std::vector<double> shownValues() const
        {
            const std::optional<LiveTile>& tile = findChild<TilePane*>()->tile();
            return tile ? tile->values : std::vector<double>();
        }
        QString labelled(const char* name) const { return findChild<QLabel*>(name)->text(); }
        void enter(const char* entry, const QString& typed) const
        {
            findChild<QLineEdit*>(entry)->setText(typed);
            QTest::keyClick(findChild<QLineEdit*>(entry), Qt::Key_Return);
        }
        void keepPicture(const QString& name)
        {
            if (qEnvironmentVariableIsSet("TILESCOPE_PICTURES"))
                grab().save(qEnvironmentVariable("TILESCOPE_PICTURES") + '/' + name + ".png");
        }

        const QByteArray text;
    };

    static QString prepare(const QString& name, const QString& arguments)
    {
        const QString script = sourcePath("tests/data/kernels/" + name);
        DebugDialog dialog(script, {}, nullptr);
        dialog.findChild<QLineEdit*>("arguments")->setText(arguments);
        dialog.findChild<QLineEdit*>("cudaGdb")->clear();
        // With no GPU it is the default.
        dialog.findChild<QComboBox*>("on")->setCurrentIndex(hasNvidiaGpu() ? 1 : 0);
        dialog.accept();
        return script;
    }

private slots:
    void theAccumulatorFollowsTheSteps_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("target");
        QTest::addColumn<QByteArray>("line");
        QTest::addColumn<int>("side");
        QTest::newRow("tilelang-sm_80") << "stepped_tilelang.py"
                                        << "sm_80" << QByteArray("T.gemm") << 128;
        QTest::newRow("tilelang-sm_90a") << "stepped_tilelang.py"
                                         << "sm_90a" << QByteArray("T.gemm") << 128;
        QTest::newRow("triton") << "stepped_triton.py"
                                << "sm_90a" << QByteArray("tl.dot") << 64;
    }

    void theAccumulatorFollowsTheSteps()
    {
        QFETCH(QString, file);
        QFETCH(QString, target);
        QFETCH(QByteArray, line);
        QFETCH(int, side);
        const Factors factors;
        const auto product = [&](int x, int y, int depth) {
            return factors.expected(
                QStringLiteral("a[%1 * %3:, :%4][:%3] @ b[:%4, %2 * %3:][:, :%3]").arg(y).arg(x).arg(side).arg(depth));
        };
        Bench window(prepare(file, '"' + factors.folder + "\" multiply"), target);
        window.toggleBreakpoint(line);
        QVERIFY2(window.pressUntil("F5", line), qPrintable(window.notices()));
        QTRY_COMPARE(window.shownValues(), product(0, 0, 0));
        QVERIFY(window.pressUntil("F10", line));
        QTRY_COMPARE(window.shownValues(), product(0, 0, 32));
        QVERIFY(window.pressUntil("F5", line));
        QTRY_COMPARE(window.shownValues(), product(0, 0, 64));
        QTRY_VERIFY(window.findChild<CodeView*>("runningSASS")->findChild<BreakpointMargin*>()->stoppedLine() > 0);
        window.keepPicture(QTest::currentDataTag());
        QVERIFY(window.pressUntil("Shift+F10", line));
        QTRY_COMPARE(window.shownValues(), product(0, 0, 32));

        auto* grid = window.findChild<GridView*>();
        QTest::mouseClick(grid, Qt::LeftButton, {}, grid->blockRect({5, 6, 0}).center().toPoint());
        QTRY_COMPARE(window.session().stop().focus->block, (BlockIndex{5, 6, 0}));
        QTRY_COMPARE(window.shownValues(), product(5, 6, 32));

        window.findChild<TilePane*>()->compareWith(
            factors.saved("a[:, :32] @ b[:32] + 7 * np.eye(1024, k=-2 * " + QString::number(side / 2) + ")"));
        QTRY_VERIFY(window.notices().contains("Say at which of the reference's elements it begins"));
        window.enter("referenceOrigin", QStringLiteral("%1, %2").arg(6 * side).arg(5 * side));
        QTRY_VERIFY2(window.notices().startsWith(QString::number(side) + " of "), qPrintable(window.notices()));
        window.keepPicture(QTest::currentDataTag() + QStringLiteral("-compared"));

        window.enter("liveIndex", "3, 5");
        window.findChild<QAction*>("lastWriter")->trigger();
        QTRY_VERIFY(window.notices().contains(
            QStringLiteral("acc[3, 5] was last written at %1:%2").arg(file).arg(lineOf(window.text, line))));
        window.findChild<QAction*>("goToWriter")->trigger();
        QTRY_VERIFY(window.labelled("debugStatus").startsWith("acc[3, 5] has just been written"));

        window.toggleBreakpoint(line);
        Window::keys({"F5"});
        QTRY_COMPARE_WITH_TIMEOUT(window.labelled("debugStatus"), "The program exited with status 0", patience);
        QVERIFY(window.findChild<QPlainTextEdit*>("output")->toPlainText().contains("the product is right"));
    }

    void oneClickDebugsTheFirstWrongBlock()
    {
        Bench window(prepare("stepped_triton.py", "- go_wrong"), "sm_80");
        Window::keys({"Ctrl+F5"});
        QTRY_VERIFY_WITH_TIMEOUT(window.findChild<MismatchPane*>()->isVisible(), patience);
        QVERIFY(window.labelled("mismatchCaption").startsWith("Wrong elements in y_ptr: 256 of 1,280"));
        QCOMPARE(rowsOf(window.findChild<MismatchPane*>()->findChild<QTreeWidget*>()), (QStringList{"3", "8"}));
        QTest::qWait(100);
        window.keepPicture("mismatch");
        QTest::mouseClick(window.findChild<QToolButton*>("debugMismatch"), Qt::LeftButton);
        QVERIFY(window.waitForStop());
        QCOMPARE(window.session().stop().focus, (Focus{{3, 0, 0}, {0, 0, 0}}));
        QCOMPARE(window.editor()->findChild<BreakpointMargin*>()->stoppedLine(), lineOf(window.text, "tl.store(y_ptr"));
        QTRY_COMPARE(window.shownValues().size(), 128U);
    }

    void aFindingStopsAndIsListed()
    {
        Bench window(prepare("stepped_triton.py", "- overrun"), "sm_80");
        QVERIFY(window.pressUntil("F5", "tl.store(y_ptr"));
        QVERIFY(window.labelled("debugStatus").startsWith("RN001"));
        QTRY_COMPARE(window.findChild<QTreeWidget*>("threads")->selectedItems().size(), 1);
        QCOMPARE(window.findChild<QTreeWidget*>("threads")->selectedItems().front()->text(0), "Warp 3");
        window.keepPicture("finding");
        Window::keys({"F5"});
        QTRY_VERIFY_WITH_TIMEOUT(!problemsOf(*window.snapshot()).filter("RN001").isEmpty(), patience);
    }
};

TILESCOPE_TEST(SimulatedDebuggingTest)

} // namespace tilescope::test

#include "simulated_debugging_test.moc"
