#include "analysis/base/data_file.h"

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

} // namespace tilescope
