#include "analysis/model/kernel.h"

#include "analysis/model/arithmetic.h"
#include "analysis/model/dtype.h"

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

QString scopeName(MemoryScope scope)
{
    switch (scope) {
    case MemoryScope::Global:
        return "global";
    case MemoryScope::Shared:
        return "shared";
    case MemoryScope::Fragment:
        return "fragment";
    case MemoryScope::Local:
        return "local";
    case MemoryScope::Barrier:
        return "barrier";
    case MemoryScope::TensorMemory:
        return "tmem";
    case MemoryScope::Tile:
        return "tile";
    case MemoryScope::Layout:
        return "layout";
    }
    return {};
}

} // namespace tilescope
