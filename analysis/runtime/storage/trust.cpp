#include "analysis/runtime/storage/trust.h"

#include "analysis/base/data_file.h"
#include "analysis/runtime/storage/storage.h"

#include <QFileInfo>
#include <QJsonArray>

namespace tilescope {
namespace {

constexpr qsizetype mostLinks = 40; // as many as Linux follows

StoredJson trustFile()
{
    return {configFolder() + "/trusted-folders.json", 1};
}

QString realPath(const QString& path)
{
    const QFileInfo info(path);
    const QFileInfo parent(info.absolutePath());
    return info.exists() ? info.canonicalFilePath()
                         : (parent.exists() ? parent.canonicalFilePath() : parent.filePath()) + '/' + info.fileName();
}

bool isInsideReal(const QString& path, const QStringList& folders)
{
    // A file runs with its own folder on Python's path, so where a link stands counts as well as its target.
    const auto isCovered = [&folders](const QString& place) {
        return std::ranges::any_of(folders, [&place](const QString& folder) {
            return (place + '/').startsWith(folder.endsWith('/') ? folder : folder + '/');
        });
    };
    const QFileInfo info(path);
    return isCovered(realPath(path)) && (info.isDir() || isCovered(realPath(info.absolutePath())));
}

} // namespace

QStringList trustedFolders()
{
    return toStringList(trustFile().read().value("folders"));
}

bool isTrusted(const QString& path)
{
    return isInsideReal(path, trustedFolders());
}

bool isInside(const QString& path, const QStringList& folders)
{
    QStringList real;
    std::ranges::transform(folders, std::back_inserter(real), realPath);
    return isInsideReal(path, real);
}

bool leadsThrough(const QString& path, const QString& folder)
{
    const QString real = realPath(folder);
    QStringList ways{QFileInfo(path).absoluteFilePath()};
    for (qsizetype way = 0; way < ways.size() && way < mostLinks; ++way) {
        for (QFileInfo place(ways[way]); !place.isRoot(); place = QFileInfo(place.path())) {
            if ((realPath(place.filePath()) + '/').startsWith(real.endsWith('/') ? real : real + '/'))
                return true;
            if (place.isSymLink())
                ways.append(place.symLinkTarget());
        }
    }
    return false;
}

QString setTrusted(const QString& folder, bool trusted)
{
    return trustFile().update([&](QJsonObject& object) {
        QStringList folders = toStringList(object.value("folders"));
        folders.removeAll(realPath(folder));
        if (trusted)
            folders.append(realPath(folder));
        object["folders"] = QJsonArray::fromStringList(folders);
    });
}

} // namespace tilescope
