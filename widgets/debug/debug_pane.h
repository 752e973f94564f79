#pragma once

#include "debugger/session/session.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QTabWidget;

namespace tilescope {

/// The debugger's controls, where it stands, and the views of the program's state.
class DebugPane : public QWidget {
    Q_OBJECT

public:
    DebugPane(Session& session, const QList<QAction*>& controls, QWidget* parent = nullptr);

private:
    /// A log with a line to type into.
    QPlainTextEdit* addLog(const char* name, const QString& title, const QString& prompt,
                           const std::function<void(const QString&)>& enter);
    void showState();

    Session& m_session;
    QLabel* m_status;
    QTabWidget* m_tabs;
    QPlainTextEdit* m_console;
    QPlainTextEdit* m_output;
    QString m_ending;
    QString m_progress;
};

} // namespace tilescope
