#pragma once

#include "app/desktop/cursor_link.h"
#include "app/desktop/file_commands.h"

namespace tilescope {

class KernelBar;

/// What the user can do to a kernel: choose it, its arguments and its target; compile, dry-run, fix and pin it.
class KernelCommands : public DeskPart {
    Q_OBJECT

public:
    KernelCommands(const Desk& desk, FileCommands& files, CursorLink& cursor);

    /// And the toolbar, which begins with `hostPicker`.
    void buildMenu(QMenu* menu, QWidget* hostPicker);
    /// In the toolbar and the panes.
    void showCurrent();

private:
    void connectBar();
    void showBadges(const DocumentPage* page);
    void typeArguments(const QString& path, const QString& kernel, const QMap<QString, QString>& codes);
    void applyFix(const TextEdit& edit);
    void pin();
    void askForDryRun(DocumentPage& page);
    void reportDryRun(const QString& path, const DryRunOutcome& outcome);
    void writeDirective(DocumentPage& page);
    std::vector<Choice> remedies(DocumentPage& page);

    FileCommands& m_files;
    CursorLink& m_cursor;
    KernelBar* m_kernelBar = nullptr;
};

} // namespace tilescope
