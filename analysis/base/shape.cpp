#include "analysis/base/shape.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/dtype.h"

namespace tilescope {

std::optional<qint64> elementCount(const Shape& shape)
{
    std::optional<qint64> count = 1;
    for (const Size& size : shape)
        count = count && size.value >= 0 ? checkedArithmetic("*", *count, *size.value) : std::nullopt;
    return count;
}

std::optional<qint64> byteCount(const Shape& shape, const QString& dtype)
{
    const auto count = elementCount(shape);
    const auto bits = dtypeBits(dtype);
    const auto total = count && bits ? checkedArithmetic("*", *count, *bits) : std::nullopt;
    return total ? std::optional(ceilDiv(*total, 8)) : std::nullopt;
}

Shape threeAxes(Shape axes)
{
    axes.resize(3, Size::of(1));
    return axes;
}

} // namespace tilescope
