#pragma once

#include "analysis/model/dialect.h"

namespace tilescope::tilelang {

const Dialect& dialect();

/// `gemm` for `tilelang.language.gemm`, whichever backend's module it is taken from; else empty.
QString languageName(const QString& path);
bool isJit(const QString& path);
MemoryScope scopeOf(const QString& storageScope);

// discovery.cpp
std::vector<KernelDefinition> findDefinitions(const PythonFile& file);

// tracer.cpp
KernelFacts trace(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments);

// stages.cpp
void readStage(Stage stage, const QJsonObject& event, Compiled& compiled);

// instructions.cpp
/// Names what one statement became, from the intrinsics and memory accesses that lowering left of it.
QString describeInstructions(const QJsonObject& lowered);

} // namespace tilescope::tilelang
