#pragma once

#include "analysis/ide/sweep_table.h"

#include <QAbstractTableModel>
#include <QSortFilterProxyModel>

namespace tilescope {

/// A row for each variant of a sweep.
class SweepModel : public QAbstractTableModel {
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// It may be null, and must last until another is set.
    void setTable(const SweepTable* table);
    /// After its rows have changed.
    void refresh();
    const SweepTable* table() const { return m_table; }
    const std::vector<SweepColumn>& columns() const { return m_columns; }
    SweepCell cellAt(int row, int column) const { return m_columns[column].cell(m_table->rows[row]); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    const SweepTable* m_table = nullptr;
    std::vector<SweepColumn> m_columns;
};

/// Sorts by figures, with the unknown ones last, and filters by words and by conditions such as `registers<200`.
class SweepFilter : public QSortFilterProxyModel {
    Q_OBJECT

public:
    explicit SweepFilter(SweepModel& model) : m_model(model) { setSourceModel(&model); }

    void setTerms(const QString& text);
    /// The first condition that names no column, or no value for it. No row meets such a one.
    QString unreadableTerm() const;
    /// Of the model, in the order that they are shown in.
    QList<int> shownRows() const;

protected:
    bool filterAcceptsRow(int row, const QModelIndex& parent) const override;
    bool lessThan(const QModelIndex& left, const QModelIndex& right) const override;

private:
    /// Empty if it cannot be read.
    std::optional<bool> holds(const QString& term, int row) const;

    SweepModel& m_model;
    QStringList m_terms;
};

} // namespace tilescope
