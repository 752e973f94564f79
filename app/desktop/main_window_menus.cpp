#include "analysis/runtime/storage/storage.h"
#include "app/desktop/dry_run_dialog.h"
#include "app/desktop/main_window.h"
#include "app/desktop/settings_dialog.h"
#include "widgets/editor/find_bar.h"
#include "widgets/editor/source_editor.h"
#include "widgets/listing/listing_pane.h"
#include "widgets/listing/listing_view.h"
#include "widgets/panes/browser_pane.h"
#include "widgets/panes/compare_pane.h"
#include "widgets/panes/kernel_bar.h"

#include <QActionGroup>
#include <QApplication>
#include <QDockWidget>
#include <QFileDialog>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QRegularExpression>

namespace tilescope {

void MainWindow::buildMenus()
{
    buildFileMenu(menuBar()->addMenu(tr("&File")));
    buildEditMenu(menuBar()->addMenu(tr("&Edit")));
    buildKernelMenu(menuBar()->addMenu(tr("&Kernel")));
    buildDebugMenu(menuBar()->addMenu(tr("&Debug")));
    buildViewMenu(menuBar()->addMenu(tr("&View")));
    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Tilescope"), this, [this] {
        QMessageBox::about(
            this, tr("About Tilescope"),
            tr("Tilescope %1 shows what the compiler makes of each line of a GPU tile kernel.").arg(TILESCOPE_VERSION));
    });
}

QAction* MainWindow::addPageAction(QMenu* menu, const QString& text, const QKeySequence& key,
                                   const std::function<void(DocumentPage&)>& act)
{
    return m_pageActions.emplace_back(menu->addAction(text, key, this, [this, act] { act(*m_tabs->current()); }));
}

void MainWindow::buildFileMenu(QMenu* menu)
{
    const auto chooseFiles = [this] {
        for (const QString& path :
             QFileDialog::getOpenFileNames(this, tr("Open"), m_browser->folder(),
                                           tr("Kernels (*.py %1);;All files (*)").arg(cppPatterns().join(' '))))
            openFile(path);
    };
    const auto chooseFolder = [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, tr("Open Folder"), m_browser->folder());
            !folder.isEmpty())
            openFolder(folder);
    };
    m_welcome->present(tr("Open a file with a TileLang, cuTile, Triton, CuTe DSL, CUDA or HIP kernel"),
                       {{tr("Open File..."), chooseFiles}, {tr("Open Folder..."), chooseFolder}});

    menu->addAction(tr("&New File..."), QKeySequence::New, this, &MainWindow::newFile);
    menu->addAction(tr("&Open..."), QKeySequence::Open, this, chooseFiles);
    menu->addAction(tr("Open &Folder..."), Qt::CTRL | Qt::SHIFT | Qt::Key_O, this, chooseFolder);
    menu->addSeparator();
    addPageAction(menu, tr("&Save"), QKeySequence::Save, [this](DocumentPage& page) { m_tabs->save(&page); });
    addPageAction(menu, tr("Save &As..."), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                  [this](DocumentPage& page) { m_tabs->saveAs(&page); });
    addPageAction(menu, tr("&Close"), Qt::CTRL | Qt::Key_W, [this](DocumentPage& page) { m_tabs->closePage(&page); });
    menu->addSeparator();
    menu->addAction(tr("Se&ttings..."), Qt::CTRL | Qt::Key_Comma, this, &MainWindow::editSettings);
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);
}

void MainWindow::buildEditMenu(QMenu* menu)
{
    const auto focused = [this](DocumentPage& page) {
        return m_listings->view()->hasFocus() ? static_cast<CodeView*>(m_listings->view()) : page.editor();
    };
    addPageAction(menu, tr("&Undo"), QKeySequence::Undo, [](DocumentPage& page) { page.editor()->undo(); });
    addPageAction(menu, tr("&Redo"), Qt::CTRL | Qt::SHIFT | Qt::Key_Z,
                  [](DocumentPage& page) { page.editor()->redo(); });
    menu->addSeparator();
    addPageAction(menu, tr("Cu&t"), QKeySequence::Cut, [=](DocumentPage& page) { focused(page)->cut(); });
    addPageAction(menu, tr("&Copy"), QKeySequence::Copy, [=](DocumentPage& page) { focused(page)->copy(); });
    addPageAction(menu, tr("&Paste"), QKeySequence::Paste, [=](DocumentPage& page) { focused(page)->paste(); });
    menu->addSeparator();
    addPageAction(menu, tr("&Find"), QKeySequence::Find,
                  [this](DocumentPage& page) { focusedFindBar(page)->open(false); });
    addPageAction(menu, tr("Find &Next"), Qt::Key_F3,
                  [this](DocumentPage& page) { focusedFindBar(page)->findNext(true); });
    addPageAction(menu, tr("Find Pre&vious"), Qt::SHIFT | Qt::Key_F3,
                  [this](DocumentPage& page) { focusedFindBar(page)->findNext(false); });
    addPageAction(menu, tr("R&eplace"), Qt::CTRL | Qt::Key_H, [](DocumentPage& page) { page.findBar()->open(true); });
    addPageAction(menu, tr("&Go to Line..."), Qt::CTRL | Qt::Key_G, [this](DocumentPage& page) {
        bool isChosen = false;
        const int line = QInputDialog::getInt(this, tr("Go to Line"), tr("Line"), page.editor()->cursorLine(), 1,
                                              page.editor()->lines(), 1, &isChosen);
        if (isChosen)
            page.editor()->goToLine(line);
    });
    menu->addSeparator();
    addPageAction(menu, tr("C&omplete"), Qt::CTRL | Qt::Key_Space,
                  [](DocumentPage& page) { page.editor()->complete(); });
    addPageAction(menu, tr("Toggle Co&mment"), Qt::CTRL | Qt::Key_Slash,
                  [](DocumentPage& page) { page.editor()->toggleComment(); });
}

void MainWindow::buildKernelMenu(QMenu* menu)
{
    QAction* again = addPageAction(menu, tr("Compile &Again"), Qt::CTRL | Qt::Key_B,
                                   [this](DocumentPage& page) { m_workspace.recompile(page.path()); });
    again->setIcon(icon("refresh"));
    QAction* cancel = addPageAction(menu, tr("&Cancel"), Qt::CTRL | Qt::Key_Period,
                                    [this](DocumentPage& page) { m_workspace.cancel(page.path()); });
    cancel->setIcon(icon("stop", &Theme::error));
    menu->addSeparator();
    QAction* dryRun = addPageAction(menu, tr("&Dry Run..."), Qt::CTRL | Qt::Key_R,
                                    [this](DocumentPage& page) { askForDryRun(page); });
    dryRun->setIcon(icon("run"));
    addPageAction(menu, tr("&Write Arguments as Directive"), {}, [this](DocumentPage& page) { writeDirective(page); });
    addPageAction(menu, tr("&Forget Dry Runs"), {},
                  [this](DocumentPage& page) { complain(m_workspace.forgetDryRuns(page.path())); });
    menu->addSeparator();
    QAction* pin = addPageAction(menu, tr("Pin as &Baseline"), Qt::CTRL | Qt::Key_P, [this](DocumentPage&) {
        raisePane(m_compare);
        m_compare->pin();
    });
    pin->setIcon(icon("pin"));
    menu->addSeparator();
    addPageAction(menu, tr("&Next Code from This Line"), Qt::Key_F4,
                  [this](DocumentPage&) { m_listings->view()->stepThroughSelection(true); });
    addPageAction(menu, tr("&Previous Code from This Line"), Qt::SHIFT | Qt::Key_F4,
                  [this](DocumentPage&) { m_listings->view()->stepThroughSelection(false); });
    addPageAction(menu, tr("&Trust This Folder"), {}, [this](DocumentPage& page) { trust(folderToTrust(page)); });

    // Chinese puts a menu's key after the words, where a button has no use for it.
    for (QAction* action : {again, dryRun, pin, cancel})
        action->setIconText(action->iconText().remove(QRegularExpression(R"(\([A-Z]\)…?$)")));
    m_kernelBar = new KernelBar({again, dryRun, pin}, cancel);
    addToolBar(m_kernelBar);
}

void MainWindow::buildViewMenu(QMenu* menu)
{
    for (QDockWidget* dock : findChildren<QDockWidget*>())
        menu->addAction(dock->toggleViewAction());
    menu->addAction(tr("&Reset Layout"), this, &MainWindow::arrangePanes)->setObjectName("resetLayout");
    menu->addSeparator();

    QMenu* themes = menu->addMenu(tr("&Theme"));
    auto* group = new QActionGroup(this);
    for (const auto& [name, title] :
         {std::pair{QString(), tr("As the &Desktop")}, {"light", tr("&Light")}, {"dark", tr("Dar&k")}}) {
        QAction* action = group->addAction(themes->addAction(title, this, [this, name = name] {
            if (const QString error = Settings::store({{"theme", name}}); !error.isEmpty())
                complain(error);
            applyTheme(name);
        }));
        action->setCheckable(true);
        action->setChecked(Settings().value("theme").toString() == name);
    }
    const auto zoom = [this](DocumentPage& page, int steps) {
        const int level = page.editor()->send(QsciScintillaBase::SCI_GETZOOM) + steps;
        for (CodeView* view : findChildren<CodeView*>())
            view->zoomTo(level);
    };
    addPageAction(menu, tr("Zoom &In"), Qt::CTRL | Qt::Key_Equal, [=](DocumentPage& page) { zoom(page, 1); });
    addPageAction(menu, tr("Zoom &Out"), Qt::CTRL | Qt::Key_Minus, [=](DocumentPage& page) { zoom(page, -1); });

    for (int tab = 0; tab < 9; ++tab) {
        auto* action = new QAction(this);
        action->setShortcut(Qt::ALT | static_cast<Qt::Key>(Qt::Key_1 + tab));
        connect(action, &QAction::triggered, this, [this, tab] { m_listings->showTab(tab); });
        addAction(action);
    }
}

FindBar* MainWindow::focusedFindBar(DocumentPage& page) const
{
    return m_listings->isAncestorOf(QApplication::focusWidget()) ? m_listings->findBar() : page.findBar();
}

void MainWindow::newFile()
{
    // A kernel is compiled from a path, so a new file has one from the start. An existing one is only opened.
    const QString path = QFileDialog::getSaveFileName(this, tr("New File"), m_browser->folder(), tr("Python (*.py)"),
                                                      nullptr, QFileDialog::DontConfirmOverwrite);
    if (path.isEmpty())
        return;
    if (const QString error = QFileInfo::exists(path) ? QString() : writeTextFile(path, {}, {}); error.isEmpty())
        openFile(path);
    else
        complain(error);
}

void MainWindow::askForDryRun(DocumentPage& page)
{
    page.sync();
    if (!page.snapshot()->file().python())
        return complain(tr("Only Python files have dry runs."));
    if (!page.snapshot()->options.mayRun) {
        complain(tr("A dry run runs the file's code, so its folder must be trusted first."));
        return;
    }
    if (DryRunDialog dialog(page.path(), this); dialog.exec() == QDialog::Accepted)
        m_workspace.dryRun(page.path(), dialog.request());
}

void MainWindow::writeDirective(DocumentPage& page)
{
    page.sync();
    const SnapshotPtr snapshot = page.snapshot();
    if (const auto edit =
            snapshot->selected() ? snapshot->selected()->plan->directiveForArguments(snapshot->file()) : std::nullopt)
        page.editor()->apply(*edit);
    else
        complain(tr("There is nothing to write: all of this kernel's arguments come from the file already."));
}

void MainWindow::editSettings()
{
    const QString before = Settings().value("python").toString();
    if (SettingsDialog(this).exec() != QDialog::Accepted)
        return;
    m_compiler.configure(m_commandLine.timeLimit, m_commandLine.isTrusted);
    if (const QString python = Settings().value("python").toString(); python != before)
        m_commandLine.options.python = python;
    updateTrust();
    for (DocumentPage* page : m_tabs->pages()) {
        page->changeOptions([this](Options& options) { options.python = m_commandLine.options.python; });
        m_workspace.recompile(page->path());
    }
}

} // namespace tilescope
