#pragma once

#include <QJsonObject>

namespace tilescope {

/// The probe's `manifest` event lists the files and environment variables that a compile read. This adds
/// what the variables hold now.
QJsonObject sealManifest(QJsonObject event);
/// The same in a fraction of the memory. Only its `imports` can still be read directly.
QJsonObject packManifest(const QJsonObject& manifest);
/// Whether all of those are still as they were.
bool isCurrent(const QJsonObject& manifest);

/// The variables that the compilers and the interpreter go by, whether or not Python is seen to read them.
QByteArray compilerEnvironment();

} // namespace tilescope
