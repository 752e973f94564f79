#pragma once

#include "app/cli/command_line.h"

namespace tilescope {

/// The machine that `--on` names.
struct Machine {
    bool hasGpu = false;
    QString error{}; ///< Why it cannot be used.
};

/// Has `settings` run there. It waits until it knows of the GPU, unless that is not `wantsGpu`.
Machine chooseMachine(const CommandLine& commandLine, const Project& project, bool wantsGpu, LaunchSettings& settings);

} // namespace tilescope
