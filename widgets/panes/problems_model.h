#pragma once

#include "analysis/ide/file_summary.h"

#include <QAbstractListModel>

namespace tilescope {

/// Diagnostics, errors first, each followed by its related lines.
class ProblemsModel : public QAbstractListModel {
    Q_OBJECT

public:
    using QAbstractListModel::QAbstractListModel;

    /// Those of `document` are named by their line alone.
    void setProblems(std::vector<FileSummary::Problem> problems, const QString& document);
    /// For the row of a related line, the problem that it belongs to.
    const FileSummary::Problem& problem(int row) const { return m_problems[m_rows[row].problem]; }
    const Location& location(int row) const { return m_rows[row].location; }
    /// -1 for a place outside the document.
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

    std::vector<FileSummary::Problem> m_problems;
    std::vector<Row> m_rows;
    QStringList m_texts;
};

} // namespace tilescope
