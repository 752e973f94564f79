#include "widgets/debug/mismatch_pane.h"

#include "analysis/base/format.h"
#include "analysis/ide/mismatches.h"
#include "widgets/layout/tile_frame.h"
#include "widgets/layout/tile_view.h"
#include "widgets/style/notices.h"
#include "widgets/style/table.h"
#include "widgets/style/theme.h"

#include <QComboBox>
#include <QFileInfo>
#include <QHeaderView>
#include <QJsonObject>
#include <QLabel>
#include <QSplitter>
#include <QStackedWidget>
#include <QToolButton>
#include <QTreeWidget>

namespace tilescope {
namespace {

using simulation::Mismatch;

QString lineOf(const Site& site)
{
    return site.empty() ? QString() : QFileInfo(site.back().file).fileName() + ':' + QString::number(site.back().line);
}

double shareOf(const Mismatch::Map& map, qint64 cell)
{
    return static_cast<uchar>(map.cells[cell]) / 255.0;
}

} // namespace

MismatchPane::MismatchPane()
    : m_picker(new QComboBox),
      m_debug(new QToolButton),
      m_pages(new QStackedWidget),
      m_map(new TileView),
      m_writers(new QTreeWidget),
      m_caption(frameTiles(this, m_picker, m_debug, {m_pages}))
{
    m_debug->setObjectName("debugMismatch");
    m_debug->setText(tr("Debug the First Block"));
    m_map->setObjectName("mismatchMap");
    m_caption->setObjectName("mismatchCaption");
    m_writers->setHeaderLabels({tr("Block"), tr("Wrote at"), tr("Wrong")});
    m_writers->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_writers->setToolTip(tr("Double-click a block to debug it"));
    flatten(m_writers);
    auto* empty = new Notice(Notice::Form::Page);
    empty->present(tr("When torch.testing.assert_close fails on the simulator, the wrong elements are shown here"));
    auto* both = new QSplitter;
    both->addWidget(m_map);
    both->addWidget(m_writers);
    both->setHandleWidth(1);
    both->setSizes({1000, 1000});
    m_pages->addWidget(empty);
    m_pages->addWidget(both);

    connect(m_picker, &QComboBox::activated, this, &MismatchPane::showPicked);
    connect(m_debug, &QToolButton::clicked, this, [this] { debug(0); });
    connect(m_writers, &QTreeWidget::itemActivated, this,
            [this](QTreeWidgetItem* item) { debug(m_writers->indexOfTopLevelItem(item)); });
    connect(m_map, &TileView::elementHovered, this, &MismatchPane::describe);
    present({});
}

void MismatchPane::present(const std::vector<Mismatch>& mismatches)
{
    m_map->setPanels({}, 1, 1);
    m_mismatches = mismatches;
    m_picker->clear();
    for (const Mismatch& each : m_mismatches)
        m_picker->addItem(each.tensor + ", " + lineOf(each.place));
    m_picker->setVisible(!m_mismatches.empty());
    m_debug->hide();
    m_caption->clear();
    m_pages->setCurrentIndex(m_mismatches.empty() ? 0 : 1);
    if (!m_mismatches.empty())
        showPicked();
}

const Mismatch& MismatchPane::picked() const
{
    return m_mismatches[m_picker->currentIndex()];
}

void MismatchPane::showPicked()
{
    const Mismatch::Map& map = picked().map;
    // One wrong element in a patch must be seen.
    const auto colour = [&map](qint64 cell) {
        return map.cells[cell] == 0 ? theme().raised : withAlpha(theme().error, 0.4 + 0.6 * shareOf(map, cell));
    };
    m_map->setPanels({{{}, colour, [](qint64) { return std::pair<QString, QString>(); }}}, map.cells.size(),
                     map.cells.size() == map.columns ? std::min<qint64>(map.columns, 32) : map.columns);
    m_map->setColumnsOfCell(map.patch.at(1));
    m_writers->clear();
    for (const Mismatch::Writer& writer : picked().writers)
        new QTreeWidgetItem(m_writers, {formatBlock(writer.block), lineOf(writer.place), formatCount(writer.count)});
    m_debug->setVisible(!picked().writers.empty());
    describe(-1);
}

void MismatchPane::describe(qint64 cell)
{
    if (m_mismatches.empty())
        return;
    const Mismatch::Map& map = picked().map;
    if (cell < 0 || cell >= map.cells.size())
        return m_caption->setText(summarise(picked()));
    const QString patch = tr("From row %1, column %2: %3 x %4 elements.")
                              .arg(cell / map.columns * map.patch.at(0))
                              .arg(cell % map.columns * map.patch.at(1))
                              .arg(map.patch.at(0))
                              .arg(map.patch.at(1));
    const double share = shareOf(map, cell);
    m_caption->setText(patch + '\n'
                       + (share == 0   ? tr("None is wrong.")
                          : share == 1 ? tr("All are wrong.")
                                       : tr("Some are wrong.")));
}

void MismatchPane::debug(int writer)
{
    emit debugWanted(destinationOf(picked(), picked().writers[writer]));
}

} // namespace tilescope
