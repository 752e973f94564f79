#pragma once

#include "analysis/snapshot/snapshot.h"

#include <QAbstractListModel>

namespace tilescope {

/// A document's diagnostics, errors first, each followed by its related lines.
class ProblemsModel : public QAbstractListModel {
    Q_OBJECT

public:
    using QAbstractListModel::QAbstractListModel;

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);
    /// For the row of a related line, the problem that it belongs to.
    const Diagnostic& problem(int row) const { return m_problems[m_rows[row].problem]; }
    const Location& location(int row) const { return m_rows[row].location; }
    /// Only for a place in the document itself.
    int offset(int row) const { return m_rows[row].offset; }

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

private:
    struct Row {
        size_t problem = 0;
        Location location;
        int offset = 0;
        bool isRelated = false;
    };

    std::vector<Diagnostic> m_problems;
    std::vector<Row> m_rows;
    QStringList m_texts;
};

} // namespace tilescope
