#pragma once

#include "app/desktop/debug_commands.h"
#include "app/desktop/editor_commands.h"
#include "app/desktop/kernel_commands.h"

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
    Selection& selection() { return m_selection; }

protected:
    void changeEvent(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    Desk desk() { return {*this, m_workspace, *m_tabs, m_panes, *m_messages}; }
    void buildMenus();
    void showSnapshot();

    Workspace m_workspace;
    Selection m_selection;
    QStackedWidget* m_centre;
    Notice* m_welcome;
    MessageBar* m_messages;
    DocumentTabs* m_tabs;
    QLabel* m_interpreter;
    Panes m_panes;

    FileCommands m_files;
    CursorLink m_cursor;
    EditorCommands m_editing;
    KernelCommands m_kernel;
    DebugCommands m_debugging;
};

} // namespace tilescope
