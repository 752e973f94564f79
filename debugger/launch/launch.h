#pragma once

#include "analysis/runtime/hosts/mirror.h"
#include "analysis/target/target.h"
#include "debugger/launch/gpu_work.h"

#include <QJsonObject>
#include <QMap>

#include <functional>

namespace tilescope {

/// The first and the last of each run of blocks, counted along x first.
using BlockRanges = std::vector<std::pair<qint64, qint64>>;

/// A run whose purpose is its counts. It keeps the blocks' footprints, and may take samples.
struct Profiling {
    /// How many blocks stand for a larger grid; 0 for all. If it is empty, only a long launch is sampled.
    std::optional<int> sample{};
};

struct Simulation {
    Target target;
    BlockRanges blocks{}; ///< Empty for all.
    /// For a debugged run: the write of a wrong element to stop at, as an earlier run's mismatch has named it.
    QJsonObject destination{};
    bool counts = true; ///< What each line costs. A debugged run never does.
    std::optional<Profiling> profiling{};
};

/// How a script is run under the debugger. What is empty has the default that docs/debugging.md gives.
struct LaunchSettings {
    QString script; ///< Python, a .cu file to build first, or an executable.
    QStringList arguments{};
    QMap<QString, QString> environment{};
    QString workingFolder{};
    QString python{};
    QString cudaGdb{};
    QString debugFolder{};
    bool isFull = true; ///< `-G`, as opposed to `-lineinfo`.
    bool breaksOnLaunch = false;
    bool isHybrid = false;     ///< With breakpoints in host Python and in the compiler's C++ as well.
    QStringList libraries{};   ///< Parts of the names of further libraries whose symbols a hybrid run reads.
    qint64 process = 0;        ///< If not 0, it is attached to, and nothing is started.
    bool isDebugged = true;    ///< False to run it as it is, with no debugger.
    QString module{};          ///< If not empty, it is run in the script's place, as by `python -m`.
    QStringList importRoots{}; ///< Searched after all other places.
    std::optional<Simulation> simulation{};
    QStringList ignoredCodes{};   ///< Of a run's findings.
    std::optional<GpuWork> gpu{}; ///< For a run with neither a debugger nor the simulator.
    std::optional<HostSpec>
        host{}; ///< Where it runs, if not here. `python` is then not used, and `cudaGdb` is the host's.
    bool prefersOwnModules = false; ///< `importRoots` are searched first, and not last.
    QJsonObject sweep{};            ///< The variants to try at a kernel's launch: see probe/sweep/sweeper.py.
};

/// All that it takes to start the debugger on a script. Only `reports` and `events` are paths of this machine.
struct PreparedLaunch {
    Host* host = &Host::local();
    QString gdb{};
    QString program{}; ///< The interpreter, or the user's own executable.
    QStringList arguments{};
    bool runsPython = false;
    QString reports{};  ///< The folder in which the launcher leaves what it has to say.
    QString events{};   ///< The file to which a simulation, or work on a GPU, appends.
    QString terminal{}; ///< For the program, if it is to have one of its own.
    QString workingFolder{};
    QMap<QString, QString> variables{};
    QStringList notices{}; ///< What is missing, though the script can still be run.
    QString simulator{};   ///< Its library, if it is used.
    Cargo cargo{};         ///< What another machine needs of Tilescope's own.
    QString error{};

    /// For the one process that runs the program, or its debugger.
    ProcessSpec specFor(const QString& executable, const QStringList& words) const;
};

/// Writes the launcher into the debug folder. It will leave its reports in `reports`, which must exist.
/// A host must be ready, and have the project: see delivery.h.
PreparedLaunch prepareLaunch(const LaunchSettings& settings, const QString& reports, bool isPlain,
                             const QString& terminal = {});

/// At a plain prompt, a file of gdb commands that stop in the latest kernel.
inline QString launchCommandsIn(const QString& reports)
{
    return reports + "/launch.gdb";
}

/// Those that the script gets on top of its host's, with their paths as it must see them.
QMap<QString, QString> scriptVariables(const LaunchSettings& settings);
/// The script; for a module, the first of its arguments that names a file, as a test's does, or else its working
/// folder.
QString subjectOf(const LaunchSettings& settings);

/// By the driver's devices, so at once. A host must be ready.
bool hasNvidiaGpu(const std::optional<HostSpec>& host = {});

/// gdb cannot start a script, such as a shim of pyenv's, so that is asked which interpreter it stands for.
/// `then` gets the launch with a real program, unless `owner` goes first.
void resolveShim(const PreparedLaunch& launch, QObject* owner, const std::function<void(const PreparedLaunch&)>& then);

/// Whether it is a program of the host's, rather than a script or a source.
bool isNative(const LaunchSettings& settings);

/// On this machine, such as `cuda-gdb` or `ncu`, where `python` would find it if it had those `variables`. Empty if
/// there is none.
QString findCudaTool(const QString& name, const QString& python, const QMap<QString, QString>& variables = {});

} // namespace tilescope
