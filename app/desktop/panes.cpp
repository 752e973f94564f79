#include "app/desktop/panes.h"

#include "widgets/debug/state_views.h"
#include "widgets/style/theme.h"

#include <QDockWidget>
#include <QLabel>
#include <QMainWindow>
#include <QTimer>

namespace tilescope {

Panes::Panes(QMainWindow& window, Selection& selection)
    : browser(new BrowserPane),
      arguments(new ArgumentsPane),
      listings(new ListingPane(selection)),
      launch(new LaunchPane(selection)),
      budget(new BudgetPane(selection)),
      layout(new LayoutPane(selection)),
      compare(new ComparePane(selection)),
      problems(new ProblemsPane),
      m_window(window)
{
    add(browser, "browser", tr("Files and Outline"));
    add(arguments, "arguments", tr("Arguments"), true);
    add(listings, "listings", tr("Generated Code"));
    add(launch, "launch", tr("Launch"));
    add(budget, "budget", tr("Budget"));
    add(layout, "layout", tr("Layout"));
    add(compare, "compare", tr("Compare"));
    add(problems, "problems", tr("Problems"));
    QObject::connect(problems, &ProblemsPane::conflictChosen, layout, [this] {
        raise(layout);
        layout->showConflict();
    });
}

QDockWidget* Panes::add(QWidget* pane, const char* name, const QString& title, bool showsTitle)
{
    auto* dock = new QDockWidget(title, &m_window);
    dock->setObjectName(name);
    dock->setWidget(pane);
    dock->setTitleBarWidget(showsTitle ? plainLabel(title, "title") : new QWidget);
    // Raising a tab moves its pane into the window, and tells it nothing.
    QObject::connect(dock, &QDockWidget::visibilityChanged, pane, [dock](bool isVisible) {
        for (StateView* view : isVisible ? dock->findChildren<StateView*>() : QList<StateView*>())
            QTimer::singleShot(0, view, &StateView::catchUp);
    });
    return dock;
}

void Panes::arrange()
{
    m_window.setCorner(Qt::BottomLeftCorner, Qt::BottomDockWidgetArea);
    m_window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    m_window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    const auto dock = [this](const char* name) { return m_window.findChild<QDockWidget*>(name); };
    for (const auto& [name, area] : {std::pair{"browser", Qt::LeftDockWidgetArea},
                                     {"arguments", Qt::LeftDockWidgetArea},
                                     {"listings", Qt::RightDockWidgetArea},
                                     {"layout", Qt::RightDockWidgetArea},
                                     {"launch", Qt::BottomDockWidgetArea},
                                     {"problems", Qt::BottomDockWidgetArea}}) {
        dock(name)->setFloating(false);
        m_window.addDockWidget(area, dock(name));
        dock(name)->show();
    }
    for (const auto& [front, behind] : {std::pair{"launch", "budget"},
                                        {"launch", "compare"},
                                        {"problems", "debugger"},
                                        {"listings", "runningCode"},
                                        {"layout", "tile"}}) {
        m_window.tabifyDockWidget(dock(front), dock(behind));
        dock(behind)->show();
        dock(front)->raise();
    }
    const auto wide = [this](int percent) { return m_window.width() * percent / 100; };
    const auto high = [this](int percent) { return m_window.height() * percent / 100; };
    m_window.resizeDocks({dock("browser"), dock("listings"), dock("launch"), dock("problems")},
                         {std::max(wide(12), 190), wide(33), wide(43), wide(24)}, Qt::Horizontal);
    m_window.resizeDocks({dock("browser"), dock("arguments"), dock("listings"), dock("layout"), dock("launch")},
                         {high(28), high(38), high(54), high(38), std::max(high(28), 210)}, Qt::Vertical);
}

void Panes::raise(const QWidget* pane)
{
    pane->parentWidget()->show();
    pane->parentWidget()->raise();
}

void Panes::show(const SnapshotPtr& snapshot, const std::vector<Choice>& remedies)
{
    browser->setSnapshot(snapshot);
    arguments->setSnapshot(snapshot);
    launch->setSnapshot(snapshot);
    budget->setSnapshot(snapshot);
    layout->setSnapshot(snapshot);
    problems->setSnapshot(snapshot);
    listings->setSnapshot(snapshot, remedies);
}

} // namespace tilescope
