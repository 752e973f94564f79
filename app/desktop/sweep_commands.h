#pragma once

#include "app/desktop/file_commands.h"
#include "debugger/launch/sweep_runs.h"

namespace tilescope {

class SweepPane;

/// Sweeps the selected kernel, and shows, compares, applies and exports its variants.
class SweepCommands : public DeskPart {
    Q_OBJECT

public:
    SweepCommands(const Desk& desk, FileCommands& files) : DeskPart(desk), m_files(files) {}
    ~SweepCommands() override;

    /// Adds the pane too.
    void buildMenu(QMenu* menu);

private:
    void offerHosts();
    void request(DocumentPage& page);
    void start(DocumentPage& page, const std::vector<Axis>& axes);
    void runVariants();
    void stop();
    void showEnd();
    /// With -1, the file goes back to its own values. Null if it cannot be opened.
    DocumentPage* show(int row);
    void compare(int baseline, int row);
    void apply(int row);
    void exportAs(const QString& format, bool asFile);

    FileCommands& m_files;
    SweepPane* m_pane = nullptr;
    QAction* m_stop = nullptr;
    std::unique_ptr<Sweep> m_sweep;
    std::unique_ptr<SweepRuns> m_runs;
    bool m_isShowing = false; ///< The file has a variant's values.
    QMetaObject::Connection m_awaited;
};

} // namespace tilescope
