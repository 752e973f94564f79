#include "analysis/runtime/hosts/probe_sources.h"

#include <QDirIterator>
#include <QJsonDocument>
#include <QJsonObject>

namespace tilescope {
namespace {

constexpr auto probeRoot = ":/tilescope/probe";

QString readSource(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

} // namespace

const QByteArray& probeSources()
{
    static const QByteArray json = [] {
        QJsonObject sources;
        for (QDirIterator files(probeRoot, {"*.py"}, QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
            const QString path = files.next();
            sources.insert(QDir(probeRoot).relativeFilePath(path), readSource(path));
        }
        return QJsonDocument(sources).toJson(QJsonDocument::Compact);
    }();
    return json;
}

QString probeBootstrap()
{
    return readSource(QString(probeRoot) + "/bootstrap.py");
}

} // namespace tilescope
