#pragma once

#include <QMap>
#include <QProcessEnvironment>

namespace tilescope {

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
};

/// All that it takes to start the debugger on a script.
struct PreparedLaunch {
    QString gdb{};
    QString program{}; ///< The interpreter, or the user's own executable.
    QStringList arguments{};
    QString workingFolder{};
    QProcessEnvironment environment{};
    QString launchCommands{}; ///< At a plain prompt, a file of gdb commands that stop in the latest kernel.
    QStringList notices{};    ///< What is missing, though the script can still be run.
    QString error{};
};

/// Writes the launcher into the debug folder. It will leave its reports in `reports`, which must exist.
PreparedLaunch prepareLaunch(const LaunchSettings& settings, const QString& reports, bool isPlain);

/// gdb commands for every session.
QStringList commonGdbSettings(const LaunchSettings& settings);
/// As one word for /bin/sh.
QString shellQuoted(QString word);

/// Empty if there is none.
QString findCudaGdb();

} // namespace tilescope
