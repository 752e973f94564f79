#pragma once

#include <QStringList>

namespace tilescope {

/// The folders whose code may run without being named each time. Trust covers a folder's subfolders.
QStringList trustedFolders();
/// Links are followed, so a link in a trusted folder does not vouch for where it points.
bool isTrusted(const QString& path);
/// Returns why, if the change could not be stored.
QString setTrusted(const QString& folder, bool trusted);

} // namespace tilescope
