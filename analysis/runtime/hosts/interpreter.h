#pragma once

#include "analysis/snapshot/options.h"

namespace tilescope {

/// The one that `options` name, unless that is only the usual one and the project has its own.
QString preferredPython(const Options& options, const Project& project);

/// The Python to compile `file` with: `preferred` if it is not empty, else that of the active virtual or
/// conda environment, of a `.venv` above the file, or `python3`. A folder stands for the environment in it.
/// A `.venv` is code too, so one that lies outside all of `homes` is passed over.
QString findInterpreter(const QString& preferred, const QString& file, const QStringList& homes = {"/"});

/// Those that a user may want to choose for the project at `root`: its own environments, the active one, conda's and
/// the system's. None is started.
QStringList knownInterpreters(const QString& root);

/// A Python, as a project has it run.
struct Interpreter {
    QString python;
    QMap<QString, QString> environment{};
    QStringList importRoots{};
    QStringList requirements{};
    bool isBackground = false; ///< Its work gives way to all other.
    std::optional<HostSpec> host{};
    QString subject{}; ///< The file that it is for, whose project a host must have.

    /// What a server depends on.
    QString key() const
    {
        return (QStringList{python} + environment.keys() + environment.values()).join('\n')
               + (host ? '\n' + host->key() : QString());
    }
};

Interpreter interpreterFor(const Options& options, const QString& file);

} // namespace tilescope
