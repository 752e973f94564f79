#include "analysis/project/use_graph.h"

#include <queue>

namespace tilescope {
namespace {

constexpr int deepestImport = 8;
constexpr int farthestUser = 14;
/// Whoever uses anything of a kernel's file may reach the kernel, through a registry or an operator's name.
constexpr int distanceOfNeighbours = 4;

QString folderOf(const QString& path)
{
    return path.left(std::max<qsizetype>(path.lastIndexOf('/'), 0));
}

std::pair<QString, QString> splitFirst(const QString& dotted)
{
    const qsizetype dot = dotted.indexOf('.');
    return dot < 0 ? std::pair{dotted, QString()} : std::pair{dotted.left(dot), dotted.mid(dot + 1)};
}

} // namespace

UseGraph::UseGraph(const Project& project, const ProjectIndex::Modules& modules)
{
    for (const auto& [path, module] : modules.asKeyValueRange()) {
        const auto number = static_cast<int>(m_files.size());
        File& file = m_files.emplace_back(File{path, module.get(), static_cast<int>(m_fileOfNode.size())});
        m_byPath.insert(path, number);
        for (const Module::Symbol& symbol : module->symbols) {
            file.nodes.insert(symbol.name, static_cast<int>(m_fileOfNode.size()));
            if (!symbol.operatorName.isEmpty())
                m_operators.insert(symbol.operatorName, static_cast<int>(m_fileOfNode.size()));
            m_fileOfNode.push_back(number);
            m_definers.insert(symbol.name, number);
        }
        for (QString folder = folderOf(path); !folder.isEmpty() && !m_folders.contains(folder);
             folder = folderOf(folder))
            m_folders.insert(folder);

        // Python and pytest add the script's folder, or the one above its package.
        QString top = folderOf(path);
        const bool isInPackage = modules.contains(top + "/__init__.py");
        while (modules.contains(top + "/__init__.py"))
            top = folderOf(top);
        file.roots = QStringList{top} + project.importRoots + QStringList{folderOf(path)};
        file.roots.removeDuplicates();
        file.isTest = project.isTestFile(path);
        file.isScript = !file.isTest && (module->hasMainGuard || !isInPackage) && !path.endsWith("/conftest.py")
                        && !path.endsWith("/setup.py");
    }
    m_users.resize(m_fileOfNode.size());
    for (const File& file : m_files)
        link(file);
    m_resolved = {};
}

const UseGraph::File* UseGraph::fileAt(const QString& path) const
{
    const auto found = m_byPath.constFind(path);
    return found == m_byPath.cend() ? nullptr : &m_files[*found];
}

void UseGraph::link(const File& file)
{
    std::vector<const File*> fixtures;
    for (QString folder = folderOf(file.path); file.isTest && !folder.isEmpty(); folder = folderOf(folder)) {
        if (const File* conftest = fileAt(folder + "/conftest.py"))
            fixtures.push_back(conftest);
    }
    for (int node = file.firstNode; const Module::Symbol& symbol : file.module->symbols) {
        QList<int> used;
        for (const QString& name : symbol.uses) {
            resolve(file, name, 0, used);
            if (name.startsWith("torch.ops."))
                used += m_operators.values(name.section('.', 0, 3));
            for (const File* conftest : fixtures)
                used.append(conftest->nodes.value(name, node));
        }
        for (const int other : QSet(used.begin(), used.end())) {
            if (other != node)
                m_users[other].push_back(node);
        }
        ++node;
    }
}

void UseGraph::resolve(const File& file, const QString& dotted, int depth, QList<int>& found) const
{
    const auto [first, rest] = splitFirst(dotted);
    const auto& imports = file.module->imports;
    const bool isOwn = file.nodes.contains(first);
    if (isOwn)
        found.append(file.nodes[first]);
    const bool isNamed = imports.contains(first);
    const bool mayBeStarred = !isOwn && imports.contains("*") && m_definers.contains(first);
    if (depth > deepestImport || (!isNamed && !mayBeStarred))
        return;
    const std::pair key{&file, dotted};
    if (!m_resolved.contains(key)) {
        m_resolved.insert(key, {}); // packages import one another in circles
        QList<int> all;
        for (const QString& path : imports.values(isNamed ? first : "*"))
            resolveImport(file, !isNamed ? path + dotted : rest.isEmpty() ? path : path + '.' + rest, depth + 1, all);
        m_resolved.insert(key, all);
    }
    found += m_resolved[key];
}

void UseGraph::resolveImport(const File& file, const QString& dotted, int depth, QList<int>& found) const
{
    qsizetype dots = 0;
    QString folder = file.path;
    for (; dots < dotted.size() && dotted[dots] == '.'; ++dots)
        folder = folderOf(folder);
    if (dots > 0) {
        resolveBelow(folder, dotted.mid(dots), depth, found);
        return;
    }
    const QString top = '/' + splitFirst(dotted).first;
    for (const QString& root : file.roots) {
        if ((m_folders.contains(root + top) || m_byPath.contains(root + top + ".py"))
            && resolveBelow(root, dotted, depth, found))
            return;
    }
}

bool UseGraph::resolveBelow(QString folder, const QString& dotted, int depth, QList<int>& found) const
{
    const qsizetype before = found.size();
    for (QString left = dotted; !left.isEmpty();) {
        const auto [first, rest] = splitFirst(left);
        // A package may bind a function to the name of the module that it comes from.
        const File* package = fileAt(folder + "/__init__.py");
        if (package)
            resolve(*package, left, depth, found);
        if (const File* file = fileAt(folder + '/' + first + ".py")) {
            if (!rest.isEmpty())
                resolve(*file, rest, depth, found);
            break;
        }
        if (!m_folders.contains(folder + '/' + first)) {
            // It may export lazily, by a table of names.
            const bool isLazy = package && found.size() == before && package->nodes.contains("__getattr__");
            for (const int other : isLazy ? m_definers.values(first) : QList<int>()) {
                if (m_files[other].path.startsWith(folder + '/'))
                    found.append(m_files[other].nodes[first]);
            }
            break;
        }
        folder += '/' + first;
        left = rest;
    }
    return found.size() > before;
}

std::vector<UseGraph::User> UseGraph::entriesTo(const QString& path, const QStringList& symbols) const
{
    const File* home = fileAt(path);
    if (!home)
        return {};
    std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> next;
    for (const auto& [name, node] : home->nodes.asKeyValueRange())
        next.emplace(symbols.contains(name) ? 0 : distanceOfNeighbours, node);
    std::vector<User> entries;
    for (QSet<int> seen; !next.empty();) {
        const auto [distance, node] = next.top();
        next.pop();
        if (seen.contains(node))
            continue;
        seen.insert(node);
        const File& file = m_files[m_fileOfNode[node]];
        const QString& name = file.module->symbols[node - file.firstNode].name;
        if (file.isTest ? name.startsWith("test", Qt::CaseInsensitive) : file.isScript && name.isEmpty())
            entries.push_back({file.path, name, distance});
        for (size_t i = 0; distance < farthestUser && i < m_users[node].size(); ++i)
            next.emplace(distance + 1, m_users[node][i]);
    }
    return entries;
}

QStringList UseGraph::filesBuiltOn(const QString& path) const
{
    QList<int> next;
    if (const File* home = fileAt(path)) {
        for (const Module::Kernel& kernel : home->module->kernels)
            next.append(kernel.isHelper ? QList{home->nodes.value(kernel.path.front())} : QList<int>());
    }
    QStringList found;
    for (QSet<int> seen(next.begin(), next.end()); !next.isEmpty();) {
        const int node = next.takeLast();
        const File& file = m_files[m_fileOfNode[node]];
        const QString& name = file.module->symbols[node - file.firstNode].name;
        const auto isKernel = [&name](const Module::Kernel& each) {
            return !each.isHelper && each.path.front() == name;
        };
        // A plain function may stand between a kernel and its macro, but what launches a kernel is no part of it.
        if (std::ranges::any_of(file.module->kernels, isKernel)) {
            found.append(file.path);
            continue;
        }
        for (const int user : m_users[node]) {
            if (!seen.contains(user))
                next.append(*seen.insert(user));
        }
    }
    found.removeAll(path);
    found.removeDuplicates();
    found.sort();
    return found;
}

} // namespace tilescope
