#pragma once

#include <QStringList>

namespace tilescope {

/// The folders whose code may run without being named each time. Trust covers a folder's subfolders.
QStringList trustedFolders();
bool isTrusted(const QString& path);
/// Links are followed, so a link in one of the folders does not vouch for where it points.
bool isInside(const QString& path, const QStringList& folders);
/// Whether the folder has a say in where the path leads: by holding it, or any link on the way.
bool leadsThrough(const QString& path, const QString& folder);
/// Returns why, if the change could not be stored.
QString setTrusted(const QString& folder, bool trusted);

} // namespace tilescope
