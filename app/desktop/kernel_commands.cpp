#include "app/desktop/kernel_commands.h"

#include "analysis/ide/diagnostics.h"
#include "analysis/runtime/storage/typed_arguments.h"
#include "app/desktop/dry_run_dialog.h"
#include "widgets/editor/source_editor.h"
#include "widgets/listing/listing_view.h"
#include "widgets/panes/kernel_bar.h"

#include <QMenu>

namespace tilescope {

KernelCommands::KernelCommands(const Desk& desk, FileCommands& files, CursorLink& cursor)
    : DeskPart(desk), m_files(files), m_cursor(cursor)
{
    connect(&m_workspace, &Workspace::dryRunFinished, this, &KernelCommands::reportDryRun);
    connect(&m_workspace, &Workspace::baselineChanged, this, [this] {
        m_panes.compare->setBaseline(m_workspace.baseline().snapshot(), !m_workspace.baseline().awaited().isEmpty());
    });
    connect(m_panes.compare, &ComparePane::pinRequested, this, &KernelCommands::pin);
    connect(m_panes.compare, &ComparePane::unpinRequested, this, [this] { m_workspace.pin({}); });
    connect(m_panes.listings, &ListingPane::shownChanged, this, [this] {
        m_panes.compare->setSnapshot(m_tabs.current() ? m_tabs.current()->snapshot() : nullptr,
                                     m_panes.listings->shownKind());
    });
    connect(m_panes.problems, &ProblemsPane::fixChosen, this, &KernelCommands::applyFix);
    connect(m_panes.arguments, &ArgumentsPane::invocationChosen, this, [this](int index) {
        DocumentPage* page = m_tabs.current();
        const QString kernel = page->snapshot()->selected()->plan->definition.name;
        page->changeOptions([&](Options& options) { options.kernels[kernel].invocation = index; });
    });
    connect(m_panes.arguments, &ArgumentsPane::argumentsTyped, this, &KernelCommands::typeArguments);
}

void KernelCommands::buildMenu(QMenu* menu, QWidget* hostPicker)
{
    QAction* again = m_tabs.addPageAction(menu, tr("Compile &Again"), Qt::CTRL | Qt::Key_B,
                                          [this](DocumentPage& page) { m_workspace.recompile(page.path()); });
    again->setIcon(icon("refresh"));
    QAction* cancel = m_tabs.addPageAction(menu, tr("&Cancel"), Qt::CTRL | Qt::Key_Period,
                                           [this](DocumentPage& page) { m_workspace.cancel(page.path()); });
    cancel->setIcon(icon("stop", &Theme::error));
    menu->addSeparator();
    QAction* dryRun = m_tabs.addPageAction(menu, tr("&Dry Run..."), Qt::CTRL | Qt::Key_R,
                                           [this](DocumentPage& page) { askForDryRun(page); });
    dryRun->setIcon(icon("run"));
    m_tabs.addPageAction(menu, tr("&Write Arguments as Directive"), {},
                         [this](DocumentPage& page) { writeDirective(page); });
    m_tabs.addPageAction(menu, tr("&Forget Dry Runs"), {}, [this](DocumentPage& page) {
        page.messages().complain(m_workspace.forgetDryRuns(page.path()));
    });
    menu->addSeparator();
    QAction* pin = m_tabs.addPageAction(menu, tr("Pin as &Baseline"), Qt::CTRL | Qt::ALT | Qt::Key_P,
                                        [this](DocumentPage&) { this->pin(); });
    pin->setIcon(icon("pin"));
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("&Next Code from This Line"), Qt::Key_F4,
                         [this](DocumentPage&) { m_panes.listings->view()->stepThroughSelection(true); });
    m_tabs.addPageAction(menu, tr("&Previous Code from This Line"), Qt::SHIFT | Qt::Key_F4,
                         [this](DocumentPage&) { m_panes.listings->view()->stepThroughSelection(false); });
    m_tabs.addPageAction(menu, tr("&Trust This Folder"), {},
                         [this](DocumentPage& page) { m_files.trust(m_files.folderToTrust(page)); });

    for (QAction* action : {again, dryRun, pin, cancel})
        action->setIconText(plainTitle(*action));
    m_kernelBar = new KernelBar({again, dryRun, pin}, cancel);
    m_kernelBar->insertWidget(m_kernelBar->actions().first(), hostPicker);
    m_window.addToolBar(m_kernelBar);
    connectBar();
}

void KernelCommands::connectBar()
{
    connect(m_kernelBar, &KernelBar::kernelChosen, this, [this](const QString& name) {
        const auto isOwn = [&name](const KernelState& kernel) { return kernel.plan->definition.name == name; };
        if (std::ranges::none_of(m_tabs.current()->snapshot()->kernels, isOwn))
            return;
        m_tabs.current()->changeOptions([&](Options& options) {
            options.selectedKernel = name;
            options.showsVisitor = false;
        });
        m_cursor.goToKernel(*m_tabs.current());
    });
    connect(m_kernelBar, &KernelBar::targetChosen, this, [this](const std::optional<Target>& target) {
        m_messages.present({});
        m_tabs.current()->changeOptions([&](Options& options) { options.target = target; });
    });
    connect(m_kernelBar, &KernelBar::targetRejected, this, [this](const QString& reason) {
        m_messages.complain(reason);
        showCurrent();
    });
}

void KernelCommands::showCurrent()
{
    DocumentPage* page = m_tabs.current();
    const SnapshotPtr snapshot = page ? page->snapshot() : nullptr;
    m_kernelBar->setSnapshot(snapshot);
    m_panes.show(snapshot, snapshot ? remedies(*page) : std::vector<Choice>());
    showBadges(page);
}

void KernelCommands::showBadges(const DocumentPage* page)
{
    const std::vector<Diagnostic> none;
    const std::vector<Diagnostic>& problems = page ? page->editor()->problems() : none;
    const auto errors = std::ranges::count(problems, Severity::Error, &Diagnostic::severity);
    const auto all = errors + std::ranges::count(problems, Severity::Warning, &Diagnostic::severity);
    m_panes.setBadge(m_panes.problems, all > 0 ? QString::number(all) : QString(),
                     errors > 0 ? "error"
                     : all > 0  ? "warning"
                                : "");

    // They last across restarts, so they must not be forgotten behind a closed pane.
    const KernelState* kernel = page ? page->snapshot()->selected() : nullptr;
    const auto own = kernel ? std::ranges::count(kernel->plan->arguments, Origin::User, &Argument::origin) : 0;
    m_panes.setBadge(m_panes.arguments, own > 0 ? tr("(%1 yours)").arg(own) : QString(), own > 0 ? "own" : "");
}

void KernelCommands::typeArguments(const QString& path, const QString& kernel, const QMap<QString, QString>& codes)
{
    DocumentPage* page = m_tabs.find(path);
    if (!page)
        return;
    page->changeOptions([&](Options& options) { options.kernels[kernel].arguments.insert(codes); });
    if (const QString error = storeTypedArguments(path, kernel, codes); !error.isEmpty())
        m_messages.complain(error);
}

void KernelCommands::applyFix(const TextEdit& edit)
{
    DocumentPage* page = m_tabs.current();
    page->setFocus();
    const SnapshotPtr shown = page->snapshot();
    if (shown->text().bytes() == page->editor()->utf8())
        return page->editor()->apply(edit);
    // The text has been edited since, so the fix is looked for again.
    page->whenAnalysed([this, page, edit, replaced = shown->text().text(edit.range)] {
        std::vector<TextEdit> same;
        for (const Diagnostic& diagnostic : diagnostics(*page->snapshot())) {
            for (const Fix& fix : diagnostic.fixes) {
                if (fix.edit.text == edit.text && page->snapshot()->text().text(fix.edit.range) == replaced)
                    same.push_back(fix.edit);
            }
        }
        if (same.size() == 1)
            page->editor()->apply(same.front());
        else
            m_messages.complain(tr("The text has changed, so the fix was not applied. Choose it again."));
    });
}

void KernelCommands::pin()
{
    m_panes.raise(m_panes.compare);
    m_tabs.current()->sync();
    m_workspace.pin(m_tabs.current()->path());
}

void KernelCommands::askForDryRun(DocumentPage& page)
{
    page.sync();
    if (!page.snapshot()->file().python())
        return page.messages().complain(tr("Only Python files have dry runs."));
    if (!m_files.commandLine().options.mayRun)
        return page.messages().complain(tr("A dry run runs the file's code, which --static forbids."));
    if (!page.options().mayRun) {
        const auto trust = [this, &page] {
            page.messages().present({});
            m_files.trust(m_files.folderToTrust(page));
        };
        return page.messages().complain(tr("A dry run runs the file's code, so its folder must be trusted first."),
                                        {{tr("Trust Folder"), trust}});
    }
    const QString root = folderAround(page.path());
    DryRunDialog dialog(page.path(), root, &m_window);
    const auto suggest = [&] {
        if (const ProjectIndexPtr index = m_workspace.indexOf(root, page.options().environmentHomes))
            dialog.suggest(*index);
    };
    connect(&m_workspace, &Workspace::indexed, &dialog, suggest);
    if (page.snapshot()->options.project)
        suggest();
    if (dialog.exec() == QDialog::Accepted)
        m_workspace.dryRun(page.path(), dialog.request());
}

void KernelCommands::reportDryRun(const QString& path, const DryRunOutcome& outcome)
{
    DocumentPage* page = m_tabs.find(path);
    if (!page)
        return;
    std::vector<Choice> choices;
    if (!outcome.calls.isEmpty())
        choices.push_back({tr("Write as Directive"), [this, page] { writeDirective(*page); }});
    if (outcome.failure && !outcome.failure->detail.isEmpty())
        choices.push_back(
            {tr("Details"), [this, detail = outcome.failure->detail] { m_panes.problems->showDetail(detail); }});
    page->messages().complain(outcome.summary(), choices);
}

void KernelCommands::writeDirective(DocumentPage& page)
{
    page.whenAnalysed([this, &page] {
        const SnapshotPtr snapshot = page.snapshot();
        const KernelState* kernel = snapshot->selected();
        const auto edit = kernel ? kernel->plan->directiveForArguments(snapshot->file()) : std::nullopt;
        page.messages().complain(
            edit ? QString()
                 : tr("There is nothing to write: all of this kernel's arguments come from the file already."));
        if (!edit)
            return;
        page.editor()->apply(*edit);
        // Or they would overrule the directive from now on.
        QMap<QString, QString> typed = page.options().kernels.value(kernel->plan->definition.name).arguments;
        std::ranges::fill(typed, QString());
        typeArguments(page.path(), kernel->plan->definition.name, typed);
    });
}

std::vector<Choice> KernelCommands::remedies(DocumentPage& page)
{
    const SnapshotPtr snapshot = page.snapshot();
    const KernelState* kernel = snapshot->selected();
    if (!kernel || kernel != snapshot->shown() || !m_files.commandLine().options.mayRun)
        return {};
    if (!snapshot->options.mayRun)
        return {{tr("Trust Folder"), [this, folder = m_files.folderToTrust(page)] { m_files.trust(folder); }}};
    if ((!kernel->plan->facts.missingArguments.isEmpty() || !kernel->plan->unsettled.isEmpty())
        && !snapshot->isDryRunning && !kernel->isBusy())
        return {{tr("Type Values"), [this] { m_panes.focus(m_panes.arguments); }},
                {tr("Dry Run..."), [this, &page] { askForDryRun(page); }}};
    if (!kernel->plan->isCompilable() && kernel->progress != Progress::Cancelled)
        return {};

    std::vector<Choice> choices{{tr("Compile Again"), [this, path = page.path()] { m_workspace.recompile(path); }}};
    const Failure* failure = kernel->current && kernel->current->failure ? &*kernel->current->failure : nullptr;
    if (failure)
        choices.insert(choices.begin(), {tr("Show Problems"), [this] { m_panes.focus(m_panes.problems); }});
    if (failure && (failure->cause == Failure::Cause::MissingCompiler || failure->cause == Failure::Cause::Timeout))
        choices.push_back({tr("Settings..."), [this] { m_files.editSettings(); }});
    return choices;
}

} // namespace tilescope
