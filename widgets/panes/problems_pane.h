#pragma once

#include "widgets/panes/problems_model.h"

#include <QWidget>

class QComboBox;
class QLabel;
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
    bool showsProject() const;
    /// What is known of the project's files, for when it shows them.
    void setFiles(const QMap<QString, FileSummary>& files);
    const ProblemsModel& model() const { return m_model; }
    /// Opens a window with a compiler's whole message.
    void showDetail(const QString& detail);

signals:
    /// `offset` is -1 for a place outside the document.
    void placeChosen(const tilescope::Location& location, int offset);
    void scopeChanged();
    void explanationRequested(const QString& code);
    void conflictChosen();
    void fixChosen(const tilescope::TextEdit& edit);

private:
    void showProblems();
    QString whyEmpty() const;
    void offerActions();

    ProblemsModel m_model;
    SnapshotPtr m_snapshot;
    QMap<QString, FileSummary> m_files;
    QComboBox* m_scope;
    QLabel* m_status;
    QStackedWidget* m_pages;
    QListView* m_list;
    Notice* m_empty;
    Notice* m_actions;
};

} // namespace tilescope
