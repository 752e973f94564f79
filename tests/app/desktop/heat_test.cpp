#include "tests/app/desktop/window_fixture.h"
#include "widgets/editor/heat_bar.h"
#include "widgets/launch/footprint_view.h"
#include "widgets/listing/listing_view.h"
#include "widgets/run/run_pane.h"

#include <QComboBox>
#include <QPlainTextEdit>
#include <QSpinBox>

namespace tilescope::test {

class HeatTest : public QObject {
    Q_OBJECT

private slots:
    void aProfileOfTritonIsShownOnItsLines()
    {
        const QByteArray text = readFile(sourcePath("tests/data/profile/sampled.py"));
        Window window(writeFile("heat/sampled.py", text),
                      {"--trusted", "--target", "sm_80", "--kernel", "double", "--up-to", "ptx", "--python", python()});
        const int moves = lineOf(text, "tl.store(y");
        const int adds = lineOf(text, "tile + tile");
        const int strays = lineOf(text, "tl.store(z");
        const int plainMargin = window.editor()->marginWidth(2);
        window.pointAt("tl.store(y");
        Window::keys({"Ctrl+F7"});
        const auto* pane = window.findChild<RunPane*>();
        QTRY_VERIFY_WITH_TIMEOUT(pane->findChild<QPlainTextEdit*>()->toPlainText().contains("Bound on NVIDIA A100"),
                                 120'000);

        const auto* bar = window.editor()->findChild<HeatBar*>();
        QTRY_VERIFY(!bar->labelOn(moves).isEmpty());
        auto* measures = pane->findChild<QComboBox*>();
        measures->setCurrentText("FLOPs");
        QTRY_COMPARE(bar->labelOn(adds), "100%");
        QCOMPARE(bar->labelOn(moves), "");
        const int onBar = window.editor()->marginWidth(0) + window.editor()->marginWidth(1) + 1;
        QVERIFY(bar->toolTipAt(onBar, moves).contains("Global bytes: 524,288"));
        QVERIFY(window.editor()->labelsOn(moves).join(' ').contains("as run: coalesced"));
        QVERIFY(window.editor()->labelsOn(strays).join(' ').contains("as run: not coalesced (32 sectors for 4)"));

        window.panes().listings->setKind("ptx");
        const ListingView* listing = window.panes().listings->view();
        QTRY_VERIFY_WITH_TIMEOUT(listing->utf8().contains("add.f32"), 60'000);
        QTRY_COMPARE(listing->heatBar().labelOn(lineOf(listing->utf8(), "add.f32")), "100%");

        Window::keys({"Ctrl+Shift+L"});
        const auto* footprints = window.panes().launch->findChild<FootprintView*>();
        QTRY_COMPARE(footprints->count(), 2);
        window.panes().launch->findChildren<QSpinBox*>().at(0)->setValue(3);
        QCOMPARE(footprints->describe(0), QStringList{"reads x[0:32, 96:128]"});
        QCOMPARE(footprints->describe(1), QStringList{"writes y[0:32, 96:128]"});

        window.editor()->setFocus();
        window.typeOver("import torch", "import torch\r");
        QTRY_COMPARE(bar->labelOn(adds + 1), "100%");
        QVERIFY(bar->toolTipAt(onBar, adds + 1).startsWith("Before your last changes"));
        QCOMPARE(footprints->count(), 0);
        window.typeOver("tile + tile", "tile * 3");
        QTRY_COMPARE(bar->labelOn(adds + 1), "");

        QVERIFY(window.editor()->marginWidth(2) > plainMargin);
        measures->setCurrentText("No heat bar");
        QTRY_COMPARE(window.editor()->marginWidth(2), plainMargin);
    }

    void countsAreOfTheLaunchThatIsShownAndFadeWithWhatItRestsOn()
    {
        const QByteArray text = R"(import torch, triton, triton.language as tl
from strides import WIDE

@triton.jit
def gather(x, y, STRIDE: tl.constexpr, SIZE: tl.constexpr):
    at = tl.program_id(0) * SIZE + tl.arange(0, SIZE)
    values = tl.load(x + at * STRIDE)
    tl.store(y + at, values)

if __name__ == "__main__":
    x, y = torch.ones(8192, device="cuda"), torch.ones(1024, device="cuda")
    gather[(8,)](x, y, WIDE, 128)
    gather[(2,)](x, y, 1, 512)
)";
        writeFile("faded/strides.py", "WIDE = 8\n");
        Window window(writeFile("faded/gather.py", text),
                      {"--trusted", "--target", "sm_80", "--up-to", "ttir", "--python", python()});
        const int loads = lineOf(text, "tl.load");
        QVERIFY(window.settle());
        window.pointAt("tl.load");
        Window::keys({"Ctrl+F7"});
        QTRY_VERIFY_WITH_TIMEOUT(!heatOf(*window.snapshot()).lines.empty(), patience);
        QVERIFY(heatOf(*window.snapshot()).describe(loads).startsWith("In a launch of gather on NVIDIA A100 (grid 8)"));
        QTRY_VERIFY(window.editor()->labelsOn(loads).join(' ').contains("as run: not coalesced (32 sectors for 4)"));

        Snapshot retargeted = *window.snapshot();
        KernelPlan plan = *retargeted.shown()->plan;
        plan.target.target = parseTarget("sm_90a").target;
        retargeted.kernels.front().plan = &plan;
        QVERIFY(heatOf(retargeted).isStale);

        writeFile("faded/strides.py", "WIDE = 2  # another\n");
        QTRY_VERIFY_WITH_TIMEOUT(heatOf(*window.snapshot()).isStale, patience);
    }
};

TILESCOPE_TEST(HeatTest)

} // namespace tilescope::test

#include "heat_test.moc"
