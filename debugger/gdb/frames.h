#pragma once

#include "debugger/engine/stop.h"
#include "debugger/gdb/mi.h"

namespace tilescope {

/// The thread that a record names, if it is on the GPU.
std::optional<Focus> focusIn(const QJsonObject& fields);
/// The command that moves the focus.
QString switchTo(const Focus& focus);
/// `stack` is as `-stack-list-frames` gives it.
Place placeOf(const QJsonArray& stack, const std::vector<DeviceCodePtr>& codes);
/// What Python's faulthandler prints, with its escapes for all that is not ASCII.
std::vector<StackFrame> readTraceback(const QString& text);

} // namespace tilescope
