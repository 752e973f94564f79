#include "analysis/dialects/common/discovery.h"

namespace tilescope {
namespace {

constexpr size_t deepestDefinition = 16;

KernelDefinition definitionOf(const Dialect& dialect, const std::vector<Node>& chain)
{
    const Node name = undecorated(chain.back())[Field::Name];
    KernelDefinition kernel{&dialect, name.string(), {}};
    kernel.nameRange = name.range();
    kernel.range = chain.back().range();
    kernel.isCalled = true;
    for (const Node link : chain) {
        kernel.path.append(undecorated(link)[Field::Name].string());
        kernel.nodes.push_back(undecorated(link));
        for (const ParameterNode& parameter : parametersOf(undecorated(link))) {
            const bool isNew = std::ranges::count(kernel.parameters, parameter.name.string(), &Parameter::name) == 0;
            if (isNew && parameter.form != ParameterNode::Form::Rest && parameter.form != ParameterNode::Form::Keywords)
                kernel.parameters.push_back(
                    {parameter.name.string(), Parameter::Role::Constant, parameter.defaultValue});
        }
    }
    return kernel;
}

} // namespace

Node decoratorWhere(const PythonFile& file, Node statement, const PathTest& matches)
{
    for (const Node decorator : decoratorsOf(statement)) {
        if (std::ranges::any_of(file.aliases().resolve(decorator), matches))
            return decorator;
    }
    return {};
}

std::vector<KernelDefinition> findDecorated(const PythonFile& file, const Dialect& dialect, const PathTest& matches)
{
    std::vector<KernelDefinition> found;
    std::vector<Node> chain;
    const std::function<void(Node)> search = [&](Node block) {
        if (chain.size() > deepestDefinition || block.text().find('@') == std::string_view::npos)
            return;
        for (const Node statement : statementsIn(block)) {
            const Node definition = undecorated(statement);
            chain.push_back(statement);
            if (definition.is(Kind::Function) && decoratorWhere(file, statement, matches))
                found.push_back(definitionOf(dialect, chain));
            else if (definition.is(Kind::Function) || definition.is(Kind::Class))
                search(definition[Field::Body]);
            chain.pop_back();
        }
    };
    const int end = endOfRunnable(file);
    for (const TopLevel& statement : file.topLevel())
        search(statement.range.begin < end ? statement.node : Node());
    return found;
}

Node statementOf(const PythonFile& file, const KernelDefinition& kernel)
{
    const std::vector<Node> path = pathTo(file.topLevelAt(kernel.nameRange.begin)->node, kernel.nameRange.begin);
    const auto found = std::find_if(path.rbegin(), path.rend(), [](Node node) { return node.is(Kind::Decorated); });
    return found == path.rend() ? Node() : *found;
}

NameSet calleesOf(Node function)
{
    NameSet names;
    walk(function[Field::Body], [&names](Node node) {
        const Node callee = node.is(Kind::Call) ? node[Field::Function] : Node();
        if (callee.is(Kind::Identifier))
            names.insert(callee.string());
        else if (callee.is(Kind::Attribute) && callee[Field::Object].text() == "self")
            names.insert(callee[Field::Attribute].string());
        return true;
    });
    return names;
}

void offerParameter(KernelDefinition& kernel, const QString& name, Parameter::Role role)
{
    if (std::ranges::count(kernel.parameters, name, &Parameter::name) == 0)
        kernel.parameters.push_back({name, role});
}

} // namespace tilescope
