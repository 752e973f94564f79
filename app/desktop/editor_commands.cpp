#include "app/desktop/editor_commands.h"

#include "analysis/runtime/storage/storage.h"
#include "widgets/editor/find_bar.h"
#include "widgets/editor/source_editor.h"
#include "widgets/listing/listing_view.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QInputDialog>
#include <QMenu>

namespace tilescope {

void EditorCommands::buildEditMenu(QMenu* menu)
{
    const auto focused = [this](DocumentPage& page) {
        return m_panes.listings->view()->hasFocus() ? static_cast<CodeView*>(m_panes.listings->view()) : page.editor();
    };
    m_tabs.addPageAction(menu, tr("&Undo"), QKeySequence::Undo, [](DocumentPage& page) { page.editor()->undo(); });
    m_tabs.addPageAction(menu, tr("&Redo"), Qt::CTRL | Qt::SHIFT | Qt::Key_Z,
                         [](DocumentPage& page) { page.editor()->redo(); });
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("Cu&t"), QKeySequence::Cut, [=](DocumentPage& page) { focused(page)->cut(); });
    m_tabs.addPageAction(menu, tr("&Copy"), QKeySequence::Copy, [=](DocumentPage& page) { focused(page)->copy(); });
    m_tabs.addPageAction(menu, tr("&Paste"), QKeySequence::Paste, [=](DocumentPage& page) { focused(page)->paste(); });
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("&Find"), QKeySequence::Find,
                         [this](DocumentPage& page) { focusedFindBar(page)->open(false); });
    m_tabs.addPageAction(menu, tr("Find &Next"), Qt::Key_F3,
                         [this](DocumentPage& page) { focusedFindBar(page)->findNext(true); });
    m_tabs.addPageAction(menu, tr("Find Pre&vious"), Qt::SHIFT | Qt::Key_F3,
                         [this](DocumentPage& page) { focusedFindBar(page)->findNext(false); });
    m_tabs.addPageAction(menu, tr("R&eplace"), Qt::CTRL | Qt::Key_H,
                         [](DocumentPage& page) { page.findBar()->open(true); });
    m_tabs.addPageAction(menu, tr("&Go to Line..."), Qt::CTRL | Qt::Key_G, [this](DocumentPage& page) {
        bool isChosen = false;
        const int line = QInputDialog::getInt(&m_window, tr("Go to Line"), tr("Line"), page.editor()->cursorLine(), 1,
                                              page.editor()->lines(), 1, &isChosen);
        if (isChosen)
            page.editor()->goToLine(line);
    });
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("C&omplete"), Qt::CTRL | Qt::Key_Space,
                         [](DocumentPage& page) { page.editor()->complete(); });
    m_tabs.addPageAction(menu, tr("Toggle Co&mment"), Qt::CTRL | Qt::Key_Slash,
                         [](DocumentPage& page) { page.editor()->toggleComment(); });
}

void EditorCommands::buildViewMenu(QMenu* menu)
{
    for (QDockWidget* dock : m_window.findChildren<QDockWidget*>())
        menu->addAction(dock->toggleViewAction());
    menu->addAction(tr("&Reset Layout"), this, [this] { m_panes.arrange(); })->setObjectName("resetLayout");
    menu->addSeparator();

    QMenu* themes = menu->addMenu(tr("&Theme"));
    auto* group = new QActionGroup(this);
    for (const auto& [name, title] :
         {std::pair{QString(), tr("As the &Desktop")}, {"light", tr("&Light")}, {"dark", tr("Dar&k")}}) {
        QAction* action = group->addAction(themes->addAction(title, this, [this, name = name] {
            if (const QString error = Settings::store({{"theme", name}}); !error.isEmpty())
                m_messages.complain(error);
            applyTheme(name);
        }));
        action->setCheckable(true);
        action->setChecked(Settings().value("theme").toString() == name);
    }
    const auto zoom = [this](DocumentPage& page, int steps) {
        const int level = page.editor()->send(QsciScintillaBase::SCI_GETZOOM) + steps;
        for (CodeView* view : m_window.findChildren<CodeView*>())
            view->zoomTo(level);
    };
    m_tabs.addPageAction(menu, tr("Zoom &In"), Qt::CTRL | Qt::Key_Equal, [=](DocumentPage& page) { zoom(page, 1); });
    m_tabs.addPageAction(menu, tr("Zoom &Out"), Qt::CTRL | Qt::Key_Minus, [=](DocumentPage& page) { zoom(page, -1); });

    for (int tab = 0; tab < 9; ++tab) {
        auto* action = new QAction(this);
        action->setShortcut(Qt::ALT | static_cast<Qt::Key>(Qt::Key_1 + tab));
        connect(action, &QAction::triggered, this, [this, tab] { m_panes.listings->showTab(tab); });
        m_window.addAction(action);
    }
}

FindBar* EditorCommands::focusedFindBar(DocumentPage& page) const
{
    return m_panes.listings->isAncestorOf(QApplication::focusWidget()) ? m_panes.listings->findBar() : page.findBar();
}

} // namespace tilescope
