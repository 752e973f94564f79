#include "analysis/ide/resolver.h"

#include "analysis/ide/cursor.h"
#include "analysis/ide/scopes.h"

#include <QFileInfo>
#include <QScopeGuard>

namespace tilescope {
namespace {

constexpr int foldersAbove = 4;
constexpr size_t mostSteps = 64;

QString parentOf(const QString& path)
{
    return path.section('/', 0, -2);
}

Node importAt(const PythonFile& file, int offset)
{
    for (const Node node : pathTo(file.root(), offset)) {
        if (node.is(Kind::Import) || node.is(Kind::ImportFrom))
            return node;
    }
    return {};
}

/// The class that the name defines, or of whose method it is the first parameter.
Node classOf(const Definition& binding)
{
    const std::vector<Node> path = pathTo(binding.file->python()->root(), binding.range.begin);
    if (path.size() > 1 && path[path.size() - 2].is(Kind::Class))
        return path[path.size() - 2];
    const auto owner = std::ranges::find(path.rbegin(), path.rend(), Kind::Class, &Node::kind);
    const bool isSelf = path.back().text() == "self" || path.back().text() == "cls";
    return isSelf && owner != path.rend() ? *owner : Node();
}

} // namespace

bool isImport(const Definition& binding)
{
    return binding.range.end > 0 && binding.file->python() && importAt(*binding.file->python(), binding.range.begin);
}

SourceFilePtr Resolver::read(const QString& path)
{
    if (!m_files.contains(path))
        m_files.insert(path, m_read(path));
    return m_files[path];
}

Resolver::Found Resolver::resolve(const QString& path, const SourceFilePtr& file, int offset)
{
    const PythonFile& python = *file->python();
    const Range word = wordAt(file->text(), offset);
    const WordRole role = roleAt(python, word.begin);
    if (role == WordRole::None || role == WordRole::Keyword)
        return std::nullopt;
    const QString name = file->text().text(word);
    const QString qualifier = qualifierOf(file->text(), word);
    Found found;
    if (role == WordRole::ImportPath) {
        const Node from = importAt(python, word.begin)[Field::ModuleName];
        if (!from || from.range().contains(word.begin))
            return moduleNamed(path, file->text().text({from ? from.range().begin
                                                             : word.begin - static_cast<int>(qualifier.toUtf8().size())
                                                                   - (qualifier.isEmpty() ? 0 : 1),
                                                        word.end}));
        found = moduleNamed(path, from.string());
        found = found ? member(*found, name) : found;
    } else if (role == WordRole::Variable) {
        found = variable({path, file}, name, word.begin);
    } else {
        // `f().x` and `a[0].x` have no chain of names.
        const int start = word.begin - static_cast<int>(qualifier.toUtf8().size()) - 1;
        const QStringList names = qualifier.split('.') << name;
        found = names.contains(QString()) ? Found() : variable({path, file}, names.front(), start);
        for (const QString& next : names.mid(1))
            found = found ? member(*found, next) : found;
    }
    return found;
}

Resolver::Found Resolver::variable(const Definition& module, const QString& name, int offset)
{
    const PythonFile& file = *module.file->python();
    if (const Node binding = bindingOf(file, name, offset)) {
        const Definition here{module.path, module.file, binding.range()};
        return pastImport(here).value_or(here);
    }
    for (const QString& starred : file.aliases().starred()) {
        const Found other = moduleNamed(module.path, starred);
        if (Found found = other ? member(*other, name) : other)
            return found;
    }
    return std::nullopt;
}

Resolver::Found Resolver::pastImport(const Definition& binding)
{
    const Node statement = importAt(*binding.file->python(), binding.range.begin);
    for (const ImportedName& imported : statement ? importedNames(statement) : std::vector<ImportedName>()) {
        if (imported.node.range() != binding.range)
            continue;
        const Node from = statement[Field::ModuleName];
        const Found module = moduleNamed(binding.path, from ? from.string() : imported.path);
        return module && from ? member(*module, imported.path.section('.', -1)) : module;
    }
    return std::nullopt;
}

Resolver::Found Resolver::moduleNamed(const QString& importer, const QString& dotted)
{
    QStringList roots;
    QString folder = importer;
    qsizetype dots = 0;
    for (; dots < dotted.size() && dotted[dots] == '.'; ++dots)
        folder = parentOf(folder);
    if (dots == dotted.size())
        return submodule(parentOf(folder), folder.section('/', -1));
    if (dots > 0)
        roots = {folder};
    for (int level = 0; dots == 0 && level <= foldersAbove; ++level) {
        folder = parentOf(folder);
        // In a package, a neighbour does not hide a module of the same name.
        if (level > 0 || !read(folder + "/__init__.py"))
            roots += folder;
        roots += level == 0 ? m_roots : QStringList();
    }
    Found folderOnly;
    for (const QString& root : roots) {
        const QString path = root + '/' + dotted.mid(dots).replace('.', '/');
        Found found = submodule(parentOf(path), path.section('/', -1));
        if (found && found->file)
            return found;
        folderOnly = folderOnly ? folderOnly : found;
    }
    return folderOnly;
}

Resolver::Found Resolver::submodule(const QString& folder, const QString& name)
{
    for (const char* ending : {"/__init__.py", ".py"}) {
        const QString path = folder + '/' + name + ending;
        if (const SourceFilePtr file = read(path))
            return Definition{path, file};
    }
    // A namespace package has no file.
    return QFileInfo(folder + '/' + name).isDir() ? Found({folder + '/' + name, nullptr}) : std::nullopt;
}

Resolver::Found Resolver::member(const Definition& owner, const QString& name)
{
    if (!owner.file)
        return submodule(owner.path, name);
    const auto [step, isNew] = m_underWay.emplace(owner.path, owner.range.begin, name);
    const auto leave = qScopeGuard([this, step = step, isNew = isNew] {
        if (isNew)
            m_underWay.erase(step);
    });
    const bool mayGoOn = isNew && m_underWay.size() < mostSteps;
    if (owner.range.end > 0)
        return mayGoOn && classOf(owner) ? memberOfClass(owner, classOf(owner), name) : std::nullopt;
    const Found found = mayGoOn ? variable(owner, name, owner.file->text().size() + 1) : std::nullopt;
    return !found && owner.path.endsWith("/__init__.py") ? submodule(parentOf(owner.path), name) : found;
}

Resolver::Found Resolver::memberOfClass(const Definition& owner, Node definition, const QString& name)
{
    const std::string wanted = name.toStdString();
    const std::vector<Node> own = bindingsIn(definition[Field::Body]);
    Node found;
    if (const auto same = std::ranges::find(own, wanted, &Node::text); same != own.end())
        found = *same;
    walk(definition[Field::Body], [&](Node node) {
        const Node left = node.is(Kind::Assignment) ? node[Field::Left] : Node();
        for (const Node target : left.is(Kind::Tuple) ? left.children() : Node::List{left}) {
            if (!found && target[Field::Object].text() == "self" && target[Field::Attribute].text() == wanted)
                found = target[Field::Attribute];
        }
        return !found && !node.is(Kind::Class);
    });
    if (found)
        return Definition{owner.path, owner.file, found.range()};
    for (const Node base : definition[Field::Superclasses].children()) {
        const Node last = base.is(Kind::Attribute) ? base[Field::Attribute] : base;
        const Found parent = last.is(Kind::Identifier) ? resolve(owner.path, owner.file, last.range().begin) : Found();
        if (Found inherited = parent ? member(*parent, name) : parent)
            return inherited;
    }
    return std::nullopt;
}

} // namespace tilescope
