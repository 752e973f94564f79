#pragma once

#include "debugger/engine/values.h"

namespace tilescope {

/// Takes gdb's `{a = 1, b = {2, 3}}` apart. Where the type is a 16-bit or 8-bit float, its storage becomes a number.
Variable readVariable(const QString& name, const QString& type, const QString& printed);

/// The bytes of an array of 32-bit words as gdb prints it; empty if it is something else.
QByteArray readWords(const QString& printed);

} // namespace tilescope
