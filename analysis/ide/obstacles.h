#pragma once

#include "analysis/ide/kernel_summary.h"

namespace tilescope {

/// Why the driver would refuse a launch that compiles.
struct Obstacle {
    QString message;
    bool isAboutShared = false;
};

/// Sizes that are not known count as fitting.
std::vector<Obstacle> obstaclesTo(const LaunchSummary& launch, const Architecture& architecture);

} // namespace tilescope
