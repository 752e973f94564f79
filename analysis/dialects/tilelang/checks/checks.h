#pragma once

#include "analysis/checks/regions.h"
#include "analysis/target/target.h"

// A check reports only what it can prove: a false alarm costs more than a miss. docs/diagnostics.md has the rules.

namespace tilescope::tilelang {

/// All that can be said of a launch as it is written, its budget aside.
void checkOperations(const Program& program, const Target& target, Findings& findings);
/// For a launch whose layouts have been inferred.
void checkThreads(const Program& laidOut, const Program& traced, Findings& findings);
/// With `launch` null, or not yet lowered, by lower bounds; else by the compiler's figures.
void checkBudget(const Program& program, const Target& target, const CompiledLaunch* launch,
                 const std::vector<CompiledBuffer>& buffers, Findings& findings);
void checkLoweredWaits(const Program& lowered, Findings& findings);
/// Tells a layout failure in elements and threads.
void explainFailure(const Compiled& compiled, const Target& target, Findings& findings);

void checkGemms(const Program& program, const Target& target, Findings& findings);
void checkUnwritten(const Program& program, Findings& findings);
void checkPadding(const Program& program, Findings& findings);
void checkPipelines(const Program& program, const Target& target, Findings& findings);
void checkWaits(const Program& program, Findings& findings);
void checkFragmentIndices(const Program& program, Findings& findings);
void checkFragmentOwners(const Program& laidOut, Findings& findings);
void checkRaces(const Program& laidOut, const Program& traced, Findings& findings);

/// Positions in Program::Operation::arguments.
namespace gemmArgument {
inline constexpr int transposeA = 3;
inline constexpr int transposeB = 4;
inline constexpr int policy = 8;
inline constexpr int clear = 9;
} // namespace gemmArgument
namespace reduceArgument {
inline constexpr int kind = 2;
inline constexpr int axis = 3;
inline constexpr int clear = 4;
} // namespace reduceArgument

bool isGemm(const Program::Operation& operation);
/// A copy of a tile from global to shared memory.
bool isLoad(const Program& program, const Program::Operation& operation);
/// The axis of a reduction's input that it runs along; -1 if that is not known.
int reducedAxis(const Program::Operation& reduction);
/// 0 for what is no NVIDIA target, else 80 for sm_80.
int smVersion(const Target& target);

/// The operands of a gemm, with the axes of each that are its M, N and K.
struct Gemm {
    const Program::Access* a;
    const Program::Access* b;
    const Program::Access* c;
    int mOfA, kOfA, kOfB, nOfB, mOfC, nOfC;

    static std::optional<Gemm> of(const Program::Operation& operation);
};

} // namespace tilescope::tilelang
