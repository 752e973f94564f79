#pragma once

#include "analysis/evaluate/evaluator.h"

namespace tilescope {

bool isBuiltin(const QString& name);

/// Python's builtins and the pure functions of its standard library, where the arguments are known.
std::optional<Value> callBuiltin(Evaluator& evaluator, const Call& call);

/// The methods of lists, dicts, strings and numbers, and a tensor's `size` and `dim`.
std::optional<Value> callBuiltinMethod(Evaluator& evaluator, const Value& receiver, const QString& name,
                                       const Call& call);

/// The smallest or largest of known numbers.
std::optional<Value> extreme(const std::vector<Value>& values, bool largest);

} // namespace tilescope
