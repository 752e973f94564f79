#pragma once

#include "analysis/model/counts.h"
#include "analysis/model/gpu_log.h"

namespace tilescope {

/// What was asked of a run on a GPU, as far as its report must know.
struct GpuQuestion {
    Location script;
    bool wantsLaunch = false; ///< It is a benchmark or a profile.
    bool wantsLines = false;
    QString kernel{};
    int launch = 1;
};

/// What came of it, before the user's files have been looked at.
struct GpuFindings {
    /// A launch, or one of its kernels.
    struct Row {
        simulation::Context context;
        std::shared_ptr<const gpu::Launch> launch{};
        std::shared_ptr<const simulation::Counts> counts{};
        int kernel = 0; ///< Which of the launch's. The first has the time of all.
    };

    std::vector<Row> rows{};
    std::vector<RunProblem> problems{};
    QStringList notices{};
    bool isIncomplete = false;
    QString refusal{}; ///< The usage or the set-up was wrong.
};

/// `hasSucceeded` says that the script has ended, and well.
GpuFindings gpuFindings(const gpu::Log& log, const GpuQuestion& question, bool hasSucceeded);

} // namespace tilescope
