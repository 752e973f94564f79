#pragma once

#include <QHash>
#include <QString>

#include <vector>

namespace tilescope {

/// One name that a compiler offers.
struct ApiEntry {
    QString name;
    QString signature;
    QString summary;
    bool isDtype = false;
    QString file{};       ///< Where the installed compiler defines it, if that is known,
    QString definition{}; ///< and under which name.
};

/// What the compilers of one environment offer, by module. Each signature is only the parameters.
using InstalledApi = QHash<QString, std::vector<ApiEntry>>;

} // namespace tilescope
