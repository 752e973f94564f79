#include "tests/app/desktop/window_fixture.h"
#include "widgets/panes/argument_field.h"
#include "widgets/style/caption.h"
#include "widgets/sweep/sweep_pane.h"
#include "widgets/sweep/sweep_plot.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLineEdit>
#include <QToolButton>
#include <QTreeView>

namespace tilescope::test {

class SweepPaneTest : public QObject {
    Q_OBJECT

    static QString statusOf(const SweepPane* pane) { return pane->findChild<Caption*>()->text(); }
    static void click(QTreeView* table, int row, Qt::KeyboardModifiers modifiers = {})
    {
        QTest::mouseClick(table->viewport(), Qt::LeftButton, modifiers,
                          table->visualRect(table->model()->index(row, 0)).center());
    }
    static void press(const SweepPane* pane, const QString& text)
    {
        const QList<QToolButton*> buttons = pane->findChildren<QToolButton*>();
        QTest::mouseClick(*std::ranges::find(buttons, text, &QToolButton::text), Qt::LeftButton);
    }
    static QString tileOf(const SnapshotPtr& snapshot)
    {
        return snapshot ? findArgument(snapshot->selected()->plan->arguments, "tile")->code : QString();
    }

private slots:
    void aRangeIsSweptShownComparedAndApplied()
    {
        Window window(writeFile("sweep/rows.py", readFile(sourcePath("tests/data/sweep/rows.py"))),
                      {"--trusted", "--target", "sm_80", "--python", replayingPython()});
        QVERIFY(window.settle());
        window.pointAt("T.copy");
        Window::keys({"Ctrl+Shift+A"});
        auto* field = window.panes().arguments->findChildren<ArgumentField*>().at(2)->findChild<QLineEdit*>();
        field->setFocus();
        field->selectAll();
        Window::type("16..48+16,9999\r");
        auto* pane = window.findChild<SweepPane*>();
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(pane).contains("Compiled: 3. Refused from the text: 1. Worth tuning: 3"),
                                 patience);
        QCOMPARE(field->text(), "32");
        auto* table = pane->findChild<QTreeView*>();
        QCOMPARE(rowsOf(table), QStringList({"16", "32", "48", "9999"}));

        Window::keys({"Ctrl+Shift+W"});
        pane->findChild<QLineEdit*>("filter")->setText("shared > 512 compiled");
        table->sortByColumn(0, Qt::DescendingOrder);
        QCOMPARE(rowsOf(table), QStringList({"48", "32"}));
        emit pane->exportRequested("autotune", false);
        QCOMPARE(QGuiApplication::clipboard()->text(), "configs = [\n    {\"tile\": 32},\n    {\"tile\": 48},\n]\n");
        for (const auto& [terms, rows] :
             {std::pair{"shared < 1.5 KiB, compiled", "32 16"}, {"tile=16, 48", "48 16"}, {"regs<9", ""}}) {
            pane->findChild<QLineEdit*>("filter")->setText(terms);
            QCOMPARE(rowsOf(table).join(' '), rows);
        }
        QVERIFY(statusOf(pane).contains("cannot read regs<9"));
        pane->findChild<QLineEdit*>("filter")->clear();

        auto* plot = pane->findChild<SweepPlot*>();
        QVERIFY(plot->best().contains(0) && !plot->placeOf(3));
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->placeOf(0)->toPoint());
        QTRY_COMPARE(tileOf(window.snapshot()), "16");
        QVERIFY(hintOn(*window.snapshot(), "part =").contains("f32[8, 16]"));

        click(table, 1, Qt::ControlModifier);
        press(pane, "Compare");
        QTRY_COMPARE_WITH_TIMEOUT(tileOf(window.workspace().baseline().snapshot()), "16", patience);
        QTRY_COMPARE(tileOf(window.snapshot()), "48");

        click(table, 1);
        press(pane, "Apply");
        QVERIFY(window.editor()->utf8().contains("def row_sums(rows, width, tile=48, unused=0)"));
        QTRY_COMPARE(argumentsOf(*window.snapshot()),
                     "rows=16:call-site width=96:call-site tile=48:default unused=0:default");
        QTRY_VERIFY(statusOf(pane).startsWith("Out of date"));
        window.editor()->undo();
        QVERIFY(!window.documents().current()->isModified());
        QTRY_VERIFY(statusOf(pane).startsWith("Variants"));
    }

    void aConfigurationIsAppliedWholeAndAtEachOfItsPlaces()
    {
        const QByteArray text = readFile(sourcePath("tests/data/sweep/hooked.py"));
        Window window(writeFile("sweep/hooked.py", text),
                      {"--trusted", "--target", "sm_80", "--python", replayingPython()});
        window.pointAt("tl.atomic_add");
        auto* pane = window.findChild<SweepPane*>();
        pane->findChild<QLineEdit*>("axes")->setText("TILE=256 STEP=2");
        Window::keys({"Ctrl+Alt+W"});
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(pane).contains("Compiled: 1"), patience);
        click(pane->findChild<QTreeView*>(), 0);
        press(pane, "Apply");
        const QByteArray only =
            R"([triton.Config({"TILE": 256}, num_ctas=1, num_stages=1, num_warps=2, pre_hook=zero)])";
        QCOMPARE(window.editor()->utf8(),
                 QByteArray(text).replace("(CONFIGS,", '(' + only + ',').replace("STEP=1", "STEP=2"));
    }

    void aClickShowsAConfigurationWithItsCompilerOptions()
    {
        const QByteArray both =
            R"(configs=[{"tile": 32}, {"tile": 32, "pass_configs": {"tl.enable_fast_math": True}}])";
        const QByteArray text = readFile(sourcePath("tests/data/sweep/tuners.py")).replace("configs=tiles_for", both);
        Window window(writeFile("sweep/tuners.py", text),
                      {"--trusted", "--target", "sm_80", "--python", replayingPython()});
        window.pointAt("T.Parallel");
        auto* pane = window.findChild<SweepPane*>();
        Window::keys({"Ctrl+Alt+W"});
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(pane).contains("Compiled: 2"), patience);
        const auto ptxHas = [&window](const char* instruction) {
            const auto compiled = window.snapshot()->selected()->current;
            return compiled && compiled->listing("ptx") && compiled->listing("ptx")->text.contains(instruction);
        };
        for (const auto& [row, instruction] : {std::pair{1, "add.ftz.f32"}, {0, "add.f32"}}) {
            click(pane->findChild<QTreeView*>(), row);
            QTRY_VERIFY_WITH_TIMEOUT(ptxHas(instruction), patience);
        }
    }

    void theSimulatorChecksATunersConfigurations()
    {
        Window window(writeFile("sweep/scale.py", readFile(sourcePath("tests/data/sweep/scale.py"))),
                      {"--trusted", "--target", "sm_80", "--kernel", "tuned", "--python", python()});
        window.pointAt("at < size");
        auto* pane = window.findChild<SweepPane*>();
        pane->findChild<QComboBox*>("work")->setCurrentIndex(1);
        Window::keys({"Ctrl+Alt+W"});
        QTRY_VERIFY_WITH_TIMEOUT(statusOf(pane).contains("Right: 6"), patience);

        pane->findChild<QLineEdit*>("axes")->setText("tile=1,2");
        Window::keys({"Ctrl+Alt+W"});
        QTRY_VERIFY(window.notices().contains("tuned has no parameter named tile"));
    }
};

TILESCOPE_TEST(SweepPaneTest)

} // namespace tilescope::test

#include "sweep_pane_test.moc"
