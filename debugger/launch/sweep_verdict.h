#pragma once

#include "analysis/ide/run_report.h"
#include "analysis/ide/sweep.h"

namespace tilescope {

/// What the launch of one variant has shown.
struct SweepVerdict {
    SweepRow::Result result = SweepRow::Result::Unknown;
    QString reason{};
    bool isCompared = false; ///< So it holds only if the script's own launch is right.
    std::optional<double> seconds{};
    QString gpu{};
    std::optional<qint64> conflictDegree{}; ///< As the simulator has counted it.
    bool failsAsCalled = false;
};

/// What came between a variant's events `trial` and `tried`, and the latter.
struct SweepTrial {
    simulation::Log simulated{};
    gpu::Log measured{};
    QJsonObject tried{};
};

/// With its code. Empty if there is none.
QString firstErrorIn(const RunReport& report);
/// `report` is that of the trial's simulated launches.
SweepVerdict judgeTrial(const SweepTrial& trial, const RunReport& report, bool isOnGpu);

} // namespace tilescope
