#pragma once

#include "analysis/model/gpu_log.h"

namespace tilescope {

struct SanitizerFindings {
    std::vector<RunProblem> problems; ///< Each line's first of a kind.
    QStringList gaps;                 ///< What has not been checked, as sentences.
    QStringList notices;
};

/// What compute-sanitizer has reported, on the user's lines. A report on none of them goes to `script`.
SanitizerFindings sanitizerFindings(const gpu::Log& log, const Location& script);

} // namespace tilescope
