#pragma once

#include <QJsonObject>

namespace tilescope {

/// One of the tables in resources/data, which are compiled into the program.
QJsonObject readDataFile(const QString& name);

QStringList toStringList(const QJsonValue& array);

} // namespace tilescope
