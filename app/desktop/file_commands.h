#pragma once

#include "app/cli/command_line.h"
#include "app/desktop/desk.h"

namespace tilescope {

/// Opens files and folders, with the options and the trust that they get.
class FileCommands : public DeskPart {
    Q_OBJECT

public:
    FileCommands(const Desk& desk, Compiler& compiler, CommandLine commandLine);

    void buildMenu(QMenu* menu, QMenu* interpreters);
    const CommandLine& commandLine() const { return m_commandLine; }

    /// Opens what the command line names, or else what was open last time. Returns why, if something could not be read.
    QString openInitialPaths();
    DocumentPage* openFile(const QString& path, bool hasConsent = false, bool mustExist = true);
    /// Shows its files.
    void openProject(const QString& folder);
    void chooseFiles();
    void chooseFolder();

    /// The one that is open; empty if there is none.
    QString folder() const { return m_panes.browser->folder(); }
    /// Of that folder. Null until it has been built, which the workspace's `indexed` tells.
    ProjectIndexPtr index() const;
    /// For its files that nobody has opened.
    Options optionsInFolder() const;
    QString pythonInFolder() const;
    /// What the user has chosen for it; empty for none.
    QString chosenPython() const;
    void choosePython(const QString& python);
    /// For the project in view, from now on. The empty name is this machine.
    void chooseHost(const QString& name);

    QString folderToTrust(const DocumentPage& page) const;
    void trust(const QString& folder);
    void editSettings();

signals:
    /// The folder, its trust, its interpreter or its host.
    void termsChanged();

private:
    void setFolder(const QString& folder);
    void followCurrent();
    void fillRecents(QMenu* menu);
    void newFile();
    void recoverText();
    QString homeOf(const QString& path) const;
    QString homeInView() const;
    /// And the host, whose Python is its own.
    void setPython(Options& options, const QString& home) const;
    void updateTerms();

    Compiler& m_compiler;
    CommandLine m_commandLine;
};

} // namespace tilescope
