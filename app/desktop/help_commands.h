#pragma once

#include "app/cli/doctor.h"
#include "app/desktop/file_commands.h"

namespace tilescope {

class ManualWindow;
class WelcomePage;

/// What a newcomer needs: the welcome page and the Help menu.
class HelpCommands : public DeskPart {
    Q_OBJECT

public:
    HelpCommands(const Desk& desk, FileCommands& files);

    WelcomePage* welcome() const { return m_welcome; }
    void buildMenu(QMenu* menu);

private:
    void openManual(const QString& page);
    void explain(const QString& code);
    void explainCursor();
    void openExample(const QString& name);
    void startTutorial();
    void refreshWelcome();
    void showFindings();

    FileCommands& m_files;
    WelcomePage* m_welcome;
    ManualWindow* m_manual = nullptr;
    QTimer m_pause;
    QString m_examined; ///< The interpreter that the page has all the findings of.
    /// Its own, so that the compilers which it imports do not stay in memory.
    std::unique_ptr<Compiler> m_compiler;
    std::unique_ptr<Doctor> m_doctor;
};

} // namespace tilescope
