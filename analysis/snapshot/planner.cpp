#include "analysis/snapshot/planner.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

using Role = Parameter::Role;

constexpr quint64 mixer = 1'099'511'628'211;

int offsetOf(const KernelDefinition& kernel)
{
    return (kernel.launcher.end > 0 ? kernel.launcher : kernel.range).begin;
}

std::vector<int> offsetsOf(const std::vector<const KernelDefinition*>& definitions)
{
    std::vector<int> offsets;
    for (const KernelDefinition* definition : definitions)
        offsets.insert(offsets.end(), {definition->range.begin, offsetOf(*definition)});
    return offsets;
}

/// A recorded call, fitted to the parameters that the kernel has now.
Invocation fitted(Invocation call, const KernelDefinition& kernel)
{
    const auto roleOf = [&kernel](const QString& name) {
        const auto parameter = std::ranges::find(kernel.parameters, name, &Parameter::name);
        return parameter == kernel.parameters.end() ? std::nullopt : std::optional(parameter->role);
    };
    std::erase_if(call.arguments, [&](const Argument& argument) {
        const std::optional<Role> role = roleOf(argument.name);
        if (!role && kernel.dialect->callConventions().takesLaunchOptions)
            call.options.insert(argument.name, argument.code);
        // The value of a run-time scalar says nothing about the code.
        return !role || role == Role::Unused || (role == Role::RunTime && !argument.code.startsWith("MockTensor("));
    });
    call.unwritten.removeIf([&](const QString& name) { return roleOf(name) != Role::Constant; });
    return call;
}

} // namespace

Planner::Planner(const PythonFile& file, const std::vector<const KernelDefinition*>& definitions,
                 const Options& options, const Surroundings& surroundings)
    : m_file(file), m_options(options), m_surroundings(surroundings), m_slicer(file, offsetsOf(definitions))
{
    std::set<Range> bodies;
    for (const KernelDefinition* kernel : definitions) {
        const bool isLaunched = kernel->launcher.end > 0;
        bodies.insert(isLaunched ? kernel->range : kernel->nodes.back()[Field::Body].range());
        m_bodiesDigest += digestOfBody(*kernel);
    }
    auto body = bodies.begin();
    for (const LogicalLine& line : file.linesIn({0, file.text().size()})) {
        while (body != bodies.end() && body->end <= line.range.begin)
            ++body;
        if (body == bodies.end() || line.range.begin < body->begin)
            m_scriptDigest = m_scriptDigest * mixer + line.hash;
    }
}

quint64 Planner::digestOfBody(const KernelDefinition& kernel) const
{
    // Only a kernel that returns tensors can change what the script passes to the next.
    quint64 digest = 0;
    if (!kernel.isHelper && !kernel.dialect->callConventions().launchesByCall) {
        for (const LogicalLine& line : m_file.linesIn(kernel.nodes.back()[Field::Body].range()))
            digest = digest * mixer + line.hash;
    }
    return digest;
}

quint64 Planner::runDigest(const KernelPlan& kernel) const
{
    // A run notes the globals and attributes that the kernel names, so naming another calls for another run.
    NameSet named;
    const TopLevel* statement = m_file.topLevelAt(offsetOf(kernel.definition));
    walk(statement->node, [&](Node node) {
        const bool isPath = node.is(Kind::Attribute) || node.is(Kind::Identifier);
        const QString root = isPath ? rootName(node).string() : QString();
        if (statement->names->uses.contains(root) && m_slicer.isBound(root)
            && !isWellKnown(m_file.aliases().resolve(root).value(0)))
            named.insert(node.string());
        return true;
    });
    quint64 digest = m_scriptDigest + m_bodiesDigest - digestOfBody(kernel.definition);
    for (const QString& name : named)
        digest += qHash(name, 0);
    return digest * mixer + qHash(kernel.target.target.spelling() + kernel.target.target.gpu + m_options.python, 0);
}

bool Planner::needsRun(const KernelPlan& kernel) const
{
    const KernelDefinition& definition = kernel.definition;
    if (!definition.obstacle.isEmpty() || !m_file.errors().empty())
        return false;
    if (kernel.slice.isUnsettled)
        return true;
    const auto isOpen = [&kernel](const Parameter& parameter) {
        const Argument* argument = findArgument(kernel.arguments, parameter.name);
        return parameter.role != Role::Unused && parameter.role != Role::Grid && (!argument || !argument->isByHand());
    };
    const auto count = [&](Role role, bool mustLack) {
        return std::ranges::count_if(definition.parameters, [&](const Parameter& parameter) {
            return parameter.role == role && isOpen(parameter)
                   && (!mustLack || !findArgument(kernel.arguments, parameter.name));
        });
    };
    const auto lacks = [&](bool mustLack) {
        return count(Role::Constant, mustLack) + std::min(count(Role::Size, mustLack), count(Role::RunTime, mustLack))
               > 0;
    };

    bool isCalledByScript = false;
    for (const Invocation& call : kernel.invocations) {
        isCalledByScript = isCalledByScript || call.calledAt >= 0;
        const auto isUnsure = [&](const Parameter& parameter) {
            return isOpen(parameter) && call.unsure.contains(parameter.name);
        };
        if (call.calledAt >= 0
            && ((call.isUnsure && (lacks(false) || !std::ranges::any_of(kernel.arguments, &Argument::isByHand)))
                || std::ranges::any_of(definition.parameters, isUnsure)))
            return true;
    }
    return isCalledByScript ? lacks(true) : lacks(false) && m_slicer.mayBeCalled(offsetOf(definition));
}

void Planner::plan(KernelPlan& kernel, const Usage& usage, const std::vector<const Directive*>& directives) const
{
    const KernelDefinition& definition = kernel.definition;
    if (!directives.empty() && !directives.back()->isGeneral && directives.back()->isComment
        && directives.back()->kernels.size() == 1)
        kernel.ownDirective = *directives.back();
    if (!usage.decoratorTarget.isEmpty())
        kernel.targetSpellings.push_back(
            {usage.decoratorTarget, definition.target.range(), definition.target.is(Kind::String)});
    for (const Invocation& call : usage.invocations) {
        if (!call.target.isEmpty() && call.targetNode)
            kernel.targetSpellings.push_back({call.target, call.targetNode.range(), call.targetNode.is(Kind::String)});
    }

    kernel.invocations = usage.invocations;
    choose(kernel, usage, directives, {});
    const bool isNeeded = needsRun(kernel);
    const std::vector<RecordedRun> runs = m_surroundings.recorded.value(definition.path.join('.'));
    if (!isNeeded && runs.empty())
        return;
    kernel.runDigest = runDigest(kernel);
    kernel.runTarget = kernel.target.target;

    std::vector<Invocation> seen;
    std::vector<Invocation> old;
    const RecordedRun* automatic = nullptr;
    for (const RecordedRun& run : runs) {
        const bool isCurrent = run.isCurrent && run.digest == (run.isAutomatic ? kernel.runDigest : m_scriptDigest);
        automatic = run.isAutomatic && isCurrent ? &run : automatic;
        for (const Invocation& call : run.isAutomatic && !isCurrent ? std::vector<Invocation>() : run.calls) {
            Invocation& kept = (isCurrent ? seen : old).emplace_back(fitted(call, definition));
            kept.outdatedRun = isCurrent ? QString() : run.name;
            kept.state = isCurrent ? kept.state : ScriptState();
        }
    }
    const bool wasSeen = !seen.empty();
    kernel.awaitsRun = isNeeded && !wasSeen && !automatic && m_surroundings.mayRunUnasked;
    if (wasSeen || !old.empty() || automatic) {
        std::erase_if(kernel.invocations, [wasSeen](const Invocation& call) {
            return wasSeen && (call.isUnsure || !call.unsure.isEmpty() || call.origin == Origin::Autotune);
        });
        kernel.invocations.insert(kernel.invocations.begin(), seen.begin(), seen.end());
        kernel.invocations.insert(kernel.invocations.end(), old.begin(), old.end());
        choose(kernel, usage, directives, automatic ? automatic->state : ScriptState());
    }
    if (wasSeen || !isNeeded || kernel.awaitsRun)
        return;

    kernel.runFailure = automatic ? automatic->failure : std::nullopt;
    const bool isSettled =
        automatic && !automatic->failure && (kernel.invocations.empty() || !automatic->state.isEmpty());
    if (std::ranges::none_of(kernel.arguments, &Argument::isByHand)) {
        const bool wasRefused = automatic && automatic->wasRefused;
        kernel.unsettled =
            ((isSettled ? NameSet() : kernel.slice.changed) + (wasRefused ? kernel.slice.stateful : NameSet()))
                .values();
        kernel.unsettled.sort();
    }
}

bool Planner::adoptFoundCalls(KernelPlan& kernel, const Usage& usage,
                              const std::vector<const Directive*>& directives) const
{
    const std::vector<Invocation> found = m_surroundings.found.value(kernel.definition.path.join('.'));
    if (found.empty())
        return false;
    kernel.invocations.clear();
    for (const Invocation& call : found)
        kernel.invocations.push_back(fitted(call, kernel.definition));
    kernel.runFailure.reset();
    kernel.unsettled.clear();
    choose(kernel, usage, directives, {});
    return true;
}

void Planner::choose(KernelPlan& kernel, const Usage& usage, const std::vector<const Directive*>& directives,
                     const ScriptState& state) const
{
    const KernelDefinition& definition = kernel.definition;
    const KernelOptions own = m_options.kernels.value(definition.name);
    rankInvocations(kernel.invocations, definition);
    const int wanted = own.invocation.value_or(m_options.invocation);
    kernel.invocation = wanted < std::ssize(kernel.invocations) ? wanted : 0;
    const Invocation* invocation = kernel.invocations.empty() ? nullptr : &kernel.invocations[kernel.invocation];

    QMap<QString, QString> typed = m_options.arguments;
    typed.insert(own.arguments);
    kernel.arguments = chooseArguments(definition, typed, directives, invocation, usage);
    kernel.compilerOptions = invocation ? invocation->options : QMap<QString, QString>();
    kernel.compilerOptions.insert(own.compilerOptions);

    const ScriptState& seen = invocation && !invocation->state.isEmpty() ? invocation->state : state;
    QStringList expressions = kernel.compilerOptions.values() + seen.values();
    for (const Argument& argument : kernel.arguments) {
        if (argument.origin != Origin::Default)
            expressions.append(argument.code);
    }
    expressions.removeIf([](const QString& code) { return code.isEmpty() || code[0].isDigit() || code[0] == '#'; });
    const auto tree = expressions.isEmpty() ? nullptr : Tree::ofExpression("[(" + expressions.join("\n), (") + "\n)]");

    Moment moment{invocation ? invocation->calledAt : -1, invocation ? invocation->enteredAt : -1};
    if (!definition.isCalled && definition.path.size() == 1) // it is made where it stands
        moment.calledAt = m_file.topLevelAt(offsetOf(definition))->range.begin;
    moment.mayBeCalled =
        moment.calledAt < 0 && m_file.uses(definition.path.front()) && m_slicer.mayBeCalled(offsetOf(definition));
    kernel.slice = m_slicer.slice(offsetOf(definition), tree ? usedNames(tree->expression()) : NameSet(), moment, seen);
    kernel.target = chooseTarget(definition, kernel.slice,
                                 {m_options.target, m_surroundings.localGpu, directives, invocation,
                                  usage.decoratorTarget, m_options.host.has_value()});
}

} // namespace tilescope
