#pragma once

#include "analysis/runtime/storage/save_file.h"

#include <QJsonObject>
#include <QSettings>

#include <functional>

namespace tilescope {

/// Tilescope's folders under XDG_CONFIG_HOME, XDG_DATA_HOME and XDG_CACHE_HOME.
QString configFolder();
QString dataFolder();
QString cacheFolder();

/// Makes a folder, and closes the one of those three that holds it to other users.
bool makePrivateFolder(const QString& path);
/// Saves a file of Tilescope's own, making its folder. Returns why, if it could not.
[[nodiscard]] QString storeFile(const QString& path, const QByteArray& bytes, Saving saving = Saving::Private);

/// settings.ini. docs/files.md lists its keys.
class Settings : private QSettings {
public:
    Settings();
    ~Settings() override = default;

    using QSettings::fileName;
    using QSettings::value;
    /// Changes those keys under a lock and in one step; returns why, if it could not.
    static QString store(const QVariantMap& values);
};

/// A JSON object with a "version" key, kept on the user's behalf.
class StoredJson {
public:
    StoredJson(QString path, int version) : m_path(std::move(path)), m_version(version) {}

    /// Empty if the file is absent, damaged, or from a later format. An earlier one is the caller's to migrate.
    QJsonObject read() const;
    /// Changes it under a lock and in one step; returns why, if it could not. A damaged file is set aside
    /// as NAME.damaged, and one in a later format is left alone.
    QString update(const std::function<void(QJsonObject&)>& change) const;

private:
    QString m_path;
    int m_version;
};

} // namespace tilescope
