#pragma once

#include "widgets/panes/problems_model.h"

#include <QWidget>

class QListView;
class QStackedWidget;

namespace tilescope {

class Notice;

class ProblemsPane : public QWidget {
    Q_OBJECT

public:
    explicit ProblemsPane(QWidget* parent = nullptr);

    /// The snapshot may be null.
    void setSnapshot(const SnapshotPtr& snapshot);
    const ProblemsModel& model() const { return m_model; }
    /// Opens a window with a compiler's whole message.
    void showDetail(const QString& detail);

signals:
    /// `offset` is exact for a place in the document itself.
    void placeChosen(const tilescope::Location& location, int offset);
    void conflictChosen();
    void fixChosen(const tilescope::TextEdit& edit);

private:
    void offerActions();

    ProblemsModel m_model;
    QStackedWidget* m_pages;
    QListView* m_list;
    Notice* m_empty;
    Notice* m_actions;
};

} // namespace tilescope
