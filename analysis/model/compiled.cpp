#include "analysis/model/compiled.h"

#include <QFileInfo>

namespace tilescope {

QString describeRefusal(const QString& message, const Site& site, const QString& document)
{
    if (site.empty() || site.back().file == document)
        return message;
    return QStringLiteral("%1:%2: %3")
        .arg(QFileInfo(site.back().file).fileName(), QString::number(site.back().line), message);
}

} // namespace tilescope
