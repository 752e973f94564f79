#pragma once

#include "analysis/ide/file_summary.h"

#include <QAbstractTableModel>

namespace tilescope {

/// A row for each kernel of a project.
class KernelsModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Name, File, State, Registers, Spills, Shared, Problems, ColumnCount };
    static constexpr int sortRole = Qt::UserRole;

    using QAbstractTableModel::QAbstractTableModel;

    void setFiles(const QString& root, const QMap<QString, FileSummary>& files);
    Location location(int row) const { return {m_rows[row].path, m_rows[row].kernel.line}; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Row {
        QString path;
        FileSummary::Kernel kernel;
    };

    QString textOf(const Row& row, int column) const;

    QString m_root;
    std::vector<Row> m_rows;
};

/// `40 of 48 kernels compiled, 5 to go`
QString describeSurvey(const QMap<QString, FileSummary>& files);

} // namespace tilescope
