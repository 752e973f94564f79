#include "analysis/ide/scopes.h"

namespace tilescope {
namespace {

bool isComprehension(Node node)
{
    return node.is(Kind::Comprehension) || node.is(Kind::DictComprehension);
}

std::vector<Node> variablesOf(Node scope)
{
    return scope.is(Kind::Block)   ? bindingsIn(scope)
           : scope.is(Kind::Class) ? bindingsIn(scope[Field::Body])
                                   : localsOf(scope);
}

/// Defaults, annotations, bases and a comprehension's first sequence belong to the scope around.
bool encloses(Node scope, Node child, int offset)
{
    if (isComprehension(scope)) {
        const Node::List parts = scope.children();
        const auto first = std::ranges::find(parts, Kind::ForClause, &Node::kind);
        return first == parts.end() || !(*first)[Field::Right].range().contains(offset);
    }
    const auto isThere = [offset](const ParameterNode& parameter) { return parameter.name.range().touches(offset); };
    return (scope.is(Kind::Function) || scope.is(Kind::Lambda) || scope.is(Kind::Class))
           && (child == scope[Field::Body] || std::ranges::any_of(parametersOf(scope), isThere));
}

/// The `global` or `nonlocal` statement that names it.
Node declarationOf(Node scope, std::string_view name)
{
    for (const Node statement : statementsIn(scope[Field::Body])) {
        if (statement.is(Kind::Global) && std::ranges::count(statement.children(), name, &Node::text) > 0)
            return statement;
    }
    return {};
}

} // namespace

std::vector<Node> localsOf(Node scope)
{
    std::vector<Node> names;
    const auto append = [&names](const std::vector<Node>& more) {
        names.insert(names.end(), more.begin(), more.end());
    };
    if (scope.is(Kind::Function) || scope.is(Kind::Lambda)) {
        std::ranges::transform(parametersOf(scope), std::back_inserter(names), &ParameterNode::name);
        append(bindingsIn(scope[Field::Body]));
    } else if (isComprehension(scope)) {
        for (const Node clause : scope.children())
            append(targetsOf(clause.is(Kind::ForClause) ? clause[Field::Left] : Node()));
    }
    return names;
}

Node scopeOf(const PythonFile& file, const QString& name, int offset)
{
    const std::string wanted = name.toStdString();
    const std::vector<Node> path = pathTo(file.root(), offset);
    bool isNested = false; // what is inside a class's functions does not see its variables
    for (size_t depth = path.size() - 1; depth-- > 1;) {
        const Node scope = path[depth];
        if (!encloses(scope, path[depth + 1], offset) || (std::exchange(isNested, true) && scope.is(Kind::Class)))
            continue;
        const Node declaration = declarationOf(scope, wanted);
        if (declaration.text().starts_with("global"))
            break;
        if (!declaration && std::ranges::count(variablesOf(scope), wanted, &Node::text) > 0)
            return scope;
    }
    return file.root();
}

Node bindingOf(const PythonFile& file, const QString& name, int offset)
{
    const std::string wanted = name.toStdString();
    Node found;
    for (const Node binding : variablesOf(scopeOf(file, name, offset))) {
        if (binding.text() == wanted && (!found || binding.range().begin <= offset))
            found = binding;
    }
    return found;
}

WordRole roleAt(const PythonFile& file, int offset)
{
    const std::vector<Node> path = pathTo(file.root(), offset);
    const Node word = path.back();
    if ((!word.is(Kind::Identifier) && !word.is(Kind::AsTarget)) || word.range().begin != offset)
        return WordRole::None;
    const Node parent = path[path.size() - 2];
    if (parent.is(Kind::Attribute) && parent[Field::Attribute] == word)
        return WordRole::Attribute;
    if (parent.is(Kind::KeywordArgument) && parent[Field::Name] == word)
        return WordRole::Keyword;
    for (const Node statement : path) {
        if (statement.is(Kind::Import) || statement.is(Kind::ImportFrom))
            return std::ranges::count(importedNames(statement), word, &ImportedName::node) > 0 ? WordRole::Variable
                                                                                               : WordRole::ImportPath;
    }
    return parent.is(Kind::DottedName) && parent.first() != word ? WordRole::Attribute : WordRole::Variable;
}

std::vector<Range> occurrencesOf(const QString& word, const SourceText& text, Range within)
{
    const QByteArray wanted = word.toUtf8();
    const QByteArray& bytes = text.bytes();
    std::vector<Range> found;
    for (qsizetype at = within.begin; !wanted.isEmpty() && (at = bytes.indexOf(wanted, at)) >= 0 && at < within.end;) {
        const Range range{static_cast<int>(at), static_cast<int>(at + wanted.size())};
        if ((at == 0 || !isWordByte(bytes[at - 1])) && (range.end == bytes.size() || !isWordByte(bytes[range.end])))
            found.push_back(range);
        at = range.end;
    }
    return found;
}

} // namespace tilescope
