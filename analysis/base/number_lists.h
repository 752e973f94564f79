#pragma once

#include "analysis/base/shape.h"

#include <QJsonArray>

#include <span>

namespace tilescope {

inline Shape shapeOfSizes(std::span<const qint64> sizes)
{
    Shape shape;
    std::ranges::transform(sizes, std::back_inserter(shape), Size::of);
    return shape;
}

inline QJsonArray numbersToJson(std::span<const qint64> numbers)
{
    QJsonArray array;
    std::ranges::copy(numbers, std::back_inserter(array));
    return array;
}

} // namespace tilescope
