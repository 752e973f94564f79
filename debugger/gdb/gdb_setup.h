#pragma once

#include "debugger/launch/launch.h"

namespace tilescope {

/// Writes the gdb script for TVM's objects to where a .gdbinit can name it, unless it is there as it should be.
struct GdbScript {
    QString path;
    QString error;
};
GdbScript installGdbScript();

/// As gdb reads a pattern: the libraries whose symbols a hybrid run reads.
QString libraryPattern(const LaunchSettings& settings);
/// gdb commands for every session.
QStringList commonGdbSettings(const LaunchSettings& settings);

} // namespace tilescope
