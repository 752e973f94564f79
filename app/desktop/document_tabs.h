#pragma once

#include "app/desktop/document_page.h"

#include <QTabWidget>

class QMenu;

namespace tilescope {

/// The open files, and the questions that opening, saving and closing them raise.
class DocumentTabs : public QTabWidget {
    Q_OBJECT

public:
    explicit DocumentTabs(Workspace& workspace, QWidget* parent = nullptr);

    /// Shows the file, opening it if need be. Null if it cannot be read, which `failed` then explains.
    /// Unless it `mustExist`, a file that is gone opens empty.
    DocumentPage* open(const QString& path, const Options& options, bool mustExist);
    DocumentPage* current() const;
    /// Null if it is not open.
    DocumentPage* find(const QString& path) const;
    QList<DocumentPage*> pages() const;

    /// An action on the current page, which is enabled while there is one.
    QAction* addPageAction(QMenu* menu, const QString& text, const QKeySequence& key,
                           const std::function<void(DocumentPage&)>& act);

    /// Of every editor.
    void addToContextMenu(QAction* action) { m_contextActions.append(action); }

    /// These return false if the user cancelled or saving failed.
    bool save(DocumentPage* page);
    bool saveAs(DocumentPage* page);
    bool closePage(DocumentPage* page);
    /// Asks about each unsaved file, and closes none.
    bool confirmClosingAll();

signals:
    void opened(tilescope::DocumentPage* page);
    void saved(tilescope::DocumentPage* page);
    void failed(const QString& reason);

private:
    bool write(DocumentPage* page, const QString& path);
    bool confirmClosing(DocumentPage* page);
    void showTitles();

    Workspace& m_workspace;
    QList<QAction*> m_contextActions;
};

/// Without its dots and the key that a menu underlines.
QString plainTitle(const QAction& action);

} // namespace tilescope
