#include "app/desktop/editor_commands.h"

#include "analysis/ide/cursor.h"
#include "analysis/ide/rename.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/storage.h"
#include "widgets/editor/assistant.h"
#include "widgets/editor/find_bar.h"
#include "widgets/editor/source_editor.h"
#include "widgets/listing/listing_view.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenu>
#include <QPointer>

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
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("C&omplete"), Qt::CTRL | Qt::Key_Space,
                         [](DocumentPage& page) { page.editor()->assistant().complete(); });
    m_tabs.addPageAction(menu, tr("Show &Signature"), Qt::CTRL | Qt::SHIFT | Qt::Key_Space,
                         [](DocumentPage& page) { page.editor()->assistant().showSignature(); });
    m_tabs.addPageAction(menu, tr("&Quick Fix..."), Qt::ALT | Qt::Key_Return,
                         [](DocumentPage& page) { page.whenAnalysed([&page] { page.editor()->offerFixes(); }); });
    m_tabs.addToContextMenu(m_tabs.addPageAction(menu, tr("Ren&ame..."), Qt::Key_F2, [this](DocumentPage& page) {
        page.whenAnalysed([this, &page] { rename(page); });
    }));
    m_tabs.addPageAction(menu, tr("Format &with ruff"), Qt::CTRL | Qt::SHIFT | Qt::Key_I,
                         [this](DocumentPage& page) { page.whenAnalysed([this, &page] { format(page); }); });
    menu->addSeparator();
    addLineCommands(menu);
}

void EditorCommands::addLineCommands(QMenu* menu)
{
    // Keys that a field or a listing has no use for must not change the source behind the user's back.
    const auto add = [&](const QString& title, const QKeySequence& key, const auto& act) {
        QAction* action = m_tabs.addPageAction(menu, title, key, [act](DocumentPage& page) { act(*page.editor()); });
        action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
        m_tabs.addAction(action);
    };
    add(tr("Toggle Co&mment"), Qt::CTRL | Qt::Key_Slash, std::mem_fn(&TextEditor::toggleComment));
    add(tr("Move Lines Up"), Qt::ALT | Qt::Key_Up, [](TextEditor& editor) { editor.moveLines(true); });
    add(tr("Move Lines Down"), Qt::ALT | Qt::Key_Down, [](TextEditor& editor) { editor.moveLines(false); });
    add(tr("&Duplicate Lines"), Qt::CTRL | Qt::SHIFT | Qt::Key_D, std::mem_fn(&TextEditor::duplicateLines));
    add(tr("Delete Lines"), Qt::CTRL | Qt::SHIFT | Qt::Key_K, std::mem_fn(&TextEditor::deleteLines));
    add(tr("Add a Cursor Above"), Qt::CTRL | Qt::SHIFT | Qt::Key_Up,
        [](TextEditor& editor) { editor.addCursor(true); });
    add(tr("Add a Cursor Below"), Qt::CTRL | Qt::SHIFT | Qt::Key_Down,
        [](TextEditor& editor) { editor.addCursor(false); });
    add(tr("Select the Ne&xt Occurrence"), Qt::CTRL | Qt::Key_D, std::mem_fn(&TextEditor::selectNextOccurrence));
}

void EditorCommands::rename(DocumentPage& page)
{
    const SnapshotPtr snapshot = page.snapshot();
    const int offset = page.editor()->cursorOffset();
    if (const QString reason = whyNotRenamed(*snapshot, offset); !reason.isEmpty())
        return page.remark(reason);
    const Range word = wordAt(snapshot->text(), offset);
    page.editor()->askInPlace(word, [this, &page, snapshot, offset, word](const QString& name) {
        const Renaming renaming = renameAt(*snapshot, offset, name);
        if (snapshot->text().bytes() != page.editor()->utf8())
            return page.remark(tr("The text has changed meanwhile, so nothing was renamed."));
        page.editor()->applyAll(renaming.edits);
        // A value that was typed for a parameter follows it.
        const KernelState* kernel = snapshot->kernelAt(offset);
        const QString before = snapshot->text().text(word);
        const QString typed =
            kernel ? page.options().kernels.value(kernel->plan->definition.name).arguments.value(before) : QString();
        if (!typed.isEmpty() && !renaming.edits.empty())
            emit m_panes.arguments->argumentsTyped(page.path(), kernel->plan->definition.name, {{name, typed}});
        page.remark(renaming.message);
    });
}

void EditorCommands::format(DocumentPage& page)
{
    const SnapshotPtr snapshot = page.snapshot();
    if (!page.path().endsWith(".py") && !page.path().endsWith(".pyi"))
        return page.remark(tr("Only Python files are formatted."));
    m_formatter.format(findInterpreter(snapshot->options.python, page.path(), snapshot->options.environmentHomes),
                       page.path(), snapshot->text().bytes(),
                       [page = QPointer(&page), snapshot](const std::vector<TextEdit>& edits, const QString& error) {
                           if (!page)
                               return;
                           const bool isSame = snapshot->text().bytes() == page->editor()->utf8();
                           if (isSame)
                               page->editor()->applyAll(edits);
                           page->remark(isSame ? error
                                               : tr("The text has changed meanwhile, so it was not formatted."));
                       });
}

void EditorCommands::addListingCommands(QMenu* menu)
{
    for (int tab = 0; tab < 9; ++tab) {
        QAction* action = menu->addAction({}, Qt::ALT | static_cast<Qt::Key>(Qt::Key_1 + tab), this, [this, tab] {
            m_panes.raise(m_panes.listings);
            m_panes.listings->showTab(tab);
        });
        connect(m_panes.listings, &ListingPane::shownChanged, action, [this, action, tab] {
            action->setText(m_panes.listings->tabTitle(tab));
            action->setVisible(!action->text().isEmpty());
        });
    }
}

void EditorCommands::buildViewMenu(QMenu* menu)
{
    m_panes.buildMenu(menu);
    menu->addSeparator();
    addListingCommands(menu->addMenu(tr("&Listing")));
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
    menu->addAction(tr("Zoom &In"), this, [] { CodeView::setZoom(CodeView::zoom() + 1); })
        ->setShortcuts({Qt::CTRL | Qt::Key_Equal, Qt::CTRL | Qt::Key_Plus});
    menu->addAction(tr("Zoom &Out"), Qt::CTRL | Qt::Key_Minus, this, [] { CodeView::setZoom(CodeView::zoom() - 1); });
    menu->addAction(tr("Reset the &Zoom"), Qt::CTRL | Qt::Key_0, this, [] { CodeView::setZoom(0); });
}

FindBar* EditorCommands::focusedFindBar(DocumentPage& page) const
{
    return m_panes.listings->isAncestorOf(QApplication::focusWidget()) ? m_panes.listings->findBar() : page.findBar();
}

} // namespace tilescope
