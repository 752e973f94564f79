#include "app/desktop/panes.h"

#include "widgets/debug/state_views.h"
#include "widgets/style/theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCryptographicHash>
#include <QDockWidget>
#include <QMainWindow>
#include <QMenu>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

namespace tilescope {
namespace {

constexpr auto checksum = QCryptographicHash::Md5;

Qt::DockWidgetArea areaOf(Panes::Spot spot)
{
    return spot < Panes::Spot::Code    ? Qt::LeftDockWidgetArea
           : spot == Panes::Spot::Code ? Qt::RightDockWidgetArea
                                       : Qt::BottomDockWidgetArea;
}

} // namespace

Panes::Panes(QMainWindow& window, Selection& selection)
    : browser(new BrowserPane),
      arguments(new ArgumentsPane),
      listings(new ListingPane(selection)),
      problems(new ProblemsPane),
      kernels(new KernelsPane),
      search(new SearchPane),
      launch(new LaunchPane(selection)),
      budget(new BudgetPane(selection)),
      compare(new ComparePane(selection)),
      layout(new LayoutPane(selection)),
      m_window(window)
{
    const auto key = [](Qt::Key letter) { return Qt::CTRL | Qt::SHIFT | letter; };
    add(browser, "browser", tr("Files"), Spot::Files, key(Qt::Key_E));
    add(arguments, "arguments", tr("Arguments"), Spot::Arguments, key(Qt::Key_A));
    add(listings, "listings", tr("Generated Code"), Spot::Code, key(Qt::Key_G), false);
    add(problems, "problems", tr("Problems"), Spot::Lists, key(Qt::Key_M));
    add(kernels, "kernelList", tr("Kernels"), Spot::Lists, key(Qt::Key_J));
    add(search, "search", tr("Search"), Spot::Lists);
    add(launch, "launch", tr("Launch"), Spot::Launch, key(Qt::Key_L));
    add(budget, "budget", tr("Budget"), Spot::Launch, key(Qt::Key_B));
    add(compare, "compare", tr("Compare"), Spot::Launch, key(Qt::Key_C));
    add(layout, "layout", tr("Layout"), Spot::Tiles, key(Qt::Key_Y));
    connect(problems, &ProblemsPane::conflictChosen, layout, [this] {
        raise(layout);
        layout->showConflict();
    });
}

void Panes::add(QWidget* pane, const char* name, const QString& title, Spot spot, const QKeySequence& key,
                bool hasButton)
{
    auto* dock = new QDockWidget(title, &m_window);
    dock->setObjectName(name);
    dock->setWidget(pane);
    dock->setTitleBarWidget(new QWidget);
    dock->hide();
    auto* button = new QToolButton(&m_window);
    button->setText(title);
    button->setToolTip(key.toString(QKeySequence::NativeText));
    button->setCheckable(true);
    button->setFocusPolicy(Qt::NoFocus);
    if (hasButton)
        m_window.statusBar()->addWidget(button);
    else
        button->hide();
    m_entries.push_back({dock, spot, key, button});

    connect(button, &QToolButton::clicked, this, [this, pane] { toggle(pane, false); });
    connect(dock, &QDockWidget::visibilityChanged, this, [this, dock](bool isVisible) {
        // Raising a tab moves its pane into the window, and tells it nothing.
        for (StateView* view : isVisible ? dock->findChildren<StateView*>() : QList<StateView*>())
            QTimer::singleShot(0, view, &StateView::catchUp);
        QTimer::singleShot(0, this, &Panes::feed);
    });
}

void Panes::buildMenu(QMenu* menu)
{
    using enum Arrangement;
    for (const auto& [title, key, arrangement] : {std::tuple{tr("Layout for &Reading"), Qt::Key_1, Reading},
                                                  {tr("Layout for R&unning"), Qt::Key_2, Running},
                                                  {tr("Layout for &Debugging"), Qt::Key_3, Debugging}})
        menu->addAction(title, Qt::CTRL | key, this, [this, arrangement = arrangement] { arrange(arrangement); });
    menu->addSeparator();
    for (const Entry& entry : m_entries)
        menu->addAction(entry.dock->windowTitle(), entry.key, this,
                        [this, pane = entry.dock->widget()] { toggle(pane, true); });
    menu->addAction(tr("Close the &Bottom Panes"), Qt::CTRL | Qt::Key_J, this, [this] {
        for (Entry& entry : m_entries) {
            if (entry.spot > Spot::Code)
                close(entry);
        }
        feed();
    });
}

Panes::Entry& Panes::entryOf(const QWidget* pane)
{
    return *std::ranges::find(m_entries, pane->parentWidget(), &Entry::dock);
}

void Panes::arrange(Arrangement arrangement)
{
    m_window.setCorner(Qt::BottomLeftCorner, Qt::BottomDockWidgetArea);
    m_window.setCorner(Qt::BottomRightCorner, Qt::BottomDockWidgetArea);
    m_window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    QMap<Spot, QDockWidget*> firsts;
    for (Entry& entry : m_entries) {
        close(entry);
        entry.dock->setFloating(false);
        m_window.addDockWidget(areaOf(entry.spot), entry.dock);
        if (firsts.contains(entry.spot))
            m_window.tabifyDockWidget(firsts[entry.spot], entry.dock);
        else
            firsts.insert(entry.spot, entry.dock);
    }
    m_depths.clear();
    const QStringList names = arrangement == Arrangement::Reading ? QStringList{"listings"}
                              : arrangement == Arrangement::Running
                                  ? QStringList{"listings", "arguments", "run", "launch"}
                                  : QStringList{"runningCode", "debugger", "launch", "tile"};
    for (const Entry& entry : m_entries) {
        if (names.contains(entry.dock->objectName()))
            raise(entry.dock->widget());
    }
}

void Panes::close(Entry& entry)
{
    if (entry.dock->isVisible())
        m_depths[areaOf(entry.spot)] = entry.spot > Spot::Code ? entry.dock->height() : entry.dock->width();
    if (entry.dock->isAncestorOf(QApplication::focusWidget()))
        m_window.centralWidget()->setFocus();
    entry.dock->hide();
    m_areListingsAway = m_areListingsAway && entry.spot != Spot::Code;
}

QByteArray Panes::state()
{
    if (std::exchange(m_areListingsAway, false))
        listings->parentWidget()->show();
    return checksummed(m_window.saveState());
}

QByteArray Panes::checksummed(const QByteArray& layout)
{
    return QCryptographicHash::hash(layout, checksum) + layout;
}

void Panes::restore(const QByteArray& state)
{
    if (const QByteArray layout = state.mid(QCryptographicHash::hashLength(checksum)); checksummed(layout) == state)
        m_window.restoreState(layout);
}

void Panes::raise(const QWidget* pane)
{
    const Entry& entry = entryOf(pane);
    const bool wasOpen = isOpen(pane);
    m_areListingsAway = m_areListingsAway && entry.spot != Spot::Code;
    // A layout from before there was such a pane has no place for it.
    if (m_window.dockWidgetArea(entry.dock) == Qt::NoDockWidgetArea)
        m_window.addDockWidget(areaOf(entry.spot), entry.dock);
    bool replaces = false;
    for (Entry& other : m_entries) {
        if (&other == &entry || other.dock->isHidden())
            continue;
        if (areaOf(other.spot) == areaOf(entry.spot) && other.dock->isVisible())
            m_depths[areaOf(entry.spot)] = entry.spot > Spot::Code ? other.dock->height() : other.dock->width();
        if (other.spot == entry.spot) {
            m_window.tabifyDockWidget(other.dock, entry.dock);
            close(other);
            replaces = true;
        }
    }
    entry.dock->show();
    entry.dock->raise();
    if (!wasOpen && !replaces)
        share(entry.spot);
    m_window.layout()->activate(); // the next pane may take its size from this one
    feed();
}

void Panes::share(Spot spot)
{
    QList<QDockWidget*> docks;
    QList<int> lengths;
    QDockWidget* code = nullptr;
    int side = 0;
    const Qt::DockWidgetArea area = areaOf(spot);
    const int sideWidth = m_depths.value(Qt::LeftDockWidgetArea, std::max(m_window.width() * 15 / 100, 240));
    for (const Entry& entry : m_entries) {
        if (entry.dock->isHidden())
            continue;
        code = entry.spot == Spot::Code ? entry.dock : code;
        side = entry.spot < Spot::Code ? sideWidth : side;
        if (areaOf(entry.spot) == area) {
            docks.append(entry.dock);
            lengths.append(entry.spot == Spot::Files || entry.spot == Spot::Tiles ? 600 : 1000); // as proportions
        }
    }
    if (area == Qt::BottomDockWidgetArea) {
        m_window.resizeDocks(docks, lengths, Qt::Horizontal);
        m_window.resizeDocks({docks.front()}, {m_depths.value(area, std::max(m_window.height() * 30 / 100, 240))},
                             Qt::Vertical);
        return;
    }
    if (area == Qt::LeftDockWidgetArea) {
        m_window.resizeDocks(docks, lengths, Qt::Vertical);
        m_window.resizeDocks({docks.front()}, {sideWidth}, Qt::Horizontal);
    }
    m_isCodeUnsized = !code;
    if (code && (area == Qt::RightDockWidgetArea || docks.size() == 1))
        m_window.resizeDocks({code}, {(m_window.width() - side) * 45 / 100}, Qt::Horizontal);
}

void Panes::focus(QWidget* pane)
{
    raise(pane);
    pane->setFocus();
}

void Panes::toggle(QWidget* pane, bool byKey)
{
    // A key first brings the focus, and closes the pane only when it is pressed there.
    const QWidget* focused = QApplication::focusWidget();
    const bool isInUse = !byKey || pane == focused || pane->isAncestorOf(focused);
    if (!isOpen(pane) || pane->visibleRegion().isEmpty() || !isInUse)
        return byKey ? focus(pane) : raise(pane);
    close(entryOf(pane));
    if (entryOf(pane).spot < Spot::Code && !isOpen(browser) && !isOpen(arguments))
        share(Spot::Code);
    feed();
}

void Panes::setBadge(const QWidget* pane, const QString& text, const char* state)
{
    const Entry& entry = entryOf(pane);
    entry.button->setText((entry.dock->windowTitle() + ' ' + text).trimmed());
    setStyleState(entry.button, state);
}

void Panes::show(const SnapshotPtr& snapshot, const std::vector<Choice>& remedies)
{
    m_snapshot = snapshot;
    // With no file open, the welcome page has more use for the room.
    if (!snapshot && isOpen(listings)) {
        m_areListingsAway = true;
        listings->parentWidget()->hide();
    } else if (snapshot && std::exchange(m_areListingsAway, false)) {
        listings->parentWidget()->show();
        if (std::exchange(m_isCodeUnsized, false))
            share(Spot::Code);
    }
    // A closed pane must cost a key press nothing.
    const auto give = [this](auto* pane) {
        const SnapshotPtr own = isOpen(pane) ? m_snapshot : nullptr;
        if (std::exchange(entryOf(pane).isFed, own != nullptr) || own)
            pane->setSnapshot(own);
    };
    give(browser);
    give(arguments);
    give(launch);
    give(budget);
    give(layout);
    give(problems);
    listings->setSnapshot(snapshot, m_remedies = remedies);
}

void Panes::feed()
{
    for (const Entry& entry : m_entries)
        entry.button->setChecked(!entry.dock->isHidden());
    show(SnapshotPtr(m_snapshot), std::vector(m_remedies));
    emit changed();
}

} // namespace tilescope
