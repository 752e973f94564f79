#pragma once

#include "app/cli/commands.h"

namespace tilescope {

/// The machine that `--on` names.
struct Machine {
    bool hasGpu = false;
    QString error{}; ///< Why it cannot be used.
};

/// Has `settings` run there. It waits until it knows of the GPU, unless that is not `wantsGpu`.
Machine chooseMachine(const CommandLine& commandLine, const Project& project, bool wantsGpu, LaunchSettings& settings);

/// This machine's. It waits until that is known.
std::optional<Target> localGpu();

/// As `--on` names it, with the Python that `--python` names there. Empty for this machine.
std::optional<HostSpec> namedHost(const CommandLine& commandLine);
/// Connects, and sends the projects of those files. Returns why, if it could not.
QString reachHost(const HostSpec& spec, const QStringList& files = {});

} // namespace tilescope
