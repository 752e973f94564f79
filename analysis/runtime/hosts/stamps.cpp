#include "analysis/runtime/hosts/stamps.h"

#include <QCryptographicHash>
#include <QFile>

#include <mutex>
#include <sys/stat.h>

namespace tilescope {
namespace {

constexpr QLatin1String hostMark("host:");

struct SaidByHosts {
    std::mutex mutex;
    QHash<QString, QString> stamps;
};

SaidByHosts& saidByHosts()
{
    static SaidByHosts said;
    return said;
}

QString lastSaidOf(const QString& name)
{
    const std::scoped_lock lock(saidByHosts().mutex);
    const QHash<QString, QString>& stamps = saidByHosts().stamps;
    // A host that has spoken at all has named every variable that it has.
    const QString variables = name.section('/', 0, 0) + "/$/";
    return stamps.value(name, name.startsWith(variables) && stamps.contains(variables) ? "absent" : "unknown");
}

} // namespace

HostStamps::HostStamps(const QString& key)
    : m_prefix(hostMark + QCryptographicHash::hash(key.toUtf8(), QCryptographicHash::Sha256).toHex().left(12))
{
}

void HostStamps::reset(const QHash<QString, QString>& variables) const
{
    const std::scoped_lock lock(saidByHosts().mutex);
    saidByHosts().stamps.removeIf([this](const auto& entry) { return entry.key().startsWith(m_prefix); });
    for (const auto& [name, stamp] : variables.asKeyValueRange())
        saidByHosts().stamps.insert(nameOfVariable(name), stamp);
}

void HostStamps::update(const QHash<QString, QString>& files) const
{
    const std::scoped_lock lock(saidByHosts().mutex);
    for (const auto& [path, stamp] : files.asKeyValueRange())
        saidByHosts().stamps.insert(nameOfFile(path), stamp);
}

QHash<QString, QString> HostStamps::addUnknown(QHash<QString, QString> files) const
{
    {
        const std::scoped_lock lock(saidByHosts().mutex);
        files.removeIf([this](const auto& file) { return saidByHosts().stamps.contains(nameOfFile(file.key())); });
    }
    update(files);
    return files;
}

QString stampOf(const QString& path)
{
    if (path.startsWith(hostMark))
        return lastSaidOf(path);
    const auto nanoseconds = [](const timespec& time) {
        return QString::number(qint64{time.tv_sec} * 1'000'000'000 + time.tv_nsec);
    };
    const QByteArray name = QFile::encodeName(path);
    struct stat status {};
    if (lstat(name.constData(), &status) != 0)
        return "absent";
    QString link;
    if (S_ISLNK(status.st_mode)) {
        link = QString::number(status.st_ino) + ':' + nanoseconds(status.st_ctim) + '>';
        if (stat(name.constData(), &status) != 0)
            return link + "absent";
    }
    if (S_ISDIR(status.st_mode) && !path.endsWith("/."))
        return link + "folder";
    return link + QString::number(status.st_size) + ':' + nanoseconds(status.st_mtim) + ':'
           + nanoseconds(status.st_ctim);
}

} // namespace tilescope
