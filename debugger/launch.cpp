#include "debugger/launch.h"

#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/probe/probe_process.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/snapshot/snapshot.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDir>
#include <QDirIterator>
#include <QJsonDocument>
#include <QProcess>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTimer>

namespace tilescope {
namespace {

class Launcher {
    Q_DECLARE_TR_FUNCTIONS(Launcher)
};

/// The entry point is written last, so that its presence means that all is there.
QString saveLauncher(const QString& entry)
{
    if (QFileInfo::exists(entry))
        return {};
    const QJsonObject sources = QJsonDocument::fromJson(probeSources()).object();
    for (auto source = sources.begin(); source != sources.end(); ++source) {
        if (QString error =
                storeFile(QFileInfo(entry).path() + "/_tilescope_probe/" + source.key(), source->toString().toUtf8());
            !error.isEmpty())
            return error;
    }
    return storeFile(entry, "from _tilescope_probe.launcher.main import main\n\nmain()\n");
}

QString executable(const QString& name)
{
    const QFileInfo file(name);
    return !name.contains('/')                    ? QStandardPaths::findExecutable(name)
           : file.isFile() && file.isExecutable() ? file.absoluteFilePath()
                                                  : QString();
}

bool isBinary(const QFileInfo& program)
{
    QFile file(program.filePath());
    return file.open(QIODevice::ReadOnly) && file.read(4) == "\177ELF";
}

/// For nvcc, as the directive of a CUDA file spells them.
QString flagsOf(const QFileInfo& script)
{
    const QString path = script.absoluteFilePath();
    const Snapshot snapshot = staticSnapshot(path, isCppPath(path) ? readTextFile(path).utf8 : QByteArray());
    const Argument* flags = snapshot.selected() ? findArgument(snapshot.selected()->plan->arguments, "flags") : nullptr;
    return flags ? flags->code : QString();
}

bool isNative(const LaunchSettings& settings)
{
    return settings.process != 0 || isBinary(QFileInfo(settings.script));
}

void chooseGdb(const LaunchSettings& settings, PreparedLaunch& launch)
{
    const QString advice = Launcher::tr("It comes with the CUDA toolkit, and is on conda-forge as cuda-gdb.");
    launch.gdb = settings.cudaGdb.isEmpty() ? findCudaGdb() : executable(settings.cudaGdb);
    if (launch.gdb.isEmpty() && !settings.cudaGdb.isEmpty()) {
        launch.error = Launcher::tr("There is no debugger at %1.").arg(settings.cudaGdb);
        return;
    }
    launch.gdb = launch.gdb.isEmpty() ? executable("gdb") : launch.gdb;
    if (launch.gdb.isEmpty())
        launch.error = Launcher::tr("cuda-gdb was not found. %1").arg(advice);
    if (launch.gdb.isEmpty() || isNative(settings)) // it may well have no device code
        return;
    if (QFileInfo(launch.gdb).fileName() == "gdb")
        launch.notices.append(
            Launcher::tr(
                "This is plain gdb, which runs the script but cannot stop in a kernel; that needs cuda-gdb. %1")
                .arg(advice));
    // WSL has the second.
    if (!QFileInfo::exists("/dev/nvidiactl") && !QFileInfo::exists("/dev/dxg"))
        launch.notices.append(
            Launcher::tr("No NVIDIA GPU was found, so the script gets no further than its first use of one."));
}

} // namespace

QString findCudaGdb()
{
    QStringList candidates{"cuda-gdb"};
    for (const QString& home :
         {qEnvironmentVariable("CUDA_HOME"), qEnvironmentVariable("CUDA_PATH"), QString("/usr/local/cuda")})
        candidates.append(home.isEmpty() ? QString() : home + "/bin/cuda-gdb");
    for (const QString& candidate : candidates) {
        if (QString found = executable(candidate); !found.isEmpty())
            return found;
    }
    return {};
}

PreparedLaunch prepareLaunch(const LaunchSettings& settings, const QString& reports, bool isPlain)
{
    PreparedLaunch launch;
    launch.environment = QProcessEnvironment::systemEnvironment();
    launch.environment.insert("SHELL", "/bin/sh"); // gdb starts the program through it
    if (settings.process != 0) {
        chooseGdb(settings, launch);
        if (settings.process < 0 || !QFileInfo::exists("/proc/" + QString::number(settings.process)))
            launch.error = Launcher::tr("There is no process %1.").arg(settings.process);
        return launch;
    }
    const QFileInfo script(settings.script);
    const bool isExecutable = isNative(settings);
    const QString wantedPython =
        isExecutable ? script.absoluteFilePath() : findInterpreter(settings.python, script.absoluteFilePath());
    launch.program = executable(wantedPython);
    launch.workingFolder =
        settings.workingFolder.isEmpty() ? script.absolutePath() : QDir(settings.workingFolder).absolutePath();
    if (!script.isFile())
        launch.error = Launcher::tr("There is no script %1.").arg(settings.script);
    else if (launch.program.isEmpty())
        launch.error = (isExecutable ? Launcher::tr("%1 is not executable.")
                                     : Launcher::tr("There is no Python interpreter at %1."))
                           .arg(wantedPython);
    else if (!QFileInfo(launch.workingFolder).isDir())
        launch.error = Launcher::tr("There is no working folder %1.").arg(launch.workingFolder);
    else if (settings.isDebugged)
        chooseGdb(settings, launch);
    if (!launch.error.isEmpty())
        return launch;

    const QString folder = settings.debugFolder.isEmpty()
                               ? cacheFolder() + "/debug"
                               : QDir(launch.workingFolder).absoluteFilePath(settings.debugFolder);
    const QByteArray version = QCryptographicHash::hash(probeSources(), QCryptographicHash::Md5).toHex().left(8);
    const QString entry = cacheFolder() + "/launcher-" + QString::fromLatin1(version) + "/launch.py";
    launch.launchCommands = reports + "/launch.gdb";
    const QJsonObject options{{"folder", QDir::cleanPath(folder)},
                              {"reports", reports},
                              {"full", settings.isFull},
                              {"plain", isPlain},
                              {"hybrid", settings.isHybrid && settings.isDebugged && !isPlain},
                              {"debugged", settings.isDebugged},
                              {"flags", flagsOf(script)},
                              {"launch_commands", launch.launchCommands}};
    launch.error = !makePrivateFolder(folder) || !QFileInfo(folder).isWritable()
                       ? Launcher::tr("Cannot write into the debug folder %1.").arg(folder)
                       : saveLauncher(entry) + storeFile(launch.launchCommands, {})
                             + storeFile(reports + "/settings", QJsonDocument(options).toJson());
    launch.runsPython = !isExecutable && !isCppPath(settings.script);
    launch.arguments =
        (isExecutable ? QStringList() : QStringList{entry, reports + "/settings", script.absoluteFilePath()})
        + settings.arguments;
    return launch;
}

void resolveShim(const PreparedLaunch& launch, QObject* owner, const std::function<void(const PreparedLaunch&)>& then)
{
    if (launch.program.isEmpty() || isBinary(QFileInfo(launch.program)))
        return then(launch);
    auto* shim = new QProcess(owner);
    const auto finish = [=] {
        const QString real = QString::fromUtf8(shim->readAll()).trimmed().section('\n', -1);
        shim->deleteLater();
        PreparedLaunch resolved = launch;
        resolved.program = QFileInfo(real).isFile() ? real : launch.program;
        then(resolved);
    };
    QObject::connect(
        shim, &QProcess::stateChanged, owner,
        [finish](QProcess::ProcessState state) {
            if (state == QProcess::NotRunning)
                finish();
        },
        Qt::QueuedConnection);
    QTimer::singleShot(std::chrono::seconds(10), shim, &QProcess::kill);
    shim->setWorkingDirectory(launch.workingFolder);
    shim->start(launch.program, {"-c", "import sys; print(sys.executable)"});
}

GdbScript installGdbScript()
{
    const QDir source(":/tilescope/gdb");
    const QDir folder(dataFolder() + "/gdb");
    QString error;
    for (QDirIterator files(source.path(), QDir::Files, QDirIterator::Subdirectories);
         error.isEmpty() && files.hasNext();) {
        const QString name = source.relativeFilePath(files.next());
        if (const QByteArray text = readTextFile(source.filePath(name)).utf8;
            readTextFile(folder.filePath(name)).utf8 != text || !folder.exists(name))
            error = storeFile(folder.filePath(name), text);
    }
    return {folder.filePath("tilescope_tvm.py"), error};
}

QString libraryPattern(const LaunchSettings& settings)
{
    // gdb's patterns are POSIX's basic ones. An extension module of the user's is likely to lie beside the script.
    const auto literal = [](QString text) { return text.replace(QRegularExpression(R"(([.*\[\\^$]))"), R"(\\1)"); };
    QStringList parts{"libtvm", "libtilelang", "tvm_ffi", "libpython",
                      '^' + literal(QFileInfo(settings.script).absolutePath()) + "/[^.]"};
    std::ranges::transform(settings.libraries, std::back_inserter(parts), literal);
    parts.removeAll(QString());
    return parts.join(R"(\|)");
}

QString shellQuoted(QString word)
{
    return '\'' + word.replace('\'', R"('\'')") + '\'';
}

QStringList commonGdbSettings(const LaunchSettings& settings)
{
    // Reading the symbols of PyTorch's libraries takes seconds, and a kernel's are read regardless.
    QStringList commands{isNative(settings) ? "set auto-solib-add on" : "set auto-solib-add off",
                         "set breakpoint pending on", "set print thread-events off", "set print inferior-events off",
                         "handle SIGPIPE nostop noprint pass"};
    // The variables are the script's: gdb has a Python and libraries of its own.
    QString wrapper;
    for (auto variable = settings.environment.begin(); variable != settings.environment.end(); ++variable)
        wrapper += ' ' + shellQuoted(variable.key() + '=' + variable.value());
    if (!wrapper.isEmpty())
        commands.append("set exec-wrapper env" + wrapper);
    return commands;
}

} // namespace tilescope
