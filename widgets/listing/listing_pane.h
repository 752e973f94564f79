#pragma once

#include "analysis/snapshot/snapshot.h"
#include "widgets/style/notices.h"

class QLabel;
class QStackedWidget;
class QTabBar;

namespace tilescope {

class FindBar;
class ListingView;
class MixBar;
class Selection;

/// The selected kernel's listings, one tab each.
class ListingPane : public QWidget {
    Q_OBJECT

public:
    explicit ListingPane(Selection& selection, QWidget* parent = nullptr);

    /// `remedies` are offered when a listing is missing and no compile is under way. The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot, const std::vector<Choice>& remedies);
    /// The listing to show whenever the kernel has one of that kind.
    void setKind(const QString& kind);
    QString kind() const { return m_kind; }
    QString shownKind() const;
    void showTab(int index);
    /// Empty if there is no such tab.
    QString tabTitle(int index) const;

    /// The Python lines that the shown listing has code for.
    QSet<int> linkedLines() const;
    ListingView* view() const { return m_view; }
    FindBar* findBar() const { return m_findBar; }

signals:
    void shownChanged();

private:
    void updateTabs();
    void showListing();
    void showMix();

    Selection& m_selection;
    SnapshotPtr m_snapshot;
    std::vector<Choice> m_remedies;
    std::vector<ListingKind> m_kinds;
    QString m_kind = "cuda";

    QTabBar* m_tabs;
    QLabel* m_staleness;
    Notice* m_banner;
    QStackedWidget* m_pages;
    ListingView* m_view;
    Notice* m_empty;
    FindBar* m_findBar;
    MixBar* m_mix;
};

} // namespace tilescope
