#include "analysis/model/data_file.h"

#include <QFile>
#include <QJsonDocument>

namespace tilescope {

QJsonObject readDataFile(const QString& name)
{
    QFile file(":/tilescope/data/" + name + ".json");
    if (!file.open(QIODevice::ReadOnly))
        qFatal("%s is missing from the build", qPrintable(file.fileName()));
    return QJsonDocument::fromJson(file.readAll()).object();
}

QStringList toStringList(const QJsonValue& array)
{
    return array.toVariant().toStringList();
}

Shape readShape(const QJsonValue& value)
{
    return readEach(value, [](const QJsonValue& size) {
        return size.isString() ? Size{std::nullopt, size.toString()} : Size::of(size.toInteger());
    });
}

} // namespace tilescope
