#pragma once

#include "debugger/simulator/machine/program.h"

namespace tilescope::simulator {

/// What ptxas makes of an access, where that changes its cost.
struct MachineAccess {
    uint8_t bytes = 0;        ///< If not 0, it is widened to the aligned run of that many, for its neighbours too.
    bool isGone = false;      ///< An earlier one does its work, or it reads the constant cache.
    bool countsLanes = false; ///< An atomic that adds 1 and returns nothing, so lanes of one word go together.
};

/// For each instruction. ptxas merges a thread's neighbouring accesses to shared memory where it can prove their
/// alignment. Asking it would cost each run a second for each kernel, and need a disassembler, so these are its rules
/// as small kernels show them.
std::vector<MachineAccess> machineAccessesOf(const Kernel& kernel);

} // namespace tilescope::simulator
