#pragma once

#include <QtGlobal>

#include <optional>
#include <string_view>

namespace tilescope {

/// `+ - * // % << >> & | ^` as Python does them. Empty on overflow, division by zero, or another operator.
std::optional<qint64> checkedArithmetic(std::string_view op, qint64 left, qint64 right);

/// For a positive divisor and a value that is not negative.
constexpr qint64 ceilDiv(qint64 value, qint64 divisor)
{
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr qint64 roundUp(qint64 value, qint64 step)
{
    return ceilDiv(value, step) * step;
}

} // namespace tilescope
