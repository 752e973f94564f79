#pragma once

#include <QJsonObject>
#include <QSettings>

#include <functional>

namespace tilescope {

/// Tilescope's folders under XDG_CONFIG_HOME, XDG_DATA_HOME and XDG_CACHE_HOME.
QString configFolder();
QString dataFolder();
QString cacheFolder();

/// settings.ini. docs/files.md lists its keys.
class Settings : public QSettings {
public:
    Settings();
    ~Settings() override = default;

    /// Like setValue, and marks the file with its format's version.
    void store(const QString& key, const QVariant& value);
};

/// A JSON object with a "version" key, kept on the user's behalf.
class StoredJson {
public:
    StoredJson(QString path, int version) : m_path(std::move(path)), m_version(version) {}

    /// Empty if the file is absent, damaged, or from a later format.
    QJsonObject read() const;
    /// Changes it under a lock and in one step; returns why, if it could not. A damaged file is set aside
    /// as NAME.damaged, and one in a later format is left alone.
    QString update(const std::function<void(QJsonObject&)>& change) const;

private:
    QString m_path;
    int m_version;
};

} // namespace tilescope
