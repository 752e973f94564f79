#pragma once

#include "analysis/project/index.h"
#include "analysis/snapshot/snapshot.h"
#include "debugger/launch/launch.h"

namespace tilescope {

/// Reads `0,4-7`. Empty if it is no such list, and an empty text stands for all blocks.
std::optional<BlockRanges> parseBlocks(const QString& text);

/// Adds the project's variables, the folders of its modules, and the codes that it ignores.
void addProject(LaunchSettings& settings, const Project& project);

/// For a simulated run from an editor, with the host, the interpreter and the target that the document is shown with.
LaunchSettings simulatedWith(LaunchSettings settings, const Snapshot& snapshot);

/// The one that `check` would take for the script's first kernel. It reads the script, which may be none.
Target simulatedTarget(const QString& script, const Project& project);

/// Whether a debugged run goes there if nobody has chosen: there is no GPU, and nothing in it asks for gdb.
/// A host must be ready.
bool suitsSimulator(const LaunchSettings& settings);

/// What is run, and for which GPU, to head its output.
QString describeSimulation(const LaunchSettings& settings);

/// Those settings, but for pytest on one test of a file, from the root of its project.
LaunchSettings runningTest(LaunchSettings settings, const QString& file, const QString& test);

/// pytest on the nearest tests that reach the kernel. Empty if the index knows of none.
std::optional<LaunchSettings> testsReaching(const ProjectIndex& index, const QString& file,
                                            const KernelDefinition& kernel);

} // namespace tilescope
