#include "analysis/arguments/unused_parameters.h"

#include "analysis/syntax/touches.h"

namespace tilescope {
namespace {

/// The names that the definition `inner` rests on, through the statements of the function around it.
NameSet namesBehind(Node inner, Node function)
{
    struct Statement {
        NameSet uses;
        NameSet changes;
    };
    NameSet needed{inner[Field::Name].string()};
    const NameSet locals = boundNames(function[Field::Body]);
    std::vector<Statement> others;
    for (const Node node : function[Field::Body].children()) {
        Statement statement{usedNames(node), boundNames(node)};
        const bool isBefore = node.range().end <= inner.range().begin;
        const auto decides = [](Node each) { return each.is(Kind::Return) || each.is(Kind::Global); };
        if (node.range().contains(inner.range().begin)
            || (isBefore && std::ranges::any_of(statementsIn(node), decides))) {
            needed.unite(statement.uses);
            continue;
        }
        for (const Touch& touch : isBefore ? touchesOf(node, statement.uses) : std::vector<Touch>()) {
            if (touch.how == Touch::How::Stores || locals.contains(touch.name))
                statement.changes.insert(touch.name);
        }
        others.push_back(std::move(statement));
    }
    for (size_t count = 0; std::exchange(count, others.size()) != others.size();) {
        std::erase_if(others, [&needed](const Statement& statement) {
            const bool isNeeded = statement.changes.intersects(needed);
            needed.unite(isNeeded ? statement.uses : NameSet());
            return isNeeded;
        });
    }
    return needed;
}

} // namespace

void markUnusedParameters(KernelDefinition& kernel)
{
    NameSet unused;
    NameSet used;
    for (const Node outer : kernel.path.size() > 1 ? kernel.nodes : std::vector<Node>()) {
        std::optional<NameSet> needed;
        for (const Node inner : kernel.nodes) {
            if (inner != outer && outer.is(Kind::Function) && outer.range().contains(inner.range().begin))
                needed = needed.value_or(NameSet()) + namesBehind(inner, outer);
        }
        for (const ParameterNode& parameter : parametersOf(outer))
            (!needed || needed->contains(parameter.name.string()) ? used : unused).insert(parameter.name.string());
    }
    for (Parameter& parameter : kernel.parameters) {
        if (unused.contains(parameter.name) && !used.contains(parameter.name))
            parameter.role = Parameter::Role::Unused;
    }
}

QStringList unrecordedParameters(const KernelDefinition& kernel)
{
    QStringList names;
    for (const Parameter& parameter : kernel.parameters) {
        if (parameter.role == Parameter::Role::Unused)
            names.append(parameter.name);
    }
    for (const Node function : kernel.nodes) {
        for (const ParameterNode& parameter : parametersOf(function)) {
            if (parameter.form >= ParameterNode::Form::Rest && function != kernel.nodes.back())
                names.append(parameter.name.string());
        }
    }
    return names;
}

} // namespace tilescope
