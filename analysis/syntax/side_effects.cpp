#include "analysis/syntax/side_effects.h"

#include <QRegularExpression>

namespace tilescope {
namespace {

using How = Touch::How;

bool isImport(const TopLevel& statement)
{
    return statement.node.is(Kind::Import) || statement.node.is(Kind::ImportFrom);
}

/// Whether that function gives only numbers, strings or the like.
bool givesConstants(const QString& path)
{
    static const QRegularExpression functions(
        R"(^(builtins\.(int|float|bool|str|len|abs|round|pow|divmod|sum)$|(math|os|triton|tilelang|cutlass|cuda)\.))");
    return path.contains(functions);
}

/// Whether that function's result follows from its arguments and the environment's variables alone.
bool isPure(const QString& path)
{
    static const QRegularExpression functions(
        R"(^(builtins\.(int|float|bool|str|len|abs|round|pow|divmod|sum|min|max|range|list|dict|tuple|set|sorted)$)"
        R"(|os\.(environ|getenv|path\.(join|dirname|abspath))|(math|typing|dataclasses|triton|tilelang|cutlass|cuda)\.))");
    return path.contains(functions);
}

} // namespace

SideEffects::SideEffects(const PythonFile& file, std::set<const TopLevel*> kernels)
    : m_file(file), m_kernels(std::move(kernels))
{
    for (const TopLevel& statement : file.topLevel()) {
        const TopLevel::Names& names = *statement.names;
        const Node definition = undecorated(statement.node);
        for (const QString& name : names.binds) {
            if (names.imports.contains(name)) {
                const QStringList paths = name == "*" ? file.aliases().starred() : file.aliases().resolve(name);
                (std::ranges::all_of(paths, isWellKnown) ? m_libraries : m_ownImports).insert(name);
            } else {
                (definition.is(Kind::Function) ? m_definitions : m_data).insert(name);
            }
        }
        if (m_kernels.contains(&statement))
            m_kernelNames.unite(names.binds);
    }
    for (const TopLevel& statement : file.topLevel()) {
        const auto mayGiveContainer = [this](const Touch& touch) {
            const bool isCall = touch.how == How::Calls || touch.how == How::Invokes;
            return isCall ? !givesConstants(pathOf(touch.dotted)) : touch.dotted.isEmpty() && mayBeMutable(touch.name);
        };
        if (!statement.names->binds.isEmpty() && !undecorated(statement.node).is(Kind::Function) && !isImport(statement)
            && (statement.names->makesContainer || std::ranges::any_of(statement.names->touches, mayGiveContainer)))
            m_containers.unite(statement.names->binds);
    }
    for (const TopLevel& statement : file.topLevel()) {
        const bool isKernel = m_kernels.contains(&statement);
        for (const Touch& touch : statement.names->touches) {
            if (!isKernel || touch.how <= How::Stores)
                note(statement, touch);
        }
        // An import whose name is never used is there for what it does.
        if (isImport(statement) && std::ranges::all_of(statement.names->binds, [this](const QString& name) {
                return name != "*" && m_ownImports.contains(name) && !m_file.uses(name);
            }))
            m_seeds[modules].push_back({&statement, Force::Possible, false});
    }
}

QString SideEffects::pathOf(const QString& dotted) const
{
    const QString root = dotted.section('.', 0, 0);
    if (m_definitions.contains(root) || m_data.contains(root))
        return {};
    return m_file.aliases().contains(root) ? m_file.aliases().resolve(dotted).value(0) : "builtins." + dotted;
}

bool SideEffects::mayBeMutable(const QString& name) const
{
    return m_containers.contains(name) || groupOf(name) == modules;
}

QString SideEffects::groupOf(const QString& name) const
{
    const bool isStarred = m_ownImports.contains("*") && !m_definitions.contains(name) && !m_data.contains(name)
                           && !m_libraries.contains(name);
    return m_ownImports.contains(name) || isStarred ? modules : name;
}

void SideEffects::note(const TopLevel& statement, const Touch& touch)
{
    const auto add = [&](const QString& group, Force force) {
        std::vector<Seed>& seeds = m_seeds[group];
        if (seeds.empty() || seeds.back().statement != &statement || seeds.back().force != force
            || seeds.back().isDeferred != touch.isDeferred)
            seeds.push_back({&statement, force, touch.isDeferred});
    };
    const QString group = groupOf(touch.name);
    if (touch.how == How::Rebinds)
        return add(touch.name, Force::Plain);
    if (touch.how >= How::Exposes) {
        const bool isHarmless = !mayBeMutable(touch.name) || m_kernelNames.contains(touch.dotted.section('.', 0, 0))
                                || (!touch.dotted.isEmpty() && isWellKnown(pathOf(touch.dotted)));
        return isHarmless ? void() : add(group, Force::Possible);
    }
    const QString path = pathOf(touch.dotted.isEmpty() ? touch.name : touch.dotted);
    if (reachesAllVariables(path))
        add(everything, Force::Possible);
    else if (changesProcess(path))
        add(process, Force::Possible);
    else if (touch.how == How::Stores && !m_libraries.contains(touch.name))
        add(group, Force::Plain);
    else if (touch.how == How::Stores)
        add(group, Force::Possible);
    else if (mayBeMutable(touch.name) && !m_kernelNames.contains(touch.name))
        add(group, touch.how == How::Invokes && group != modules ? Force::Plain : Force::Possible);
}

const std::vector<const TopLevel*>& SideEffects::usersOf(const QString& name) const
{
    if (!m_users) {
        m_users.emplace();
        for (const TopLevel& statement : m_file.topLevel()) {
            for (const QString& used : statement.names->uses)
                (*m_users)[used].push_back(&statement);
        }
    }
    static const std::vector<const TopLevel*> none;
    const auto found = m_users->constFind(name);
    return found == m_users->cend() ? none : *found;
}

SideEffects::Changers SideEffects::spread(std::vector<Seed> seeds) const
{
    Changers found;
    QHash<QString, Force> followed;
    while (!seeds.empty()) {
        const Seed seed = seeds.back();
        seeds.pop_back();
        Force& force = (seed.isDeferred ? found.called : found.running)[seed.statement];
        force = std::max(force, seed.force);
        for (const QString& name : seed.isDeferred ? seed.statement->names->binds : NameSet()) {
            if (followed.contains(name) && followed[name] >= seed.force)
                continue;
            followed[name] = seed.force;
            for (const TopLevel* user : usersOf(name)) {
                for (const Touch& touch : user->names->touches) {
                    if (touch.name != name)
                        continue;
                    seeds.push_back({user, seed.force, touch.isDeferred});
                    // What the statement binds may be the function again, or an object with its methods.
                    if (!touch.isDeferred && (touch.how != How::Calls || !m_definitions.contains(name)))
                        seeds.push_back({user, seed.force, true});
                }
            }
        }
    }
    return found;
}

const SideEffects::Changers& SideEffects::changersOf(const QString& group) const
{
    static const Changers none;
    if (!m_seeds.contains(group))
        return none;
    if (!m_changers.contains(group))
        m_changers[group] = spread(m_seeds[group]);
    return m_changers[group];
}

bool SideEffects::isLight(const TopLevel& statement) const
{
    if (!m_heavy) {
        m_heavy = m_kernels;
        NameSet seen = m_kernelNames + m_ownImports;
        for (const QString& name : m_libraries) {
            if (pathOf(name).startsWith("torch"))
                seen.insert(name);
        }
        for (QStringList pending = seen.values(); !pending.isEmpty();) {
            for (const TopLevel* user : usersOf(pending.takeLast())) {
                for (const QString& name : m_heavy->insert(user).second ? user->names->binds : NameSet()) {
                    if (!seen.contains(name))
                        pending.append(*seen.insert(name));
                }
            }
        }
    }
    return !m_heavy->contains(&statement) && !isImport(statement);
}

bool SideEffects::mayRestOnHiddenState(const TopLevel& statement) const
{
    if (m_kernels.contains(&statement))
        return false;
    if (const Node function = undecorated(statement.node); function.is(Kind::Function)) {
        const auto isKept = [](const ParameterNode& parameter) {
            return parameter.defaultValue.is(Kind::List) || parameter.defaultValue.is(Kind::Dictionary)
                   || parameter.defaultValue.is(Kind::Call);
        };
        const auto isStateful = [this](const Touch& touch) {
            static const QRegularExpression sources(R"(\brandom\b|^torch\.rand|^builtins\.open$|^os\.|^pathlib\.)");
            return touch.how <= How::Calls && pathOf(touch.dotted).contains(sources) && !isPure(pathOf(touch.dotted));
        };
        return function != statement.node || std::ranges::any_of(parametersOf(function), isKept)
               || std::ranges::any_of(statement.names->touches, isStateful);
    }
    return std::ranges::any_of(statement.names->touches, [this](const Touch& touch) {
        return !touch.isDeferred && (touch.how == How::Calls || touch.how == How::Invokes)
               && !m_kernelNames.contains(touch.name) && !isPure(pathOf(touch.dotted));
    });
}

bool SideEffects::mayBeCalled(const TopLevel& definition) const
{
    return !spread({{&definition, Force::Possible, true}}).running.empty();
}

} // namespace tilescope
