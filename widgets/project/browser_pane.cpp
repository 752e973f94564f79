#include "widgets/project/browser_pane.h"

#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QAbstractFileIconProvider>
#include <QFileInfo>
#include <QFileSystemModel>
#include <QScrollBar>
#include <QTabBar>
#include <QTimer>
#include <QTreeWidget>

namespace tilescope {
namespace {

class PlainIcons : public QAbstractFileIconProvider {
public:
    QIcon icon(IconType type) const override { return type == File ? m_file : m_folder; }
    QIcon icon(const QFileInfo& info) const override { return info.isDir() ? m_folder : m_file; }
    // This spares loading the MIME database. The model takes an empty type for a file that does not exist.
    QString type(const QFileInfo& info) const override { return info.isDir() ? "folder" : "file"; }

private:
    QIcon m_file = tilescope::icon("file");
    QIcon m_folder = tilescope::icon("folder");
};

QTreeWidgetItem* itemFor(const Symbol& symbol)
{
    auto* item = new QTreeWidgetItem({symbol.name + "  " + symbol.detail});
    item->setIcon(0, symbol.form == Symbol::Form::Kernel   ? icon("grid", &Theme::accent)
                     : symbol.form == Symbol::Form::Buffer ? icon("tile")
                                                           : icon("function"));
    item->setData(0, Qt::UserRole, symbol.range.begin);
    for (const Symbol& child : symbol.children)
        item->addChild(itemFor(child));
    return item;
}

} // namespace

BrowserPane::BrowserPane(QWidget* parent)
    : QTabWidget(parent), m_files(new QFileSystemModel(this)), m_tree(new QTreeView), m_outline(new QTreeWidget)
{
    static PlainIcons icons;
    m_files->setIconProvider(&icons);
    tabBar()->setProperty("role", "inner");
    for (QTreeView* view : {m_tree, static_cast<QTreeView*>(m_outline)}) {
        view->setHeaderHidden(true);
        view->setIndentation(12);
        view->setUniformRowHeights(true);
    }
    addTab(m_tree, tr("Files"));
    addTab(m_outline, tr("Outline"));

    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated}) {
        connect(m_tree, signal, this, [this](const QModelIndex& index) {
            if (!m_files->isDir(index))
                emit fileChosen(m_files->filePath(index));
        });
        connect(m_outline, signal, this,
                [this](const QModelIndex& index) { emit placeChosen(index.data(Qt::UserRole).toInt()); });
    }
    connect(this, &QTabWidget::currentChanged, this, [this] {
        setFocusProxy(currentWidget());
        showOutline();
    });
    setFocusProxy(m_tree);
    // A folder's rows come later, and push the chosen one out of sight.
    connect(m_files, &QFileSystemModel::directoryLoaded, this, [this](const QString& folder) {
        if (!m_tree->hasFocus() && m_files->filePath(m_tree->currentIndex()).startsWith(folder))
            QTimer::singleShot(0, this, [this] { m_tree->scrollTo(m_tree->currentIndex()); });
    });
}

void BrowserPane::setFolder(const QString& folder)
{
    m_folder = folder;
    m_tree->setModel(m_files);
    m_tree->setRootIndex(m_files->setRootPath(folder));
    for (int column = 1; column < m_files->columnCount(); ++column)
        m_tree->hideColumn(column);
    setTabText(0, fontMetrics().elidedText(QFileInfo(folder).fileName(), Qt::ElideMiddle, 110).replace('&', "&&"));
    setTabToolTip(0, toolTipText(folder));
    setSnapshot(std::exchange(m_snapshot, nullptr));
}

void BrowserPane::setSnapshot(const SnapshotPtr& snapshot)
{
    if (snapshot && !m_folder.isEmpty() && (!m_snapshot || m_snapshot->path != snapshot->path)
        && snapshot->path.startsWith(m_folder + '/'))
        m_tree->setCurrentIndex(m_files->index(snapshot->path));
    m_snapshot = snapshot;
    showOutline();
}

void BrowserPane::showOutline()
{
    if (currentWidget() != m_outline)
        return;
    const int scrolled = m_outline->verticalScrollBar()->value();
    m_outline->clear();
    for (const Symbol& symbol : m_snapshot ? outline(*m_snapshot) : std::vector<Symbol>())
        m_outline->addTopLevelItem(itemFor(symbol));
    m_outline->expandAll();
    m_outline->verticalScrollBar()->setValue(scrolled);
}

} // namespace tilescope
