#pragma once

#include "widgets/sweep/sweep_model.h"

#include <QFrame>
#include <QTimer>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QMenu;
class QToolButton;
class QTreeView;

namespace tilescope {

class Caption;
class SweepPlot;

/// What to sweep over, and the variants as a table and a plot.
class SweepPane : public QFrame {
    Q_OBJECT

public:
    enum class Work { Compile, Simulate, Time };

    /// Each gets a button.
    explicit SweepPane(QAction* start, QAction* stop, QWidget* parent = nullptr);

    /// As the user has typed them.
    QString axes() const;
    /// Adds an axis, or gives one other values.
    void setAxis(const QString& name, const QString& values);
    bool usesConfigurations() const;
    Work work() const;
    /// Those that may share the work.
    void offerHosts(const QStringList& names);
    QStringList chosenHosts() const;

    /// It may be null, and must last until another is set.
    void setTable(const SweepTable* table);
    /// Its rows have changed. They are shown in a moment.
    void refresh();
    /// The file has changed since the table was made.
    void setOutdated(bool isOutdated);
    /// In place of the counts, until the rows change.
    void showStatus(const QString& text);
    /// Those that pass the filter, in their order.
    QList<int> shownRows() const { return m_sorted.shownRows(); }

signals:
    /// -1 for none.
    void rowChosen(int row);
    void comparisonRequested(int baseline, int row);
    void applyingRequested(int row);
    /// With no `asFile`, it is for the clipboard.
    void exportRequested(const QString& format, bool asFile);

private:
    QLayout* makeHeading(QAction* start, QAction* stop);
    QLayout* makeTools();
    QWidget* makePlot();
    QList<int> selectedRows() const;
    void showSelection();
    void showRows();
    void replot();

    SweepModel m_model;
    SweepFilter m_sorted{m_model};
    QTimer m_pause;
    bool m_isOutdated = false;
    QLineEdit* m_axes;
    QCheckBox* m_configurations;
    QComboBox* m_work;
    QToolButton* m_hosts;
    QToolButton* m_compare;
    QToolButton* m_apply;
    QToolButton* m_export;
    Caption* m_status;
    QTreeView* m_table;
    QComboBox* m_across;
    QComboBox* m_up;
    SweepPlot* m_plot;
};

} // namespace tilescope
