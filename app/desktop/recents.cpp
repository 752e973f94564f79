#include "app/desktop/recents.h"

#include "analysis/runtime/storage/storage.h"

#include <QFileInfo>

namespace tilescope {
namespace {

constexpr qsizetype mostRecents = 12;

QString recentsKey(Recent sort)
{
    return sort == Recent::Files ? "recent/files" : "recent/projects";
}

} // namespace

QStringList recents(Recent sort)
{
    QStringList paths = Settings().value(recentsKey(sort)).toStringList();
    paths.removeIf([](const QString& path) { return !QFileInfo::exists(path); });
    return paths;
}

void addRecent(Recent sort, const QString& path)
{
    // A drive that is not mounted today keeps its entries.
    QStringList paths = Settings().value(recentsKey(sort)).toStringList();
    if (paths.value(0) == path)
        return;
    paths.removeAll(path);
    paths.prepend(path);
    Settings::store({{recentsKey(sort), paths.mid(0, mostRecents)}}); // not worth a complaint
}

} // namespace tilescope
