#pragma once

#include "analysis/workspace/snapshot.h"

#include <QAbstractListModel>

namespace tilescope {

/// A document's diagnostics, errors first.
class ProblemsModel : public QAbstractListModel {
    Q_OBJECT

public:
    using QAbstractListModel::QAbstractListModel;

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);
    const Diagnostic& problem(int row) const { return m_problems[row]; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::vector<Diagnostic> m_problems;
    QStringList m_texts;
};

} // namespace tilescope
