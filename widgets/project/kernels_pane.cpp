#include "widgets/project/kernels_pane.h"

#include "widgets/style/caption.h"
#include "widgets/style/table.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QTreeView>

namespace tilescope {

KernelsPane::KernelsPane(QWidget* parent)
    : QFrame(parent), m_banner(new Notice(Notice::Form::Banner)), m_status(new Caption("muted")), m_table(new QTreeView)
{
    setProperty("role", "page");
    m_sorted.setSourceModel(&m_model);
    m_sorted.setSortRole(KernelsModel::sortRole);
    m_sorted.setSortCaseSensitivity(Qt::CaseInsensitive);
    m_sorted.setFilterKeyColumn(-1);
    m_sorted.setFilterCaseSensitivity(Qt::CaseInsensitive);
    flatten(m_table);
    m_table->setModel(&m_sorted);
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(KernelsModel::File, Qt::AscendingOrder);
    QHeaderView* header = m_table->header();
    header->setStretchLastSection(false);
    header->setSectionResizeMode(QHeaderView::ResizeToContents);
    for (const int column : {KernelsModel::Name, KernelsModel::File})
        header->setSectionResizeMode(column, QHeaderView::Stretch);

    auto* filter = new QLineEdit;
    filter->setPlaceholderText(tr("Filter by name, file or state"));
    filter->setClearButtonEnabled(true);
    steerFrom(filter, m_table);
    setFocusProxy(filter);
    auto* heading = new QHBoxLayout;
    heading->setContentsMargins(6, 4, 6, 2);
    heading->setSpacing(10);
    heading->addWidget(filter, 1);
    heading->addWidget(m_status, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_banner);
    column->addLayout(heading);
    column->addWidget(m_table, 1);

    const auto choose = [this](const QModelIndex& index) {
        if (index.isValid())
            emit placeChosen(m_model.location(m_sorted.mapToSource(index).row()));
    };
    connect(filter, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_sorted.setFilterFixedString(text.trimmed());
        m_table->setCurrentIndex(m_sorted.index(0, 0));
    });
    connect(filter, &QLineEdit::returnPressed, this, [this, choose] { choose(m_table->currentIndex()); });
    connect(m_table, &QTreeView::clicked, this, choose);
    connect(m_table, &QTreeView::activated, this, choose);
}

void KernelsPane::setFiles(const QString& root, const QMap<QString, FileSummary>& files, bool isBusy)
{
    m_model.setFiles(root, files);
    m_status->setText(m_model.rowCount() > 0 ? describeSurvey(files)
                      : isBusy               ? tr("Reading the project...")
                      : root.isEmpty()       ? tr("Open a folder to list its kernels")
                                             : tr("No kernel in %1").arg(root));
}

} // namespace tilescope
