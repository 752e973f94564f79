#pragma once

#include "widgets/launch/budget_pane.h"
#include "widgets/launch/launch_pane.h"
#include "widgets/layout/layout_pane.h"
#include "widgets/listing/listing_pane.h"
#include "widgets/panes/arguments_pane.h"
#include "widgets/panes/compare_pane.h"
#include "widgets/panes/problems_pane.h"
#include "widgets/project/browser_pane.h"
#include "widgets/project/kernels_pane.h"
#include "widgets/project/search_pane.h"

#include <QKeySequence>

class QDockWidget;
class QMainWindow;
class QMenu;
class QToolButton;

namespace tilescope {

/// The docks around the editor: where they stand, and the keys and the buttons of the status bar that open them.
class Panes : public QObject {
    Q_OBJECT

public:
    /// One pane of each spot is open at most. The last three stand side by side at the bottom.
    enum class Spot { Files, Arguments, Code, Lists, Launch, Tiles };
    enum class Arrangement { Reading, Running, Debugging };

    Panes(QMainWindow& window, Selection& selection);

    /// `name` is what a stored layout knows it by.
    void add(QWidget* pane, const char* name, const QString& title, Spot spot, const QKeySequence& key = {},
             bool hasButton = true);
    /// After the last pane has been added.
    void buildMenu(QMenu* menu);
    void arrange(Arrangement arrangement);
    /// With a checksum, since Qt writes out of bounds when it restores a damaged layout.
    QByteArray state();
    void restore(const QByteArray& state);
    /// What Qt's own state is stored as.
    static QByteArray checksummed(const QByteArray& layout);
    void raise(const QWidget* pane);
    void focus(QWidget* pane);
    static bool isOpen(const QWidget* pane) { return !pane->parentWidget()->isHidden(); }
    /// The text follows the title on its button, and window.qss colours it by `state`.
    void setBadge(const QWidget* pane, const QString& text, const char* state);
    /// The snapshot may be null. `remedies` are offered where there is no listing.
    void show(const SnapshotPtr& snapshot, const std::vector<Choice>& remedies);

    BrowserPane* const browser;
    ArgumentsPane* const arguments;
    ListingPane* const listings;
    ProblemsPane* const problems;
    KernelsPane* const kernels;
    SearchPane* const search;
    LaunchPane* const launch;
    BudgetPane* const budget;
    ComparePane* const compare;
    LayoutPane* const layout;

signals:
    /// A pane has been opened or closed.
    void changed();

private:
    struct Entry {
        QDockWidget* dock = nullptr;
        Spot spot = Spot::Files;
        QKeySequence key;
        QToolButton* button = nullptr;
        bool isFed = false; ///< It holds a snapshot.
    };

    Entry& entryOf(const QWidget* pane);
    void toggle(QWidget* pane, bool byKey);
    void close(Entry& entry);
    void share(Spot spot);
    void feed();

    QMainWindow& m_window;
    std::vector<Entry> m_entries;
    QMap<Qt::DockWidgetArea, int> m_depths; ///< How far an area reached into the window when it was closed.
    bool m_areListingsAway = false;         ///< Until a file is open.
    bool m_isCodeUnsized = false;           ///< The side has opened meanwhile.
    SnapshotPtr m_snapshot;
    std::vector<Choice> m_remedies;
};

} // namespace tilescope
