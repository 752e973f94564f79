#pragma once

#include "app/desktop/file_commands.h"

class QToolButton;

namespace tilescope {

/// The button of the status bar that names the project's Python, and offers others.
class InterpreterPicker : public DeskPart {
    Q_OBJECT

public:
    InterpreterPicker(const Desk& desk, FileCommands& files);

    QMenu* menu() const { return m_menu; }

private:
    QString present() const;
    void showPresent();
    void fillMenu();

    FileCommands& m_files;
    QToolButton* m_button;
    QMenu* m_menu;
    Options m_shownFor;
};

} // namespace tilescope
