#pragma once

#include "debugger/simulator/machine/program.h"

namespace tilescope::simulator {

/// For a function that the driver provides; null for any other. The instruction's options are to be the local
/// addresses of the call's arguments.
Handler systemCall(std::string_view name);
void trap(Warp& warp, const Instruction& instruction, Mask lanes);

} // namespace tilescope::simulator
