#pragma once

#include "app/cli/command_line.h"
#include "app/desktop/desk.h"

namespace tilescope {

/// Opens files and folders, with the options and the trust that they get.
class FileCommands : public DeskPart {
    Q_OBJECT

public:
    FileCommands(const Desk& desk, Compiler& compiler, CommandLine commandLine);

    void buildMenu(QMenu* menu, Notice* welcome);
    const CommandLine& commandLine() const { return m_commandLine; }

    /// Opens what the command line names, or else what was open last time. Returns why, if something could not be read.
    QString openInitialPaths();
    DocumentPage* openFile(const QString& path, bool hasConsent = false, bool mustExist = true);
    void openFolder(const QString& folder);

    QString folderToTrust(const DocumentPage& page) const;
    void trust(const QString& folder);
    void editSettings();

private:
    void newFile();
    void recoverText();
    void updateTrust();

    Compiler& m_compiler;
    CommandLine m_commandLine;
};

} // namespace tilescope
