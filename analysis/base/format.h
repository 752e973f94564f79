#pragma once

#include "analysis/base/shape.h"

namespace tilescope {

/// `512 B`, `8 KiB`, `1.5 MiB`: rounded to three figures.
QString formatBytes(qint64 bytes);
/// `294,912`
QString formatCount(qint64 count);
/// `1 element`, `4,096 elements`
QString formatElements(qint64 count);
/// `f16[128, 32]`
QString formatType(const QString& dtype, const Shape& shape);
/// `8x8`, or `ceildiv(M, 64) x 8` where a size is a name.
QString formatExtents(const Shape& extents);
/// The same for a grid or a block, without trailing axes of one.
QString formatAxes(Shape axes);

} // namespace tilescope
