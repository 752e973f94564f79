#pragma once

#include "analysis/model/dialect.h"

namespace tilescope::cutile {

/// The dtypes that cuTile's arrays may have.
const QStringList& arrayDtypes();

/// The `<typecheck>` block that opens a kernel's docstring, with one argument on each line. Empty if there is none.
std::optional<ArgumentBlock> readTypecheckBlock(const KernelDefinition& kernel);

} // namespace tilescope::cutile
