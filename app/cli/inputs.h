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
    /// A dry run that was asked for stopped early. The console has been told.
    bool hasFailedRun() const { return m_hasFailedRun; }
    const std::vector<File>& files() const { return m_files; }
    SnapshotPtr snapshot(const File& file) const { return m_workspace.snapshot(file.path); }
    /// Makes the dry runs, if there are any to make, and the compiles.
    void analyse();
    /// Saves the file with its kernels' typed and recorded arguments in their directives.
    void writeDirectives(const File& file);

private:
    void addFolder(const QString& folder);
    void addFile(const QString& name, bool isNamed);
    void checkOptions();
    void checkCallNumber();
    void makeDryRuns();
    void showProgress(const QString& text);
    void complain(const QString& message);

    const CommandLine& m_commandLine;
    const Console& m_console;
    Workspace m_workspace;
    std::vector<File> m_files;
    bool m_hasMistake = false;
    bool m_hasFailedRun = false;
};

} // namespace tilescope
