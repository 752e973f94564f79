#include "analysis/ide/sweep_edits.h"

#include "analysis/ide/sweep_table.h"

namespace tilescope {
namespace {

class Applier {
public:
    Applier(const PythonFile& file, const KernelPlan& kernel, const probe::Texts& values)
        : m_file(file), m_kernel(kernel), m_values(values)
    {
        const Range range = kernel.invocations.empty() ? Range() : kernel.invocations[kernel.invocation].range;
        for (const Node node : range.end > 0 ? pathTo(file.root(), range.end - 1) : std::vector<Node>()) {
            m_call = node.is(Kind::Call) && node.range() == range ? node : m_call;
            m_scope = node.is(Kind::Function) ? node : m_scope;
        }
        const bool launchesByFunction = !kernel.definition.dialect->callConventions().launchFunctions.isEmpty();
        m_positional = launchesByFunction ? argumentOf(m_call, 3, "kernel_args") : m_call[Field::Arguments];
    }

    /// Returns whether the text has a place for it.
    bool set(const QString& name)
    {
        const Node passed = passedFor(name);
        if (const Node constant = constantBehind(passed, name))
            return add({constant.range(), m_values[name]});
        if (passed && !usedNames(passed).isEmpty())
            overruled.append(name);
        if (const std::optional<TextEdit> assignment = assignmentOf(passed, name))
            return add(*assignment);
        if (passed)
            return std::ranges::all_of(twinsOf(passed, name), [&](Node each) {
                return add({each.range(), m_values[name]});
            });
        const auto parameter = std::ranges::find(m_kernel.definition.parameters, name, &Parameter::name);
        if (parameter == m_kernel.definition.parameters.end())
            return false;
        const Argument* argument = findArgument(m_kernel.arguments, name);
        if (parameter->defaultValue && (!argument || argument->origin != Origin::CallSite))
            return add({parameter->defaultValue.range(), m_values[name]});
        const Node::List given = m_call[Field::Arguments].children();
        if (given.isEmpty() || (argument && argument->origin == Origin::CallSite)
            || parameter->role != Parameter::Role::Option)
            return false;
        return add({{given.back().range().end, given.back().range().end}, ", " + name + '=' + m_values[name]});
    }

    std::vector<TextEdit> edits;
    QStringList overruled;

private:
    bool add(const TextEdit& edit)
    {
        const auto same = std::ranges::find(edits, edit.range, &TextEdit::range);
        if (same == edits.end())
            edits.push_back(edit);
        else if (edit.range.begin == edit.range.end)
            same->text += edit.text;
        return true;
    }

    /// By the call, or by one that it is chained to, as in `factory(sizes)(tiles)`.
    Node passedFor(const QString& name) const
    {
        Node call = m_call;
        Node list = m_positional;
        for (auto function = m_kernel.definition.nodes.rbegin(); function != m_kernel.definition.nodes.rend() && call;
             ++function) {
            if (function == m_kernel.definition.nodes.rbegin() && !m_kernel.definition.isCalled)
                continue;
            if (const Node named = keywordArgument(call, name.toStdString()))
                return named;
            const std::vector<ParameterNode> declared = parametersOf(*function);
            const Node::List given = list.children();
            for (qsizetype at = 0; at < std::min<qsizetype>(given.size(), std::ssize(declared)); ++at) {
                if (given[at].is(Kind::Splat) || given[at].is(Kind::KeywordArgument)
                    || declared[at].name.text() == "self")
                    break;
                if (declared[at].name.string() == name)
                    return given[at];
            }
            call = call[Field::Function].is(Kind::Call) ? call[Field::Function] : Node();
            list = call[Field::Arguments];
        }
        return {};
    }

    /// Whether it is passed for no parameter that is to have another value.
    bool isOnlyFor(Node passed, const QString& name) const
    {
        return std::ranges::none_of(m_kernel.definition.parameters, [&](const Parameter& other) {
            return passedFor(other.name).text() == passed.text() && m_values.value(other.name) != m_values[name];
        });
    }

    /// Changing such a variable lets all else follow that rests on it, such as a grid or a guard.
    bool isOwnVariable(Node passed, const QString& name) const
    {
        return passed.is(Kind::Identifier) && isOnlyFor(passed, name);
    }

    /// Itself, and where the function that launches reads the same, as its grid may read `config["tile"]`.
    std::vector<Node> twinsOf(Node passed, const QString& name) const
    {
        std::vector<Node> twins{passed};
        const bool isLookUp = passed.is(Kind::Subscript) || passed.is(Kind::Attribute);
        walk(isLookUp && isOnlyFor(passed, name) ? m_scope : Node(), [&](Node node) {
            for (const Node child : node.children()) {
                const bool isStored =
                    (node.is(Kind::Assignment) || node.is(Kind::AugmentedAssignment)) && child == node[Field::Left];
                if (child != passed && !isStored && child.kind() == passed.kind() && child.text() == passed.text())
                    twins.push_back(child);
            }
            return true;
        });
        return twins;
    }

    /// After the last statement before the call that works the variable out. For a parameter, before its first use.
    std::optional<TextEdit> assignmentOf(Node passed, const QString& name) const
    {
        const QString variable = passed.string();
        Node last;
        Node firstUse;
        for (const Node node :
             isOwnVariable(passed, name) ? pathTo(m_file.root(), passed.range().begin) : std::vector<Node>()) {
            last = node == m_scope ? Node() : last;
            for (const Node statement : node.is(Kind::Block) ? node.children() : Node::List()) {
                if (statement.range().end <= passed.range().begin && boundNames(statement).contains(variable))
                    last = statement;
                if (!firstUse && node == m_scope[Field::Body] && usedNames(statement).contains(variable))
                    firstUse = statement;
            }
        }
        if (const Node value = last.first().is(Kind::Assignment) ? valueIn(last.first(), variable) : Node();
            value.is(Kind::Integer))
            return TextEdit{value.range(), m_values[name]};
        const SourceText& text = m_file.text();
        const int first = text.lineAt((last ? last : firstUse).range().begin);
        const int line = last ? text.lineAt(last.range().end - 1) + 1 : first;
        const bool isUsedElsewhere = last || (firstUse && usesOf(variable) > 1);
        if (!isUsedElsewhere || line > text.lineAt(m_call.range().begin)
            || (!last && first == text.lineAt(m_scope.range().begin)))
            return std::nullopt;
        const int at = text.lineRange(line).begin;
        return TextEdit{{at, at},
                        text.text({text.lineRange(first).begin, text.trimmedLine(first).begin}) + variable + " = "
                            + m_values[name] + text.text({text.lineRange(line - 1).end, at})};
    }

    int usesOf(const QString& variable) const
    {
        int count = 0;
        walk(m_scope[Field::Body], [&](Node node) {
            count += int{node.is(Kind::Identifier) && node.string() == variable};
            count -= int{node.is(Kind::KeywordArgument) && node[Field::Name].string() == variable};
            return true;
        });
        return count;
    }

    /// The literal that the variable is given once.
    Node constantBehind(Node passed, const QString& name) const
    {
        const QString variable = passed.string();
        if (!isOwnVariable(passed, name))
            return {};
        for (const Node scope : {m_scope, m_file.root()}) {
            std::vector<Node> values;
            for (const ParameterNode& each :
                 scope.is(Kind::Function) ? parametersOf(scope) : std::vector<ParameterNode>()) {
                if (each.name.string() == variable)
                    return {};
            }
            walk(scope, [&](Node node) {
                if ((node.is(Kind::Assignment) || node.is(Kind::AugmentedAssignment) || node.is(Kind::For))
                    && std::ranges::count(targetsOf(node[Field::Left]), variable, &Node::string) > 0)
                    values.push_back(node.is(Kind::Assignment) ? valueIn(node, variable) : Node());
                return node == scope || !(node.is(Kind::Function) || node.is(Kind::Class));
            });
            if (!values.empty())
                return values.size() == 1 && values.front().is(Kind::Integer) ? values.front() : Node();
        }
        return {};
    }

    static Node valueIn(Node assignment, const QString& variable)
    {
        const auto [targets, values] =
            std::pair(assignment[Field::Left].children(), assignment[Field::Right].children());
        for (qsizetype at = 0; at < targets.size() && targets.size() == values.size(); ++at) {
            if (targets[at].string() == variable && assignment[Field::Right].is(Kind::Tuple))
                return values[at];
        }
        return assignment[Field::Left].is(Kind::Identifier) ? assignment[Field::Right] : Node();
    }

    const PythonFile& m_file;
    const KernelPlan& m_kernel;
    const probe::Texts& m_values;
    Node m_call;
    Node m_positional;
    Node m_scope;
};

} // namespace

std::optional<VariantEdits> editsFor(const QByteArray& utf8, const SweepTable& table, const probe::Configuration& point)
{
    Options options;
    options.selectedKernel = table.kernel().definition.name;
    options.invocation = table.kernel().invocation;
    const StaticAnalysis text(parseSource(table.base->path, utf8), options, {});
    if (text.selected() < 0 || text.kernels()[text.selected()].definition.name != options.selectedKernel)
        return std::nullopt;
    const KernelPlan& kernel = text.kernels()[text.selected()];
    const PythonFile* file = text.file().python();
    VariantEdits result;
    std::vector<std::pair<QString, QString>> directed;
    probe::Texts values = point.values;
    if (const QString target = values.take(targetAxis); !target.isEmpty())
        directed.emplace_back(targetAxis, target);
    for (QString& code : values)
        code = withDtypeSpelled(code, *kernel.definition.dialect);
    if (!file && !values.isEmpty()) {
        directed.emplace_back("flags", optionsFor(*table.base, {}, point).arguments["flags"]);
        result.inDirective = values.keys();
    } else if (file) {
        // The tuner is left with one configuration, which keeps what the sweep has not varied.
        SweepTable tuned{table.base};
        probe::Configuration only{{}, point.extras};
        for (const Argument& argument : kernel.definition.configurations ? table.kernel().arguments : Arguments()) {
            const Argument* written = findArgument(kernel.arguments, argument.name);
            if (argument.name != "grid"
                && (!written || written->origin == Origin::Autotune
                    || written->range == kernel.definition.configurations.range()))
                only.values[argument.name] = table.kernel().valueOf(argument);
        }
        Applier applier(*file, kernel, values);
        for (const auto& [name, code] : values.asKeyValueRange()) {
            const Argument* written = findArgument(kernel.arguments, name);
            const bool isDirected = written && written->origin == Origin::Directive;
            if (kernel.definition.configurations
                && (!written || only.values.contains(name) || written->origin == Origin::Default))
                only.values[name] = code;
            else if (!applier.set(name))
                result.inDirective.append(name);
            if (isDirected || result.inDirective.contains(name))
                directed.emplace_back(name, code);
        }
        result.edits = applier.edits;
        result.overruled = applier.overruled;
        only.values.removeIf([](const auto& entry) { return entry.value().startsWith("MockTensor("); });
        tuned.names = only.values.keys();
        if (!only.values.isEmpty())
            result.edits.push_back(
                {kernel.definition.configurations.range(), '[' + spellConfiguration(tuned, only) + ']'});
    }
    if (!directed.empty())
        result.edits.push_back(writeDirective(text.file(), kernel.definition,
                                              kernel.ownDirective ? &*kernel.ownDirective : nullptr, directed));
    return result;
}

} // namespace tilescope
