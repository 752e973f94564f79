#include "analysis/syntax/names.h"

namespace tilescope {
namespace {

constexpr int deepestScope = 100;

void addTargets(Node target, std::vector<Node>& names)
{
    walk(target, [&](Node node) {
        if (node.is(Kind::Identifier))
            names.push_back(node);
        return !node.is(Kind::Attribute) && !node.is(Kind::Subscript);
    });
}

NameSet namesOfNodes(const std::vector<Node>& nodes)
{
    NameSet names;
    for (const Node node : nodes)
        names.insert(node.string());
    return names;
}

bool holdsStatements(Kind kind)
{
    using enum Kind;
    return kind == Block || kind == If || kind == Elif || kind == Else || kind == For || kind == While || kind == With
           || kind == Try || kind == Except || kind == Finally || kind == Match || kind == Case;
}

void addAsTargets(Node node, std::vector<Node>& names)
{
    walk(node, [&](Node next) {
        if (next.is(Kind::AsTarget)) {
            addTargets(next, names);
            if (next.children().isEmpty())
                names.push_back(next);
        }
        return next == node || next.is(Kind::WithClause) || next.is(Kind::WithItem) || next.is(Kind::AsPattern);
    });
}

void addCaptures(Node pattern, std::vector<Node>& names)
{
    std::vector<Node> classes;
    walk(pattern, [&](Node node) {
        const Node::List parts = node.children();
        if (node.is(Kind::ClassPattern))
            classes.push_back(node.first());
        const bool isName = node.is(Kind::DottedName) && parts.size() == 1 && std::ranges::count(classes, node) == 0;
        if ((isName || node.is(Kind::SplatPattern) || node.is(Kind::AsPattern)) && !parts.isEmpty())
            names.push_back(parts.back());
        return true;
    });
}

/// Those of the statement itself, not of the blocks under it.
void addWalruses(Node statement, std::vector<Node>& names)
{
    walk(statement, [&](Node node) {
        if (node.is(Kind::Walrus))
            names.push_back(node[Field::Name]);
        return node == statement || (!holdsStatements(node.kind()) && !node.is(Kind::Lambda));
    });
}

void addUses(Node root, NameSet& names, int depth);

/// `locals` hide names inside `body` only.
void addScopeUses(Node body, const NameSet& locals, NameSet& names, int depth)
{
    NameSet inner;
    addUses(body, inner, depth + 1);
    names.unite(inner.subtract(locals));
}

void addFunctionUses(Node function, NameSet& names, int depth)
{
    NameSet locals = boundNames(function[Field::Body]);
    for (const ParameterNode& parameter : parametersOf(function)) {
        locals.insert(parameter.name.string());
        addUses(parameter.annotation, names, depth + 1);
        addUses(parameter.defaultValue, names, depth + 1);
    }
    for (const Node statement : statementsIn(function[Field::Body])) {
        if (statement.is(Kind::Global)) {
            for (const Node name : statement.children())
                locals.remove(name.string());
        }
    }
    addScopeUses(function[Field::Body], locals, names, depth);
    for (const Node child : function.children()) {
        if (child.is(Kind::Type))
            addUses(child, names, depth + 1);
    }
}

void addUses(Node root, NameSet& names, int depth)
{
    if (depth > deepestScope)
        return;
    std::vector<Node> pending{root};
    const auto visit = [&](Node node) {
        switch (node.kind()) {
        case Kind::Identifier:
            names.insert(node.string());
            return false;
        case Kind::Attribute:
            pending.push_back(node[Field::Object]);
            return false;
        case Kind::KeywordArgument:
            pending.push_back(node[Field::Value]);
            return false;
        case Kind::Function:
        case Kind::Lambda:
            addFunctionUses(node, names, depth);
            return false;
        case Kind::Comprehension:
        case Kind::DictComprehension: {
            NameSet locals;
            for (const Node clause : node.children()) {
                if (clause.is(Kind::ForClause)) {
                    addScopeUses(clause[Field::Right], locals, names, depth);
                    locals.unite(namesOfNodes(targetsOf(clause[Field::Left])));
                } else if (clause.is(Kind::IfClause)) {
                    addScopeUses(clause, locals, names, depth);
                }
            }
            addScopeUses(node.first(), locals, names, depth);
            return false;
        }
        case Kind::Assignment:
            if (!node[Field::Left].is(Kind::Identifier))
                return true;
            pending.insert(pending.end(), {node[Field::Type], node[Field::Right]});
            return false;
        case Kind::Import:
        case Kind::ImportFrom:
            return false;
        default:
            return true;
        }
    };
    while (!pending.empty()) {
        const Node next = pending.back();
        pending.pop_back();
        walk(next, visit);
    }
}

} // namespace

std::vector<ImportedName> importedNames(Node statement)
{
    const Node module = statement[Field::ModuleName];
    const QString prefix = module ? module.string() + (module.text().ends_with('.') ? "" : ".") : QString();
    std::vector<ImportedName> names;
    for (const Node child : statement.children()) {
        if (child == module)
            continue;
        if (child.is(Kind::Wildcard))
            names.push_back({"*", module.string(), child});
        else if (child.is(Kind::AliasedImport))
            names.push_back({child[Field::Alias].string(), prefix + child[Field::Name].string(), child[Field::Alias]});
        else
            names.push_back({child.first().string(), prefix + child.first().string(), child.first()});
    }
    return names;
}

std::vector<Node> statementsIn(Node block)
{
    std::vector<Node> statements;
    std::vector<Node> stack{block};
    while (!stack.empty()) {
        const Node node = stack.back();
        stack.pop_back();
        if (!node.is(Kind::Block))
            statements.push_back(node);
        if (!holdsStatements(node.kind()))
            continue;
        const Node::List children = node.children();
        std::copy_if(children.rbegin(), children.rend(), std::back_inserter(stack),
                     [&](Node child) { return node.is(Kind::Block) || holdsStatements(child.kind()); });
    }
    return statements;
}

std::vector<Node> targetsOf(Node pattern)
{
    std::vector<Node> names;
    addTargets(pattern, names);
    return names;
}

NameSet boundNames(Node node)
{
    return namesOfNodes(bindingsIn(node));
}

std::vector<Node> bindingsIn(Node node)
{
    std::vector<Node> names;
    const bool hasWalrus = node.text().find(":=") != std::string_view::npos;
    for (const Node statement : statementsIn(node)) {
        if (hasWalrus)
            addWalruses(statement, names);
        switch (statement.kind()) {
        case Kind::Case:
            for (const Node part : statement.children()) {
                if (part.is(Kind::CasePattern))
                    addCaptures(part, names);
            }
            break;
        case Kind::ExpressionStatement:
            for (Node step = statement.first(); step.is(Kind::Assignment) || step.is(Kind::AugmentedAssignment);
                 step = step[Field::Right])
                addTargets(step[Field::Left], names);
            break;
        case Kind::For:
            addTargets(statement[Field::Left], names);
            break;
        case Kind::With:
        case Kind::Except:
            addAsTargets(statement, names);
            break;
        case Kind::Function:
        case Kind::Class:
        case Kind::Decorated:
            names.push_back(undecorated(statement)[Field::Name]);
            break;
        case Kind::Import:
        case Kind::ImportFrom:
            for (const ImportedName& imported : importedNames(statement))
                names.push_back(imported.node);
            break;
        default:
            break;
        }
    }
    return names;
}

NameSet usedNames(Node node)
{
    NameSet names;
    addUses(node, names, 0);
    return names;
}

std::vector<ParameterNode> parametersOf(Node function)
{
    using Form = ParameterNode::Form;
    std::vector<ParameterNode> parameters;
    Form form = Form::Plain;
    for (const Node node : function[Field::Parameters].children()) {
        ParameterNode parameter{node, node[Field::Type], {}, form};
        if (node.is(Kind::DefaultParameter)) {
            parameter.name = node[Field::Name];
            parameter.defaultValue = node[Field::Value];
        } else if (node.is(Kind::TypedParameter)) {
            parameter.name = node.first();
        }
        if (parameter.name.is(Kind::Splat) || node.is(Kind::KeywordSeparator))
            form = Form::KeywordOnly;
        if (parameter.name.is(Kind::Splat) || parameter.name.is(Kind::DoubleSplat)) {
            parameter.form = parameter.name.is(Kind::Splat) ? Form::Rest : Form::Keywords;
            parameter.name = parameter.name.first();
        }
        if (parameter.name.is(Kind::Identifier) && parameters.size() < mostParameters)
            parameters.push_back(parameter);
    }
    return parameters;
}

Node rootName(Node expression)
{
    while (expression.is(Kind::Attribute) || expression.is(Kind::Subscript) || expression.is(Kind::Call))
        expression = expression.first();
    return expression.is(Kind::Identifier) ? expression : Node();
}

void Aliases::add(Node statement)
{
    if (statement.is(Kind::Import) || statement.is(Kind::ImportFrom)) {
        for (const ImportedName& imported : importedNames(statement)) {
            if (imported.name == "*")
                m_starred.append(imported.path);
            else
                m_paths.insert(imported.name, imported.path);
        }
    } else if (const Node assignment = statement.first(); assignment[Field::Left].is(Kind::Identifier)) {
        // `jit = tilelang.jit`, and `fast = tilelang.jit(pass_configs=...)` as a ready-made decorator.
        const Node value = assignment[Field::Right];
        const QString name = assignment[Field::Left].string();
        if (m_paths.contains(rootName(value).string()) && !m_paths.contains(name))
            m_paths.insert(name, resolve(value).value(0));
    }
}

QStringList Aliases::resolve(Node expression) const
{
    const Node callee = expression.is(Kind::Call) ? expression[Field::Function] : expression;
    if (callee.is(Kind::Type) || callee.is(Kind::Subscript) || callee.is(Kind::GenericType))
        return resolve(callee.first());
    return callee.is(Kind::Identifier) || callee.is(Kind::Attribute) ? resolve(callee.string()) : QStringList();
}

QStringList Aliases::resolve(const QString& dotted) const
{
    const QString root = dotted.section('.', 0, 0);
    if (const auto found = m_paths.find(root); found != m_paths.end())
        return {*found + dotted.mid(root.size())};
    QStringList readings;
    for (const QString& module : m_starred)
        readings.append(module + '.' + dotted);
    return readings;
}

} // namespace tilescope
