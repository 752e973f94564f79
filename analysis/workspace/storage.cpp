#include "analysis/workspace/storage.h"

#include <QCoreApplication>
#include <QDir>
#include <QJsonDocument>
#include <QLockFile>
#include <QSaveFile>
#include <QStandardPaths>

namespace tilescope {
namespace {

constexpr int settingsVersion = 1;

QString folderIn(QStandardPaths::StandardLocation location)
{
    return QStandardPaths::writableLocation(location) + "/tilescope";
}

QJsonObject readObject(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QJsonDocument::fromJson(file.readAll()).object() : QJsonObject();
}

} // namespace

QString configFolder()
{
    return folderIn(QStandardPaths::GenericConfigLocation);
}

QString dataFolder()
{
    return folderIn(QStandardPaths::GenericDataLocation);
}

QString cacheFolder()
{
    return folderIn(QStandardPaths::GenericCacheLocation);
}

Settings::Settings() : QSettings(configFolder() + "/settings.ini", QSettings::IniFormat) {}

void Settings::store(const QString& key, const QVariant& value)
{
    if (!contains("version"))
        setValue("version", settingsVersion);
    setValue(key, value);
}

QJsonObject StoredJson::read() const
{
    const QJsonObject object = readObject(m_path);
    return object["version"].toInt() == m_version ? object : QJsonObject();
}

QString StoredJson::update(const std::function<void(QJsonObject&)>& change) const
{
    const auto refuse = [this](const QString& reason) {
        return QCoreApplication::translate("StoredJson", "Cannot write %1: %2").arg(m_path, reason);
    };
    QDir().mkpath(QFileInfo(m_path).path());
    QLockFile lock(m_path + ".lock");
    if (!lock.tryLock(std::chrono::seconds(2)))
        return refuse(
            QCoreApplication::translate("StoredJson", "its folder is read-only, or another Tilescope holds it"));

    QJsonObject object = readObject(m_path);
    const int version = object.value("version").toInt();
    if (version > m_version)
        return refuse(QCoreApplication::translate("StoredJson", "a later Tilescope wrote it"));
    if (version != m_version && QFile::exists(m_path)) {
        QFile::remove(m_path + ".damaged");
        QFile::copy(m_path, m_path + ".damaged");
        object = {};
    }
    object["version"] = m_version;
    change(object);

    QSaveFile file(m_path);
    return file.open(QIODevice::WriteOnly) && file.write(QJsonDocument(object).toJson()) > 0 && file.commit()
               ? QString()
               : refuse(file.errorString());
}

} // namespace tilescope
