#pragma once

#include "app/desktop/file_commands.h"
#include "debugger/session/session.h"

namespace tilescope {

class MismatchPane;

/// The window's debug session: its menu, its panes, and the breakpoints and the stopped line in the editors.
class DebugCommands : public DeskPart {
    Q_OBJECT

public:
    DebugCommands(const Desk& desk, FileCommands& files);
    ~DebugCommands() override;

    /// Adds the panes too.
    void buildMenu(QMenu* menu);
    Session& session() { return m_session; }
    /// Of a run on the simulator with those settings, debugged or not.
    void showMismatches(const RunReport& report, const LaunchSettings& settings);

private:
    void adoptBreakpoints(DocumentPage* page);
    bool saveForDebugging();
    void startDebugging(bool isTest = false);
    /// With the document's host and interpreter, on the GPU or the simulator.
    void startFor(const DocumentPage& page, LaunchSettings settings);
    void debugMismatch(const QJsonObject& destination);
    void askToAttach();
    void startSession(const LaunchSettings& settings);
    void showBreakpointProblems();
    void showStoppedLine();

    FileCommands& m_files;
    Session m_session;
    QWidget* m_debugger = nullptr;
    QWidget* m_runningCode = nullptr;
    QWidget* m_tile = nullptr;
    MismatchPane* m_mismatches = nullptr;
    LaunchSettings m_mismatchRun;
};

} // namespace tilescope
