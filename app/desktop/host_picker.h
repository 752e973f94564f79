#pragma once

#include "app/desktop/file_commands.h"

class QToolButton;

namespace tilescope {

/// The button of the toolbar that names the project's host, with its GPU and its state, and offers others.
class HostPicker : public DeskPart {
    Q_OBJECT

public:
    HostPicker(const Desk& desk, FileCommands& files);

    QMenu* menu() const { return m_menu; }
    QToolButton* button() const { return m_button; }

private:
    /// Those of the file in view, or else of the folder, with their project and with the host looked up.
    Options present() const;
    void follow();
    void showState();
    void fillMenu();
    void choose(const QString& name);
    void askForAddress();
    void editHosts();
    void connectAgain();

    FileCommands& m_files;
    QToolButton* m_button;
    QMenu* m_menu;
    std::optional<HostSpec> m_shown;
    bool m_mayRun = false;
    QMetaObject::Connection m_following;
    QString m_complaint;
};

} // namespace tilescope
