// Usage: tilescope-tests [CLASS [Qt Test's arguments]]

#include "analysis/runtime/storage/storage.h"
#include "tests/support/support.h"

#include <QTemporaryDir>

#ifdef QT_WIDGETS_LIB
#include <QApplication>
#include <QFileInfo>
using Application = QApplication;
#else
using Application = QCoreApplication;
#endif

int main(int argc, char** argv)
{
    // No test may see or touch the user's settings, cache, environment or GPU.
    const QTemporaryDir home;
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
        qputenv(variable, home.filePath(variable).toUtf8());
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "TILELANG_DEFAULT_TARGET", "CUDA_HOME", "CUDA_PATH"})
        qunsetenv(variable);
    qputenv("PATH", tilescope::test::sourcePath(".venv/tools/bin:").toUtf8() + qgetenv("PATH"));
    qputenv("XDG_RUNTIME_DIR", home.path().toUtf8());
    if (!qEnvironmentVariableIsSet("TILESCOPE_TEST_GPU"))
        qputenv("CUDA_VISIBLE_DEVICES", "-1");
    qputenv("QTEST_DISABLE_STACK_DUMP", "1");
    qputenv("QTEST_FUNCTION_TIMEOUT", "1200000");
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");

    std::signal(SIGPIPE, SIG_IGN); // as QProcess has it, or Qt Test would take a write to an ended child for a crash

    const Application application(argc, argv);
    QStringList arguments = Application::arguments();
    const QString wanted = arguments.size() > 1 ? arguments.takeAt(1) : QString();
    int passed = 0;
    int failed = 0;
    for (const auto& create : tilescope::test::registeredTests()) {
        // Confined code leaves marks there, which show whether it ran. tests/defaults tries the confinement itself.
        const QString scratch = QFileInfo(tilescope::test::writeFile("mark", {})).path();
        tilescope::Settings::store({{"compile/writable", QStringList{scratch}}});
        const std::unique_ptr<QObject> test(create());
        if (wanted.isEmpty() || wanted.split(',').contains(QString(test->metaObject()->className()).section("::", -1)))
            ++(QTest::qExec(test.get(), arguments) == 0 ? passed : failed);
    }
    QTextStream(stdout) << "classes: " << passed << " passed, " << failed << " failed\n";
    return failed == 0 && passed > 0 ? 0 : 1;
}
