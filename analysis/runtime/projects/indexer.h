#pragma once

#include "analysis/project/index.h"
#include "analysis/runtime/jobs/task.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace tilescope {

using ProjectIndexPtr = std::shared_ptr<const ProjectIndex>;

/// An index with what it was read from.
struct IndexedFiles {
    ProjectIndexPtr index;
    QHash<QString, QString> stamps{};
    QStringList folders{};
};

/// Reads on every core, and only what differs from `before`. `unsaved` texts stand in for their files.
IndexedFiles indexProject(const ProjectPtr& project, const QMap<QString, QString>& unsaved = {},
                          const IndexedFiles& before = {}, const std::stop_token& stop = {});

/// Keeps one project's index current, in the background.
class Indexer : public QObject {
    Q_OBJECT

public:
    Indexer(ProjectPtr project, bool watches);

    /// Null until the first has been built.
    const ProjectIndexPtr& index() const { return m_files.index; }
    bool isBusy() const { return m_task.isRunning() || m_pause.isActive(); }
    /// Looks at the files again, once they have been left alone for `delay`.
    void refresh(const QMap<QString, QString>& unsaved, std::chrono::milliseconds delay);

signals:
    void refreshed();

private:
    void build();
    void watch();

    ProjectPtr m_project;
    bool m_watches;
    QMap<QString, QString> m_unsaved;
    IndexedFiles m_files;
    Task m_task;
    QTimer m_pause;
    QFileSystemWatcher m_watcher;
};

} // namespace tilescope
