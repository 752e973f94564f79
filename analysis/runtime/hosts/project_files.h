#pragma once

#include <QObject>

#include <functional>

namespace tilescope {

/// The files of a project that git does not ignore, with those of its submodules; some may have been deleted. Outside
/// a repository, hidden ones are left out too. `then` is called from the event loop, unless `owner` goes first.
void listProject(const QString& root, QObject* owner,
                 const std::function<void(const QStringList& files, const QString& error)>& then);

/// For a folder that is no project, and may hold anything: only source files, and `most` at most. It reads the disk.
QStringList listSources(const QString& folder, qsizetype most);

} // namespace tilescope
