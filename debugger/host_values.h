#pragma once

#include "debugger/inspector.h"

/// The values that gdb does not take apart itself: Python's, and TVM's objects. Their parts are read on demand.
namespace tilescope::host {

void pythonLocals(Session& session, const Answer<std::vector<Variable>>& answer);
void evaluatePython(Session& session, const QString& expression, bool isStatement, const Answer<Variable>& answer);

/// Shows as TVM's objects those of `variables` that are. Each name is an expression. One with no type is only a
/// guess, and is dropped unless it is right.
void recogniseTvm(Session& session, std::vector<Variable> variables, const Answer<std::vector<Variable>>& answer);

/// Of a variable with a `handle`.
void children(Session& session, const QString& handle, const Answer<std::vector<Variable>>& answer);

} // namespace tilescope::host
