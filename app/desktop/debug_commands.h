#pragma once

#include "app/desktop/file_commands.h"
#include "debugger/session/session.h"

namespace tilescope {

/// The window's debug session: its menu, its panes, and the breakpoints and the stopped line in the editors.
class DebugCommands : public DeskPart {
    Q_OBJECT

public:
    DebugCommands(const Desk& desk, FileCommands& files);
    ~DebugCommands() override;

    /// Adds the panes too.
    void buildMenu(QMenu* menu);
    Session& session() { return m_session; }

private:
    void adoptBreakpoints(DocumentPage* page);
    bool saveForDebugging();
    void startDebugging();
    void askToAttach();
    void startSession(const LaunchSettings& settings);
    void showBreakpointProblems();
    void showStoppedLine();

    FileCommands& m_files;
    Session m_session;
    QWidget* m_debugger = nullptr;
    QWidget* m_runningCode = nullptr;
    QWidget* m_tile = nullptr;
};

} // namespace tilescope
