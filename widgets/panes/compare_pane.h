#pragma once

#include "analysis/ide/compare.h"
#include "widgets/style/notices.h"

class QLabel;
class QStackedWidget;
class QTreeWidget;

namespace tilescope {

class DiffView;
class Selection;

/// What has changed since a result was pinned: figures, each line's instructions, and the listing.
class ComparePane : public QWidget {
    Q_OBJECT

public:
    explicit ComparePane(Selection& selection, QWidget* parent = nullptr);

    /// `listing` is the kind to diff. The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot, const QString& listing);
    /// Null if there is none.
    void setBaseline(const SnapshotPtr& baseline, bool isAwaited);
    const Comparison& comparison() const { return m_comparison; }

signals:
    void pinRequested();
    void unpinRequested();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void showFigures();
    void showLines();

    SnapshotPtr m_baseline;
    SnapshotPtr m_present;
    QString m_listing;
    Comparison m_comparison;
    bool m_isAwaited = false;

    QStackedWidget* m_pages;
    Notice* m_empty;
    QLabel* m_causes;
    QTreeWidget* m_figures;
    QTreeWidget* m_lines;
    DiffView* m_diff;
};

} // namespace tilescope
