#include "analysis/runtime/storage/storage.h"
#include "app/cli/commands.h"
#include "app/desktop/language.h"
#include "app/desktop/main_window.h"
#include "widgets/style/theme.h"

#include <QApplication>
#include <QBuffer>

#include <csignal>

using namespace tilescope;

namespace {

bool hasDisplay()
{
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")
           || !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

ExitStatus takeScreenshot(MainWindow& window, const QString& path, const Console& console)
{
    // Showing a snapshot can select another kernel, which starts another compile.
    do {
        window.workspace().waitUntilSettled();
        for (int round = 0; round < 5; ++round)
            QApplication::processEvents();
    } while (!window.workspace().isSettled());
    QBuffer png;
    window.grab().save(&png, "PNG");
    const QString error = saveFile(path, png.data());
    return error.isEmpty() ? ExitFine : console.fail(error);
}

} // namespace

int main(int argc, char** argv)
{
    std::signal(SIGXFSZ, SIG_IGN); // so that a write past a size limit fails like any other
    const bool isHeadless = !hasDisplay();
    if (isHeadless)
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    QApplication::setApplicationName("tilescope");
    QTextStream out(stdout);
    QTextStream err(stderr);
    const Console console{out, err};

    const CommandLine commandLine = parseCommandLine(QApplication::arguments().mid(1));
    Compiler compiler;
    if (commandLine.exitNow || commandLine.command != CommandLine::Command::Window)
        return runCommand(commandLine, compiler, console);
    if (isHeadless && commandLine.screenshot.isEmpty())
        return console.fail(QApplication::translate(
            "Main", "There is no display for the window. Use: tilescope inspect FILE, or --screenshot PNG"));

    useLanguage(QLocale::system(), QApplication::instance());
    compiler.configure(commandLine.timeLimit, commandLine.isTrusted);
    applyTheme(commandLine.theme.isEmpty() ? Settings().value("theme").toString() : commandLine.theme);
    MainWindow window(compiler, commandLine);
    window.show();
    const QString error = window.files().openInitialPaths();
    if (commandLine.screenshot.isEmpty())
        return QApplication::exec();
    return error.isEmpty() ? takeScreenshot(window, commandLine.screenshot, console) : console.fail(error);
}
