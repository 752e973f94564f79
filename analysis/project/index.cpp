#include "analysis/project/index.h"

#include "analysis/project/use_graph.h"

namespace tilescope {
namespace {

constexpr size_t mostCallers = 4;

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

ProjectIndex::ProjectIndex(ProjectPtr project, Modules modules)
    : m_project(std::move(project)), m_modules(std::move(modules))
{
    const UseGraph graph(*m_project, m_modules);
    for (const auto& [path, module] : m_modules.asKeyValueRange()) {
        const QSet<QString> words = wordsOfName(path);
        for (const Module::Kernel& kernel : module->kernels) {
            const QString name = path + "::" + kernel.path.join('.');
            if (kernel.isHelper || m_chosen.contains(name))
                continue;
            std::vector<UseGraph::User> users = graph.entriesTo(path, kernel.path.front());
            // The file's own script is run in any case.
            std::erase_if(users, [&, &own = path](const UseGraph::User& user) {
                return (user.file == own && user.symbol.isEmpty()) || !m_project->searches(user.file);
            });
            QHash<QString, int> nearest;
            std::vector<std::pair<int, QString>> files;
            for (const UseGraph::User& user : users) {
                if (!nearest.contains(user.file))
                    files.emplace_back(costOf(user, words, *m_project), nearest.insert(user.file, user.distance).key());
            }
            std::ranges::sort(files, [](const auto& one, const auto& other) {
                return one.first != other.first ? one.first < other.first : one.second < other.second;
            });
            QStringList& chosen = m_chosen[name];
            for (const auto& [cost, file] : std::span(files).first(std::min(files.size(), mostCallers)))
                chosen.append(file);
            for (const UseGraph::User& user : users) {
                if (!chosen.contains(user.file) || user.distance > nearest[user.file] + 1)
                    continue;
                Caller& caller = m_callers[{user.file, kernel.dialect}];
                caller.file = user.file;
                caller.isTest = !user.symbol.isEmpty();
                caller.sought[user.symbol].append(name);
            }
        }
    }
}

std::vector<Caller> ProjectIndex::callersOf(const QString& file, const QStringList& kernel,
                                            const Dialect* dialect) const
{
    std::vector<Caller> callers;
    for (const QString& path : m_chosen.value(file + "::" + kernel.join('.'))) {
        if (const auto found = m_callers.find({path, dialect}); found != m_callers.end())
            callers.push_back(found->second);
    }
    return callers;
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
