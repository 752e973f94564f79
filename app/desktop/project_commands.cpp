#include "app/desktop/project_commands.h"

#include "analysis/ide/cursor.h"
#include "widgets/editor/source_editor.h"

#include <QMenu>

namespace tilescope {

ProjectCommands::ProjectCommands(const Desk& desk, FileCommands& files)
    : DeskPart(desk), m_files(files), m_survey(m_workspace)
{
    connect(&m_workspace, &Workspace::indexed, this, &ProjectCommands::runSearch);
    connect(m_panes.search, &SearchPane::searchRequested, this,
            [this](const QRegularExpression& pattern, const QString& typed) {
                startSearch(typed, std::bind_front(searchText, pattern));
            });
    connect(&m_survey, &Survey::progressed, this, &ProjectCommands::showSurvey);
    connect(&m_panes, &Panes::changed, this, &ProjectCommands::updateSurvey);
    connect(m_panes.problems, &ProblemsPane::scopeChanged, this, &ProjectCommands::updateSurvey);
    connect(&m_files, &FileCommands::termsChanged, this, &ProjectCommands::updateSurvey);
}

void ProjectCommands::buildMenu(QMenu* menu)
{
    menu->addSeparator();
    m_tabs.addToContextMenu(m_tabs.addPageAction(menu, tr("Find &References"), Qt::SHIFT | Qt::Key_F12,
                                                 [this](DocumentPage& page) { findReferences(page); }));
    menu->addAction(tr("Search &in Files..."), Qt::CTRL | Qt::SHIFT | Qt::Key_F, this, [this] {
        m_panes.focus(m_panes.search);
        m_panes.search->propose(m_tabs.current() ? m_tabs.current()->editor()->selectedText().section('\n', 0, 0)
                                                 : QString());
    });
}

void ProjectCommands::findReferences(DocumentPage& page)
{
    page.whenAnalysed([this, &page] {
        const SnapshotPtr snapshot = page.snapshot();
        const int offset = page.editor()->cursorOffset();
        const QString name = snapshot->text().text(wordAt(snapshot->text(), offset));
        if (name.isEmpty())
            return m_messages.complain(tr("Put the cursor on a name to find its references."));
        m_panes.focus(m_panes.search);
        m_panes.search->propose(name);
        startSearch(tr("References to %1").arg(name),
                    [snapshot, offset](const auto&... where) { return referencesAt(*snapshot, offset, where...); });
    });
}

void ProjectCommands::startSearch(const QString& subject, Search search)
{
    m_searching.cancel();
    if (m_files.folder().isEmpty())
        return m_panes.search->showStatus(tr("Open a folder to search it"));
    m_subject = subject;
    m_waitingSearch = std::move(search);
    m_panes.search->showStatus(tr("Searching..."));
    runSearch();
}

void ProjectCommands::runSearch()
{
    const ProjectIndexPtr index = m_waitingSearch ? m_files.index() : nullptr;
    if (!index)
        return;
    QStringList files = index->files();
    for (DocumentPage* page : m_tabs.pages()) {
        page->sync();
        files.append(page->path());
    }
    files.removeDuplicates();
    m_searching.start([files, search = std::exchange(m_waitingSearch, {}), read = m_workspace.textReader()](
                          const std::stop_token& stop) { return search(files, read, stop); },
                      [this, root = m_files.folder()](std::vector<Match> matches) {
                          m_panes.search->showMatches(m_subject, root, std::move(matches));
                      });
}

void ProjectCommands::updateSurvey()
{
    const QString root = m_files.folder();
    const bool isWanted =
        Panes::isOpen(m_panes.kernels) || (Panes::isOpen(m_panes.problems) && m_panes.problems->showsProject());
    const Options options = isWanted ? m_files.optionsInFolder() : Options();
    m_survey.run(isWanted ? root : QString(), options);
    const bool lacksTrust = !root.isEmpty() && m_files.commandLine().options.mayRun && !options.mayRun;
    m_panes.kernels->banner().present(lacksTrust ? tr("They are compiled once you trust %1").arg(root) : QString(),
                                      {{tr("Trust Folder"), [this, root] { m_files.trust(root); }}});
    if (isWanted)
        showSurvey();
}

void ProjectCommands::showSurvey()
{
    m_panes.kernels->setFiles(m_files.folder(), m_survey.files(), m_survey.isBusy());
    m_panes.problems->setFiles(m_survey.files());
}

} // namespace tilescope
