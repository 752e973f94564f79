#include "debugger/launch/launch.h"

#include "analysis/model/messages.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/hosts/probe_sources.h"
#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/snapshot/snapshot.h"
#include "debugger/launch/simulator_library.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QStandardPaths>
#include <QTimer>

#include <csignal>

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

QJsonValue prepareSimulation(const LaunchSettings& settings, const QString& folder, PreparedLaunch& launch)
{
    const Simulation& simulation = *settings.simulation;
    const Host& host = *launch.host;
    const QJsonObject debugger{{"full", settings.isFull},
                               {"folder", host.placeOf(folder)},
                               {"terminal", launch.terminal},
                               {"destination", simulation.destination}};
    const QByteArray version = QCryptographicHash::hash(simulatorLibrary(), QCryptographicHash::Md5).toHex().left(8);
    const QString builds = cacheFolder() + "/simulator";
    const QString library = builds + "/engine-" + QString::fromLatin1(version) + "/libtilescope_simulator.so";
    launch.error = QFileInfo::exists(library) ? QString() : storeFile(library, simulatorLibrary());
    launch.simulator = host.placeOf(library);
    launch.cargo.ownFolders.append(QFileInfo(library).path());
    QJsonArray blocks;
    for (const auto& [first, last] : simulation.blocks)
        blocks.append(QJsonArray{first, last});
    const std::optional<int> sample = simulation.profiling ? simulation.profiling->sample : std::nullopt;
    const QJsonObject profile{{"sample", sample ? QJsonValue(*sample) : QJsonValue()}};
    return QJsonObject{{"target", simulation.target.toJson()},
                       {"gpu", probe::gpuProperties(simulation.target)},
                       {"blocks", blocks},
                       {"counts", simulation.counts},
                       {"profile", simulation.profiling ? profile : QJsonValue()},
                       {"seed", simulation.destination["seed"].toString()},
                       {"debugger", settings.isDebugged ? debugger : QJsonValue()},
                       {"cache", host.placeOf(builds)},
                       {"library", launch.simulator},
                       {"events", host.placeOf(launch.events)}};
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
    return program.isFile() && file.open(QIODevice::ReadOnly) && file.read(4) == "\177ELF";
}

/// For nvcc, as the directive of a CUDA file spells them.
QString flagsOf(const QFileInfo& script)
{
    const QString path = script.absoluteFilePath();
    const Snapshot snapshot = staticSnapshot(path, isCppPath(path) ? readTextFile(path).utf8 : QByteArray());
    const Argument* flags = snapshot.selected() ? findArgument(snapshot.selected()->plan->arguments, "flags") : nullptr;
    return flags ? flags->code : QString();
}

void chooseGdb(const LaunchSettings& settings, PreparedLaunch& launch)
{
    const QString advice = Launcher::tr("It comes with the CUDA toolkit, and is on conda-forge as cuda-gdb.");
    if (settings.host)
        launch.gdb = settings.cudaGdb.isEmpty() ? launch.host->findProgram("cuda-gdb") : settings.cudaGdb;
    else
        launch.gdb = settings.cudaGdb.isEmpty()
                         ? findCudaTool("cuda-gdb", isNative(settings) ? QString() : launch.program)
                         : executable(settings.cudaGdb);
    if (launch.gdb.isEmpty() && !settings.cudaGdb.isEmpty()) {
        launch.error = Launcher::tr("There is no debugger at %1.").arg(settings.cudaGdb);
        return;
    }
    launch.gdb = launch.gdb.isEmpty() ? launch.host->findProgram("gdb") : launch.gdb;
    if (launch.gdb.isEmpty())
        launch.error = Launcher::tr("cuda-gdb was not found. %1").arg(advice);
    if (launch.gdb.isEmpty() || isNative(settings)) // it may well have no device code
        return;
    if (QFileInfo(launch.gdb).fileName() == "gdb")
        launch.notices.append(
            Launcher::tr(
                "This is plain gdb, which runs the script but cannot stop in a kernel; that needs cuda-gdb. %1")
                .arg(advice));
    if (!hasNvidiaGpu(settings.host))
        launch.notices.append(
            Launcher::tr("No NVIDIA GPU was found, so the script gets no further than its first use of one."));
}

QStringList wordsFor(const Host& host, const QStringList& given)
{
    QStringList words;
    std::ranges::transform(given, std::back_inserter(words), [&host](const QString& word) { return host.there(word); });
    return words;
}

} // namespace

QMap<QString, QString> scriptVariables(const LaunchSettings& settings)
{
    const Host& host = hostOf(settings.host);
    QMap<QString, QString> variables = settings.environment;
    for (QString& value : variables)
        value = host.there(value);
    // A host may have the project installed from a copy of its own, which is not the text that is being edited.
    const QString root = settings.host && settings.process == 0 ? projectRootOf(subjectOf(settings)) : QString();
    const QStringList first = !root.isEmpty()              ? wordsFor(host, readProject(root, false)->importRoots)
                              : settings.prefersOwnModules ? wordsFor(host, settings.importRoots)
                                                           : QStringList();
    if (!first.isEmpty()) {
        const QString others = variables.value("PYTHONPATH", host.variable("PYTHONPATH"));
        variables["PYTHONPATH"] = (first + others.split(':', Qt::SkipEmptyParts)).join(':');
    }
    return variables;
}

ProcessSpec PreparedLaunch::specFor(const QString& executable, const QStringList& words) const
{
    return {.program = executable,
            .arguments = words,
            .workingFolder = workingFolder,
            .variables = variables,
            .remote = {.reports = reports}};
}

QString subjectOf(const LaunchSettings& settings)
{
    if (settings.module.isEmpty())
        return settings.script.isEmpty() ? QString() : QFileInfo(settings.script).absoluteFilePath();
    const QDir folder(settings.workingFolder);
    for (const QString& word : settings.arguments) {
        if (const QFileInfo file(folder, word.section("::", 0, 0)); file.suffix() == "py" && file.isFile())
            return QDir::cleanPath(file.absoluteFilePath());
    }
    return folder.absolutePath();
}

bool hasNvidiaGpu(const std::optional<HostSpec>& host)
{
    if (host)
        return RemoteHost::of(host)->facts().hasNvidiaDriver;
    return QFileInfo::exists("/dev/nvidiactl") || QFileInfo::exists("/dev/dxg"); // WSL has the second
}

QString findCudaTool(const QString& name, const QString& python, const QMap<QString, QString>& variables)
{
    const auto variable = [&variables](const char* key) { return variables.value(key, qEnvironmentVariable(key)); };
    QStringList folders = variable("PATH").split(':', Qt::SkipEmptyParts);
    const QString prefix = python.startsWith('/') ? python.section('/', 0, -3) : QString();
    for (const QString& home : {variable("CUDA_HOME"), variable("CUDA_PATH"), prefix, QString("/usr/local/cuda")})
        folders += home.isEmpty() ? QStringList() : QStringList{home + "/bin"};
    for (const QFileInfo& release : QDir("/opt/nvidia/nsight-compute")
                                        .entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name | QDir::Reversed))
        folders.append(release.filePath());
    return QStandardPaths::findExecutable(name, folders);
}

PreparedLaunch prepareLaunch(const LaunchSettings& settings, const QString& reports, bool isPlain,
                             const QString& terminal)
{
    Host& host = hostOf(settings.host);
    PreparedLaunch launch{
        .host = &host, .reports = reports, .terminal = terminal.isEmpty() ? terminal : host.placeOf(terminal)};
    launch.variables.insert("SHELL", "/bin/sh"); // gdb starts the program through it
    if (settings.process != 0) {
        chooseGdb(settings, launch);
        if (settings.process < 0
            || (!settings.host && !QFileInfo::exists("/proc/" + QString::number(settings.process))))
            launch.error = Launcher::tr("There is no process %1.").arg(settings.process);
        return launch;
    }
    // gdb has commands of its own for the program's environment.
    if (!settings.isDebugged || settings.simulation) {
        launch.variables.insert("PYTHONUNBUFFERED", "1");
        launch.variables.insert(scriptVariables(settings));
    }
    // A module is taken to lie in the working folder.
    const QFileInfo script(settings.module.isEmpty() ? settings.script
                                                     : QDir(settings.workingFolder).filePath("__main__.py"));
    const bool isExecutable = isNative(settings);
    const QString wantedPython =
        isExecutable ? script.absoluteFilePath() : findInterpreter(settings.python, script.absoluteFilePath());
    launch.program =
        settings.host && !isExecutable ? RemoteHost::of(settings.host)->facts().python : executable(wantedPython);
    launch.workingFolder =
        settings.workingFolder.isEmpty() ? script.absolutePath() : QDir(settings.workingFolder).absolutePath();
    if (settings.module.isEmpty() && !script.isFile())
        launch.error = Launcher::tr("There is no script %1.").arg(settings.script);
    else if (launch.program.isEmpty())
        launch.error = (isExecutable ? Launcher::tr("%1 is not executable.")
                                     : Launcher::tr("There is no Python interpreter at %1."))
                           .arg(wantedPython);
    else if (!QFileInfo(launch.workingFolder).isDir())
        launch.error = Launcher::tr("There is no working folder %1.").arg(launch.workingFolder);
    else if (settings.isDebugged && !settings.simulation)
        chooseGdb(settings, launch);
    else if (settings.simulation && (isExecutable || (isCppPath(settings.script) && !settings.script.endsWith(".cu"))))
        launch.error = Launcher::tr("The simulator runs Python scripts and .cu files.");
    else if (const Target* target = settings.simulation ? &settings.simulation->target : nullptr;
             target && (target->kind != "cuda" || !target->hardware() || !target->hardware()->isNvidia()))
        launch.error =
            Launcher::tr(
                "The simulator runs the code of NVIDIA's GPUs, and the target is %1. Choose one such as sm_90a.")
                .arg(target->shortName());
    const QString folder = QDir::cleanPath(settings.debugFolder.isEmpty()
                                               ? cacheFolder() + "/debug"
                                               : QDir(launch.workingFolder).absoluteFilePath(settings.debugFolder));
    if (launch.error.isEmpty() && (settings.simulation || settings.gpu)) {
        launch.events = reports + "/events";
        launch.error = storeFile(launch.events, {});
    }
    const QJsonValue simulation =
        settings.simulation && launch.error.isEmpty() ? prepareSimulation(settings, folder, launch) : QJsonValue();
    if (!launch.error.isEmpty())
        return launch;

    const QByteArray version = QCryptographicHash::hash(probeSources(), QCryptographicHash::Md5).toHex().left(8);
    const QString entry = cacheFolder() + "/launcher-" + QString::fromLatin1(version) + "/launch.py";
    launch.cargo.ownFolders.append(QFileInfo(entry).path());
    launch.cargo.places.append(launch.workingFolder);
    launch.cargo.outputs.append(folder);
    launch.workingFolder = host.placeOf(launch.workingFolder);
    launch.program = isExecutable ? host.placeOf(launch.program) : launch.program;
    const auto there = [&host](const QString& path) { return host.there(path); };
    const QJsonObject options{{"folder", host.placeOf(folder)},
                              {"reports", host.placeOf(reports)},
                              {"full", settings.isFull},
                              {"plain", isPlain},
                              {"hybrid", settings.isHybrid && settings.isDebugged && !isPlain},
                              {"debugged", settings.isDebugged && !settings.simulation},
                              {"simulation", simulation},
                              {"gpu", settings.gpu ? settings.gpu->toJson(there) : QJsonValue()},
                              {"sweep", settings.sweep},
                              {"events", launch.events.isEmpty() ? QString() : host.placeOf(launch.events)},
                              {"import_roots", QJsonArray::fromStringList(wordsFor(host, settings.importRoots))},
                              {"flags", there(flagsOf(script))},
                              {"launch_commands", host.placeOf(launchCommandsIn(reports))}};
    launch.error = !makePrivateFolder(folder) || !QFileInfo(folder).isWritable()
                       ? Launcher::tr("Cannot write into the debug folder %1.").arg(folder)
                       : saveLauncher(entry) + storeFile(launchCommandsIn(reports), {})
                             + storeFile(reports + "/settings", QJsonDocument(options).toJson());
    launch.runsPython = !isExecutable && !isCppPath(settings.script);
    const QStringList subject = settings.module.isEmpty() ? QStringList{host.placeOf(script.absoluteFilePath())}
                                                          : QStringList{"-m", settings.module};
    launch.arguments =
        (isExecutable ? QStringList() : QStringList{host.placeOf(entry), host.placeOf(reports + "/settings")} + subject)
        + wordsFor(host, settings.arguments);
    return launch;
}

void resolveShim(const PreparedLaunch& launch, QObject* owner, const std::function<void(const PreparedLaunch&)>& then)
{
    if (launch.program.isEmpty() || launch.host != &Host::local() || isBinary(QFileInfo(launch.program)))
        return then(launch);
    auto* shim = new Process(
        Host::local(), {launch.program, {"-c", "import sys; print(sys.executable)"}, launch.workingFolder}, owner);
    QObject::connect(shim, &Process::ended, owner, [=] {
        const QString real = QString::fromUtf8(shim->output().readAll()).trimmed().section('\n', -1);
        shim->deleteLater();
        PreparedLaunch resolved = launch;
        resolved.program = QFileInfo(real).isFile() ? real : launch.program;
        then(resolved);
    });
    QTimer::singleShot(std::chrono::seconds(10), shim, [shim] { shim->signal(SIGKILL); });
}

bool isNative(const LaunchSettings& settings)
{
    return settings.process != 0 || isBinary(QFileInfo(settings.script));
}

} // namespace tilescope
