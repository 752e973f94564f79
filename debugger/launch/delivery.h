#pragma once

#include "debugger/launch/launch.h"

namespace tilescope {

/// What `prepareLaunch` takes besides the settings.
struct LaunchOrder {
    QString reports;
    bool isPlain = false;
    QString terminal{};
    QStringList ownFolders{}; ///< Others of Tilescope's that the host needs.
};

/// `prepareLaunch` for settings that name a host: it connects, and sends the project and the launcher. `then` is called
/// from the event loop, unless `owner` goes first.
void deliverLaunch(const LaunchSettings& settings, const LaunchOrder& order, QObject* owner,
                   const std::function<void(const PreparedLaunch&)>& then);

/// On any host, for a command that has nothing else to do meanwhile.
PreparedLaunch awaitLaunch(const LaunchSettings& settings, const LaunchOrder& order);

} // namespace tilescope
