#include "analysis/base/arithmetic.h"

#include <limits>

namespace tilescope {

std::optional<qint64> checkedArithmetic(std::string_view op, qint64 left, qint64 right)
{
    qint64 result = 0;
    const auto unless = [&result](bool overflowed) { return overflowed ? std::nullopt : std::optional(result); };
    if (op == "+")
        return unless(__builtin_add_overflow(left, right, &result));
    if (op == "-")
        return unless(__builtin_sub_overflow(left, right, &result));
    if (op == "*")
        return unless(__builtin_mul_overflow(left, right, &result));
    if (op == "&" || op == "|" || op == "^")
        return op == "&" ? left & right : op == "|" ? left | right : left ^ right;
    if ((op == "<<" || op == ">>") && right >= 0 && right < 63)
        return op == ">>" ? left >> right : checkedArithmetic("*", left, qint64{1} << right);
    if ((op == "//" || op == "%") && right != 0 && left != std::numeric_limits<qint64>::min()) {
        const bool roundedUp = left % right != 0 && (left < 0) != (right < 0);
        return op == "//" ? left / right - (roundedUp ? 1 : 0) : left % right + (roundedUp ? right : 0);
    }
    return std::nullopt;
}

} // namespace tilescope
