#pragma once

#include "widgets/project/kernels_model.h"
#include "widgets/style/notices.h"

#include <QSortFilterProxyModel>

class QTreeView;

namespace tilescope {

/// Every kernel of the project, to sort and to filter.
class KernelsPane : public QFrame {
    Q_OBJECT

public:
    explicit KernelsPane(QWidget* parent = nullptr);

    void setFiles(const QString& root, const QMap<QString, FileSummary>& files, bool isBusy);
    /// For what keeps the kernels from being compiled.
    Notice& banner() const { return *m_banner; }

signals:
    void placeChosen(const tilescope::Location& location);

private:
    KernelsModel m_model;
    QSortFilterProxyModel m_sorted;
    Notice* m_banner;
    QLabel* m_status;
    QTreeView* m_table;
};

} // namespace tilescope
