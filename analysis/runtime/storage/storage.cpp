#include "analysis/runtime/storage/storage.h"

#include <QCoreApplication>
#include <QDir>
#include <QJsonDocument>
#include <QLockFile>
#include <QStandardPaths>
#include <QTemporaryDir>

namespace tilescope {
namespace {

constexpr int settingsVersion = 1;

QString folderIn(QStandardPaths::StandardLocation location)
{
    return QStandardPaths::writableLocation(location) + "/tilescope";
}

class Storage {
    Q_DECLARE_TR_FUNCTIONS(Storage)
};

QString refusal(const QString& path, const QString& reason)
{
    return Storage::tr("Cannot write %1: %2").arg(path, reason);
}

QByteArray contentOf(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// Keeps other instances from the file while `change` runs.
QString changeAlone(const QString& path, const std::function<QString()>& change)
{
    makePrivateFolder(QFileInfo(path).path());
    QLockFile lock(path + ".lock");
    if (lock.tryLock(std::chrono::seconds(2)))
        return change();
    return refusal(path, lock.error() == QLockFile::LockFailedError
                             ? Storage::tr("another Tilescope holds it")
                             : Storage::tr("its folder is read-only, or the disk is full"));
}

/// The text of an INI file with those values. QSettings writes only to files, and does not notice a full disk, so
/// what it wrote is read back.
std::optional<QByteArray> spellSettings(const QVariantMap& values)
{
    const QTemporaryDir drafts(configFolder() + "/draft-XXXXXX");
    if (!drafts.isValid())
        return std::nullopt;
    {
        QSettings draft(drafts.filePath("written"), QSettings::IniFormat);
        for (const auto& [key, value] : values.asKeyValueRange())
            draft.setValue(key, value);
    }
    QFile::rename(drafts.filePath("written"), drafts.filePath("read")); // it remembers files by name
    const QSettings read(drafts.filePath("read"), QSettings::IniFormat);
    const auto spelled = [](const QVariant& value) {
        return value.typeId() == QMetaType::QStringList ? value.toStringList().join('\n').toUtf8()
                                                        : value.toByteArray();
    };
    const bool isWhole = std::ranges::all_of(values.keys(), [&](const QString& key) {
        return read.contains(key) && spelled(read.value(key)) == spelled(values[key]);
    });
    return isWhole ? std::optional(contentOf(read.fileName())) : std::nullopt;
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

bool makePrivateFolder(const QString& path)
{
    const bool exists = QDir().mkpath(path);
    for (const QString& own : {configFolder(), dataFolder(), cacheFolder()}) {
        if ((path + '/').startsWith(own + '/'))
            QFile::setPermissions(own, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
    }
    return exists;
}

QString storeFile(const QString& path, const QByteArray& bytes, Saving saving)
{
    makePrivateFolder(QFileInfo(path).path());
    return saveFile(path, bytes, saving);
}

Settings::Settings() : QSettings(configFolder() + "/settings.ini", QSettings::IniFormat) {}

QString Settings::store(const QVariantMap& values)
{
    const QString path = Settings().fileName();
    return changeAlone(path, [&] {
        QVariantMap all{{"version", settingsVersion}};
        const Settings present;
        for (const QString& key : present.allKeys())
            all.insert(key, present.value(key));
        all.insert(values);
        const std::optional<QByteArray> text = spellSettings(all);
        const QDateTime before = QFileInfo(path).lastModified();
        QString error = text ? storeFile(path, *text) : refusal(path, Storage::tr("the disk is full"));
        // QSettings reads a file again only if its size or time has changed.
        if (QFile file(path); error.isEmpty() && QFileInfo(path).lastModified() == before && file.open(QFile::ReadOnly))
            file.setFileTime(before.addMSecs(1), QFile::FileModificationTime);
        return error;
    });
}

QJsonObject StoredJson::read() const
{
    const QJsonObject object = QJsonDocument::fromJson(contentOf(m_path)).object();
    const int version = object["version"].toInt();
    return version >= 1 && version <= m_version ? object : QJsonObject();
}

QString StoredJson::update(const std::function<void(QJsonObject&)>& change) const
{
    return changeAlone(m_path, [&] {
        const QByteArray before = contentOf(m_path);
        QJsonObject object = QJsonDocument::fromJson(before).object();
        const int version = object.value("version").toInt();
        if (version > m_version)
            return refusal(m_path, Storage::tr("a later Tilescope wrote it"));
        if (version < 1 && QFile::exists(m_path)) {
            if (QString error = storeFile(m_path + ".damaged", before); !error.isEmpty())
                return error;
            object = {};
        }
        change(object);
        object["version"] = m_version;
        return storeFile(m_path, QJsonDocument(object).toJson());
    });
}

} // namespace tilescope
