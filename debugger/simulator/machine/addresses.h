#pragma once

#include "debugger/simulator/machine/program.h"

#include <optional>

namespace tilescope::simulator {

/// Which pointer parameters a write's address may come from. What is only read cannot race, and is not watched.
std::vector<bool> parametersWrittenThrough(const Kernel& kernel, const std::vector<bool>& isPointer);

/// The line of the 32-bit arithmetic that has wrapped on its way to this lane's address or guard, if any. It goes
/// back through the values that the registers still hold, so it costs nothing until an access has gone astray.
std::optional<uint32_t> wrapBehind(const Warp& warp, const Instruction& access, int lane);

} // namespace tilescope::simulator
