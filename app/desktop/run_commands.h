#pragma once

#include "app/desktop/file_commands.h"
#include "debugger/launch/run.h"

namespace tilescope {

class RunPane;

/// Runs a file, or the tests that reach a kernel, on the simulator or a GPU, and times or profiles its kernels.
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
    /// With `work`, they run on the GPU; and if there are none, the file does.
    void runTests(DocumentPage& page, const std::optional<GpuWork>& work = {});
    void simulate(const LaunchSettings& given, const Snapshot& snapshot, bool isProfile = false);
    void start(const LaunchSettings& settings, const QString& title, bool isProfile);
    void showCounts();
    void showEnd();

    // run_commands_gpu.cpp
    QMenu* addGpuMenu(QMenu* menu);
    void workOnGpu(DocumentPage& page, GpuWork work);
    void startOnGpu(const LaunchSettings& given, const Snapshot& snapshot, const GpuWork& work);
    void compare(DocumentPage& page);
    void importReport(DocumentPage& page);

    FileCommands& m_files;
    RunPane* m_pane = nullptr;
    QAction* m_stop = nullptr;
    std::unique_ptr<Run> m_run;
    std::vector<CountedFile> m_counted;
    QMetaObject::Connection m_awaitingIndex;
};

} // namespace tilescope
