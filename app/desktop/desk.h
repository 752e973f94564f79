#pragma once

#include "app/desktop/document_tabs.h"
#include "app/desktop/message_bar.h"
#include "app/desktop/panes.h"

#include <QMainWindow>

namespace tilescope {

/// What the parts of one window share.
struct Desk {
    QMainWindow& window;
    Workspace& workspace;
    DocumentTabs& tabs;
    Panes& panes;
    MessageBar& messages;
};

/// The base of a part of the window that has one job.
class DeskPart : public QObject {
protected:
    explicit DeskPart(const Desk& desk)
        : m_window(desk.window),
          m_workspace(desk.workspace),
          m_tabs(desk.tabs),
          m_panes(desk.panes),
          m_messages(desk.messages)
    {
    }

    QMainWindow& m_window;
    Workspace& m_workspace;
    DocumentTabs& m_tabs;
    Panes& m_panes;
    MessageBar& m_messages;
};

} // namespace tilescope
