#pragma once

#include "app/desktop/debug_commands.h"
#include "app/desktop/editor_commands.h"
#include "app/desktop/help_commands.h"
#include "app/desktop/host_picker.h"
#include "app/desktop/interpreter_picker.h"
#include "app/desktop/kernel_commands.h"
#include "app/desktop/navigation.h"
#include "app/desktop/project_commands.h"
#include "app/desktop/run_commands.h"
#include "app/desktop/sweep_commands.h"

class QStackedWidget;

namespace tilescope {

/// Puts the parts of a window together, and keeps its layout from one start to the next.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(Compiler& compiler, CommandLine commandLine);
    ~MainWindow() override;

    FileCommands& files() { return m_files; }
    DocumentTabs& documents() { return *m_tabs; }
    Workspace& workspace() { return m_workspace; }
    Session& session() { return m_debugging.session(); }
    Panes& panes() { return m_panes; }
    Selection& selection() { return m_selection; }

protected:
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    Desk desk() { return {*this, m_workspace, *m_tabs, m_panes, *m_messages}; }
    void buildMenus();
    void showSnapshot();

    Workspace m_workspace;
    Selection m_selection;
    QStackedWidget* m_centre;
    MessageBar* m_messages;
    DocumentTabs* m_tabs;
    Panes m_panes;

    FileCommands m_files;
    CursorLink m_cursor;
    InterpreterPicker m_interpreter;
    HostPicker m_host;
    Navigation m_navigation;
    ProjectCommands m_project;
    HelpCommands m_help;
    EditorCommands m_editing;
    KernelCommands m_kernel;
    SweepCommands m_sweeping;
    RunCommands m_running;
    DebugCommands m_debugging;
};

} // namespace tilescope
