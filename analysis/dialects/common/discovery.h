#pragma once

#include "analysis/model/dialect.h"

#include <functional>

namespace tilescope {

using PathTest = std::function<bool(const QString& importedPath)>;

/// The decorator of `statement` that resolves to such a path; null if there is none.
Node decoratorWhere(const PythonFile& file, Node statement, const PathTest& matches);

/// Each function with such a decorator, at any depth, with its parameters and those of the functions around it.
std::vector<KernelDefinition> findDecorated(const PythonFile& file, const Dialect& dialect, const PathTest& matches);

/// The decorated statement that a definition was made from.
Node statementOf(const PythonFile& file, const KernelDefinition& kernel);

/// The names that a function's body calls, as in `name(...)` or `self.name(...)`.
NameSet calleesOf(Node function);

/// Adds it unless the kernel has a parameter of that name.
void offerParameter(KernelDefinition& kernel, const QString& name, Parameter::Role role);

} // namespace tilescope
