#pragma once

#include "app/desktop/file_commands.h"
#include "debugger/launch/run.h"

namespace tilescope {

class RunPane;

/// Runs a file, or the tests that reach a kernel, on the simulator, and profiles a file there.
class RunCommands : public DeskPart {
    Q_OBJECT

public:
    RunCommands(const Desk& desk, FileCommands& files) : DeskPart(desk), m_files(files) {}

    /// Adds the pane too.
    void buildMenu(QMenu* menu);

signals:
    void reported(const tilescope::RunReport& report, const tilescope::LaunchSettings& settings);

private:
    /// False if it must not be run, or the files could not be saved.
    bool prepare(const DocumentPage& page);
    void runFile(DocumentPage& page, bool isProfile);
    void runTests(DocumentPage& page);
    void start(const LaunchSettings& given, const Snapshot& snapshot, bool isProfile = false);
    void showCounts();
    void showEnd();

    FileCommands& m_files;
    RunPane* m_pane = nullptr;
    QAction* m_stop = nullptr;
    std::unique_ptr<Run> m_run;
    QMetaObject::Connection m_awaitingIndex;
};

} // namespace tilescope
