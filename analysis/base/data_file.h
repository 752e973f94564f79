#pragma once

#include <QJsonArray>
#include <QJsonObject>

namespace tilescope {

/// One of the tables in resources/data, which are compiled into the program.
QJsonObject readDataFile(const QString& name);

QStringList toStringList(const QJsonValue& array);

template<typename Read>
auto readEach(const QJsonValue& array, Read read)
{
    std::vector<decltype(read(QJsonValue()))> items;
    for (const QJsonValue item : array.toArray())
        items.push_back(read(item));
    return items;
}

} // namespace tilescope
