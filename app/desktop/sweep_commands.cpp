#include "app/desktop/sweep_commands.h"

#include "analysis/ide/sweep_edits.h"
#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/storage/save_file.h"
#include "app/desktop/debug_dialog.h"
#include "widgets/editor/source_editor.h"
#include "widgets/style/theme.h"
#include "widgets/sweep/sweep_pane.h"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>

namespace tilescope {

SweepCommands::~SweepCommands()
{
    m_pane->disconnect(this);
    m_pane->setTable(nullptr);
}

void SweepCommands::buildMenu(QMenu* menu)
{
    menu->addSeparator();
    QAction* start = m_tabs.addPageAction(menu, tr("&Sweep Its Variants"), Qt::CTRL | Qt::ALT | Qt::Key_W,
                                          [this](DocumentPage& page) { request(page); });
    m_stop = menu->addAction(tr("St&op the Sweep"), this, &SweepCommands::stop);
    m_stop->setEnabled(false);
    for (const auto& [action, text, picture] : {std::tuple{start, tr("Sweep"), "run"}, {m_stop, tr("Stop"), "stop"}}) {
        action->setIconText(text);
        action->setIcon(icon(picture, &Theme::text));
    }
    m_pane = new SweepPane(start, m_stop);
    m_panes.add(m_pane, "sweep", tr("Sweep"), Panes::Spot::Lists, Qt::CTRL | Qt::SHIFT | Qt::Key_W);
    connect(&m_panes, &Panes::changed, this, &SweepCommands::offerHosts);
    connect(&m_tabs, &DocumentTabs::currentChanged, this, &SweepCommands::offerHosts);
    connect(&m_workspace, &Workspace::changed, this, [this](const QString& path) {
        const SnapshotPtr now = m_sweep && m_sweep->table().base->path == path ? m_workspace.snapshot(path) : nullptr;
        if (now && !now->isUnread)
            m_pane->setOutdated(now->text().bytes() != m_sweep->table().base->text().bytes());
    });
    connect(m_pane, &SweepPane::rowChosen, this, &SweepCommands::show);
    connect(m_pane, &SweepPane::comparisonRequested, this, &SweepCommands::compare);
    connect(m_pane, &SweepPane::applyingRequested, this, &SweepCommands::apply);
    connect(m_pane, &SweepPane::exportRequested, this, &SweepCommands::exportAs);
    connect(m_panes.arguments, &ArgumentsPane::rangeTyped, this,
            [this, start](const QString& name, const QString& values) {
                m_pane->setAxis(name, values);
                start->trigger();
            });
}

void SweepCommands::offerHosts()
{
    if (const DocumentPage* page = m_tabs.current(); page && Panes::isOpen(m_pane))
        m_pane->offerHosts(hostNames(page->snapshot()->options.project.get()));
}

void SweepCommands::request(DocumentPage& page)
{
    m_panes.raise(m_pane);
    const ParsedAxes parsed = parseAxes(m_pane->axes());
    if (!parsed.error.isEmpty() || !page.options().mayRun)
        return m_messages.complain(page.options().mayRun
                                       ? parsed.error
                                       : tr("A sweep runs the file's code, so its folder must be trusted first."));
    const auto isSaved = [this](DocumentPage* each) { return !each->isModified() || m_tabs.save(each); };
    if (m_pane->work() != SweepPane::Work::Compile && !std::ranges::all_of(m_tabs.pages(), isSaved))
        return;
    show(-1);
    m_pane->setTable(nullptr);
    m_runs.reset();
    m_sweep.reset();
    m_messages.present({});
    m_stop->setEnabled(true);
    m_panes.setBadge(m_pane, "...", "");
    m_pane->showStatus(tr("Looking for the kernel's arguments..."));
    const auto startIfKnown = [this, &page, axes = parsed.axes] {
        const SnapshotPtr snapshot = page.snapshot();
        const KernelState* kernel = snapshot->selected();
        const bool isAwaited = kernel && kernel->isBusy() && (kernel->plan->awaitsRun || !kernel->soughtIn.isEmpty());
        if (page.isAnalysed() && !snapshot->isDryRunning && !isAwaited && disconnect(m_awaited))
            start(page, axes);
    };
    disconnect(m_awaited);
    m_awaited = connect(&page, &DocumentPage::snapshotShown, this, startIfKnown);
    page.whenAnalysed(startIfKnown);
}

void SweepCommands::start(DocumentPage& page, const std::vector<Axis>& axes)
{
    SweepRequest request{page.snapshot(), m_workspace.surroundingsOf(page.path()), m_workspace.unsavedTexts(), axes,
                         m_pane->usesConfigurations()};
    for (const QString& name : m_pane->chosenHosts())
        request.machines.push_back(resolveHost(namedHost(name), request.base->options.project.get()));
    for (const SweepMachine& machine : request.machines)
        RemoteHost::of(machine)->forgetFailure();
    if (request.base->selected())
        request.caller = callerOf(*request.base);
    if (const LaunchSettings stored = storedLaunch(page.path()); request.caller.script == page.path())
        request.caller = {stored.script, {}, stored.arguments};

    m_sweep = std::make_unique<Sweep>(m_workspace.compiler(), std::move(request));
    m_sweep->table().isRun = m_pane->work() != SweepPane::Work::Compile;
    m_sweep->table().isTimed = m_pane->work() == SweepPane::Work::Time;
    m_pane->showStatus(tr("Looking for its autotune configurations..."));
    connect(m_sweep.get(), &Sweep::planned, this, [this] { m_pane->setTable(&m_sweep->table()); });
    connect(m_sweep.get(), &Sweep::changed, m_pane, &SweepPane::refresh);
    connect(m_sweep.get(), &Sweep::noticed, this, [this](const QString& text) { m_messages.complain(text); });
    connect(m_sweep.get(), &Sweep::finished, this, [this] {
        const bool goesOn = m_sweep->error().isEmpty() && m_sweep->table().isRun && m_stop->isEnabled();
        goesOn ? runVariants() : showEnd();
    });
}

void SweepCommands::runVariants()
{
    const bool isTimed = m_sweep->table().isTimed;
    ProbePool& pool = m_workspace.compiler().pool();
    std::vector<SweepRuns::Machine> machines;
    for (const SweepMachine& machine : m_sweep->request().machines) {
        const RemoteHost* host = RemoteHost::of(machine);
        const std::optional<Target> gpu = host ? host->facts().gpu : m_sweep->request().surroundings.localGpu;
        if (gpu || !isTimed)
            machines.push_back({machine, isTimed ? gpu : std::nullopt, pool.workersOn(machine)});
    }
    if (machines.empty()) {
        m_messages.complain(tr("Times need a GPU, and there is none. Choose a host that has one."));
        return showEnd();
    }
    m_runs = std::make_unique<SweepRuns>(*m_sweep, machines, pool.limits().time);
    connect(m_runs.get(), &SweepRuns::noticed, this, [this](const QString& text) { m_messages.complain(text); });
    connect(m_runs.get(), &SweepRuns::finished, this, &SweepCommands::showEnd);
}

void SweepCommands::stop()
{
    disconnect(m_awaited);
    m_stop->setEnabled(false);
    if (m_runs)
        m_runs->stop();
    else if (m_sweep)
        m_sweep->stop();
    else
        showEnd();
}

void SweepCommands::showEnd()
{
    m_stop->setEnabled(false);
    m_panes.setBadge(m_pane, {}, "");
    m_pane->refresh();
    if (m_sweep && !m_sweep->error().isEmpty())
        m_messages.complain(m_sweep->error());
}

DocumentPage* SweepCommands::show(int row)
{
    if (!m_sweep || (!std::exchange(m_isShowing, row >= 0) && row < 0))
        return m_sweep ? m_tabs.find(m_sweep->table().base->path) : nullptr;
    const SweepTable& table = m_sweep->table();
    const Options& own = table.base->options;
    const Options wanted = row < 0 ? own : optionsFor(*table.base, own, table.rows[row].point);
    DocumentPage* page = row < 0 ? m_tabs.find(table.base->path) : m_files.openFile(table.base->path);
    if (page)
        page->changeOptions([&, name = table.kernel().definition.name](Options& options) {
            options.selectedKernel = name;
            options.showsVisitor = false;
            options.arguments = wanted.arguments;
            options.kernels[name].arguments = wanted.kernels.value(name).arguments;
            options.kernels[name].compilerOptions = wanted.kernels.value(name).compilerOptions;
            if (table.names.contains(targetAxis))
                options.target = wanted.target;
        });
    return page;
}

void SweepCommands::compare(int baseline, int row)
{
    const SweepTable& table = m_sweep->table();
    if (std::ranges::any_of(QList{baseline, row}, [&table](int each) { return !table.rows[each].sharedBytes; }))
        return m_messages.complain(tr("Only variants that have been compiled can be compared."));
    if (const DocumentPage* page = show(baseline)) {
        m_panes.raise(m_panes.compare);
        m_workspace.pin(page->path());
        disconnect(m_awaited);
        m_awaited = connect(
            &m_workspace, &Workspace::baselineChanged, this,
            [this, row] {
                if (m_workspace.baseline().awaited().isEmpty() && disconnect(m_awaited))
                    show(row);
            },
            Qt::QueuedConnection);
    }
}

void SweepCommands::apply(int row)
{
    show(-1);
    const SweepTable& table = m_sweep->table();
    DocumentPage* page = m_files.openFile(table.base->path);
    if (!page)
        return;
    const probe::Configuration& point = table.rows[row].point;
    const auto found = editsFor(page->editor()->utf8(), table, point);
    if (!found)
        return m_messages.complain(tr("The file no longer has the kernel %1.").arg(table.kernel().definition.name));
    if (hasUnnamedHook(point))
        return m_messages.complain(tr("This configuration has a hook with no name, so it must be copied by hand."));
    page->editor()->applyAll(found->edits);
    if (!found->edits.empty())
        page->editor()->goTo(std::ranges::min(found->edits, {}, &TextEdit::range).range.begin);
    if (!found->overruled.isEmpty())
        m_messages.complain(tr("The code worked out %1, and a fixed value now overrules that. Check that the grid "
                               "follows it, and that it suits other sizes.")
                                .arg(found->overruled.join(", ")));
    // Or what was typed would overrule the text.
    QMap<QString, QString> typed = page->options().kernels.value(table.kernel().definition.name).arguments;
    typed.removeIf([&point](const auto& entry) { return !point.values.contains(entry.key()); });
    std::ranges::fill(typed, QString());
    if (!typed.isEmpty())
        emit m_panes.arguments->argumentsTyped(page->path(), table.kernel().definition.name, typed);
    if (!found->inDirective.isEmpty())
        m_messages.complain(
            tr("This file does not set %1, so the values are in a directive, which only Tilescope reads. "
               "Change them also where the kernel is called.")
                .arg(found->inDirective.join(", ")));
}

void SweepCommands::exportAs(const QString& format, bool asFile)
{
    const QByteArray text = exportSweep(m_sweep->table(), m_pane->shownRows(), format);
    if (!asFile)
        return QGuiApplication::clipboard()->setText(QString::fromUtf8(text));
    const QFileInfo source(m_sweep->table().base->path);
    const QString name = source.completeBaseName() + (format == "autotune" ? "_configs.py" : "_sweep." + format);
    const QString path = QFileDialog::getSaveFileName(&m_window, tr("Export the Sweep"), source.dir().filePath(name));
    if (!path.isEmpty())
        m_messages.complain(QFileInfo(path) == source ? tr("%1 is the kernel's own file.").arg(path)
                                                      : saveFile(path, text));
}

} // namespace tilescope
