#pragma once

#include "widgets/launch/budget_pane.h"
#include "widgets/launch/launch_pane.h"
#include "widgets/layout/layout_pane.h"
#include "widgets/listing/listing_pane.h"
#include "widgets/panes/arguments_pane.h"
#include "widgets/panes/browser_pane.h"
#include "widgets/panes/compare_pane.h"
#include "widgets/panes/problems_pane.h"

#include <QCoreApplication>

class QDockWidget;
class QMainWindow;

namespace tilescope {

/// The docks around the editor, and where they stand.
class Panes {
    Q_DECLARE_TR_FUNCTIONS(Panes)

public:
    Panes(QMainWindow& window, Selection& selection);

    QDockWidget* add(QWidget* pane, const char* name, const QString& title, bool showsTitle = false);
    /// As on the first start.
    void arrange();
    void raise(const QWidget* pane);
    /// The snapshot may be null. `remedies` are offered where there is no listing.
    void show(const SnapshotPtr& snapshot, const std::vector<Choice>& remedies);

    BrowserPane* const browser;
    ArgumentsPane* const arguments;
    ListingPane* const listings;
    LaunchPane* const launch;
    BudgetPane* const budget;
    LayoutPane* const layout;
    ComparePane* const compare;
    ProblemsPane* const problems;

private:
    QMainWindow& m_window;
};

} // namespace tilescope
