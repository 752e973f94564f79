#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

/// Gives the role `Unused` to the parameters of the functions around a kernel that have no bearing on it. They may be
/// anything, a token too, so they are never asked for or recorded.
void markUnusedParameters(KernelDefinition& kernel);

/// Those whose values a dry run must not store: the unused ones, and what a function around the kernel takes as `*args`
/// or `**kwargs`.
QStringList unrecordedParameters(const KernelDefinition& kernel);

} // namespace tilescope
