#pragma once

#include <QByteArray>

namespace tilescope {

/// The simulator's shared library. Like the probe, it travels inside the program and is written out for a run.
QByteArray simulatorLibrary();

} // namespace tilescope
