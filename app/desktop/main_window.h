#pragma once

#include "app/cli/command_line.h"
#include "app/desktop/document_tabs.h"
#include "debugger/session.h"
#include "widgets/selection.h"
#include "widgets/style/notices.h"

#include <QMainWindow>

class QLabel;
class QStackedWidget;

namespace tilescope {

class ArgumentsPane;
class BrowserPane;
class BudgetPane;
class ComparePane;
class DebugPane;
class KernelBar;
class LaunchPane;
class LayoutPane;
class ListingPane;
class ProblemsPane;
class RunningCodePane;
class TilePane;

/// Wires the panes to the workspace and to one another. main_window_menus.cpp has its actions.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow(Compiler& compiler, CommandLine commandLine);
    ~MainWindow() override;

    /// Opens what the command line names, or else what was open last time. Returns why, if something could not be read.
    QString openInitialPaths();
    DocumentPage* openFile(const QString& path, bool hasConsent = false, bool mustExist = true);
    void openFolder(const QString& folder);

    DocumentTabs& documents() { return *m_tabs; }
    Workspace& workspace() { return m_workspace; }
    Session& session() { return m_session; }
    Selection& selection() { return m_selection; }

protected:
    void changeEvent(QEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    // main_window_menus.cpp
    void buildMenus();
    void buildFileMenu(QMenu* menu);
    void buildEditMenu(QMenu* menu);
    void buildKernelMenu(QMenu* menu);
    void buildViewMenu(QMenu* menu);
    /// An action that is enabled while a file is open.
    QAction* addPageAction(QMenu* menu, const QString& text, const QKeySequence& key,
                           const std::function<void(DocumentPage&)>& act);
    FindBar* focusedFindBar(DocumentPage& page) const;
    void newFile();
    void editSettings();
    void askForDryRun(DocumentPage& page);
    void writeDirective(DocumentPage& page);

    // main_window_debug.cpp
    void buildDebugMenu(QMenu* menu);
    void adoptBreakpoints(DocumentPage* page);
    bool saveForDebugging();
    void startDebugging();
    void askToAttach();
    void startSession(const LaunchSettings& settings);
    void showBreakpointProblems();
    void showStoppedLine();

    QDockWidget* addPane(QWidget* pane, const char* name, const QString& title, bool showsTitle);
    void arrangePanes();
    void raisePane(QWidget* pane);
    void connectPanes();
    void adopt(DocumentPage* page);
    void recoverText();
    void placeCursorOnKernel(DocumentPage& page);
    void followCursor();
    void showSelectedLine(const QObject* source);
    void showSnapshot();
    void reportDryRun(const QString& path, const DryRunOutcome& outcome);
    void complain(const QString& reason);

    QString folderToTrust(const DocumentPage& page) const;
    void trust(const QString& folder);
    void updateTrust();
    std::vector<Choice> remedies(DocumentPage& page);

    CommandLine m_commandLine;
    Compiler& m_compiler;
    Workspace m_workspace;
    Selection m_selection;
    Session m_session;

    QStackedWidget* m_centre;
    Notice* m_welcome;
    Notice* m_complaint;
    DocumentTabs* m_tabs;
    BrowserPane* m_browser;
    ArgumentsPane* m_arguments;
    ListingPane* m_listings;
    LaunchPane* m_launch;
    BudgetPane* m_budget;
    LayoutPane* m_layout;
    ComparePane* m_compare;
    ProblemsPane* m_problems;
    DebugPane* m_debugger = nullptr;
    RunningCodePane* m_runningCode = nullptr;
    TilePane* m_tile = nullptr;
    KernelBar* m_kernelBar = nullptr;
    QLabel* m_position;
    QLabel* m_interpreter;
    QHash<QWidget*, QDockWidget*> m_docks;
    QList<QAction*> m_pageActions;
};

} // namespace tilescope
