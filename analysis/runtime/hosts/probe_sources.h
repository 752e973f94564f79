#pragma once

#include <QString>

namespace tilescope {

/// The sources of probe/, which are compiled into the program, as the JSON that its bootstrap reads.
const QByteArray& probeSources();
/// For `python -c`.
QString probeBootstrap();

} // namespace tilescope
