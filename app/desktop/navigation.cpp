#include "app/desktop/navigation.h"

#include "analysis/ide/cursor.h"
#include "app/desktop/recents.h"
#include "widgets/editor/source_editor.h"
#include "widgets/listing/listing_view.h"

#include <QFileInfo>
#include <QMenu>
#include <QMenuBar>

namespace tilescope {
namespace {

int columnOf(const SourceText& text, int offset)
{
    return offset - text.lineRange(text.lineAt(offset)).begin + 1;
}

} // namespace

Navigation::Navigation(const Desk& desk, FileCommands& files)
    : DeskPart(desk), m_files(files), m_locator(new Locator(&m_window, [this](auto scope) { return offer(scope); }))
{
    const auto toLine = [this](const Location& location) { jump(location); };
    connect(m_locator, &Locator::chosen, this, &Navigation::choose);
    connect(&m_workspace, &Workspace::indexed, m_locator, &Locator::refreshIncomplete);
    connect(&m_workspace, &Workspace::changed, m_locator, &Locator::refreshIncomplete, Qt::QueuedConnection);
    connect(m_panes.listings->view(), &ListingView::placeChosen, this, toLine);
    connect(m_panes.kernels, &KernelsPane::placeChosen, this, toLine);
    connect(m_panes.browser, &BrowserPane::fileChosen, this, [this](const QString& path) { jump({path, 0}); });
    connect(m_panes.browser, &BrowserPane::placeChosen, this, &Navigation::jumpToOffset);
    connect(m_panes.problems, &ProblemsPane::placeChosen, this,
            [this](const Location& location, int offset) { offset < 0 ? jump(location) : jumpToOffset(offset); });
    connect(m_panes.search, &SearchPane::matchChosen, this, [this](const Match& match) {
        jump({match.path, match.line}, match.column);
    });
    connect(&m_tabs, &DocumentTabs::opened, this, [this](DocumentPage* page) {
        connect(page->editor(), &SourceEditor::definitionRequested, this, [this, page] { goToDefinition(*page); });
        page->editor()->viewport()->installEventFilter(this);
    });
}

void Navigation::buildMenu(QMenu* menu)
{
    using Scope = Locator::Scope;
    menu->addAction(tr("&File, Kernel or Symbol..."), Qt::CTRL | Qt::Key_P, this,
                    [this] { m_locator->open(Scope::Project); });
    m_tabs.addPageAction(menu, tr("&Symbol in This File..."), Qt::CTRL | Qt::SHIFT | Qt::Key_O,
                         [this](DocumentPage&) { m_locator->open(Scope::File); });
    m_tabs.addPageAction(menu, tr("&Line..."), Qt::CTRL | Qt::Key_G,
                         [this](DocumentPage&) { m_locator->open(Scope::Line); });
    menu->addAction(tr("Any &Command..."), Qt::CTRL | Qt::SHIFT | Qt::Key_P, this,
                    [this] { m_locator->open(Scope::Commands); });
    menu->addSeparator();
    m_tabs.addToContextMenu(m_tabs.addPageAction(menu, tr("Go to &Definition"), Qt::Key_F12,
                                                 [this](DocumentPage& page) { goToDefinition(page); }));
    menu->addAction(tr("&Back"), Qt::ALT | Qt::Key_Left, this, [this] { travel(m_behind, m_ahead); });
    menu->addAction(tr("F&orward"), Qt::ALT | Qt::Key_Right, this, [this] { travel(m_ahead, m_behind); });
    menu->addSeparator();
    m_tabs.addPageAction(menu, tr("&Next Problem"), Qt::Key_F8,
                         [this](DocumentPage& page) { goToProblem(page, true); });
    m_tabs.addPageAction(menu, tr("&Previous Problem"), Qt::SHIFT | Qt::Key_F8,
                         [this](DocumentPage& page) { goToProblem(page, false); });
    for (const auto& [title, key, step] :
         {std::tuple{tr("Next &Tab"), Qt::Key_PageDown, 1}, {tr("Previous T&ab"), Qt::Key_PageUp, -1}})
        m_tabs.addPageAction(menu, title, Qt::CTRL | key, [this, step = step](DocumentPage&) {
            jump({m_tabs.pages()[(m_tabs.currentIndex() + m_tabs.count() + step) % m_tabs.count()]->path(), 0});
        });
}

bool Navigation::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const bool isPress = event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
    const Qt::MouseButton button = isPress ? static_cast<QMouseEvent*>(event)->button() : Qt::NoButton;
    if (button == Qt::BackButton)
        travel(m_behind, m_ahead);
    else if (button == Qt::ForwardButton)
        travel(m_ahead, m_behind);
    return button == Qt::BackButton || button == Qt::ForwardButton;
}

std::optional<Navigation::Stop> Navigation::here() const
{
    const DocumentPage* page = m_tabs.current();
    if (!page)
        return std::nullopt;
    return Stop{{page->path(), page->editor()->cursorLine()}, page->editor()->cursorColumn()};
}

bool Navigation::visit(const Stop& stop)
{
    m_resolving.cancel();
    DocumentPage* page = m_files.openFile(stop.location.file);
    if (page && stop.location.line > 0)
        page->startAt(stop.location.line, stop.column);
    return page != nullptr;
}

void Navigation::jump(const Location& location, int column)
{
    const std::optional<Stop> from = here();
    if (!visit({location, column}) || !from || from == here())
        return;
    m_behind.push_back(*from);
    m_ahead.clear();
}

void Navigation::travel(std::vector<Stop>& from, std::vector<Stop>& to)
{
    if (from.empty())
        return;
    const Stop stop = from.back();
    from.pop_back();
    if (const std::optional<Stop> left = here(); visit(stop) && left)
        to.push_back(*left);
}

void Navigation::jumpToOffset(int offset)
{
    const SnapshotPtr snapshot = m_tabs.current()->snapshot();
    jump({snapshot->path, snapshot->text().lineAt(offset)}, columnOf(snapshot->text(), offset));
}

void Navigation::goToDefinition(DocumentPage& page)
{
    m_files.index(); // in case the name has to be looked for
    page.whenAnalysed([this, &page] {
        const SnapshotPtr snapshot = page.snapshot();
        const int offset = page.editor()->cursorOffset();
        const auto resolve = [snapshot, offset, read = m_workspace.textReader()](const std::stop_token&) {
            const std::optional<Definition> found = definitionAt(*snapshot, offset, parsing(read));
            const bool isElsewhere = found && found->path != snapshot->path;
            if (const auto macro = isElsewhere ? std::nullopt : macroCalledAt(*snapshot, offset))
                return std::optional(Stop{*macro});
            if (!found)
                return std::optional<Stop>();
            const SourceText& text = found->file->text();
            return std::optional(
                Stop{{found->path, text.lineAt(found->range.begin)}, columnOf(text, found->range.begin)});
        };
        const QString name = snapshot->text().text(wordAt(snapshot->text(), offset));
        const QString qualifier = qualifierOf(snapshot->text(), wordAt(snapshot->text(), offset));
        const bool isOfCompiler =
            !snapshot->options.mayRun && !qualifier.isEmpty() && lookUpApi(*snapshot, qualifier + '.' + name);
        m_resolving.start(resolve, [this, name, isOfCompiler, from = here()](const std::optional<Stop>& found) {
            if (from == here() && found)
                jump(found->location, found->column);
            else if (from == here() && !name.isEmpty())
                lookFor(name, isOfCompiler);
        });
    });
}

void Navigation::lookFor(const QString& name, bool isOfCompiler)
{
    if (isOfCompiler)
        return m_tabs.current()->remark(
            tr("Only the installed compiler knows where %1 is, and it is asked once the folder is trusted.").arg(name));
    // It belongs to an object whose class the text does not tell. The user will know.
    const ProjectIndexPtr index = m_files.index();
    if (index && std::ranges::count(placesIn(*index), name, &Destination::name) > 0)
        return m_locator->open(Locator::Scope::Project, name);
    m_panes.focus(m_panes.search);
    m_panes.search->findWord(name);
}

void Navigation::goToProblem(DocumentPage& page, bool forward)
{
    page.whenAnalysed([this, &page, forward] {
        std::set<int> offsets;
        for (const Diagnostic& problem : page.editor()->problems()) {
            if (problem.severity != Severity::Note)
                offsets.insert(problem.range.begin);
        }
        if (offsets.empty() || &page != m_tabs.current())
            return;
        const int cursor = page.editor()->cursorOffset();
        const auto after = offsets.upper_bound(forward ? cursor : cursor - 1);
        if (forward)
            jumpToOffset(after == offsets.end() ? *offsets.begin() : *after);
        else
            jumpToOffset(after == offsets.begin() ? *offsets.rbegin() : *std::prev(after));
    });
}

void Navigation::addCommands(const QList<QAction*>& actions, const QString& menu, std::vector<Destination>& places)
{
    for (QAction* action : actions) {
        const QString title = plainTitle(*action);
        if (!action->isVisible() || !action->isEnabled() || action->isSeparator())
            continue;
        if (action->menu()) {
            emit action->menu()->aboutToShow();
            addCommands(action->menu()->actions(), title, places);
            continue;
        }
        places.push_back({Destination::Form::Command,
                          menu + ": " + title,
                          action->shortcut().toString(QKeySequence::NativeText),
                          {{}, static_cast<int>(m_commands.size())}});
        m_commands.append(action);
    }
}

Locator::Offer Navigation::offer(Locator::Scope scope)
{
    Locator::Offer offer;
    const DocumentPage* page = m_tabs.current();
    if (scope == Locator::Scope::Commands) {
        m_commands.clear();
        addCommands(m_window.menuBar()->actions(), {}, offer.places);
    } else if (scope == Locator::Scope::File && page) {
        offer = {placesIn(*page->snapshot()), page->isAnalysed()};
    } else if (scope == Locator::Scope::Project) {
        const ProjectIndexPtr index = m_files.index();
        offer.isComplete = index || m_files.folder().isEmpty();
        // With nothing typed, Enter goes to the file that was open before this one.
        QStringList recent = recents(Recent::Files);
        recent.removeAll(page ? page->path() : QString());
        for (const QString& path : recent) {
            const bool isInside = index && path.startsWith(m_files.folder() + '/');
            offer.places.push_back({Destination::Form::File,
                                    QFileInfo(path).fileName(),
                                    isInside ? index->project().relative(path) : path,
                                    {path, 0}});
        }
        for (Destination& place : index ? placesIn(*index) : std::vector<Destination>()) {
            if (place.form != Destination::Form::File || !recent.contains(place.location.file))
                offer.places.push_back(std::move(place));
        }
    }
    return offer;
}

void Navigation::choose(const Destination& place, int column)
{
    if (place.form == Destination::Form::Command) {
        if (const QPointer<QAction> action = m_commands.value(place.location.line))
            action->trigger();
    } else if (!place.location.file.isEmpty()) {
        jump(place.location, column);
    } else if (m_tabs.current()) {
        jump({m_tabs.current()->path(), place.location.line}, column);
    }
}

} // namespace tilescope
