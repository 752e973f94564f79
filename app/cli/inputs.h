#pragma once

#include "app/cli/commands.h"

#include <QCoreApplication>

namespace tilescope {

ExitStatus statusOf(const std::vector<Diagnostic>& diagnostics);

inline bool isAboutOne(const CommandLine& commandLine)
{
    return commandLine.options.lastStageOfOthers == Stage::None;
}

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
    /// Then nothing is to be checked, since it would be checked by other rules, or its host cannot be reached.
    bool hasBadProject() const { return m_hasBadProject; }
    /// A dry run that was asked for stopped early. The console has been told.
    bool hasFailedRun() const { return m_hasFailedRun; }
    const std::vector<File>& files() const { return m_files; }
    SnapshotPtr snapshot(const File& file) const { return m_workspace.snapshot(file.path); }
    Workspace& workspace() { return m_workspace; }
    /// Makes the dry runs, if there are any to make, and the compiles.
    void analyse();
    /// Saves the file with its kernels' typed and recorded arguments in their directives.
    void writeDirectives(const File& file);
    /// Saves the files with the cures for their diagnostics, and analyses them again.
    void applyFixes();
    /// Analyses all again for another target.
    void retarget(const QHash<QString, Target>& targets);

private:
    bool isExcluded(const QString& name);
    void addFolder(const QString& folder);
    void addFile(const QString& name, bool isNamed);
    /// Files are analysed side by side, and then those with nothing to check are closed.
    void keepWanted();
    void addUsersOfHelpers();
    /// Returns whether it has been saved.
    bool rewrite(const File& file, std::vector<TextEdit> edits);
    Options optionsFor(const QString& path) const;
    void settle();
    void checkOptions();
    void reachHosts();
    void checkCallNumber();
    void makeDryRuns();
    void showProgress(const QString& text);
    void complain(const QString& message);

    const CommandLine& m_commandLine;
    Options m_options;
    const Console& m_console;
    Workspace m_workspace;
    QHash<QString, ProjectPtr> m_projects;       ///< By root.
    QStringList m_helperFiles;                   ///< Those that were named, and have macros or helpers.
    QStringList m_otherKernels;                  ///< Of the files that `--kernel` has left out.
    std::vector<std::pair<File, bool>> m_opened; ///< With whether it was named.
    std::vector<File> m_files;
    bool m_hasMistake = false;
    bool m_hasFailedRun = false;
    bool m_hasBadProject = false;
};

} // namespace tilescope
