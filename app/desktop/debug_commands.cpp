#include "app/desktop/debug_commands.h"

#include "analysis/ide/tests.h"
#include "analysis/listing/device_listings.h"
#include "app/desktop/debug_dialog.h"
#include "debugger/launch/run_settings.h"
#include "widgets/debug/breakpoint_margin.h"
#include "widgets/debug/debug_pane.h"
#include "widgets/debug/mismatch_pane.h"
#include "widgets/debug/running_code_pane.h"
#include "widgets/debug/tile_pane.h"
#include "widgets/editor/source_editor.h"

#include <QFileInfo>
#include <QInputDialog>
#include <QMenu>

namespace tilescope {

namespace {

BreakpointMargin* marginOf(const DocumentPage* page)
{
    return page->editor()->findChild<BreakpointMargin*>();
}

/// On the host: the selected frame, or if that has no source, the nearest caller in the user's own files.
Site shownSite(const Stop& stop)
{
    for (size_t index = stop.selectedFrame; index < stop.stack.size(); ++index) {
        const StackFrame& frame = stop.stack[index];
        if (QFileInfo(frame.file).isFile() && (index == stop.selectedFrame || !isInstalled(frame.file)))
            return {{frame.file, frame.line}};
    }
    return stop.place.python();
}

} // namespace

DebugCommands::DebugCommands(const Desk& desk, FileCommands& files) : DeskPart(desk), m_files(files)
{
    connect(&m_tabs, &DocumentTabs::opened, this, &DebugCommands::adoptBreakpoints);
}

DebugCommands::~DebugCommands()
{
    m_session.disconnect();
}

void DebugCommands::buildMenu(QMenu* menu)
{
    using State = Session::State;
    QList<QAction*> controls;
    const auto add = [&](const QString& text, const char* picture, const QKeySequence& key,
                         const std::vector<State>& states, const std::function<void()>& act) {
        QAction* action = controls.emplace_back(menu->addAction(icon(picture, &Theme::text), text, key, this, act));
        action->setToolTip(action->iconText() + " (" + key.toString(QKeySequence::NativeText) + ')');
        const auto enable = [=, this] { action->setEnabled(std::ranges::count(states, m_session.state()) > 0); };
        connect(&m_session, &Session::stateChanged, action, enable);
        enable();
    };
    add(tr("&Start or Continue"), "run", Qt::Key_F5, {State::Idle, State::Stopped},
        [this] { m_session.state() == State::Idle ? startDebugging() : m_session.resume(); });
    add(tr("&Pause"), "pause", Qt::Key_F6, {State::Running}, [this] { m_session.pause(); });
    add(tr("Step by Python &Line"), "step-over", Qt::Key_F10, {State::Stopped},
        [this] { m_session.step(Step::PythonLine); });
    add(tr("Step by &CUDA Line"), "step-into", Qt::Key_F11, {State::Stopped},
        [this] { m_session.step(Step::SourceLine); });
    add(tr("Step by &Instruction"), "step-one", Qt::SHIFT | Qt::Key_F11, {State::Stopped},
        [this] { m_session.step(Step::Instruction); });
    add(tr("Step &Out"), "up", Qt::CTRL | Qt::Key_F11, {State::Stopped}, [this] { m_session.step(Step::Out); });
    const auto addBackwards = [&](const QString& text, const char* picture, const QKeySequence& key,
                                  const std::function<void()>& act) {
        QAction* action = menu->addAction(text, key, this, act);
        action->setToolTip(action->iconText() + " (" + key.toString(QKeySequence::NativeText) + ')');
        action->setEnabled(false);
        connect(&m_session, &Session::stateChanged, action,
                [=, this] { action->setEnabled(m_session.replay() != nullptr); });
        if (picture) {
            action->setIcon(icon(picture, &Theme::text));
            controls.append(action);
        }
    };
    addBackwards(tr("Step Bac&k by Python Line"), "step-back", Qt::SHIFT | Qt::Key_F10,
                 [this] { m_session.stepBack(Step::PythonLine); });
    addBackwards(tr("Step Back by CU&DA Line"), nullptr, Qt::CTRL | Qt::SHIFT | Qt::Key_F10,
                 [this] { m_session.stepBack(Step::SourceLine); });
    addBackwards(tr("Step Back by I&nstruction"), nullptr, Qt::CTRL | Qt::SHIFT | Qt::Key_F11,
                 [this] { m_session.stepBack(Step::Instruction); });
    addBackwards(tr("Continue Back&wards"), "reverse", Qt::SHIFT | Qt::Key_F6, [this] { m_session.reverse(); });
    add(tr("&Restart"), "refresh", Qt::CTRL | Qt::SHIFT | Qt::Key_F5, {State::Running, State::Stopped}, [this] {
        if (saveForDebugging())
            m_messages.complain(m_session.restart());
    });
    add(tr("S&top"), "stop", Qt::SHIFT | Qt::Key_F5, {State::Running, State::Stopped}, [this] { m_session.end(); });
    m_tabs
        .addPageAction(menu, tr("Debug T&his Test"), Qt::ALT | Qt::SHIFT | Qt::Key_F5,
                       [this](DocumentPage&) { startDebugging(true); })
        ->setObjectName("debugTest");
    menu->addAction(tr("&Attach to Process..."), this, &DebugCommands::askToAttach)->setObjectName("attach");
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("Toggle &Breakpoint"), Qt::Key_F9,
                         [](DocumentPage& page) { marginOf(&page)->toggle(page.editor()->cursorLine()); });
    m_tabs.addPageAction(menu, tr("Breakpoint C&ondition..."), Qt::SHIFT | Qt::Key_F9,
                         [](DocumentPage& page) { marginOf(&page)->edit(page.editor()->cursorLine()); });
    m_tabs.addPageAction(menu, tr("S&ettings..."), {}, [this](DocumentPage& page) {
        DebugDialog(page.path(), page.snapshot()->options, &m_window).exec();
    });

    m_debugger = new DebugPane(m_session, controls);
    m_runningCode = new RunningCodePane(m_session);
    m_tile = new TilePane(m_session);
    m_panes.add(m_debugger, "debugger", tr("Debugger"), Panes::Spot::Lists);
    m_panes.add(m_runningCode, "runningCode", tr("Running Code"), Panes::Spot::Code, {}, false);
    m_panes.add(m_tile, "tile", tr("Live Tile"), Panes::Spot::Tiles, {}, false);
    m_mismatches = new MismatchPane;
    m_panes.add(m_mismatches, "mismatches", tr("Wrong Elements"), Panes::Spot::Tiles, {}, false);
    m_panes.launch->follow(m_session);

    connect(m_mismatches, &MismatchPane::debugWanted, this, &DebugCommands::debugMismatch);
    connect(&m_session, &Session::started, this, [this] {
        if (m_session.settings().simulation)
            m_workspace.setRunProblems({});
    });
    connect(&m_session, &Session::reported, this, [this](const RunReport& report) {
        m_workspace.setRunProblems(report.problems);
        showMismatches(report, m_session.settings());
    });

    connect(&m_session, &Session::noticed, this, [this](const QString& text) {
        const QString earlier = m_messages.text();
        m_messages.complain(
            earlier.isEmpty() || earlier.contains(text) || m_session.stop().number > 0 ? text : earlier + ' ' + text);
    });
    connect(&m_session, &Session::codeLoaded, this, &DebugCommands::showBreakpointProblems);
    connect(&m_session, &Session::ended, this, &DebugCommands::showBreakpointProblems);
    for (const auto signal : {&Session::stateChanged, &Session::focusChanged, &Session::frameChanged})
        connect(&m_session, signal, this, &DebugCommands::showStoppedLine);
}

void DebugCommands::adoptBreakpoints(DocumentPage* page)
{
    auto* margin = new BreakpointMargin(page->editor());
    margin->setBreakpoints(m_session.breakpoints().value(page->path()));
    connect(margin, &BreakpointMargin::changed, this, [this, page, margin] {
        m_session.setBreakpoints(page->path(), margin->breakpoints(), [this] { showBreakpointProblems(); });
    });
}

bool DebugCommands::saveForDebugging()
{
    // The script reads the files on disk, and edits may have moved the breakpoints.
    return std::ranges::all_of(m_tabs.pages(), [this](DocumentPage* page) {
        m_session.setBreakpoints(page->path(), marginOf(page)->breakpoints());
        return !page->isModified() || m_tabs.save(page);
    });
}

void DebugCommands::startDebugging(bool isTest)
{
    DocumentPage* page = m_tabs.current();
    if (!page || !page->options().mayRun)
        return m_messages.complain(page ? tr("Debugging runs the file's code, so its folder must be trusted first.")
                                        : tr("Open the script to debug."));
    if (!saveForDebugging())
        return;
    page->whenAnalysed([this, page, isTest] {
        const Snapshot& snapshot = *page->snapshot();
        const LaunchSettings stored = storedLaunch(page->path());
        if (!isTest)
            return startFor(*page, stored);
        const std::optional<Test> test = testOn(snapshot.file(), page->editor()->cursorLine());
        if (!test)
            return m_messages.complain(tr("Put the cursor in a test first: a function whose name begins with test."));
        startFor(*page, runningTest(stored, page->path(), test->name));
    });
}

void DebugCommands::startFor(const DocumentPage& page, LaunchSettings settings)
{
    settings.python = page.snapshot()->options.python;
    settings.host = page.snapshot()->options.host;
    if (const ProjectPtr& project = page.snapshot()->options.project)
        addProject(settings, *project);
    if (settings.host)
        settings.cudaGdb.clear(); // it is a path of this machine
    const auto start = [this, settings, snapshot = page.snapshot()](const QString& error) {
        if (!error.isEmpty())
            return m_messages.complain(error);
        startSession(isDebuggedOnSimulator(snapshot->path, settings) ? simulatedWith(settings, *snapshot) : settings);
    };
    RemoteHost* host = RemoteHost::of(settings.host);
    if (!host)
        return start({});
    host->forgetFailure();
    host->whenReady(this, start);
}

void DebugCommands::showMismatches(const RunReport& report, const LaunchSettings& settings)
{
    // A debugged run that is stopped early has not shown that they are gone.
    if (!report.scriptStatus || (report.mismatches.empty() && report.scriptStatus == -1))
        return;
    m_mismatchRun = settings;
    m_mismatches->present(report.mismatches);
    if (!report.mismatches.empty())
        m_panes.raise(m_mismatches);
}

void DebugCommands::debugMismatch(const QJsonObject& destination)
{
    LaunchSettings settings = m_mismatchRun;
    settings.simulation->destination = destination;
    settings.isDebugged = settings.isFull = true;
    settings.isHybrid = false;
    if (saveForDebugging())
        startSession(settings);
}

void DebugCommands::askToAttach()
{
    bool isGiven = false;
    const int process = QInputDialog::getInt(&m_window, tr("Attach to Process"), tr("Its number"), 1, 1,
                                             std::numeric_limits<int>::max(), 1, &isGiven);
    const DocumentPage* page = m_tabs.current();
    const auto host = page && page->options().mayRun ? page->snapshot()->options.host : std::nullopt;
    if (isGiven && saveForDebugging())
        startSession(
            {.script = {}, .cudaGdb = host ? QString() : storedLaunch({}).cudaGdb, .process = process, .host = host});
}

void DebugCommands::startSession(const LaunchSettings& settings)
{
    m_messages.present({});
    m_session.end();
    m_session.setFunctionBreakpoints(m_tabs.current() ? storedFunctions(m_tabs.current()->path()) : QStringList());
    if (const QString error = m_session.start(settings); !error.isEmpty())
        return m_messages.complain(error);
    if (!Panes::isOpen(m_debugger))
        m_panes.arrange(Panes::Arrangement::Debugging);
    else if (Panes::isOpen(m_mismatches))
        m_panes.raise(m_tile);
}

void DebugCommands::showBreakpointProblems()
{
    for (const DocumentPage* page : m_tabs.pages()) {
        marginOf(page)->showProblems([&](const Breakpoint& breakpoint) {
            const QString problem = m_session.codes().empty() || m_session.state() == Session::State::Idle
                                        ? QString()
                                        : m_session.problemWith(page->path(), breakpoint);
            if (!problem.isEmpty())
                page->messages().complain(tr("Breakpoint on line %1: %2").arg(breakpoint.line).arg(problem));
            return !problem.isEmpty();
        });
    }
}

void DebugCommands::showStoppedLine()
{
    const Site python = m_session.state() == Session::State::Stopped ? shownSite(m_session.stop()) : Site();
    const auto isThere = [&python](const DocumentPage* page) {
        return !python.empty() && QFileInfo(page->path()) == QFileInfo(python.back().file);
    };
    if (!python.empty() && std::ranges::none_of(m_tabs.pages(), isThere))
        m_files.openFile(python.back().file);
    for (DocumentPage* page : m_tabs.pages()) {
        marginOf(page)->setStoppedLine(isThere(page) ? python.back().line : 0);
        if (isThere(page)) {
            m_tabs.setCurrentWidget(page);
            page->startAt(python.back().line);
        }
    }
}

} // namespace tilescope
