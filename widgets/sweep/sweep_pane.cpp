#include "widgets/sweep/sweep_pane.h"

#include "widgets/style/caption.h"
#include "widgets/style/table.h"
#include "widgets/style/theme.h"
#include "widgets/sweep/sweep_plot.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QSplitter>
#include <QToolButton>
#include <QTreeView>

namespace tilescope {
namespace {

QToolButton* textButton(const QString& text, const QString& toolTip, bool hasMenu = false)
{
    auto* button = new QToolButton;
    button->setText(text);
    button->setToolTip(toolTip);
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(hasMenu ? new QMenu(button) : nullptr);
    return button;
}

QHBoxLayout* rowOf(std::initializer_list<std::pair<QWidget*, int>> stretched)
{
    auto* row = new QHBoxLayout;
    row->setContentsMargins(6, 4, 6, 2);
    row->setSpacing(8);
    for (const auto& [widget, stretch] : stretched)
        row->addWidget(widget, stretch);
    return row;
}

} // namespace

SweepPane::SweepPane(QAction* start, QAction* stop, QWidget* parent)
    : QFrame(parent),
      m_axes(new QLineEdit),
      m_configurations(new QCheckBox(tr("Autotune configurations"))),
      m_work(new QComboBox),
      m_hosts(textButton(tr("Hosts"), tr("The hosts that share the work. With none, it is the project's"), true)),
      m_compare(textButton(tr("Compare"), tr("Compare the two variants that are selected"))),
      m_apply(textButton(tr("Apply"), tr("Write the selected variant's values into the source"))),
      m_export(textButton(tr("Export"), tr("The variants that pass the filter"), true)),
      m_status(new Caption("muted")),
      m_table(new QTreeView),
      m_across(new QComboBox),
      m_up(new QComboBox),
      m_plot(new SweepPlot)
{
    setProperty("role", "page");
    setFocusProxy(m_axes);
    flatten(m_table);
    m_table->setModel(&m_sorted);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(-1, Qt::AscendingOrder);
    m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->header()->setResizeContentsPrecision(50);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(makeHeading(start, stop));
    auto* listed = new QWidget;
    auto* left = new QVBoxLayout(listed);
    left->setContentsMargins({});
    left->setSpacing(0);
    left->addLayout(makeTools());
    left->addWidget(m_table, 1);
    auto* halves = new QSplitter;
    halves->addWidget(listed);
    halves->addWidget(makePlot());
    halves->setSizes({7000, 3000});
    column->addWidget(halves, 1);

    m_pause.setSingleShot(true);
    m_pause.callOnTimeout(this, &SweepPane::showRows);
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        showSelection();
        if (const QList<int> rows = selectedRows(); rows.size() < 2)
            emit rowChosen(rows.value(0, -1));
    });
    setTable(nullptr);
}

QLayout* SweepPane::makeHeading(QAction* start, QAction* stop)
{
    m_axes->setObjectName("axes");
    m_axes->setPlaceholderText(tr("Values to try, such as bm=64,128 stages=2..4 target=A100,H100"));
    m_axes->setAccessibleName(tr("Values to try"));
    m_configurations->setToolTip(tr("Take the kernel's own too. With no values, that is the default"));
    m_work->setObjectName("work");
    m_work->addItems({tr("Only compile"), tr("Check on the simulator"), tr("Check and time on the GPU")});
    m_work->setAccessibleName(tr("What is done with each variant"));
    QHBoxLayout* row = rowOf({{m_axes, 1}, {m_configurations, 0}, {m_work, 0}, {m_hosts, 0}});
    for (QAction* action : {start, stop}) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        row->addWidget(button);
    }
    connect(m_axes, &QLineEdit::returnPressed, start, &QAction::trigger);
    return row;
}

QLayout* SweepPane::makeTools()
{
    auto* filter = new QLineEdit;
    filter->setObjectName("filter");
    filter->setPlaceholderText(tr("Filter, such as spills=0 registers<200"));
    filter->setClearButtonEnabled(true);
    steerFrom(filter, m_table);
    connect(filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_sorted.setTerms(text);
        showRows();
    });
    connect(m_compare, &QToolButton::clicked, this,
            [this] { emit comparisonRequested(selectedRows()[0], selectedRows()[1]); });
    connect(m_apply, &QToolButton::clicked, this, [this] { emit applyingRequested(selectedRows()[0]); });
    for (const auto& [title, format, asFile] : {std::tuple{tr("Save as CSV..."), "csv", true},
                                                {tr("Save as JSON..."), "json", true},
                                                {tr("Save the Pruned List..."), "autotune", true},
                                                {tr("Copy the Pruned List"), "autotune", false}})
        m_export->menu()->addAction(title, this,
                                    [this, format = format, asFile = asFile] { emit exportRequested(format, asFile); });
    return rowOf({{filter, 2}, {m_compare, 0}, {m_apply, 0}, {m_export, 0}, {m_status, 3}});
}

QWidget* SweepPane::makePlot()
{
    m_up->setAccessibleName(tr("Upwards"));
    m_across->setAccessibleName(tr("Across"));
    auto* whole = new QWidget;
    auto* column = new QVBoxLayout(whole);
    column->setContentsMargins({});
    column->addLayout(rowOf({{m_up, 1}, {plainLabel(tr("against"), "muted"), 0}, {m_across, 1}}));
    column->addWidget(m_plot, 1);
    for (QComboBox* choice : {m_across, m_up})
        connect(choice, &QComboBox::activated, this, &SweepPane::replot);
    connect(m_plot, &SweepPlot::rowChosen, this,
            [this](int row) { m_table->setCurrentIndex(m_sorted.mapFromSource(m_model.index(row, 0))); });
    return whole;
}

QString SweepPane::axes() const
{
    return m_axes->text();
}

void SweepPane::setAxis(const QString& name, const QString& values)
{
    QStringList parts;
    for (const Axis& axis : parseAxes(axes()).axes) {
        if (axis.name != name)
            parts.append(axis.name + '=' + axis.values.join(','));
    }
    m_axes->setText((parts + QStringList{name + '=' + values}).join(' '));
}

bool SweepPane::usesConfigurations() const
{
    return m_configurations->isChecked();
}

SweepPane::Work SweepPane::work() const
{
    return static_cast<Work>(m_work->currentIndex());
}

void SweepPane::offerHosts(const QStringList& names)
{
    const QStringList chosen = chosenHosts();
    m_hosts->menu()->clear();
    for (const QString& name : names) {
        QAction* action = m_hosts->menu()->addAction(QString(name).replace('&', "&&"));
        action->setData(name);
        action->setCheckable(true);
        action->setChecked(chosen.contains(name));
    }
    m_hosts->setVisible(!names.isEmpty());
}

QStringList SweepPane::chosenHosts() const
{
    QStringList names;
    for (const QAction* action : m_hosts->menu()->actions()) {
        if (action->isChecked())
            names.append(action->data().toString());
    }
    return names;
}

void SweepPane::setTable(const SweepTable* table)
{
    m_model.setTable(table);
    m_isOutdated = m_isOutdated && table;
    const bool isTimed = table && table->isTimed;
    for (const auto& [choice, usual] :
         {std::pair{m_across, "shared_bytes"}, {m_up, isTimed ? "seconds" : "registers"}}) {
        choice->clear();
        for (const SweepColumn& column : m_model.columns()) {
            if (column.isFigure)
                choice->addItem(column.title, column.key);
        }
        choice->setCurrentIndex(choice->findData(usual));
    }
    m_export->setEnabled(table != nullptr);
    showSelection();
    showRows();
}

void SweepPane::refresh()
{
    if (!m_pause.isActive())
        m_pause.start(100 + m_model.rowCount() / 10);
}

void SweepPane::setOutdated(bool isOutdated)
{
    if (std::exchange(m_isOutdated, isOutdated) != isOutdated)
        refresh();
}

void SweepPane::showStatus(const QString& text)
{
    m_status->setText(text);
}

QList<int> SweepPane::selectedRows() const
{
    QList<int> rows;
    for (const QModelIndex& index : m_table->selectionModel()->selectedRows())
        rows.append(m_sorted.mapToSource(index).row());
    return rows;
}

void SweepPane::showSelection()
{
    const QList<int> rows = selectedRows();
    m_compare->setEnabled(rows.size() == 2);
    m_apply->setEnabled(rows.size() == 1);
    m_plot->setSelected(rows);
}

void SweepPane::showRows()
{
    m_model.refresh();
    QStringList status{m_model.table() ? describeSweep(*m_model.table()) : QString()};
    if (m_model.table() && m_isOutdated)
        status.prepend(tr("Out of date: the file has changed."));
    if (const QString term = m_model.table() ? m_sorted.unreadableTerm() : QString(); !term.isEmpty())
        status = {tr("The filter cannot read %1. It takes a column, a relation and a value.").arg(term)};
    showStatus(status.join(' '));
    replot();
}

void SweepPane::replot()
{
    const std::vector<SweepColumn>& columns = m_model.columns();
    const auto across = std::ranges::find(columns, m_across->currentData().toString(), &SweepColumn::key);
    const auto up = std::ranges::find(columns, m_up->currentData().toString(), &SweepColumn::key);
    if (across == columns.end() || up == columns.end())
        m_plot->clear();
    else
        m_plot->plot(*m_model.table(), shownRows(), *across, *up);
}

} // namespace tilescope
