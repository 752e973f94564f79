#include "app/desktop/run_commands.h"

#include "app/desktop/debug_dialog.h"
#include "debugger/launch/run_settings.h"
#include "widgets/run/run_pane.h"
#include "widgets/style/theme.h"

#include <QFileInfo>
#include <QMenu>

namespace tilescope {

void RunCommands::buildMenu(QMenu* menu)
{
    QAction* file =
        m_tabs.addPageAction(menu, tr("Run on the Si&mulator"), Qt::CTRL | Qt::Key_F5, [this](DocumentPage& page) {
            page.whenAnalysed([this, &page] { runFile(page, false); });
        });
    QAction* profile =
        m_tabs.addPageAction(menu, tr("Pro&file on the Simulator"), Qt::CTRL | Qt::Key_F7,
                             [this](DocumentPage& page) { page.whenAnalysed([this, &page] { runFile(page, true); }); });
    QAction* tests =
        m_tabs.addPageAction(menu, tr("Run the Tests That Reach This &Kernel"), Qt::CTRL | Qt::Key_F6,
                             [this](DocumentPage& page) { page.whenAnalysed([this, &page] { runTests(page); }); });
    QAction* gpu = addGpuMenu(menu)->menuAction();
    m_stop = menu->addAction(tr("Stop the R&un"), Qt::CTRL | Qt::SHIFT | Qt::Key_F6, this, [this] { m_run->stop(); });
    m_stop->setEnabled(false);
    menu->addSeparator();
    for (const auto& [action, text, picture] : {std::tuple{file, tr("Run"), "run"},
                                                {tests, tr("Tests"), "run"},
                                                {profile, tr("Profile"), "heat"},
                                                {m_stop, tr("Stop"), "stop"}}) {
        action->setToolTip(action->iconText() + " (" + action->shortcut().toString(QKeySequence::NativeText) + ')');
        action->setIconText(text);
        action->setIcon(icon(picture, &Theme::text));
    }
    gpu->setIconText(tr("GPU"));
    gpu->setIcon(icon("grid", &Theme::text));
    m_pane = new RunPane({file, tests, profile, gpu, m_stop});
    m_panes.add(m_pane, "run", tr("Run"), Panes::Spot::Lists);
    connect(m_pane, &RunPane::measureChosen, this, &RunCommands::showCounts);
    connect(m_pane, &RunPane::placeChosen, this, [this](const Location& place) {
        if (DocumentPage* page = m_files.openFile(place.file))
            page->startAt(place.line);
    });
}

bool RunCommands::prepare(const DocumentPage& page)
{
    disconnect(m_awaitingIndex);
    if (!page.options().mayRun) {
        m_messages.complain(tr("A run starts the file's code, so its folder must be trusted first."));
        return false;
    }
    return std::ranges::all_of(m_tabs.pages(),
                               [this](DocumentPage* each) { return !each->isModified() || m_tabs.save(each); });
}

void RunCommands::runFile(DocumentPage& page, bool isProfile)
{
    if (prepare(page))
        simulate(storedLaunch(page.path()), *page.snapshot(), isProfile);
}

void RunCommands::runTests(DocumentPage& page, const std::optional<GpuWork>& work)
{
    if (!prepare(page))
        return;
    const SnapshotPtr snapshot = page.snapshot();
    const KernelState* kernel = snapshot->shown();
    if (!kernel)
        return m_messages.complain(tr("This file has no kernel to find tests for."));
    const QString file = snapshot->isVisitor(kernel) ? snapshot->visitor->home->path : snapshot->path;
    const ProjectIndexPtr index = m_workspace.indexOf(projectFolderOf(file), snapshot->options.environmentHomes);
    if (!index) {
        m_awaitingIndex =
            connect(&m_workspace, &Workspace::indexed, &page, [this, &page, work] { runTests(page, work); });
        return;
    }
    if (const auto settings = testsReaching(*index, file, kernel->plan->definition))
        work ? startOnGpu(*settings, *snapshot, *work) : simulate(*settings, *snapshot);
    else if (work)
        startOnGpu(storedLaunch(file), *snapshot, *work);
    else
        m_messages.complain(tr("No test of this project is known to reach %1.").arg(kernel->plan->definition.name));
}

void RunCommands::simulate(const LaunchSettings& given, const Snapshot& snapshot, bool isProfile)
{
    m_panes.raise(m_pane);
    const auto blocks = parseBlocks(m_pane->blocks());
    if (!blocks)
        return m_messages.complain(tr("'%1' is not a list of blocks such as 0,4-7").arg(m_pane->blocks()));
    LaunchSettings settings = simulatedWith(given, snapshot);
    settings.simulation->blocks = *blocks;
    settings.simulation->profiling = isProfile ? std::optional(Profiling()) : std::nullopt;
    start(settings, describeSimulation(settings), isProfile);
}

void RunCommands::start(const LaunchSettings& settings, const QString& title, bool isProfile)
{
    auto run = std::make_unique<Run>();
    if (const QString error = run->start(settings); !error.isEmpty())
        return m_messages.complain(error);

    m_run = std::move(run);
    m_messages.present({});
    m_workspace.setRunProblems({});
    m_counted.clear();
    showCounts();
    m_stop->setEnabled(true);
    m_panes.setBadge(m_pane, "...", "");
    m_pane->follow(*m_run, title,
                   settings.workingFolder.isEmpty() ? QFileInfo(settings.script).absolutePath()
                                                    : settings.workingFolder,
                   isProfile);
    connect(m_run.get(), &Run::reported, this, [this, settings] {
        m_workspace.setRunProblems(m_run->report().problems);
        emit reported(m_run->report(), settings);
    });
    connect(m_run.get(), &Run::ended, this, &RunCommands::showEnd);
}

void RunCommands::showCounts()
{
    std::vector<CountedFile> files = m_counted;
    for (CountedFile& file : files)
        file.shown = m_pane->measure();
    m_workspace.setRunCounts(files);
}

void RunCommands::showEnd()
{
    const RunReport& report = m_run->report();
    m_counted = report.countedFiles;
    showCounts();
    if (!report.isSimulated)
        m_workspace.rereadRecordedCalls();
    if (!report.refusal.isEmpty())
        m_messages.complain(report.summary());
    const bool isChecked =
        report.exitStatus() == 0 && !report.launches.empty() && (report.isSimulated || !report.sanitizers.isEmpty());
    m_stop->setEnabled(false);
    const bool hasFailed = report.exitStatus() == 1 && report.scriptStatus != -1;
    m_panes.setBadge(m_pane, isChecked ? tr("passed") : hasFailed ? tr("failed") : QString(), hasFailed ? "error" : "");
}

} // namespace tilescope
