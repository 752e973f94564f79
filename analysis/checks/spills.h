#pragma once

#include "analysis/model/compiled.h"

namespace tilescope {

/// What a launch's program shows of its registers.
struct RegisterDemand {
    int launchSite = 0;
    qint64 threads = 0;
    int limit = 0;     ///< For each thread.
    QString largest{}; ///< The buffer that takes the most, if any.
    int largestSite = 0;
    qint64 needed = 0; ///< By that buffer, in each thread.
};

/// From ptxas's figures once `launch` has them, and until then from the demand. Either may be absent.
std::optional<Finding> findSpill(const CompiledLaunch* launch, const std::optional<RegisterDemand>& demand);

} // namespace tilescope
