#include "tests/app/desktop/window_fixture.h"
#include "widgets/launch/block_view.h"
#include "widgets/layout/tile_view.h"
#include "widgets/panes/problems_pane.h"

#include <QComboBox>
#include <QLabel>
#include <QTreeWidget>

namespace tilescope::test {

class LayoutPaneTest : public QObject {
    Q_OBJECT

    static QColor colourOf(TileView* view, qint64 element, int panel = 0)
    {
        return view->grab().toImage().pixelColor(
            (view->cellRect(element, panel).center() - QPointF(0.5, 0.5)).toPoint());
    }

    static QString copyOf(const QString& file) { return writeFile("panes/" + file, readFile(sourcePath(file))); }

private slots:
    void threadsAndElementsLightEachOther()
    {
        Window window(copyOf("tests/data/cases/accumulator_not_cleared_fixed.py"),
                      {"--trusted", "--target", "sm_80", "--up-to", "cuda"});
        QVERIFY(window.settle());
        Window::keys({"Ctrl+Shift+L", "Ctrl+Shift+Y"});
        auto* tile = window.findChild<TileView*>("layoutView");
        auto* block = window.findChild<BlockView*>();
        const auto* picker = window.findChild<QComboBox*>("subject");
        QVERIFY(picker->currentText().startsWith("total: f32[64, 64]"));

        QTest::mouseClick(block, Qt::LeftButton, {}, block->threadRect(13).center().toPoint());
        QCOMPARE(colourOf(tile, 3 * 64 + 3), theme().accent);
        QVERIFY(colourOf(tile, 3 * 64 + 5) != theme().accent);

        const qreal fitted = tile->scale();
        tile->zoomAt(tile->cellRect(0).topLeft(), 8);
        QCOMPARE(tile->scale(), 8 * fitted);
        QTest::mouseClick(tile, Qt::LeftButton, {}, tile->cellRect(2 * 64 + 4).center().toPoint());
        QCOMPARE(window.selection().threadIndex(), 10);
        QCOMPARE(window.findChild<QLabel*>("place")->text(), "[2, 4]: thread 10 (warp 0, lane 10), slot 0");
        QTest::keyClick(tile, Qt::Key_Down);
        QCOMPARE(window.selection().threadIndex(), 14);

        window.editor()->goToLine(lineOf(window.editor()->utf8(), "T.copy(W"));
        QTRY_VERIFY(picker->currentText().startsWith("ws: f16[32, 64] shared"));
        QCOMPARE(window.findChild<QComboBox*>("colouring")->currentText(), "by bank");
        Window::keys({"Ctrl+Shift+B"});
        QCOMPARE(window.findChild<QWidget*>("budget")->findChild<QTreeWidget*>()->topLevelItem(0)->text(1),
                 "16,384 of 166,912 bytes (10%)");
        QVERIFY(
            window.findChild<QWidget*>("budget")->findChild<QTreeWidget*>()->topLevelItem(1)->text(0).startsWith("  "));
    }

    void aConflictIsShownAndItsFixCuresIt()
    {
        Window window(copyOf("tests/data/cases/layout_conflict_between_gemms.py"),
                      {"--trusted", "--target", "sm_80", "--up-to", "cuda"});
        QVERIFY(window.settle());
        QVERIFY(window.press("Show Problems"));
        QCOMPARE(window.findChild<ProblemsPane*>()->model().rowCount(), 2);
        QVERIFY(window.press("Layouts"));
        auto* tile = window.findChild<TileView*>("layoutView");
        QCOMPARE(window.findChild<QComboBox*>("subject")->currentText(), "hidden: two layouts conflict");
        // Both have [24, 24] on warp 1. [24, 40] is on warp 2 in one and on warp 1 in the other.
        QCOMPARE(colourOf(tile, 24 * 64 + 24, 0), colourOf(tile, 24 * 64 + 24, 1));
        QVERIFY(colourOf(tile, 24 * 64 + 40, 0) != colourOf(tile, 24 * 64 + 40, 1));
        QVERIFY(colourOf(tile, 24 * 64 + 40, 1) != colourOf(tile, 24 * 64 + 24, 1));

        QVERIFY(window.press("Set policy=FullRow on line 26"));
        QVERIFY(window.settle());
        QCOMPARE(problemsOf(*window.snapshot()), QStringList());
    }

    void mistakesAppearWhileTypingWithNoCompiler()
    {
        Window window(copyOf("tests/data/cases/accumulator_not_cleared_fixed.py"), {"--static"});
        window.typeOver("T.clear(total)", "pass");
        QVERIFY(window.settle());
        QVERIFY(window.editor()->labelsOn(21).last().contains("is read before anything writes it"));
        Window::keys({"F8"});
        QCOMPARE(window.editor()->cursorLine(), 21);
        Window::keys({"Alt+Return", "Return"});
        QVERIFY(window.settle());
        QVERIFY(window.editor()->utf8().contains("T.clear(total)"));
        QCOMPARE(problemsOf(*window.snapshot()), QStringList());
    }

    void aLongFlatTileIsCutIntoBands()
    {
        TileView view;
        view.resize(680, 200);
        const auto colour = [](qint64 element) { return QColor(int(element % 4096 / 16), int(element / 4096), 0); };
        view.setPanels({{{}, colour, [](qint64) { return std::pair<QString, QString>(); }}}, 4 * 4096, 4096);
        QVERIFY(view.scale() > 2); // in one piece it would have 0.16 pixels to an element
        for (const qint64 element : {8, 1000, 4095 - 8, 3 * 4096 + 2056}) {
            QVERIFY(QRectF(view.rect()).contains(view.cellRect(element)));
            QCOMPARE(view.elementAt(view.cellRect(element).center()), element);
            QCOMPARE(colourOf(&view, element), colour(element));
        }
    }

    void theNumbersOfBandsHaveRoomAtAnyWidth()
    {
        QFont font;
        font.setPixelSize(10);
        for (int width = 140; width < 700; width += 7) {
            TileView view;
            view.resize(width, 300);
            view.setPanels({{{}, [](qint64) { return QColor(Qt::red); }, {}}}, 4 * 4096, 4096);
            QVERIFY(view.cellRect(0).left() > QFontMetrics(font).horizontalAdvance("4000") + 4);
            QVERIFY(view.cellRect(4095).right() < width);
        }
    }
};

TILESCOPE_TEST(LayoutPaneTest)

} // namespace tilescope::test

#include "layout_pane_test.moc"
