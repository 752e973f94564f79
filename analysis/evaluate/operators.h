#pragma once

#include "analysis/evaluate/value.h"

namespace tilescope {

class Evaluator;

/// Python's operators on known values. Anything else, an overflow or a division by zero included,
/// gives an unknown value that spells the expression out.
Value applyBinary(Evaluator& evaluator, std::string_view op, const Value& left, const Value& right);
Value applyUnary(std::string_view op, const Value& operand);
Value applyComparison(std::string_view op, const Value& left, const Value& right);
Value unknownBinary(std::string_view op, const Value& left, const Value& right);

} // namespace tilescope
