#pragma once

#include "app/cli/commands.h"

#include <QCoreApplication>

namespace tilescope {

/// The files that a command was given, opened in a workspace.
class Inputs {
    Q_DECLARE_TR_FUNCTIONS(Inputs)

public:
    struct File {
        QString name; ///< As the user would write it.
        QString path;
    };

    /// A folder stands for the files with kernels in it, hidden folders and environments aside.
    Inputs(const CommandLine& commandLine, Compiler& compiler, const Console& console);

    /// Something could not be read, or an option fits no kernel. The console has been told.
    bool hasMistake() const { return m_hasMistake; }
    const std::vector<File>& files() const { return m_files; }
    SnapshotPtr snapshot(const File& file) const { return m_workspace.snapshot(file.path); }
    void analyse();

private:
    void addFolder(const QString& folder);
    void addFile(const QString& name, bool isNamed);
    void checkOptions();
    void showProgress(const QString& text);
    void complain(const QString& message);

    const CommandLine& m_commandLine;
    const Console& m_console;
    Workspace m_workspace;
    std::vector<File> m_files;
    bool m_hasMistake = false;
};

} // namespace tilescope
