#pragma once

#include <QStringList>

#include <optional>

namespace tilescope {

/// `float16` for `half` or `float16`; empty for what is not a dtype.
QString canonicalDtype(const QString& name);
/// `f16` for `float16`. Anything else comes back as it is.
QString shortDtype(const QString& dtype);
/// Of one element in memory, all lanes of a vector type included.
std::optional<int> dtypeBits(const QString& dtype);
QStringList dtypeNames();
/// One sentence.
QString describeDtype(const QString& dtype);

} // namespace tilescope
