#pragma once

#include "analysis/runtime/storage/text_file.h"
#include "analysis/runtime/workspace/workspace.h"
#include "app/desktop/recovery.h"

#include <QFileSystemWatcher>
#include <QWidget>

namespace tilescope {

class FindBar;
class MessageBar;
class Notice;
class SourceEditor;

/// One open file: its editor, kept in step with the disk and with the workspace.
class DocumentPage : public QWidget {
    Q_OBJECT

public:
    /// With `options.mayRun` set, it compiles whether or not its folder is trusted.
    DocumentPage(Workspace& workspace, const QString& path, const TextFile& file, const Options& options,
                 QWidget* parent = nullptr);
    ~DocumentPage() override;

    const QString& path() const { return m_path; }
    SourceEditor* editor() const { return m_editor; }
    FindBar* findBar() const { return m_findBar; }
    /// For what concerns this file alone.
    MessageBar& messages() const { return *m_messages; }
    /// A message that goes with the next edit.
    void remark(const QString& text);
    SnapshotPtr snapshot() const { return m_workspace.snapshot(m_path); }
    const Options& options() const { return m_workspace.options(m_path); }
    /// Whether the snapshot is that of the editor's text and of the options.
    bool isAnalysed() const { return !m_editPause.isActive() && m_workspace.isAnalysed(m_path); }
    /// At once, if it is.
    void whenAnalysed(std::function<void()> then);
    /// Puts the cursor there, in place of where a file opens by itself.
    void startAt(int line, int column = 0);
    /// Neither the user nor `startAt` has placed the cursor.
    bool isUntouched() const;
    bool isModified() const;
    /// Another program has written the file since we read it, and the user has not yet chosen a version.
    bool conflictsWithDisk() const;

    /// Returns why, if it could not be saved. With another path, the page moves there.
    QString save(const QString& path);
    /// Takes the text that a killed window left, as one edit that can be undone.
    void recover(RecoveryCopy& abandoned);
    /// Hands the workspace any text that it has not seen.
    void sync();
    void changeOptions(const std::function<void(Options&)>& change);

    /// Offers to trust `folder` if the file may not run; `isAllowed` is false while compiling is turned off.
    void updateTrust(const QString& folder, bool isAllowed);

signals:
    void titleChanged();
    void snapshotShown();
    void failed(const QString& reason);
    void trustRequested(const QString& folder);

private:
    void serveWaiting();
    void watch();
    void checkDisk();
    /// Returns whether the copy is up to date.
    bool keepCopy();
    void showTrustPrompt();

    Workspace& m_workspace;
    QString m_path;
    Encoding m_encoding;
    QByteArray m_onDisk; ///< The text as it was last read or written.
    bool m_hasConsent;
    QString m_folderToTrust; ///< Empty if there is nothing to ask.
    bool m_hasDeclinedTrust = false;
    bool m_isGone = false;
    bool m_hasStart = false;
    std::vector<std::function<void()>> m_waiting;

    SourceEditor* m_editor;
    FindBar* m_findBar;
    Notice* m_trustPrompt;
    Notice* m_diskPrompt;
    MessageBar* m_messages;
    QFileSystemWatcher m_watcher;
    QTimer m_diskPause;
    QTimer m_editPause;
    QTimer m_copyPause;
    RecoveryCopy m_copy;
    bool m_hasCopyFailed = false;
};

} // namespace tilescope
