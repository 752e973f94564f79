#include "app/desktop/main_window.h"

#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/storage.h"
#include "analysis/runtime/storage/trust.h"
#include "widgets/debug/debug_pane.h"
#include "widgets/debug/running_code_pane.h"
#include "widgets/debug/tile_pane.h"
#include "widgets/editor/source_editor.h"
#include "widgets/launch/budget_pane.h"
#include "widgets/launch/launch_pane.h"
#include "widgets/layout/layout_pane.h"
#include "widgets/listing/listing_pane.h"
#include "widgets/panes/arguments_pane.h"
#include "widgets/panes/browser_pane.h"
#include "widgets/panes/compare_pane.h"
#include "widgets/panes/kernel_bar.h"
#include "widgets/panes/problems_pane.h"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QDir>
#include <QDockWidget>
#include <QLabel>
#include <QRegularExpression>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>

namespace tilescope {
namespace {

constexpr QSize usualSize(1680, 1000);

} // namespace

MainWindow::MainWindow(Compiler& compiler, CommandLine commandLine)
    : m_commandLine(std::move(commandLine)),
      m_compiler(compiler),
      m_workspace(compiler),
      m_centre(new QStackedWidget),
      m_welcome(new Notice(Notice::Form::Page)),
      m_complaint(new Notice(Notice::Form::Banner)),
      m_tabs(new DocumentTabs(m_workspace)),
      m_browser(new BrowserPane),
      m_arguments(new ArgumentsPane),
      m_listings(new ListingPane(m_selection)),
      m_launch(new LaunchPane(m_selection)),
      m_budget(new BudgetPane(m_selection)),
      m_layout(new LayoutPane(m_selection)),
      m_compare(new ComparePane(m_selection)),
      m_problems(new ProblemsPane),
      m_position(plainLabel({})),
      m_interpreter(plainLabel({}))
{
    setWindowIcon(icon("tilescope"));
    m_complaint->setObjectName("complaint");
    m_centre->addWidget(m_welcome);
    m_centre->addWidget(m_tabs);
    auto* central = new QWidget;
    auto* column = new QVBoxLayout(central);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_complaint);
    column->addWidget(m_centre, 1);
    setCentralWidget(central);
    statusBar()->setSizeGripEnabled(false);
    statusBar()->addWidget(m_position);
    statusBar()->addPermanentWidget(m_interpreter);

    addPane(m_browser, "browser", tr("Files and Outline"), false);
    addPane(m_arguments, "arguments", tr("Arguments"), true);
    addPane(m_listings, "listings", tr("Generated Code"), false);
    addPane(m_launch, "launch", tr("Launch"), false);
    addPane(m_budget, "budget", tr("Budget"), false);
    addPane(m_layout, "layout", tr("Layout"), false);
    addPane(m_compare, "compare", tr("Compare"), false);
    addPane(m_problems, "problems", tr("Problems"), false);
    buildMenus();
    connectPanes();

    // A screenshot looks the same wherever it is taken.
    const bool isScreenshot = !m_commandLine.screenshot.isEmpty();
    resize(isScreenshot ? usualSize : usualSize.boundedTo(screen()->availableSize()));
    arrangePanes();
    if (const Settings settings; !isScreenshot) {
        restoreGeometry(settings.value("window/geometry").toByteArray());
        restoreState(settings.value("window/panes").toByteArray());
        m_listings->setKind(settings.value("window/listing", m_listings->kind()).toString());
    }
    if (!m_commandLine.shownListing.isEmpty())
        m_listings->setKind(m_commandLine.shownListing);
    showSnapshot();
}

MainWindow::~MainWindow()
{
    // The pages and panes use the workspace and the selection, which would otherwise go first.
    m_session.disconnect();
    m_session.end();
    m_tabs->disconnect(this);
    m_workspace.disconnect(this);
    qDeleteAll(m_tabs->pages());
}

QDockWidget* MainWindow::addPane(QWidget* pane, const char* name, const QString& title, bool showsTitle)
{
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(name);
    dock->setWidget(pane);
    dock->setTitleBarWidget(showsTitle ? plainLabel(title, "title") : new QWidget);
    m_docks.insert(pane, dock);
    // Raising a tab moves its pane into the window, and tells it nothing.
    connect(dock, &QDockWidget::visibilityChanged, pane, [dock](bool isVisible) {
        for (StateView* view : isVisible ? dock->findChildren<StateView*>() : QList<StateView*>())
            QTimer::singleShot(0, view, &StateView::catchUp);
    });
    return dock;
}

void MainWindow::arrangePanes()
{
    setCorner(Qt::BottomLeftCorner, Qt::BottomDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    const auto place = [this](QWidget* pane, Qt::DockWidgetArea area) {
        QDockWidget* dock = m_docks[pane];
        dock->setFloating(false);
        addDockWidget(area, dock);
        dock->show();
        return dock;
    };
    QDockWidget* browser = place(m_browser, Qt::LeftDockWidgetArea);
    QDockWidget* arguments = place(m_arguments, Qt::LeftDockWidgetArea);
    QDockWidget* listings = place(m_listings, Qt::RightDockWidgetArea);
    QDockWidget* layout = place(m_layout, Qt::RightDockWidgetArea);
    QDockWidget* launch = place(m_launch, Qt::BottomDockWidgetArea);
    QDockWidget* problems = place(m_problems, Qt::BottomDockWidgetArea);
    const std::vector<std::pair<QWidget*, QWidget*>> companions{{m_launch, m_budget},
                                                                {m_launch, m_compare},
                                                                {m_problems, m_debugger},
                                                                {m_listings, m_runningCode},
                                                                {m_layout, m_tile}};
    for (const auto& [front, pane] : companions) {
        tabifyDockWidget(m_docks[front], m_docks[pane]);
        m_docks[pane]->show();
        m_docks[front]->raise();
    }
    const auto share = [](int whole, int percent) { return whole * percent / 100; };
    resizeDocks({browser, listings, launch, problems},
                {std::max(share(width(), 12), 190), share(width(), 33), share(width(), 43), share(width(), 24)},
                Qt::Horizontal);
    resizeDocks({browser, arguments, listings, layout, launch},
                {share(height(), 28), share(height(), 38), share(height(), 54), share(height(), 38),
                 std::max(share(height(), 28), 210)},
                Qt::Vertical);
}

void MainWindow::raisePane(QWidget* pane)
{
    m_docks[pane]->show();
    m_docks[pane]->raise();
}

void MainWindow::connectPanes()
{
    const auto changeOptions = [this](const std::function<void(Options&)>& change) {
        m_tabs->current()->changeOptions(change);
    };
    const auto changeKernelOptions = [=, this](const std::function<void(KernelOptions&)>& change) {
        if (const KernelState* kernel = m_tabs->current() ? m_tabs->current()->snapshot()->selected() : nullptr)
            changeOptions(
                [&, name = kernel->plan->definition.name](Options& options) { change(options.kernels[name]); });
    };
    const auto goTo = [this](int offset) {
        m_tabs->current()->editor()->goTo(offset);
        m_tabs->current()->setFocus();
    };

    connect(&m_workspace, &Workspace::changed, this, [this](const QString& path) {
        if (m_tabs->current() && m_tabs->current()->path() == path)
            showSnapshot();
    });
    connect(m_tabs, &DocumentTabs::currentChanged, this, &MainWindow::showSnapshot);
    connect(m_tabs, &DocumentTabs::opened, this, &MainWindow::adopt);
    connect(m_tabs, &DocumentTabs::saved, this, &MainWindow::updateTrust);
    connect(m_tabs, &DocumentTabs::failed, this, &MainWindow::complain);
    connect(&m_selection, &Selection::lineChanged, this, &MainWindow::showSelectedLine);
    connect(m_listings, &ListingPane::shownChanged, this, [this] {
        showSelectedLine(this);
        m_compare->setSnapshot(m_tabs->current() ? m_tabs->current()->snapshot() : nullptr, m_listings->shownKind());
    });
    connect(&m_workspace, &Workspace::dryRunFinished, this, &MainWindow::reportDryRun);
    connect(m_browser, &BrowserPane::fileChosen, this, [this](const QString& path) { openFile(path); });
    connect(m_browser, &BrowserPane::placeChosen, this, goTo);
    connect(m_problems, &ProblemsPane::placeChosen, this, goTo);
    connect(m_problems, &ProblemsPane::conflictChosen, this, [this] {
        raisePane(m_layout);
        m_layout->showConflict();
    });
    connect(m_problems, &ProblemsPane::fixChosen, this, [this](const TextEdit& edit) {
        m_tabs->current()->editor()->apply(edit);
        m_tabs->current()->setFocus();
    });
    connect(m_kernelBar, &KernelBar::kernelChosen, this, [=, this](const QString& name) {
        changeOptions([&](Options& options) { options.selectedKernel = name; });
        placeCursorOnKernel(*m_tabs->current());
    });
    connect(m_kernelBar, &KernelBar::targetChosen, this, [=, this](const std::optional<Target>& target) {
        m_complaint->present({});
        changeOptions([&](Options& options) { options.target = target; });
    });
    connect(m_kernelBar, &KernelBar::targetRejected, this, [this](const QString& reason) {
        complain(reason);
        showSnapshot();
    });
    connect(m_arguments, &ArgumentsPane::invocationChosen, this,
            [=](int index) { changeKernelOptions([=](KernelOptions& own) { own.invocation = index; }); });
    connect(m_arguments, &ArgumentsPane::argumentTyped, this, [=](const QString& name, const QString& code) {
        changeKernelOptions([&](KernelOptions& own) { own.arguments.insert(name, code); });
    });
}

QString MainWindow::openInitialPaths()
{
    const Settings settings;
    const bool restores = m_commandLine.paths.isEmpty() && m_commandLine.screenshot.isEmpty();
    if (const QString folder = settings.value("window/folder").toString(); restores && QFileInfo(folder).isDir())
        openFolder(folder);
    for (const QString& path : restores ? settings.value("window/files").toStringList() : QStringList()) {
        if (QFileInfo::exists(path))
            openFile(path);
    }

    static const QRegularExpression withLine(R"(^(.+?):(\d+)(?::\d+)?:?$)");
    for (const QString& argument : m_commandLine.paths) {
        const auto match = withLine.match(QFileInfo::exists(argument) ? QString() : argument);
        const QFileInfo path(match.hasMatch() ? match.captured(1) : argument);
        if (path.isDir())
            openFolder(path.absoluteFilePath());
        else if (DocumentPage* page =
                     openFile(path.absoluteFilePath(), m_commandLine.isTrusted || !m_commandLine.screenshot.isEmpty());
                 page && match.hasMatch())
            page->editor()->goToLine(match.captured(2).toInt());
    }
    followCursor();
    if (m_commandLine.dryRun && m_tabs->current())
        m_workspace.dryRun(m_tabs->current()->path(), *m_commandLine.dryRun);
    if (m_commandLine.screenshot.isEmpty())
        recoverText();
    return m_complaint->text();
}

void MainWindow::recoverText()
{
    QStringList names;
    for (const auto& copy : RecoveryCopy::abandoned()) {
        // A second copy of one file waits for the next start.
        if (DocumentPage* page = openFile(copy->read().file, false, false); page && !page->isModified()) {
            page->recover(*copy);
            if (page->isModified())
                names.append(QFileInfo(page->path()).fileName());
        }
    }
    if (!names.isEmpty())
        complain(tr("Unsaved changes were recovered: %1. Save to keep them, or undo.").arg(names.join(", ")));
}

DocumentPage* MainWindow::openFile(const QString& path, bool hasConsent, bool mustExist)
{
    Options options = m_commandLine.options;
    options.mayRun = options.mayRun && hasConsent;
    // Other kernels are taken far enough for their hints; nvcc's time goes to the one in view.
    options.lastStageOfOthers = std::min(options.lastStage, Stage::Source);
    options.isInteractive = true;
    if (m_browser->folder().isEmpty() && QFileInfo::exists(path))
        openFolder(QFileInfo(path).path());
    return m_tabs->open(path, options, mustExist);
}

void MainWindow::openFolder(const QString& folder)
{
    m_browser->setFolder(QDir::cleanPath(folder));
    updateTrust();
}

void MainWindow::adopt(DocumentPage* page)
{
    connect(page, &DocumentPage::trustRequested, this, &MainWindow::trust);
    connect(page->editor(), &SourceEditor::cursorPositionChanged, this, [this, page] {
        if (page == m_tabs->current())
            followCursor();
    });
    adoptBreakpoints(page);
    page->updateTrust(folderToTrust(*page), m_commandLine.options.mayRun);
    placeCursorOnKernel(*page);
}

void MainWindow::placeCursorOnKernel(DocumentPage& page)
{
    const SnapshotPtr snapshot = page.snapshot();
    if (!snapshot->selected())
        return;
    const KernelPlan& plan = *snapshot->selected()->plan;
    const Range place = !plan.facts.products.empty() ? plan.facts.products.front().range
                        : !plan.facts.launches.empty() && plan.definition.dialect->abilities().hasLaunchBlocks
                            ? plan.facts.launches.front().range
                            : plan.definition.nameRange;
    page.editor()->goToLine(snapshot->file().statementLine(place.begin));
}

void MainWindow::followCursor()
{
    DocumentPage* page = m_tabs->current();
    const SnapshotPtr snapshot = page ? page->snapshot() : nullptr;
    if (!snapshot) {
        m_position->clear();
        m_selection.setLine(0, this);
        return;
    }
    const int offset = page->editor()->cursorOffset();
    const Position position = snapshot->text().positionAt(offset);
    m_position->setText(tr("Line %1, column %2").arg(position.line).arg(position.column));
    m_selection.setLine(snapshot->text().lineAt(snapshot->file().statementOn(position.line).begin), this);

    const KernelState* around = snapshot->kernelAt(offset);
    if (around && around != snapshot->selected() && snapshot->text().size() == page->editor()->length())
        page->changeOptions(
            [name = around->plan->definition.name](Options& options) { options.selectedKernel = name; });
}

void MainWindow::showSelectedLine(const QObject* source)
{
    DocumentPage* page = m_tabs->current();
    if (!page)
        return;
    page->editor()->setLinkedLines(m_listings->linkedLines(), m_selection.line());
    if (source != this && m_selection.line() > 0)
        page->editor()->goToLine(m_selection.line());
}

void MainWindow::showSnapshot()
{
    DocumentPage* page = m_tabs->current();
    const SnapshotPtr snapshot = page ? page->snapshot() : nullptr;
    m_centre->setCurrentWidget(page ? static_cast<QWidget*>(m_tabs) : m_welcome);
    for (QAction* action : m_pageActions)
        action->setEnabled(page != nullptr);
    setWindowTitle(page ? tr("%1 - Tilescope").arg(QFileInfo(page->path()).fileName()) : tr("Tilescope"));
    m_interpreter->setText(snapshot && snapshot->options.mayRun
                               ? interpreterFor(snapshot->options, snapshot->path).section('/', -3)
                               : QString());

    m_kernelBar->setSnapshot(snapshot);
    m_browser->setSnapshot(snapshot);
    m_arguments->setSnapshot(snapshot);
    m_launch->setSnapshot(snapshot);
    m_budget->setSnapshot(snapshot);
    m_layout->setSnapshot(snapshot);
    m_problems->setSnapshot(snapshot);
    m_listings->setSnapshot(snapshot, snapshot ? remedies(*page) : std::vector<Choice>());
    // Changing the kernel publishes a snapshot, so this must not happen in the middle of showing one.
    QTimer::singleShot(0, this, &MainWindow::followCursor);
}

void MainWindow::reportDryRun(const QString& path, const DryRunOutcome& outcome)
{
    std::vector<Choice> choices;
    if (!outcome.calls.isEmpty()) {
        choices.push_back({tr("Write as Directive"), [this, path] {
                               m_complaint->present({});
                               if (DocumentPage* page = openFile(path))
                                   writeDirective(*page);
                           }});
    }
    if (outcome.failure && !outcome.failure->detail.isEmpty())
        choices.push_back(
            {tr("Details"), [this, detail = outcome.failure->detail] { m_problems->showDetail(detail); }});
    choices.push_back({tr("Dismiss"), [this] { m_complaint->present({}); }});
    m_complaint->present(outcome.summary(), choices);
}

void MainWindow::complain(const QString& reason)
{
    m_complaint->present(reason, {{tr("Dismiss"), [this] { m_complaint->present({}); }}});
}

QString MainWindow::folderToTrust(const DocumentPage& page) const
{
    const QString folder = m_browser->folder();
    return !folder.isEmpty() && page.path().startsWith(folder + '/') ? folder : QFileInfo(page.path()).path();
}

void MainWindow::trust(const QString& folder)
{
    if (const QString error = setTrusted(folder, true); !error.isEmpty())
        complain(error);
    updateTrust();
}

void MainWindow::updateTrust()
{
    for (DocumentPage* page : m_tabs->pages())
        page->updateTrust(folderToTrust(*page), m_commandLine.options.mayRun);
}

std::vector<Choice> MainWindow::remedies(DocumentPage& page)
{
    const SnapshotPtr snapshot = page.snapshot();
    const KernelState* kernel = snapshot->selected();
    if (!kernel || !m_commandLine.options.mayRun)
        return {};
    if (!snapshot->options.mayRun)
        return {{tr("Trust Folder"), [this, folder = folderToTrust(page)] { trust(folder); }}};
    if ((!kernel->plan->facts.missingArguments.isEmpty() || !kernel->plan->unsettled.isEmpty())
        && !snapshot->isDryRunning && !kernel->isBusy())
        return {{tr("Dry Run..."), [this, &page] { askForDryRun(page); }}};
    if (!kernel->plan->isCompilable() && kernel->progress != Progress::Cancelled)
        return {};

    std::vector<Choice> choices{{tr("Compile Again"), [this, path = page.path()] { m_workspace.recompile(path); }}};
    const Failure* failure = kernel->current && kernel->current->failure ? &*kernel->current->failure : nullptr;
    if (failure && !failure->detail.isEmpty())
        choices.push_back({tr("Details"), [this, detail = failure->detail] { m_problems->showDetail(detail); }});
    if (failure && (failure->cause == Failure::Cause::MissingCompiler || failure->cause == Failure::Cause::Timeout))
        choices.push_back({tr("Settings..."), [this] { editSettings(); }});
    return choices;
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
    if (!event->isAccepted() || !m_commandLine.screenshot.isEmpty())
        return;
    QStringList files;
    std::ranges::transform(m_tabs->pages(), std::back_inserter(files), &DocumentPage::path);
    // A layout is not worth keeping the window open for.
    Settings::store({{"window/geometry", saveGeometry()},
                     {"window/panes", saveState()},

                     {"window/listing", m_listings->kind()},
                     {"window/folder", m_browser->folder()},
                     {"window/files", files}});
}

} // namespace tilescope
