#pragma once

#include "analysis/evaluate/evaluator.h"

namespace tilescope {

/// What scripts take their sizes from: argparse (as if run with no options), functools.partial,
/// SimpleNamespace and dataclasses, the shapes and dtypes of PyTorch tensors, and the kernel languages' host helpers.
std::optional<Value> callLibrary(Evaluator& evaluator, const Call& call);
std::optional<Value> callLibraryMethod(Evaluator& evaluator, const Value& receiver, const QString& name,
                                       const Call& call);

/// Gives a class of the user's the members that it gets from a library's base class.
void inheritFromLibrary(Evaluator& evaluator, Record& type, const QString& base);

// tensors.cpp
std::optional<Value> callTorch(Evaluator& evaluator, const QString& name, const Call& call);
std::optional<Value> callTensorMethod(Evaluator& evaluator, Tensor& tensor, const QString& name, const Call& call);

} // namespace tilescope
