#pragma once

#include "analysis/ide/file_summary.h"
#include "analysis/runtime/workspace/workspace.h"

namespace tilescope {

/// Takes every kernel of a project through a workspace, a few files at a time and behind the user's own work, and
/// keeps a summary of each file. One that is open is summarised as it is edited, and the others when files are saved.
class Survey : public QObject {
    Q_OBJECT

public:
    explicit Survey(Workspace& workspace);
    ~Survey() override;

    /// The files that are not open get `options`. An empty root pauses it.
    void run(const QString& root, Options options);

    const QMap<QString, FileSummary>& files() const { return m_files; }
    bool isBusy() const;

signals:
    void progressed();

private:
    void plan();
    void proceed();
    void summarise(const QString& path);
    void closeOwn();
    bool isOwn(const QString& path) const;

    Workspace& m_workspace;
    QString m_root;
    bool m_isPaused = true;
    Options m_options;
    ProjectIndexPtr m_index; ///< The one that the last round was planned from.
    QMap<QString, FileSummary> m_files;
    QStringList m_waiting;
    QSet<QString> m_underWay;
    QSet<QString> m_changed;
    bool m_isSecondRound = false;
    QTimer m_pause;
};

} // namespace tilescope
