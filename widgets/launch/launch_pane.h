#pragma once

#include "analysis/ide/kernel_summary.h"
#include "analysis/layout/footprint.h"
#include "debugger/session/session.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QSpinBox;
class QStackedWidget;

namespace tilescope {

class BlockView;
class FootprintView;
class GridView;
class Notice;
class Selection;

/// The selected kernel's launch, from the grid down to a block's threads and the memory that it touches.
class LaunchPane : public QWidget {
    Q_OBJECT

public:
    explicit LaunchPane(Selection& selection, QWidget* parent = nullptr);

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);
    /// While that session is stopped in a kernel, the pane shows the launch on the GPU, and a click moves the focus.
    void follow(Session& session);

private:
    struct Live {
        KernelInfo kernel;
        std::vector<ThreadRun> runs;
        Focus focus;
        Place place;
    };

    // launch_pane_live.cpp
    void readLive(Session& session);
    void showLive(std::optional<Live> live);
    LaunchSummary liveLaunch() const;

    QWidget* buildPage();
    const LaunchSummary* shownLaunch() const;
    void showLaunch();
    void showBlock();

    Selection& m_selection;
    SnapshotPtr m_snapshot;
    std::vector<LaunchSummary> m_launches;
    std::optional<Live> m_live;
    /// Of the last profile, for a dialect whose compile does not say what a block touches.
    std::shared_ptr<const simulation::Counts> m_counts;
    BlockIndex m_gridSize{1, 1, 1};

    QStackedWidget* m_pages;
    Notice* m_empty;
    QComboBox* m_picker;
    QLabel* m_summary;
    QLabel* m_gridTitle;
    QLabel* m_blockTitle;
    std::array<QSpinBox*, 3> m_coordinates{};
    GridView* m_grid;
    BlockView* m_block;
    FootprintView* m_footprints;
};

} // namespace tilescope
