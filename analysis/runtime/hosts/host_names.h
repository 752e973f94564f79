#pragma once

#include "analysis/project/project.h"

namespace tilescope {

/// The user's own tilescope.toml.
QString ownHostsFile();
/// The user's own, and then the project's, which may be null.
QStringList hostNames(const Project* project);

/// What `--on` or a setting has named. Empty for this machine: no name, `simulator` or `gpu`.
std::optional<HostSpec> namedHost(const QString& place, const QString& python = {});
/// Fills in its command, and its Python if it has none; or else its error. The user's own hosts come first, so that
/// no project can change what a familiar name runs.
std::optional<HostSpec> resolveHost(const std::optional<HostSpec>& named, const Project* project);

} // namespace tilescope
