#include "app/desktop/main_window.h"

#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/storage.h"
#include "widgets/style/theme.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QLabel>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>

namespace tilescope {

MainWindow::MainWindow(Compiler& compiler, CommandLine commandLine)
    : m_workspace(compiler),
      m_centre(new QStackedWidget),
      m_welcome(new Notice(Notice::Form::Page)),
      m_messages(new MessageBar),
      m_tabs(new DocumentTabs(m_workspace)),
      m_interpreter(plainLabel({})),
      m_panes(*this, m_selection),
      m_files(desk(), compiler, std::move(commandLine)),
      m_cursor(desk(), m_selection, m_files),
      m_editing(desk()),
      m_kernel(desk(), m_files, m_cursor),
      m_debugging(desk(), m_files)
{
    setWindowIcon(icon("tilescope"));
    m_centre->addWidget(m_welcome);
    m_centre->addWidget(m_tabs);
    auto* central = new QWidget;
    auto* column = new QVBoxLayout(central);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_messages);
    column->addWidget(m_centre, 1);
    setCentralWidget(central);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(m_interpreter);
    buildMenus();
    connect(&m_workspace, &Workspace::changed, this, [this](const QString& path) {
        if (m_tabs->current() && m_tabs->current()->path() == path)
            showSnapshot();
    });
    connect(m_tabs, &DocumentTabs::currentChanged, this, [this] {
        m_workspace.focus(m_tabs->current() ? m_tabs->current()->path() : QString());
        showSnapshot();
    });

    // A screenshot looks the same wherever it is taken.
    constexpr QSize usualSize(1680, 1000);
    const bool isScreenshot = !m_files.commandLine().screenshot.isEmpty();
    resize(isScreenshot ? usualSize : usualSize.boundedTo(screen()->availableSize()));
    m_panes.arrange();
    if (const Settings settings; !isScreenshot) {
        restoreGeometry(settings.value("window/geometry").toByteArray());
        restoreState(settings.value("window/panes").toByteArray());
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
    m_files.buildMenu(menuBar()->addMenu(tr("&File")), m_welcome);
    m_editing.buildEditMenu(menuBar()->addMenu(tr("&Edit")));
    m_kernel.buildMenu(menuBar()->addMenu(tr("&Kernel")));
    m_debugging.buildMenu(menuBar()->addMenu(tr("&Debug")));
    m_editing.buildViewMenu(menuBar()->addMenu(tr("&View")));
    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Tilescope"), this, [this] {
        QMessageBox::about(
            this, tr("About Tilescope"),
            tr("Tilescope %1 shows what the compiler makes of each line of a GPU tile kernel.").arg(TILESCOPE_VERSION));
    });
}

void MainWindow::showSnapshot()
{
    const DocumentPage* page = m_tabs->current();
    m_centre->setCurrentWidget(page ? static_cast<QWidget*>(m_tabs) : m_welcome);
    setWindowTitle(page ? tr("%1 - Tilescope").arg(QFileInfo(page->path()).fileName()) : tr("Tilescope"));
    m_interpreter->setText(page && page->snapshot()->options.mayRun
                               ? interpreterFor(page->snapshot()->options, page->path()).python.section('/', -3)
                               : QString());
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

void MainWindow::closeEvent(QCloseEvent* event)
{
    event->setAccepted(m_tabs->confirmClosingAll());
    if (!event->isAccepted() || !m_files.commandLine().screenshot.isEmpty())
        return;
    QStringList files;
    std::ranges::transform(m_tabs->pages(), std::back_inserter(files), &DocumentPage::path);
    // A layout is not worth keeping the window open for.
    Settings::store({{"window/geometry", saveGeometry()},
                     {"window/panes", saveState()},
                     {"window/listing", m_panes.listings->kind()},
                     {"window/folder", m_panes.browser->folder()},
                     {"window/files", files}});
}

} // namespace tilescope
