// The commands that need a GPU, on what an H100 has said: tests/gpu/test_hopper.py records that.

#include "tests/app/desktop/window_fixture.h"
#include "widgets/editor/heat_bar.h"
#include "widgets/listing/listing_view.h"
#include "widgets/run/run_pane.h"
#include "widgets/run/timeline_view.h"
#include "widgets/style/caption.h"

#include <QPlainTextEdit>

namespace tilescope::test {

class GpuCommandsTest : public QObject {
    Q_OBJECT

    static QString script() { return sourcePath("tests/data/gpu/gemm.py"); }
    static int lineWith(const QByteArray& needle) { return lineOf(readFile(script()), needle); }
    static QString outputOf(const Window& window)
    {
        return window.findChild<RunPane*>()->findChild<QPlainTextEdit*>()->toPlainText();
    }
    static void useRecording(const QString& name)
    {
        qputenv("RECORDING", sourcePath("tests/data/gpu/recorded/" + name + ".json.xz").toUtf8());
    }
    static void choose(const Window& window, const QString& title)
    {
        const QList<QAction*> actions = window.findChildren<QAction*>();
        const auto found = std::ranges::find(actions, title, [](QAction* each) { return each->text().remove('&'); });
        QVERIFY(found != actions.end());
        (*found)->trigger();
    }

    QStringList m_options;

private slots:
    void initTestCase()
    {
        const QString smi = writeProgram("gpu/bin/nvidia-smi", "echo '9.0, NVIDIA H100 80GB HBM3, GPU-1, 1980'");
        qputenv("PATH", QFileInfo(smi).path().toUtf8() + ':' + qgetenv("PATH"));
        qunsetenv("CUDA_VISIBLE_DEVICES");
        qunsetenv("TILESCOPE_TEST_GPU");
        const QString commands = QString("[ -f \"$1\" ] && exec '%1' -B '%2' \"$@\"\nexec '%3' \"$@\"")
                                     .arg(python(), sourcePath("tests/gpu/recording_python.py"), replayingPython());
        m_options = {"--trusted", "--target", "H100", "--python", writeProgram("gpu/bin/python", commands.toUtf8())};
    }

    void aBenchmarkAndAComparisonArePrinted()
    {
        Window window(script(), m_options);
        QVERIFY(window.settle());
        window.pointAt("T.gemm");
        useRecording("time-gemm");
        Window::keys({"F7"});
        QTRY_VERIFY_WITH_TIMEOUT(outputOf(window).contains("of the peak of 989.4 TFLOP/s"), patience);

        Window::keys({"Shift+F7"});
        QTRY_VERIFY(window.notices().contains("There is no baseline"));
        useRecording("comparison-same");
        Window::keys({"Ctrl+Alt+P", "Shift+F7"});
        QTRY_VERIFY_WITH_TIMEOUT(outputOf(window).contains("no difference"), patience);
    }

    void countersAreShownBesideThePythonAndEachInstruction()
    {
        storeDebugSettings(script(), "conflict", {});
        Window window(script(), m_options + QStringList{"--set", "mistake='conflict'"});
        QVERIFY(window.settle());
        window.pointAt("T.gemm");
        useRecording("counters-gemm");
        Window::keys({"Ctrl+Shift+F7"});
        QTRY_VERIFY_WITH_TIMEOUT(outputOf(window).contains("The main reason"), patience);
        const auto* bar = window.editor()->findChild<HeatBar*>();
        QTRY_VERIFY(bar->labelOn(lineWith("# hottest")).remove('%').toDouble() > 50);
        const int onBar = window.editor()->marginWidth(0) + window.editor()->marginWidth(1) + 1;
        QVERIFY(bar->toolTipAt(onBar, lineWith("# conflict")).contains("Bank conflicts: 126,976"));

        window.panes().listings->setKind("sass");
        const ListingView* listing = window.panes().listings->view();
        QTRY_VERIFY(listing->utf8().contains("HGMMA"));
        const auto total = [listing] {
            double sum = 0;
            for (int line = 1; line <= listing->utf8().count('\n'); ++line)
                sum += listing->heatBar().labelOn(line).remove('%').toDouble();
            return sum;
        };
        // Shares under 1% have no number.
        QTRY_VERIFY2(total() > 50 && total() <= 100, qPrintable(QString::number(total())));
    }

    void aClickOnTheTimelineGoesToItsLine()
    {
        Window window(script(), m_options);
        QVERIFY(window.settle());
        window.pointAt("import");
        useRecording("stamps-gemm");
        choose(window, "Draw a Timeline from Clock Stamps");
        auto* timeline = window.findChild<TimelineView*>();
        QTRY_VERIFY_WITH_TIMEOUT(timeline->isVisible(), patience);
        QVERIFY(outputOf(window).contains("The loads overlap the math"));

        const QRect consumers = timeline->rowRect(1);
        QPoint point = consumers.center();
        while (point.x() < consumers.right()
               && (!timeline->stretchAt(point) || timeline->stretchAt(point)->kind != gpu::Stamps::Kind::Math))
            ++point.rx();
        QTest::mouseClick(timeline, Qt::LeftButton, {}, point);
        QTRY_COMPARE(window.editor()->cursorLine(), lineWith("# hottest"));
    }

    void theSanitizersFindingIsAProblemOfItsLine()
    {
        Window window(script(), m_options);
        QVERIFY(window.settle());
        window.pointAt("T.gemm");
        useRecording("bad_address-gemm-Bias");
        choose(window, "Check with compute-sanitizer");
        QTRY_COMPARE_WITH_TIMEOUT(problemsOf(*window.snapshot()).filter("RN001").join(' ').section(':', 0, 0),
                                  QString::number(lineWith("conflict, address")), patience);
    }
};

TILESCOPE_TEST(GpuCommandsTest)

} // namespace tilescope::test

#include "gpu_commands_test.moc"
