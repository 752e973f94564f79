#include "app/desktop/main_window.h"

#include "analysis/runtime/storage/storage.h"
#include "widgets/editor/source_editor.h"
#include "widgets/project/welcome_page.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QFileInfo>
#include <QKeyEvent>
#include <QMenuBar>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

namespace tilescope {

MainWindow::MainWindow(Compiler& compiler, CommandLine commandLine)
    : m_workspace(compiler),
      m_centre(new QStackedWidget),
      m_messages(new MessageBar),
      m_tabs(new DocumentTabs(m_workspace)),
      m_panes(*this, m_selection),
      m_files(desk(), compiler, std::move(commandLine)),
      m_cursor(desk(), m_selection),
      m_interpreter(desk(), m_files),
      m_host(desk(), m_files),
      m_navigation(desk(), m_files),
      m_project(desk(), m_files),
      m_help(desk(), m_files),
      m_editing(desk()),
      m_kernel(desk(), m_files, m_cursor),
      m_sweeping(desk(), m_files),
      m_running(desk(), m_files),
      m_debugging(desk(), m_files)
{
    setWindowIcon(icon("tilescope"));
    m_centre->addWidget(m_help.welcome());
    m_centre->addWidget(m_tabs);
    auto* central = new QWidget;
    auto* column = new QVBoxLayout(central);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_messages);
    column->addWidget(m_centre, 1);
    setCentralWidget(central);
    statusBar()->setSizeGripEnabled(false);
    buildMenus();
    connect(m_tabs, &DocumentTabs::opened, this, [this](const DocumentPage* page) {
        connect(page, &DocumentPage::snapshotShown, this, [this, page] {
            if (page == m_tabs->current())
                showSnapshot();
        });
    });
    connect(m_tabs, &DocumentTabs::currentChanged, this, [this] {
        m_workspace.focus(m_tabs->current() ? m_tabs->current()->path() : QString());
        showSnapshot();
    });

    // A screenshot looks the same wherever it is taken.
    constexpr QSize usualSize(1680, 1000);
    const bool isScreenshot = !m_files.commandLine().screenshot.isEmpty();
    const QSize room = screen()->availableSize() - QSize(0, 40); // for the title bar
    resize(isScreenshot ? usualSize : usualSize.boundedTo(room));
    m_panes.arrange(Panes::Arrangement::Reading);
    if (const Settings settings; !isScreenshot) {
        restoreGeometry(settings.value("window/geometry").toByteArray());
        CodeView::setZoom(settings.value("window/zoom").toInt());
        // Earlier releases stored it with no checksum.
        const QByteArray earlier = Panes::checksummed(settings.value("window/panes").toByteArray());
        m_panes.restore(settings.value("window/layout", earlier).toByteArray());
        m_panes.listings->setKind(settings.value("window/listing", m_panes.listings->kind()).toString());
    }
    if (const QString& kind = m_files.commandLine().shownListing; !kind.isEmpty())
        m_panes.listings->setKind(kind);
    showSnapshot();
}

MainWindow::~MainWindow()
{
    // The pages and panes use the workspace and the selection, which would otherwise go first.
    m_tabs->disconnect(this);
    m_workspace.blockSignals(true);
    qDeleteAll(m_tabs->pages());
}

void MainWindow::buildMenus()
{
    m_files.buildMenu(menuBar()->addMenu(tr("&File")), m_interpreter.menu());
    m_editing.buildEditMenu(menuBar()->addMenu(tr("&Edit")));
    QMenu* go = menuBar()->addMenu(tr("&Go"));
    m_navigation.buildMenu(go);
    m_project.buildMenu(go);
    QMenu* kernel = menuBar()->addMenu(tr("&Kernel"));
    m_kernel.buildMenu(kernel, m_host.button());
    kernel->addMenu(m_host.menu());
    m_sweeping.buildMenu(kernel);
    QMenu* debug = menuBar()->addMenu(tr("&Debug"));
    m_running.buildMenu(debug);
    m_debugging.buildMenu(debug);
    connect(&m_running, &RunCommands::reported, &m_debugging, &DebugCommands::showMismatches);
    m_editing.buildViewMenu(menuBar()->addMenu(tr("&View")));
    m_help.buildMenu(menuBar()->addMenu(tr("&Help")));
}

void MainWindow::showSnapshot()
{
    DocumentPage* page = m_tabs->current();
    m_centre->setCurrentWidget(page ? static_cast<QWidget*>(m_tabs) : m_help.welcome());
    centralWidget()->setFocusProxy(page ? static_cast<QWidget*>(page) : m_help.welcome());
    setWindowTitle(page ? tr("%1 - Tilescope").arg(QFileInfo(page->path()).fileName()) : tr("Tilescope"));
    m_kernel.showCurrent();
    // What waits for this snapshot may yet move the cursor.
    QTimer::singleShot(0, &m_cursor, &CursorLink::followCursor);
}

void MainWindow::changeEvent(QEvent* event)
{
    // Whoever comes back from another program may have changed an imported file or installed a tool there.
    if (event->type() == QEvent::ActivationChange && isActiveWindow())
        m_workspace.checkDependencies();
    QMainWindow::changeEvent(event);
}

void MainWindow::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Escape)
        centralWidget()->setFocus();
    else
        QMainWindow::keyPressEvent(event);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(m_tabs->confirmClosingAll());
    if (!event->isAccepted() || !m_files.commandLine().screenshot.isEmpty())
        return;
    QStringList files;
    std::ranges::transform(m_tabs->pages(), std::back_inserter(files), &DocumentPage::path);
    QStringList cursors;
    for (const DocumentPage* page : m_tabs->pages())
        cursors.append(QStringLiteral("%1:%2").arg(page->editor()->cursorLine()).arg(page->editor()->cursorColumn()));
    // A layout is not worth keeping the window open for.
    Settings::store({{"window/geometry", saveGeometry()},
                     {"window/layout", m_panes.state()},
                     {"window/panes", QByteArray()},
                     {"window/listing", m_panes.listings->kind()},
                     {"window/zoom", CodeView::zoom()},
                     {"window/folder", m_files.folder()},
                     {"window/files", files},
                     {"window/cursors", cursors},
                     {"window/current", m_tabs->currentIndex()}});
}

} // namespace tilescope
