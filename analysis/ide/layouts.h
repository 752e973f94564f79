#pragma once

#include "analysis/ide/kernel_summary.h"
#include "analysis/layout/tile.h"

namespace tilescope {

/// Something whose elements have places: what the layout view can show.
struct LayoutSubject {
    enum class Form { Fragment, Shared, Loop, Conflict, Map };

    Form form = Form::Fragment;
    QString name; ///< Empty for a loop.
    int line = 0;
    QString title; ///< `acc: f32[128, 128] fragment 64 KiB, 128/thread`
    Shape shape{};
    QString dtype{};
    std::optional<Layout> layout{};
    std::shared_ptr<const LayoutConflict> conflict{};
    bool isStale = false;

    /// For a conflict, the layout that is held. Empty if it is too large, or its size is not known.
    std::optional<Tile> tile() const;
};

/// Conflicts first, then buffers, then parallel loops.
std::vector<LayoutSubject> layoutSubjects(const SourceFile& file, const KernelState& kernel, Staleness staleness);
/// The layouts that are written out in code which no kernel reaches.
std::vector<LayoutSubject> looseLayouts(const Snapshot& snapshot);
/// What the statement on `line` is chiefly about: its loop, or the last buffer that it names. -1 if none.
int subjectOn(const SourceFile& file, int line, const std::vector<LayoutSubject>& subjects);

/// The formulas, for people.
QString describeLayout(const Layout& layout);
/// What one thread and one warp hold, or how a column falls on the banks. With no `thread`, the first element's.
QString summariseTile(const Tile& tile, int warpSize, int thread = -1);
/// `[3, 17]: thread 12 (warp 0, lane 12), slot 5`
QString describePlace(const Tile& tile, qint64 element, int warpSize);

} // namespace tilescope
