#include "tests/app/desktop/window_fixture.h"
#include "widgets/editor/find_bar.h"
#include "widgets/launch/block_view.h"
#include "widgets/launch/footprint_view.h"
#include "widgets/launch/grid_view.h"
#include "widgets/listing/listing_pane.h"
#include "widgets/listing/listing_view.h"
#include "widgets/listing/mix_bar.h"
#include "widgets/panes/compare_pane.h"
#include "widgets/panes/problems_pane.h"

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

namespace tilescope::test {

/// The window with the real compilers.
class WindowTest : public QObject {
    Q_OBJECT

    const QByteArray m_gemm = readFile(sourcePath("tests/data/kernels/scaled_gemm.py"));
    const QString m_path = writeFile("window/gemm.py", m_gemm);

    static int listingLine(const ListingView* view, const QByteArray& needle) { return lineOf(view->utf8(), needle); }

private slots:
    void typingChangesTheHintsAndTheListing()
    {
        Window window(m_path, {"--trusted", "--target", "sm_90a", "--up-to", "cuda", "--no-cache"});
        QVERIFY(window.settle());
        const auto* listing = window.findChild<ListingView*>();
        QCOMPARE(window.editor()->labelsOn(14), QStringList{"f16[128, 32] shared 8 KiB x 2 stages, swizzled"});
        QVERIFY(listing->utf8().contains("k < 32"));

        window.typeOver("tile_k=32", "tile_k=64");
        QTRY_VERIFY(window.editor()->labelsOn(14).at(0).startsWith("f16[128, 64] shared 16 KiB"));
        QVERIFY(window.settle());
        QCOMPARE(window.editor()->labelsOn(21), QStringList{"128x128x64, wgmma m64n128k16"});
        QVERIFY(listing->utf8().contains("k < 16"));
        QCOMPARE(readFile(m_path), m_gemm);

        const auto* problems = window.findChild<ProblemsPane*>();
        const QAbstractItemModelTester tester(const_cast<ProblemsModel*>(&problems->model()));
        Window::keys({"Ctrl+Shift+M"});
        window.typeOver("T.clear(acc)", "T.clear(acc");
        Window::keys({"Del"});
        QVERIFY(window.settle());
        QCOMPARE(problems->model().index(0).data().toString(), "Line 17: '(' is never closed (TS001)");
        QVERIFY(window.editor()->toolTipAt(static_cast<int>(m_gemm.indexOf("(acc)"))).contains("never closed"));
        QVERIFY(window.snapshot()->selected()->reaching(Stage::Source).isStale());
        QCOMPARE(window.editor()->labelsOn(21), QStringList{"128x128x64, wgmma m64n128k16"});
    }

    void aMacroOfAnotherFileShowsItsShareOfTheKernel()
    {
        const QString macros = writeFile("macros/pieces.py", readFile(sourcePath("tests/data/macros/pieces.py")));
        const QString kernel = writeFile("macros/norm.py", readFile(sourcePath("tests/data/macros/norm.py")));
        Window window(kernel, {"--trusted", "--target", "sm_80", "--up-to", "cuda"});
        QVERIFY(window.settle());
        auto* listing = window.findChild<ListingView*>();
        const int line = listingLine(listing, "rsqrtf");
        QCOMPARE(listing->sourceLineOf(line), 16);
        clickLine(listing, line);
        QTest::mouseDClick(listing->viewport(), Qt::LeftButton, {}, listing->lineRect(line).center());
        QCOMPARE(window.documents().current()->path(), macros);
        QVERIFY(window.settle());
        QCOMPARE(window.editor()->cursorLine(), 12);
        QTRY_VERIFY(listing->isSelected(line));
        QCOMPARE(window.editor()->labelsOn(6), QStringList{"f32[4, 1024] fragment 16 KiB, 32/thread"});
        QCOMPARE(window.findChild<QComboBox*>("kernels")->currentText(), "rms_norm, in norm.py");

        window.typeOver("W[j]", "W[j + 1]");
        QVERIFY(window.settle());
        QCOMPARE(problemsOf(*window.snapshot()), QStringList{"12:9 warning TL007"});
        QVERIFY(window.documents().closePage(window.documents().pages().front()));
        QCOMPARE(problemsOf(*window.snapshot()), QStringList());
        QVERIFY(window.notices().contains("Open a kernel that uses them"));
    }

    void selectionFollowsBothWays()
    {
        Window window(m_path, {"--trusted", "--target", "sm_90a"});
        QVERIFY(window.settle());
        auto* pane = window.findChild<ListingPane*>();
        ListingView* listing = pane->view();
        for (const auto& [kind, load, product] : {std::tuple{"cuda", "tma_load(A_desc", "wgmma_ss"},
                                                  {"ptx", "cp.async.bulk.tensor", "wgmma.mma_async"},
                                                  {"sass", "UTMALDG", "HGMMA"}}) {
            pane->setKind(kind);
            clickLine(window.editor(), 21);
            QTRY_VERIFY2(listing->isSelected(listingLine(listing, product))
                             && listing->isLineVisible(listingLine(listing, product)),
                         kind);
            QVERIFY(!listing->isSelected(listingLine(listing, load)));
            const OpcodeCount first = window.findChild<MixBar*>()->mix().front();
            QCOMPARE(first.opcode, pane->kind() == "ptx" ? product : "HGMMA");
            QVERIFY(pane->kind() == "cuda" || first.count == listing->utf8().count(product));

            clickLine(listing, listingLine(listing, load));
            QTRY_COMPARE(window.editor()->cursorLine(), 19);
            QCOMPARE(window.selection().line(), 19);
            const auto styleAt = [listing](qsizetype offset) {
                return static_cast<TextStyle>(listing->send(QsciScintillaBase::SCI_GETSTYLEAT, offset));
            };
            listing->viewport()->repaint();
            QCOMPARE(styleAt(listing->utf8().indexOf(load)),
                     QByteArray(kind) == "cuda" ? TextStyle::Function : TextStyle::Keyword);
        }

        window.pointAt("import");
        for (const auto& [key, preamble] : {std::pair{"Alt+3", "#include"}, {"Alt+5", ".version"}}) {
            Window::keys({key});
            QVERIFY(!listing->isLineVisible(listingLine(listing, preamble)));
            QVERIFY(listing->sourceLineOf(listing->firstVisibleLine() + 3) > 0);
        }
        Window::keys({"Alt+6"});
        listing->setFocus();
        Window::keys({"Ctrl+F"});
        QVERIFY(pane->findBar()->isVisible());
        QTest::keyClicks(pane->findBar()->findChild<QLineEdit*>("pattern"), "stg.e");
        QCOMPARE(listing->selectedText(), "STG.E");
        QTRY_COMPARE(window.editor()->cursorLine(), 24);
    }

    void theLaunchShowsRolesAndWhatABlockTouches()
    {
        Window window(m_path, {"--trusted", "--target", "sm_90a", "--up-to", "layouts"});
        QVERIFY(window.settle());
        QVERIFY(window.press("Launch"));
        auto* block = window.findChild<BlockView*>();
        QTest::mouseClick(block, Qt::LeftButton, {}, block->threadRect(255).center().toPoint());
        QCOMPARE(window.selection().threadIndex(), 255);
        QVERIFY(block->describeThread(255).contains("consumers"));
        QVERIFY(block->describeThread(0).contains("producers") && block->describeThread(0).contains("19, 20"));

        auto* grid = window.findChild<GridView*>();
        QTest::mouseClick(grid, Qt::LeftButton, {}, grid->blockRect({2, 5, 0}).center().toPoint());
        QCOMPARE(window.findChild<FootprintView*>()->describe(0), QStringList{"reads A[640:768, :]"});
        QTest::keyClick(grid, Qt::Key_Right);
        QCOMPARE(window.findChild<FootprintView*>()->describe(2), QStringList{"writes C[640:768, 384:512]"});
    }

    void everyBlockOfAHugeGridCanBeReached()
    {
        GridView grid;
        grid.resize(400, 200);
        for (const auto& [size, block] : {std::pair<BlockIndex, BlockIndex>{{1'000'000, 1, 1}, {777'777, 0, 0}},
                                          {{1000, 1000, 1}, {999, 3, 0}},
                                          {{100, 100, 100}, {7, 99, 42}}}) {
            grid.setGrid(size);
            QVERIFY(QRectF(grid.rect()).contains(grid.blockRect(block).center()));
            for (int step = 0; step < 12; ++step)
                grid.zoomAt(grid.blockRect(block).center(), 2);
            QVERIFY(grid.blockRect(block).width() > 20);
            QCOMPARE(grid.blockAt(grid.blockRect(block).center()), block);
            QVERIFY(!grid.grab().isNull());
        }
    }

    void thePickersChooseKernelTargetAndArguments()
    {
        Window window(writeFile("window/two.py", m_gemm + QByteArray(m_gemm).replace("scaled_gemm", "second")),
                      {"--static"});
        QTest::keyClick(window.findChild<QComboBox*>("kernels"), Qt::Key_Down);
        QTRY_COMPARE(window.snapshot()->selected()->plan->definition.name, "second");
        QVERIFY(window.press("Arguments"));
        const auto enter = [&window](QLineEdit* field, const QString& text) {
            field->selectAll();
            QTest::keyClick(field, Qt::Key_Delete);
            QTest::keyClicks(field, text);
            QTest::keyClick(field, Qt::Key_Return);
            QVERIFY(window.settle());
        };
        enter(window.findChild<QLineEdit*>("tile_m"), "2 * 32");
        QCOMPARE(window.editor()->labelsOn(26 + 16), QStringList{"f32[64, 128] fragment 32 KiB"});
        QCOMPARE(window.editor()->labelsOn(16), QStringList{"f32[128, 128] fragment 64 KiB"});
        enter(window.findChild<QLineEdit*>("tile_m"), "");
        QCOMPARE(window.findChild<QLineEdit*>("tile_m")->text(), "128");

        QLineEdit* target = window.findChild<QComboBox*>("targets")->lineEdit();
        enter(target, "A100");
        QCOMPARE(target->text(), "sm_80");
        enter(target, "sm_81");
        QVERIFY(window.notices().contains("Unknown target"));
        QCOMPARE(window.snapshot()->selected()->plan->target.target.arch, "sm_80");
        clickLine(window.editor(), 14);
        QTRY_COMPARE(window.findChild<QComboBox*>("kernels")->currentText(), "scaled_gemm");
    }

    void nothingRunsUntilTheFolderIsTrusted()
    {
        const QString marker = writeFile("untrusted/marker", {});
        const QString interpreter = wrappedPython("marking", "echo ran >'" + marker.toUtf8() + "'", "-S -E");
        Window window(writeFile("untrusted/k.py", m_gemm), {"--python", interpreter});
        QVERIFY(window.settle());
        QVERIFY(window.notices().contains("Do you trust"));
        QCOMPARE(window.editor()->labelsOn(16), QStringList{"f32[128, 128] fragment 64 KiB"});
        QCOMPARE(readFile(marker), "");

        QVERIFY(window.press("Trust Folder"));
        QVERIFY(window.settle());
        QCOMPARE(readFile(marker), "ran\n");
        QVERIFY(!window.notices().contains("Do you trust"));
        QVERIFY(window.editor()->labelsOn(6).join(' ').contains("pip install 'tilelang[nvcc]'"));
        Window::keys({"Ctrl+2"});
        QVERIFY2(window.notices().contains("The problem on line 6 stops the compile (TS007)"),
                 qPrintable(window.notices()));
        QVERIFY(!window.notices().contains("pip install"));
    }

    void aCompileCanBeCancelled()
    {
        const QByteArray slow =
            QByteArray(m_gemm).replace("    @T.prim_func", "    __import__('time').sleep(600)\n    @T.prim_func");
        Window window(writeFile("window/slow.py", slow), {"--trusted"});
        QTRY_COMPARE(window.snapshot()->selected()->progress, Progress::Running);
        QVERIFY(window.press("Cancel"));
        QVERIFY(window.workspace().isSettled() && window.notices().contains("cancelled"));
    }

    void aPinnedBaselineShowsWhatChanged()
    {
        Window window(m_path, {"--trusted", "--target", "sm_90a"});
        QVERIFY(window.press("Pin as Baseline"));
        QVERIFY(window.settle());
        const auto* pane = window.findChild<ComparePane*>();
        QVERIFY(pane->isVisible() && pane->comparison().causes.isEmpty() && pane->comparison().lines.empty());

        window.typeOver("tile_k=32", "tile_k=64");
        QVERIFY(window.settle());
        const Comparison& comparison = pane->comparison();
        QCOMPARE(comparison.causes, QStringList({"tile_k: 32 → 64", "the code"}));
        const auto shared = std::ranges::find(comparison.figures, "Shared bytes", &FigureChange::name);
        QCOMPARE(*shared->after - *shared->before, 2 * 2 * 128 * 32 * 2);
        // Half as many iterations, each unrolled with one load of A.
        const auto copy = std::ranges::find(comparison.lines, 19, &LineChange::lineAfter);
        QVERIFY(copy != comparison.lines.end() && describeDifference(copy->difference).contains("-16 UTMALDG"));
        QVERIFY(pane->findChild<CodeView*>()->utf8().contains("+    for (int k_1 = 0; k_1 < 16;"));
    }

    void aDryRunSuppliesArguments()
    {
        const QByteArray text = QByteArray(m_gemm).replace("M=1024, N", "M, N")
                                + "\nscaled_gemm(len(open(__file__).readlines()[:8]) * 64)\n";
        Window window(writeFile("window/dry.py", text), {"--trusted", "--up-to", "tir"});
        QString warning;
        QTimer::singleShot(0, &window, [&] {
            auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            warning = dialog->findChild<QLabel*>()->text();
            dialog->accept();
        });
        QTest::keyClick(window.editor(), Qt::Key_R, Qt::ControlModifier);
        QVERIFY(warning.contains("stand-ins for the GPU"));
        QVERIFY(window.settle());
        QVERIFY(window.press("Arguments"));
        QCOMPARE(window.findChild<QLineEdit*>("M")->text(), "512");
        window.files().openFile(m_path);
        QVERIFY(!window.press("Write as Directive")); // its bar stays with its file
        QVERIFY(window.documents().closePage(window.documents().current()));
        QVERIFY(window.press("Write as Directive"));
        QVERIFY(window.editor()->utf8().contains("# <typecheck> M=512\n@tilelang.jit"));
    }

    void theProgramTakesAScreenshot()
    {
        const QString picture = writeFile("window/shot.png", {});
        QCOMPARE(program({m_path, "--static", "--theme", "dark", "--screenshot", picture}).status, 0);
        const QImage image(picture);
        QVERIFY(image.width() > 1000 && image.pixelColor(image.width() - 3, 3).lightness() < 60);
        QCOMPARE(program({"/no/file.py", "--screenshot", picture}).status, 2);
    }
};

TILESCOPE_TEST(WindowTest)

} // namespace tilescope::test

#include "window_test.moc"
