#pragma once

#include "analysis/evaluate/evaluator.h"
#include "analysis/model/dialect.h"

namespace tilescope::tilelang {

inline constexpr qint64 defaultThreads = 128;

const Dialect& dialect();

/// `gemm` for `tilelang.language.gemm`, whichever backend's module it is taken from; else empty.
QString languageName(const QString& path);
bool isJit(const QString& path);
MemoryScope scopeOf(const QString& storageScope);
/// The members of T.GemmWarpPolicy, by their numbers.
const QStringList& warpPolicies();

// discovery.cpp
std::vector<KernelDefinition> findDefinitions(const PythonFile& file);

// tracer.cpp
KernelFacts trace(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments, const Target& target);
/// Of a loop over `(start, stop, step)`, as `range` takes them.
Value iterations(Evaluator& evaluator, const Call& call, bool takesStep);

// programs.cpp
/// Its canonical name, if it has one.
QString knownDtype(const QString& dtype);
Program readProgram(const probe::RawProgram& raw);
/// Spells out what the operations' names and arguments imply, such as that a gemm reads its accumulator.
void normalise(Program& program);
/// `stop - start`, as a number if it is the same for all values of their variables.
Formula lengthOfSlice(const QString& start, const QString& stop);

// proposals.cpp
std::optional<Proposal> propose(const PythonFile& file, const KernelDefinition& kernel, const Arguments& arguments,
                                const std::vector<Change>& changes);

// stages.cpp
void readStage(const probe::StageReached& event, Compiled& compiled);
void readFacts(const probe::Facts& facts, const Target& target, Compiled& compiled);

// instructions.cpp
/// Names what one statement became, from the intrinsics and memory accesses that lowering left of it.
QString describeInstructions(const probe::Instructions& lowered);

} // namespace tilescope::tilelang
