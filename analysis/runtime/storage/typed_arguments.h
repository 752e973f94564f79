#pragma once

#include "analysis/snapshot/options.h"

namespace tilescope {

/// The values that the user has typed for a file's kernels, by kernel. docs/files.md has the format.
QHash<QString, KernelOptions> typedArguments(const QString& file);
/// Empty code takes one away. Returns why, if they could not be stored.
QString storeTypedArguments(const QString& file, const QString& kernel, const QMap<QString, QString>& values);

} // namespace tilescope
