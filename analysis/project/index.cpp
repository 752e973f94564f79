#include "analysis/project/index.h"

#include "analysis/project/use_graph.h"

namespace tilescope {
namespace {

constexpr size_t mostCallers = 4;
constexpr qsizetype mostNamesakes = 32;

QSet<QString> wordsOfName(const QString& path)
{
    QStringList words = path.section('/', -1).chopped(3).split('_');
    words.removeIf([](const QString& word) { return word == "test" || word == "kernel" || word == "example"; });
    return {words.begin(), words.end()};
}

/// The lower the sooner it is tried. A test is likelier to run here than a script, and a benchmark takes longest.
int costOf(const UseGraph::User& user, const QSet<QString>& words, const Project& project)
{
    const QSet<QString> own = wordsOfName(user.file);
    const int shared = static_cast<int>((own & words).size());
    return 2 * user.distance + (user.symbol.isEmpty() ? 5 : 0) + (project.relative(user.file).contains("bench") ? 6 : 0)
           - 2 * std::min(shared, 2) - (own == words ? 3 : 0);
}

} // namespace

struct ProjectIndex::Users {
    std::vector<UseGraph::User> all;
    QString twin{}; ///< The module that they really use, if it is not the kernel's.
};

ProjectIndex::ProjectIndex(ProjectPtr project, Modules modules, QStringList files)
    : m_project(std::move(project)), m_modules(std::move(modules)), m_files(std::move(files))
{
    const UseGraph graph(*m_project, m_modules);
    QMultiHash<QString, QString> byName;
    for (const QString& path : m_modules.keys())
        byName.insert(path.section('/', -1), path);
    for (const auto& [path, module] : m_modules.asKeyValueRange()) {
        std::optional<Users> ofTwin;
        for (const Module::Kernel& kernel : module->kernels) {
            if (kernel.isHelper || m_chosen.contains(path + "::" + kernel.path.join('.')))
                continue;
            const Users users = usersOf(graph, path, {kernel.path.front()});
            if (users.all.empty() && !ofTwin)
                ofTwin = usersOfTwin(graph, path, byName.values(path.section('/', -1)));
            chooseCallers(path, kernel, users.all.empty() ? *ofTwin : users);
        }
    }
}

ProjectIndex::Users ProjectIndex::usersOf(const UseGraph& graph, const QString& path, const QStringList& symbols) const
{
    std::vector<UseGraph::User> users = graph.entriesTo(path, symbols);
    // The file's own script is run in any case.
    std::erase_if(users, [&](const UseGraph::User& user) {
        return (user.file == path && user.symbol.isEmpty()) || !m_project->searches(user.file);
    });
    return {users};
}

// A library with several back ends has a module of one name for each, with the same functions, and switches between
// them in ways that no index can follow. Its tests name only the usual one.
ProjectIndex::Users ProjectIndex::usersOfTwin(const UseGraph& graph, const QString& path,
                                              const QStringList& namesakes) const
{
    const auto publicNames = [this](const QString& file) {
        QSet<QString> names;
        for (const Module::Symbol& symbol : m_modules[file]->symbols) {
            if (symbol.isDefinition && !symbol.name.startsWith('_') && symbol.name != "main")
                names.insert(symbol.name);
        }
        return names;
    };
    const QSet<QString> own = publicNames(path);
    QStringList others = namesakes.size() <= mostNamesakes && !m_project->isTestFile(path) ? namesakes : QStringList();
    std::ranges::sort(others, {}, [](const QString& other) { return std::pair{other.count('/'), other}; });
    for (const QString& other : others) {
        const QSet<QString> shared = other == path ? QSet<QString>() : own & publicNames(other);
        if (Users users = shared.isEmpty() ? Users() : usersOf(graph, other, shared.values()); !users.all.empty())
            return {std::move(users.all), other};
    }
    return {};
}

void ProjectIndex::chooseCallers(const QString& path, const Module::Kernel& kernel, const Users& users)
{
    const QString name = path + "::" + kernel.path.join('.');
    const QSet<QString> words = wordsOfName(path);
    QHash<QString, int> nearest;
    std::vector<std::pair<int, QString>> files;
    for (const UseGraph::User& user : users.all) {
        if (!nearest.contains(user.file))
            files.emplace_back(costOf(user, words, *m_project), nearest.insert(user.file, user.distance).key());
    }
    std::sort(files.begin(), files.end());
    std::vector<const Caller*>& chosen = m_chosen[name];
    for (const auto& [cost, file] : std::span(files).first(std::min(files.size(), mostCallers))) {
        Caller& caller = m_callers[{file, kernel.dialect, users.twin.isEmpty() ? QString() : path.section('/', 0, -2)}];
        caller.file = file;
        if (!users.twin.isEmpty())
            caller.twins.insert(users.twin, path);
        for (const UseGraph::User& user : users.all) {
            if (user.file == file) {
                caller.isTest = !user.symbol.isEmpty();
                (user.distance <= nearest[file] + 1 ? caller.sought : caller.remote)[user.symbol].append(name);
            }
        }
        chosen.push_back(&caller);
    }
}

std::vector<const Caller*> ProjectIndex::callersOf(const QString& file, const QStringList& kernel) const
{
    return m_chosen.value(file + "::" + kernel.join('.'));
}

const Module::Kernel* ProjectIndex::find(const QString& file, const QString& kernel) const
{
    const ModulePtr module = m_modules.value(file);
    for (size_t i = 0; module && i < module->kernels.size(); ++i) {
        if (module->kernels[i].path.join('.') == kernel)
            return &module->kernels[i];
    }
    return nullptr;
}

} // namespace tilescope
