// The commands of a window that need a real GPU, here or on the document's host.

#include "app/desktop/debug_dialog.h"
#include "app/desktop/run_commands.h"
#include "debugger/launch/counter_import.h"
#include "debugger/launch/run_settings.h"
#include "widgets/run/run_pane.h"

#include <QFileDialog>
#include <QMenu>

namespace tilescope {
namespace {

/// Of the file that defines the kernel which is shown.
SnapshotPtr homeOf(const SnapshotPtr& snapshot)
{
    return snapshot->isVisitor(snapshot->shown()) ? snapshot->visitor->home : snapshot;
}

} // namespace

QMenu* RunCommands::addGpuMenu(QMenu* menu)
{
    using Task = GpuWork::Task;
    QMenu* gpu = menu->addMenu(tr("On the &GPU"));
    const auto add = [&](const QString& title, const QKeySequence& key, const std::function<void(DocumentPage&)>& act) {
        m_tabs.addPageAction(gpu, title, key,
                             [act](DocumentPage& page) { page.whenAnalysed([act, &page] { act(page); }); });
    };
    const auto doing = [this](const GpuWork& work) {
        return [this, work](DocumentPage& page) { workOnGpu(page, work); };
    };
    add(tr("&Run on the GPU"), Qt::SHIFT | Qt::ALT | Qt::Key_R, doing({}));
    add(tr("&Benchmark the Kernel"), Qt::Key_F7, doing({Task::Benchmark}));
    add(tr("&Compare Its Time with the Baseline's"), Qt::SHIFT | Qt::Key_F7,
        [this](DocumentPage& page) { compare(page); });
    add(tr("&Profile on the GPU"), Qt::CTRL | Qt::SHIFT | Qt::Key_F7, doing({Task::Profile}));
    add(tr("Draw a &Timeline from Clock Stamps"), {}, doing({.task = Task::Profile, .wantsStamps = true}));
    add(tr("Check with compute-&sanitizer"), {},
        doing({.task = Task::Sanitize, .sanitizers = GpuWork::allSanitizers()}));
    gpu->addSeparator();
    add(tr("&Import a Report of Nsight Compute..."), {}, [this](DocumentPage& page) { importReport(page); });
    return gpu;
}

void RunCommands::workOnGpu(DocumentPage& page, GpuWork work)
{
    const SnapshotPtr snapshot = page.snapshot();
    const KernelState* kernel = snapshot->shown();
    const Snapshot& home = *homeOf(snapshot);
    if (kernel && work.task != GpuWork::Task::Run && work.task != GpuWork::Task::Sanitize) {
        const QStringList& path = kernel->plan->definition.path;
        work.kernel = isCppPath(page.path()) ? path.value(path.size() - 1).section("::", -1) : path.join('.');
        work.kernelFile = home.path;
    }
    // A library's file launches nothing itself.
    const LaunchSettings stored = storedLaunch(home.path);
    if (kernel && stored.script == home.path && !isCppPath(home.path) && !home.text().bytes().contains("__main__")
        && std::ranges::count(kernel->plan->invocations, Origin::CallSite, &Invocation::origin) == 0)
        runTests(page, work);
    else if (prepare(page))
        startOnGpu(stored, *snapshot, work);
}

void RunCommands::startOnGpu(const LaunchSettings& given, const Snapshot& snapshot, const GpuWork& work)
{
    m_panes.raise(m_pane);
    LaunchSettings settings = simulatedWith(given, snapshot);
    settings.simulation.reset();
    settings.gpu = work;
    const QStringList words =
        QStringList{given.module.isEmpty() ? given.script.section('/', -1) : given.module} + given.arguments;
    start(settings, tr("%1, on the GPU").arg(words.join(' ')), work.task == GpuWork::Task::Profile);
}

void RunCommands::compare(DocumentPage& page)
{
    const SnapshotPtr baseline = m_workspace.baseline().snapshot();
    if (!baseline)
        return m_messages.complain(tr("There is no baseline. Pin one with Ctrl+Alt+P, and then change the text."));
    if (baseline->path != homeOf(page.snapshot())->path)
        return m_messages.complain(tr("The baseline is of another file, %1.").arg(baseline->path));
    QMap<QString, QString> texts{{baseline->path, QString::fromUtf8(baseline->text().bytes())}};
    for (const auto& [path, text] : baseline->selected()->current->otherFiles.asKeyValueRange())
        texts.insert(path, QString::fromUtf8(text));
    workOnGpu(page, {.task = GpuWork::Task::Benchmark, .baseline = texts});
}

void RunCommands::importReport(DocumentPage& page)
{
    const QString path =
        QFileDialog::getOpenFileName(&m_window, tr("Import a Report of Nsight Compute"), QFileInfo(page.path()).path(),
                                     tr("Reports (*.ncu-rep *.csv);;All files (*)"));
    if (path.isEmpty())
        return;
    const auto present = [this, &page, path](const CounterReport& counters) {
        if (!counters.error.isEmpty())
            return m_messages.complain(counters.error);
        const RunReport report = importCounters(counters, {homeOf(page.snapshot())});
        if (!report.refusal.isEmpty())
            return m_messages.complain(report.summary());
        m_run.reset();
        m_stop->setEnabled(false);
        m_messages.present({});
        m_panes.setBadge(m_pane, {}, "");
        m_panes.raise(m_pane);
        m_pane->present(report, QFileInfo(path).fileName(), QFileInfo(page.path()).path());
        m_counted.clear();
        showCounts();
        m_counted = report.countedFiles;
        showCounts();
    };
    readCounterReport(path, page.snapshot()->options, page.path(), &page, present);
}

} // namespace tilescope
