#include "widgets/project/welcome_page.h"

#include "widgets/style/caption.h"
#include "widgets/style/table.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QTreeWidget>

namespace tilescope {

WelcomePage::WelcomePage(const std::vector<Choice>& buttons, QWidget* parent) : QFrame(parent)
{
    setProperty("role", "page");
    auto* purpose = new Caption("muted");
    purpose->setText(tr("See what each line of a TileLang, Triton, cuTile, CuTe DSL, CUDA or HIP kernel becomes."));
    auto* row = new QHBoxLayout;
    for (const Choice& choice : buttons) {
        auto* button = new QPushButton(choice.text);
        connect(button, &QPushButton::clicked, this, choice.act);
        row->addWidget(button);
    }
    row->setSpacing(8);
    row->addStretch();

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(32, 18, 32, 10);
    grid->setHorizontalSpacing(28);
    grid->addWidget(plainLabel(tr("Welcome to Tilescope"), "headline"), 0, 0, 1, 2);
    grid->addWidget(purpose, 1, 0, 1, 2);
    grid->addLayout(row, 2, 0, 1, 2);
    for (const auto& [section, title, cells] : {std::tuple{Section::Examples, tr("Examples"), QRect(0, 3, 1, 1)},
                                                {Section::Recent, tr("Recent"), QRect(1, 3, 1, 1)},
                                                {Section::Machine, tr("On this machine"), QRect(0, 5, 2, 1)}}) {
        auto* view = m_lists[section].view = new QTreeWidget;
        flatten(view);
        view->setAccessibleName(title);
        view->setHeaderHidden(true);
        view->setColumnCount(2);
        view->setTextElideMode(section == Section::Examples ? Qt::ElideRight : Qt::ElideMiddle);
        view->setMinimumHeight(40);
        for (const auto signal : {&QTreeWidget::clicked, &QTreeWidget::activated}) {
            connect(view, signal, this, [this, section = section](const QModelIndex& index) {
                if (const Entry entry = m_lists[section].entries[index.row()]; entry.act)
                    entry.act();
            });
        }
        grid->addWidget(plainLabel(title, "title"), cells.y(), cells.x(), 1, cells.width());
        grid->addWidget(view, cells.y() + 1, cells.x(), 1, cells.width());
        grid->setRowStretch(cells.y() + 1, 1);
    }
    grid->setColumnStretch(0, 3);
    grid->setColumnStretch(1, 2);
    setFocusProxy(m_lists[Section::Examples].view);
}

void WelcomePage::setEntries(Section section, std::vector<Entry> entries)
{
    List& list = m_lists[section];
    list.entries = std::move(entries);
    list.view->clear();
    for (const Entry& entry : list.entries) {
        auto* row = new QTreeWidgetItem(list.view, {entry.name, entry.detail.simplified()});
        row->setIcon(0, entry.icon);
        row->setToolTip(1, toolTipText(entry.detail));
    }
    list.view->resizeColumnToContents(0);
    list.view->setColumnWidth(0, list.view->columnWidth(0) + 16);
}

void WelcomePage::showEvent(QShowEvent* /*event*/)
{
    emit shownChanged(true);
}

void WelcomePage::hideEvent(QHideEvent* /*event*/)
{
    emit shownChanged(false);
}

} // namespace tilescope
