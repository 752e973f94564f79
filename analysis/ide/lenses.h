#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// Something to click, above a kernel or a test.
struct Lens {
    enum class Action {
        ShowResources,
        Trust,
        Recompile,
        OpenListing,
        DryRun,
        Run,
        RunTests,
        Debug,
        OpenWindow,
        DebugTest
    };

    Range range;
    QString title;
    Action action = Action::ShowResources;
    QString kernel;
    QString listing{};
};

std::vector<Lens> lenses(const Snapshot& snapshot);

/// The kernel's target, launches and resources, or why they are not known, as sentences.
QString describeKernel(const Snapshot& snapshot, const KernelState& kernel);

} // namespace tilescope
