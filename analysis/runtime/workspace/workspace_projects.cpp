// The projects that a workspace's documents are in: their settings, and the search for their kernels' calls.

#include "analysis/runtime/storage/trust.h"
#include "analysis/runtime/workspace/workspace.h"

#include <QDir>

namespace tilescope {
namespace {

bool areSameCalls(const std::vector<Invocation>& some, const std::vector<Invocation>& others)
{
    return std::ranges::equal(some, others, [](const Invocation& one, const Invocation& other) {
        return one.source == other.source && one.options == other.options && one.state == other.state
               && one.target == other.target && one.sizes == other.sizes
               && std::ranges::equal(one.arguments, other.arguments, {}, &Argument::code, &Argument::code);
    });
}

} // namespace

ProjectPtr Workspace::projectAt(const QString& root, const QStringList& homes)
{
    const bool isTrusted = isInside(root, homes);
    ProjectPtr& project = m_projects[{root, isTrusted}];
    return project = project ? project : readProject(root, isTrusted);
}

CallSearch& Workspace::searchIn(const ProjectPtr& project, bool watches)
{
    const auto [entry, isNew] = m_searches.try_emplace(project, m_compiler.pool(), project, watches);
    if (isNew) {
        connect(&entry->second, &CallSearch::progressed, this, [this] { m_searchPause.start(0); });
        connect(&entry->second, &CallSearch::indexed, this, &Workspace::indexed);
        entry->second.refresh(unsavedTexts(), {});
    }
    return entry->second;
}

ProjectIndexPtr Workspace::indexOf(const QString& root, const QStringList& homes)
{
    return searchIn(projectAt(root, homes), true).index();
}

void Workspace::applyProject(const QString& path)
{
    Document& document = m_documents[path];
    Options& options = document.options = document.chosen;
    const QString root = projectRootOf(QFileInfo(path).path());
    const ProjectPtr project = options.project =
        root.isEmpty() || !path.startsWith('/') ? nullptr : projectAt(root, options.environmentHomes);
    applyHost(path);
    if (!project)
        return;
    options.python = preferredPython(options, *project);
    if (!options.target && !project->targets.empty())
        options.target = project->targets.front();
    options.ignoredCodes += project->ignoredCodes;
    watch({{"own_files", QJsonArray{project->file}}}, document);
}

void Workspace::rereadProjects()
{
    const auto dropped = std::erase_if(m_projects, [this](const auto& entry) {
        const bool hasChanged = readProject(entry.first.first, entry.first.second)->digest != entry.second->digest;
        if (hasChanged)
            m_searches.erase(entry.second);
        return hasChanged;
    });
    for (auto& [path, document] : m_documents) {
        const auto before = std::pair(document.options.project, document.options.host);
        applyProject(path);
        if (std::pair(document.options.project, document.options.host) != before)
            analyse(path);
    }
    if (dropped > 0)
        emit indexed();
}

void Workspace::refreshIndices(std::chrono::milliseconds delay)
{
    for (auto& [project, search] : m_searches)
        search.refresh(unsavedTexts(), delay);
}

bool Workspace::seekCalls(const QString& path)
{
    Document& document = m_documents[path];
    const Options& options = document.options;
    const ProjectPtr& project = options.project;
    // Tests are run unasked only where all of them may be.
    const bool maySearch = project && options.mayRun && !document.isSearchCancelled && canConfine(document)
                           && knowsMachine(document) && isInside(project->root, options.environmentHomes)
                           && project->searched != QStringList();
    std::vector<CallSearch::Query> queries;
    for (const KernelPlan& kernel : document.analysis->kernels()) {
        if (maySearch && kernel.needsCallers && document.kernels[kernel.definition.name].wanted() != Stage::None)
            queries.push_back({QDir::cleanPath(path), kernel.definition.path, kernel.definition.dialect,
                               kernel.runTarget, interpreterFor(options, path), options.usesCache});
    }
    for (auto& [other, search] : m_searches) {
        if (other != project || queries.empty())
            search.ask(path, {});
    }
    for (CallSearch::Answer& answer : document.found)
        answer.soughtIn.clear();
    if (queries.empty())
        return false;

    bool hasChanged = false;
    for (size_t index = 0; CallSearch::Answer & answer : searchIn(project, options.isInteractive).ask(path, queries)) {
        CallSearch::Answer& known = document.found[queries[index++].kernel.join('.')];
        // Until the search ends, an editor goes on with the calls that it has, or takes the first that comes.
        if (!answer.soughtIn.isEmpty() && (!known.calls.empty() || !options.isInteractive))
            answer.calls = known.calls;
        hasChanged = hasChanged || !areSameCalls(known.calls, answer.calls);
        known = std::move(answer);
    }
    return hasChanged;
}

void Workspace::followSearches()
{
    const auto progressOf = [](const Document& document) {
        QStringList texts;
        for (const CallSearch::Answer& answer : document.found)
            texts += {answer.soughtIn, answer.whyNotFound};
        return texts;
    };
    for (auto& [path, document] : m_documents) {
        if (document.found.isEmpty() || document.analysing.isRunning())
            continue;
        const QStringList before = progressOf(document);
        if (seekCalls(path))
            analyse(path);
        else if (progressOf(document) != before)
            publish(path);
    }
}

} // namespace tilescope
