#pragma once

#include <QStringList>

namespace tilescope {

enum class Recent { Files, Projects };

/// Those that are still there, the latest first.
QStringList recents(Recent sort);
void addRecent(Recent sort, const QString& path);

} // namespace tilescope
