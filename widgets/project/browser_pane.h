#pragma once

#include "analysis/ide/symbols.h"

#include <QTabWidget>

class QFileSystemModel;
class QTreeView;
class QTreeWidget;

namespace tilescope {

/// The open folder's files, and the outline of the present one.
class BrowserPane : public QTabWidget {
    Q_OBJECT

public:
    explicit BrowserPane(QWidget* parent = nullptr);

    void setFolder(const QString& folder);
    QString folder() const { return m_folder; }
    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);

signals:
    void fileChosen(const QString& path);
    void placeChosen(int offset);

private:
    void showOutline();

    QString m_folder;
    SnapshotPtr m_snapshot;
    QFileSystemModel* m_files;
    QTreeView* m_tree;
    QTreeWidget* m_outline;
};

} // namespace tilescope
