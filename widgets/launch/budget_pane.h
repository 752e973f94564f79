#pragma once

#include "analysis/ide/budget.h"

#include <QWidget>

class QStackedWidget;
class QTreeWidget;

namespace tilescope {

class Notice;
class Selection;

/// Shared memory drawn to scale against the target's limit: a band for each buffer, cut into its stages.
class SharedBar : public QWidget {
    Q_OBJECT

public:
    explicit SharedBar(QWidget* parent = nullptr);

    void setBudget(const Budget& budget);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Budget m_budget;
};

/// What each of the selected kernel's launches takes of an SM.
class BudgetPane : public QWidget {
    Q_OBJECT

public:
    explicit BudgetPane(Selection& selection, QWidget* parent = nullptr);

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);

private:
    void showBar();

    std::vector<Budget> m_budgets;
    QList<QStringList> m_rows;
    QStackedWidget* m_pages;
    Notice* m_empty;
    SharedBar* m_bar;
    QTreeWidget* m_table;
};

} // namespace tilescope
