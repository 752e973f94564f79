// The figures of docs/performance.md. Usage: tilescope-benchmark PYTHON [--keys | --edits], or ./dev benchmark

#include "analysis/ide/hints.h"
#include "app/desktop/main_window.h"
#include "widgets/editor/source_editor.h"
#include "widgets/launch/grid_view.h"
#include "widgets/layout/tile_view.h"
#include "widgets/listing/listing_view.h"
#include "widgets/style/theme.h"

#include <QApplication>
#include <QComboBox>
#include <QElapsedTimer>
#include <QKeyEvent>
#include <QTemporaryDir>
#include <QThread>
#include <QWindow>

#include <cstdio>
#include <sys/resource.h>

using namespace tilescope;

namespace {

constexpr int runs = 11;
constexpr int thinkingTime = 1000;
constexpr auto gemm = TILESCOPE_SOURCE_DIR "/tests/data/kernels/scaled_gemm.py";

double millisecondsOf(const std::function<void()>& work)
{
    QElapsedTimer timer;
    timer.start();
    work();
    return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

double percentile(std::vector<double> times, size_t percent)
{
    std::ranges::sort(times);
    return times.at((times.size() - 1) * percent / 100);
}

std::vector<double> repeat(int count, const std::function<double(int)>& measure)
{
    std::vector<double> times;
    for (int run = 1; run <= count; ++run)
        times.push_back(measure(run));
    return times;
}

QByteArray outputOf(const QString& program, const QStringList& arguments)
{
    QProcess process;
    process.start(program, arguments);
    if (!process.waitForFinished(-1) || process.exitCode() != 0)
        qFatal("%s failed: %s", qPrintable(program), process.readAllStandardError().constData());
    return process.readAllStandardOutput();
}

double wallTime(int count, const QString& program, const QStringList& arguments)
{
    return percentile(repeat(count, [&](int) { return millisecondsOf([&] { outputOf(program, arguments); }); }), 50);
}

void waitUntil(const std::function<bool()>& isDone)
{
    while (!isDone())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

/// `stage` is the layouts or the SASS. For the latter the edit must change the generated code, or nvcc would not run.
void editTo(Stage stage, Compiler& compiler, const QString& python, const QString& arch)
{
    const bool isWhole = stage == Stage::Sass;
    const QByteArray edited = isWhole ? "K=" : "M=";
    const QByteArray text = readTextFile(gemm).utf8;
    Workspace workspace(compiler);
    Options options =
        parseCommandLine({"--python", python, "--target", arch, "--up-to", isWhole ? "sass" : "cuda", "--no-cache"})
            .options;
    options.isInteractive = true;
    workspace.open(gemm, text, options);
    workspace.waitUntilSettled();
    const auto edit = [&](const QByteArray& changed) {
        QThread::msleep(thinkingTime);
        const double time = millisecondsOf([&] {
            workspace.edit(gemm, changed);
            workspace.waitUntilAnalysed();
            waitUntil([&] {
                const KernelState* kernel = workspace.snapshot(gemm)->selected();
                return kernel->current && kernel->current->stage >= stage;
            });
            hints(*workspace.snapshot(gemm));
        });
        workspace.waitUntilSettled();
        return time;
    };
    // The two take turns, so that a change in the machine's speed falls on both.
    QProcess reference;
    const QString script = TILESCOPE_SOURCE_DIR "/tests/benchmarks/tilelang_alone.py";
    reference.start(python, {script, gemm, "scaled_gemm", arch, isWhole ? "cubin" : "layouts"});
    const auto timeAlone = [&](const QByteArray& size) {
        reference.write(edited + size + '\n');
        while (!reference.canReadLine() && reference.waitForReadyRead(-1)) {
        }
        return reference.readLine().trimmed().toDouble();
    };
    timeAlone("1024");
    std::vector<double> ourTimes;
    std::vector<double> timesAlone;
    for (int run = 1; run <= runs; ++run) {
        const QByteArray size = QByteArray::number(1024 + 128 * run);
        ourTimes.push_back(
            edit(QString::fromUtf8(text).replace(QRegularExpression(edited + R"(\d+)"), edited + size).toUtf8()));
        QThread::msleep(thinkingTime);
        timesAlone.push_back(timeAlone(size));
    }
    reference.closeWriteChannel();
    reference.waitForFinished();
    const double ours = percentile(ourTimes, 50);
    const double alone = percentile(timesAlone, 50);
    std::printf("Edit to %s, %s: %.0f ms; TileLang alone %.0f ms; ratio %.2f\n", isWhole ? "SASS" : "layout hints",
                qPrintable(arch), ours, alone, ours / alone);
    if (isWhole)
        return;
    const QByteArray last = workspace.snapshot(gemm)->text().bytes();
    const double comment =
        percentile(repeat(runs, [&](int run) { return edit(QByteArray("# a comment\n").repeated(run) + last); }), 50);
    std::printf("Edit of a comment to moved hints, %s: %.1f ms\n", qPrintable(arch), comment);
}

void commands(const QString& python)
{
    const QString tilescope = QCoreApplication::applicationDirPath() + "/tilescope";
    const double import = wallTime(3, python, {"-c", "import tilelang, os; os._exit(0)"});
    const QStringList inspect{"inspect", gemm, "--json", "--target", "sm_80", "--python", python};
    const double cold = wallTime(1, tilescope, inspect);
    const double warm = wallTime(runs, tilescope, inspect);
    std::printf(
        "First compile, all listings: %.0f ms\nReopen, all listings: %.0f ms; import tilelang %.0f ms; ratio 1/%.0f\n",
        cold, warm, import, import / warm);

    const QStringList check{"check", "--no-cache", "--python", python};
    double separately = 0;
    QStringList files;
    for (const char* name : {"flash_attention", "gemm", "softmax", "transpose_eager"}) {
        files.append(QStringLiteral(TILESCOPE_SOURCE_DIR "/examples/%1.py").arg(name));
        separately += wallTime(1, tilescope, check + QStringList{files.back()});
    }
    std::printf("check examples: %.0f ms; file by file %.0f ms\n", wallTime(1, tilescope, check + files), separately);
}

void printFrames(const char* what, const std::vector<double>& times)
{
    std::printf("%s: %.1f ms a frame, 95th percentile %.1f ms\n", what, percentile(times, 50), percentile(times, 95));
}

void showAndWait(MainWindow& window)
{
    window.show();
    window.files().openInitialPaths();
    waitUntil([&] { return window.windowHandle()->isExposed(); });
    window.repaint();
}

/// The long file of language_server.py.
QByteArray longFile()
{
    QByteArray text;
    for (int copy = 0; text.count('\n') < 2000; ++copy) {
        const QString name = QStringList{"flash_attention", "gemm", "softmax"}[copy % 3];
        QString part = QString::fromUtf8(readTextFile(TILESCOPE_SOURCE_DIR "/examples/" + name + ".py").utf8);
        for (const auto& function : QRegularExpression(R"(\ndef (\w+))").globalMatch(QString(part)))
            part.replace(QRegularExpression(R"(\b)" + function.captured(1) + R"((?=\())"),
                         function.captured(1) + '_' + QString::number(copy));
        text += part.toUtf8() + "\n\n";
    }
    return text;
}

/// A key is timed from when it is due, so whatever keeps the window's thread busy at that moment counts.
void keysToScreen(Compiler& compiler, const QString& python, const QString& folder)
{
    using Clock = std::chrono::steady_clock;
    const QString path = folder + "/long.py";
    if (!writeTextFile(path, longFile(), {}).isEmpty())
        qFatal("Cannot write %s", qPrintable(path));
    MainWindow window(compiler, parseCommandLine({path, "--trusted", "--target", "sm_90a", "--python", python}));
    showAndWait(window);
    window.workspace().waitUntilSettled();
    SourceEditor* editor = window.documents().current()->editor();
    const QByteArray text = editor->utf8();
    editor->goTo(static_cast<int>(text.indexOf("T.clear(acc)", text.size() / 2)));
    const QString statement = "extra = T.alloc_fragment((bm, bn), T.float32)\r";
    std::vector<double> times;
    for (int key = 0; key < 200; ++key) {
        const auto due = Clock::now() + std::chrono::milliseconds(10 + key * 37 % 100);
        QEventLoop pause;
        QTimer::singleShot(std::chrono::ceil<std::chrono::milliseconds>(due - Clock::now()), Qt::PreciseTimer, &pause,
                           &QEventLoop::quit);
        pause.exec();
        const QChar letter = statement[key % statement.size()];
        QKeyEvent press(QEvent::KeyPress, letter == '\r' ? int{Qt::Key_Return} : letter.toUpper().unicode(), {},
                        letter);
        QApplication::sendEvent(editor, &press);
        QApplication::sendPostedEvents(); // which paints
        times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - due).count());
    }
    std::printf("Key to screen, 2,000 lines: %.1f ms, 95th percentile %.1f ms\n", percentile(times, 50),
                percentile(times, 95));
    editor->send(CodeView::SCI_SETSAVEPOINT);
}

void frames(Compiler& compiler, const QString& python)
{
    constexpr size_t longListing = 50'000;
    MainWindow window(compiler,
                      parseCommandLine({gemm, "--trusted", "--show", "sass", "--target", "sm_80", "--python", python}));
    showAndWait(window);
    window.workspace().waitUntilSettled();
    const CompiledView view = window.documents().current()->snapshot()->selected()->current;
    const Listing real = *view->listing("sass");
    auto repeated = std::make_shared<Listing>(real);
    while (repeated->sites.size() < longListing) {
        repeated->text += '\n' + real.text;
        repeated->sites.insert(repeated->sites.end(), real.sites.begin(), real.sites.end());
        repeated->opcodes.insert(repeated->opcodes.end(), real.opcodes.begin(), real.opcodes.end());
    }
    ListingView listing;
    listing.resize(window.width() / 2, window.height());
    listing.setListing(repeated, view, "SASS", {});
    listing.show();
    waitUntil([&] { return listing.windowHandle()->isExposed(); });
    // Each frame is a whole page of lines that have never been shown, and so must be highlighted too.
    printFrames("Scrolling 50,000 lines of SASS", repeat(490, [&](int frame) {
                    return millisecondsOf([&] {
                        listing.setFirstVisibleLine(frame * 100);
                        listing.viewport()->repaint();
                    });
                }));
    listing.hide();

    window.panes().raise(window.panes().launch);
    window.panes().raise(window.panes().layout);
    QApplication::processEvents();
    auto* grid = window.findChild<GridView*>();
    grid->setGrid({1000, 1000, 1});
    printFrames("Zooming a grid of a million blocks", repeat(200, [&](int frame) {
                    return millisecondsOf([&] {
                        grid->zoomAt(grid->rect().center(), frame <= 100 ? 1.07 : 1 / 1.07);
                        grid->repaint();
                    });
                }));

    window.documents().current()->changeOptions([](Options& options) {
        options.arguments = {{"tile_m", "256"}, {"tile_n", "256"}};
        options.lastStage = Stage::Layouts;
    });
    window.workspace().waitUntilSettled();
    auto* tile = window.findChild<TileView*>("layoutView");
    auto* subjects = window.findChild<QComboBox*>("subject");
    subjects->setCurrentIndex(subjects->findText("acc:", Qt::MatchStartsWith));
    emit subjects->activated(subjects->currentIndex());
    QApplication::processEvents();
    if (tile->elementAt(tile->cellRect(256 * 256 - 1).center()) < 0)
        qFatal("The layout view does not show the 256x256 accumulator");
    printFrames("Zooming and panning a 256x256 layout", repeat(200, [&](int frame) {
                    return millisecondsOf([&] {
                        tile->zoomAt(QPointF(frame, frame), frame <= 100 ? 1.05 : 1 / 1.05);
                        tile->repaint();
                    });
                }));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("Peak memory of the window process: %ld MB\n", usage.ru_maxrss * 1024 / 1'000'000);
}

} // namespace

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    const QString python = QApplication::arguments().value(1);
    Compiler compiler;
    if (python == "--window") {
        applyTheme({});
        MainWindow window(compiler, parseCommandLine({gemm}));
        showAndWait(window);
        window.workspace().waitUntilSettled();
        QApplication::sendPostedEvents(); // which paints
        std::_Exit(hints(*window.documents().current()->snapshot()).empty() ? 1 : 0);
    }

    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME"})
        qputenv(variable, home.path().toUtf8());
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    // It keeps the user's cache folder, where fontconfig's lies.
    std::printf("Window up with static hints: %.0f ms\n",
                wallTime(runs, QApplication::applicationFilePath(), {"--window"}));
    qputenv("XDG_CACHE_HOME", home.path().toUtf8());
    compiler.configure();
    if (QApplication::arguments().contains("--keys")) {
        keysToScreen(compiler, python, home.path());
        return 0;
    }
    for (const Stage stage : {Stage::Layouts, Stage::Sass}) {
        for (const char* arch : {"sm_90a", "sm_80"})
            editTo(stage, compiler, python, arch);
    }
    if (QApplication::arguments().contains("--edits"))
        return 0;
    commands(python);
    frames(compiler, python);
    keysToScreen(compiler, python, home.path());
    return 0;
}
