#include "analysis/arguments/call_sites.h"

#include "analysis/evaluate/evaluator.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

#include <set>

namespace tilescope {
namespace {

using Result = std::optional<Value>;
using Values = std::vector<std::pair<QString, Value>>;

constexpr size_t mostInvocations = 32;
constexpr size_t mostOptionsTried = 12;
constexpr QStringView wrapperType = u"jit";
constexpr QStringView launchType = u"launch";

class CallFinder : public Semantics {
public:
    CallFinder(const PythonFile& file, const std::vector<KernelDefinition>& kernels)
        : m_file(file), m_kernels(kernels), m_usage(kernels.size()), m_evaluator(*this, "__main__")
    {
        for (const KernelDefinition& kernel : kernels)
            m_dialects.insert(kernel.dialect);
        for (size_t i = 0; i < kernels.size(); ++i) {
            for (const Node node : kernels[i].nodes)
                m_kernelsByNode[node.range().begin].push_back(i);
        }
    }

    const std::vector<Evaluator::Option>& offeredOptions() const { return m_evaluator.offeredOptions; }

    std::vector<Usage> run(const Evaluator::Option& option)
    {
        m_evaluator.givenOption = option;
        for (const TopLevel& statement : m_file.topLevel()) {
            m_calledAt = statement.range.begin;
            m_evaluator.run(statement.node);
        }
        m_calledAt = -1;
        for (const TopLevel* statement : waysToKernels()) {
            m_enteredAt = statement->range.begin;
            enterIfUncalled(statement->node);
        }
        for (size_t i = 0; i < m_kernels.size(); ++i) {
            m_evaluator.refuel();
            std::vector<Invocation>& calls = m_usage[i].invocations;
            rankInvocations(calls, m_kernels[i]);
            if (std::ranges::count(calls, -1, &Invocation::calledAt) + 1 < std::ssize(calls))
                calls.front().isUnsure = calls.front().isUnsure || calls.front().isConditional;
            m_usage[i].decoratorTarget = targetText(m_evaluator.evaluate(m_kernels[i].target));
            readConfigurations(i);
        }
        return std::move(m_usage);
    }

private:
    /// A kernel as a value: the function to call, or what a call or a factory has made of it.
    struct Made {
        size_t kernel = 0;
        Invocation outer{}; ///< The arguments of the functions around it.
        std::optional<size_t> invocation{};
    };

    /// The top-level statements that name a kernel, or name something that does. In the order of the text.
    std::set<const TopLevel*> waysToKernels() const
    {
        QMultiHash<QString, const TopLevel*> users;
        for (const TopLevel& statement : m_file.topLevel()) {
            for (const QString& name : statement.names->uses)
                users.insert(name, &statement);
        }
        QStringList pending;
        for (const KernelDefinition& kernel : m_kernels)
            pending.append(kernel.path.front());
        std::set<const TopLevel*> found;
        while (!pending.isEmpty()) {
            const QString name = pending.takeLast();
            for (const TopLevel* user : users.values(name)) {
                if (!found.insert(user).second)
                    continue;
                pending += user->names->binds.values();
                for (const Touch& touch : user->names->touches) {
                    if (!touch.isDeferred && (touch.how == Touch::How::Stores || touch.how == Touch::How::Invokes))
                        pending.append(touch.name);
                }
            }
            users.remove(name);
        }
        return found;
    }

    static bool isLeaf(const KernelDefinition& kernel, Node node)
    {
        return node[Field::Name].string() == kernel.path.back()
               && (kernel.path.size() == 1 || node != kernel.nodes.front());
    }

    static QString targetText(const Value& value)
    {
        // What only Python can compute here is nearly always determine_target("auto").
        static const QRegularExpression plain(R"(^(?:[\w.]*\bTarget\()?["{])");
        return value.code().contains(plain) ? value.code() : QString();
    }

    void add(Invocation& invocation, const Values& values, const KernelDefinition& kernel, bool isComplete = true) const
    {
        using Role = Parameter::Role;
        const CallConventions& conventions = kernel.dialect->callConventions();
        for (const auto& [name, value] : values) {
            const auto parameter = std::ranges::find(kernel.parameters, name, &Parameter::name);
            QString code = value.code();
            if (parameter == kernel.parameters.end()) {
                const auto isRest = [&name = name](const ParameterNode& each) { return each.name.string() == name; };
                const bool isOption =
                    conventions.takesLaunchOptions && std::ranges::none_of(kernel.nodes, [&](Node node) {
                        return std::ranges::any_of(parametersOf(node), isRest);
                    });
                invocation.isUnsure = invocation.isUnsure || (isOption && !value.isSure());
                if (isOption && !code.isEmpty())
                    invocation.options.insert(name, code);
                continue;
            }
            const Role role = parameter->role;
            const bool isOptional = role == Role::Option && !conventions.takesLaunchOptions;
            // Text may be a secret. A number or a flag may be what an assert before the kernel refuses.
            const bool isWithheld = role == Role::Unused && !(value.isSure() && value.integer());
            if (isWithheld || (role == Role::RunTime && !value.tensor()) || (isOptional && value.isUnknown())
                || findArgument(invocation.arguments, name))
                continue;
            if (conventions.convertsTensors && value.tensor() && value.tensor()->options.isEmpty() && !code.isEmpty())
                code = code.chopped(1) + ", assumed_align=None).mark_layout_dynamic()";
            if (role != Role::Grid && !value.isSure())
                invocation.unsure.append(name);
            if (!code.isEmpty())
                invocation.arguments.push_back({name, code, m_origin, invocation.range});
            else if (m_calledAt >= 0 && role != Role::Grid && role != Role::RunTime && !isOptional)
                invocation.unwritten.append(name);
        }
        invocation.isUnsure = invocation.isUnsure || !isComplete || m_evaluator.isGuessing();
        for (const Parameter& parameter : kernel.parameters) {
            if (!isComplete && m_calledAt >= 0 && parameter.role == Role::Constant)
                invocation.unwritten.append(parameter.name);
        }
    }

    void stamp(Invocation& invocation) const
    {
        invocation.calledAt = m_calledAt;
        invocation.enteredAt = m_enteredAt;
        invocation.isConditional = !m_evaluator.isCertain(0);
    }

    std::optional<size_t> record(size_t kernel, Invocation invocation)
    {
        std::vector<Invocation>& invocations = m_usage[kernel].invocations;
        if (invocations.size() >= mostInvocations)
            return std::nullopt;
        stamp(invocation);
        invocations.push_back(std::move(invocation));
        return invocations.size() - 1;
    }

    void defined(Function& function) override
    {
        for (const size_t index : m_kernelsByNode.value(function.node.range().begin)) {
            if (!isLeaf(m_kernels[index], function.node))
                continue;
            Made made{index, m_entered.value(index)};
            if (!m_kernels[index].isCalled || m_entered.contains(index))
                made.invocation = record(index, made.outer);
            m_made.insert(&function, made);
        }
    }

    Result callMethod(const Value& receiver, const QString& name, const Call& call) override
    {
        const auto made = m_made.constFind(receiver.function());
        if (made == m_made.cend() || !m_kernels[made->kernel].dialect->callConventions().compileMethods.contains(name))
            return std::nullopt;
        return callKernel(*receiver.function(), call);
    }

    Result call(const Call& call) override
    {
        if (const Function* function = call.callee.function()) {
            m_called.insert(function->node.range().begin);
            if (call.node.is(Kind::Subscript))
                return withGrid(call);
            if (launch(call, {}))
                return Value();
            if (m_made.contains(function))
                return callKernel(*function, call);
            return m_kernelsByNode.contains(function->node.range().begin) ? callFactory(*function, call) : std::nullopt;
        }
        if (const Record* wrapper = call.callee.record(); wrapper && wrapper->type == wrapperType)
            return call.get(0, {});
        if (const Record* bound = call.callee.record(); bound && bound->type == launchType) {
            launch({call.node, bound->entries[0].second, call.positional, call.keywords, call.isComplete},
                   bound->entries[1].second);
            return Value();
        }
        if (call.path().endsWith(".constexpr"))
            m_wrapped.insert(call.get(0, u"value").code());
        for (const Dialect* dialect : call.path().isEmpty() ? std::set<const Dialect*>() : m_dialects) {
            const CallConventions& conventions = dialect->callConventions();
            if (conventions.compileFunctions.contains(call.path()))
                return compile(call, conventions);
            if (conventions.wrappers.contains(call.path()))
                return call.get(0, {}, m_evaluator.makeRecord({Record::Form::Object, {}, wrapperType.toString()}));
            if (conventions.tuners.contains(call.path()))
                return tune(call);
            if (conventions.launchFunctions.contains(call.path())) {
                const auto arguments = m_evaluator.iterate(call.get(3, u"kernel_args"));
                launch({call.node,
                        call.get(2, u"kernel"),
                        arguments.value_or(std::vector<Value>()),
                        {},
                        arguments.has_value()},
                       call.get(1, u"grid"));
                return Value();
            }
            if (conventions.compileCalls.contains(call.path()) && !call.positional.empty()) {
                const Value& subject = call.positional.front();
                launch({call.node,
                        subject.record() ? m_evaluator.attribute(subject, "__call__") : subject,
                        {call.positional.begin() + 1, call.positional.end()},
                        call.keywords,
                        call.isComplete},
                       {});
                return Value();
            }
        }
        return std::nullopt;
    }

    Value withGrid(const Call& subscript)
    {
        const Value grid = subscript.positional.size() == 1 ? subscript.positional.front()
                                                            : m_evaluator.makeSequence(subscript.positional, true);
        return m_evaluator.makeRecord(
            {Record::Form::Object, {{qint64{0}, subscript.callee}, {qint64{1}, grid}}, launchType.toString()});
    }

    /// Returns whether the callee is a kernel that is launched by a call.
    bool launch(const Call& call, Value grid)
    {
        const Function* function = call.callee.function();
        bool isKernel = false;
        for (const size_t index :
             function ? m_kernelsByNode.value(function->node.range().begin) : std::vector<size_t>()) {
            const KernelDefinition& kernel = m_kernels[index];
            if (!isLeaf(kernel, function->node) || !kernel.dialect->callConventions().launchesByCall)
                continue;
            isKernel = true;
            if (grid.function()) {
                // The grid stays a formula, so that it follows whichever values the parameters finally get.
                Record* names = m_evaluator.makeRecord({});
                for (const Parameter& parameter : kernel.parameters)
                    names->set(parameter.name, Unknown{parameter.name, parameter.name});
                grid = m_evaluator.call({{}, grid, {names}});
            }
            Values values = m_evaluator.matchArguments(*function, call);
            if (std::ranges::count(kernel.parameters, Parameter::Role::Grid, &Parameter::role) > 0)
                values.emplace_back("grid", grid);
            Invocation invocation = m_made.value(function).outer;
            invocation.range = call.node.range();
            add(invocation, values, kernel, call.isComplete);
            invocation.isUnsure =
                invocation.isUnsure || function->isWrapped || kernel.isPruned || mayPassConstant(*function, values);
            record(index, std::move(invocation));
        }
        return isKernel;
    }

    /// A `constexpr(32)` makes a constant of a parameter that is declared as none, and here it has become a plain 32.
    bool mayPassConstant(const Function& function, const Values& values) const
    {
        return !m_wrapped.isEmpty() && std::ranges::any_of(parametersOf(function.node), [&](const ParameterNode& each) {
            const auto passed = std::ranges::find(values, each.name.string(), &Values::value_type::first);
            return !each.annotation && passed != values.end() && m_wrapped.contains(passed->second.code());
        });
    }

    Value callKernel(const Function& function, const Call& call)
    {
        Made made = m_made.value(&function);
        if (!m_kernels[made.kernel].isCalled)
            return {};
        Invocation invocation = made.outer;
        invocation.range = call.node.range();
        add(invocation, m_evaluator.matchArguments(function, call), m_kernels[made.kernel], call.isComplete);
        invocation.isUnsure = invocation.isUnsure || function.isWrapped;
        // Its definition was noted in case it is never called; the first call says more.
        if (const auto noted = std::exchange(m_made[&function].invocation, std::nullopt)) {
            stamp(invocation);
            m_usage[made.kernel].invocations[*noted] = std::move(invocation);
        } else {
            made.invocation = record(made.kernel, std::move(invocation));
        }
        Record* result = m_evaluator.makeRecord({Record::Form::Object});
        result->isComplete = false;
        m_made.insert(result, made);
        return result;
    }

    Result callFactory(const Function& function, const Call& call)
    {
        const Values values = m_evaluator.matchArguments(function, call);
        const QScopedValueRollback restore(m_entered);
        for (const size_t index : m_kernelsByNode.value(function.node.range().begin)) {
            Invocation& invocation = m_entered[index];
            if (m_origin == Origin::CallSite || invocation.arguments.empty())
                invocation.range = call.node.range();
            add(invocation, values, m_kernels[index], call.isComplete);
        }
        return m_evaluator.invoke(function, values, call.isComplete);
    }

    Value compile(const Call& call, const CallConventions& conventions)
    {
        const Value subject = call.get(0, u"func");
        const auto made =
            m_made.constFind(subject.function() ? static_cast<const void*>(subject.function()) : subject.record());
        if (made == m_made.cend() || !made->invocation)
            return {};
        Invocation& invocation = m_usage[made->kernel].invocations[*made->invocation];
        invocation.target = targetText(call.get(-1, u"target"));
        invocation.targetNode = keywordArgument(call.node, "target");
        if (invocation.range.end == 0)
            invocation.range = call.node.range();
        for (const QString& option : conventions.compileOptions) {
            if (const QString code = call.get(-1, option).code(); !code.isEmpty())
                invocation.options.insert(option, code);
            invocation.isUnsure = invocation.isUnsure || !call.get(-1, option, None()).isSure();
        }
        return {};
    }

    Value tune(const Call& call)
    {
        const Node configurations = argumentOf(call.node, 1, "configs");
        Call first{call.node, call.get(0, u"kernel")};
        first.keywords = configurationsOf(configurations, {}, 1).front();
        const QScopedValueRollback origin(m_origin, Origin::Autotune);
        m_evaluator.call(first);
        return {};
    }

    /// A list of configurations, or those that a function makes from the kernel's arguments. It is never empty.
    std::vector<Values> configurationsOf(Node expression, const Values& arguments, size_t most)
    {
        const QScopedValueRollback sampling(m_evaluator.wantsFirstOnly, true);
        Value configurations = m_evaluator.evaluate(expression);
        if (configurations.function())
            configurations = m_evaluator.invoke(*configurations.function(), arguments);
        std::vector<Values> result(
            std::clamp<size_t>(configurations.items() ? configurations.items()->size() : 0, 1, most));
        for (size_t i = 0; configurations.truth() == true && configurations.items() && i < result.size(); ++i) {
            const Record* record = (*configurations.items())[i].record();
            for (const auto& [key, value] : record ? record->entries : Record().entries) {
                if (key.as<QString>())
                    result[i].emplace_back(*key.as<QString>(), value);
            }
        }
        return result;
    }

    void readConfigurations(size_t index)
    {
        const KernelDefinition& kernel = m_kernels[index];
        if (!kernel.configurations || kernel.isPruned)
            return;
        Values arguments;
        for (const Argument& argument :
             m_usage[index].invocations.empty() ? Arguments() : m_usage[index].invocations.front().arguments)
            arguments.emplace_back(argument.name, m_evaluator.evaluate(argument.code, {}));
        Invocation configuration{Origin::Autotune, kernel.configurations.range()};
        const QScopedValueRollback origin(m_origin, Origin::Autotune);
        const bool offersAll = kernel.dialect->callConventions().launchesByCall;
        const std::vector<Values> all =
            configurationsOf(kernel.configurations, arguments, offersAll ? mostInvocations : 1);
        if (!offersAll) {
            add(configuration, all.front(), kernel);
            m_usage[index].firstConfiguration = configuration.arguments;
            for (Invocation& call : m_usage[index].invocations)
                call.unsure += configuration.unsure;
            return;
        }

        // The first call is offered with each configuration, and the other calls with the first.
        std::vector<Invocation> calls = std::exchange(m_usage[index].invocations, {});
        calls.resize(std::max<size_t>(calls.size(), 1), {Origin::Autotune, configuration.range});
        for (const Invocation& call : calls) {
            for (const Values& values : std::span(all).first(&call == calls.data() ? all.size() : 1)) {
                Invocation& tuned = m_usage[index].invocations.emplace_back(call);
                tuned.range = configuration.range;
                add(tuned, values, kernel);
                tuned.range = call.range;
            }
        }
    }

    /// Tests and entry points for other files: their defaults and first `parametrize` values are real uses too.
    void enterIfUncalled(Node statement)
    {
        const Node definition = undecorated(statement);
        const int key = definition.range().begin;
        const Value* value =
            definition.is(Kind::Function) ? m_evaluator.lookUp(definition[Field::Name].string()) : nullptr;
        const Function* function = value ? value->function() : nullptr;
        if (!function || function->node != definition || m_called.contains(key) || m_kernelsByNode.contains(key))
            return;
        m_evaluator.refuel();
        Values values;
        for (const Node decorator : decoratorsOf(statement)) {
            const Node::List arguments = decorator[Field::Arguments].children();
            if (arguments.size() >= 2 && decorator[Field::Function].text().ends_with("parametrize"))
                addFirstCase(values, m_evaluator.evaluate(arguments[0]), m_evaluator.evaluate(arguments[1]));
        }
        m_evaluator.invoke(*function, values);
    }

    static void addFirstCase(Values& values, const Value& names, const Value& cases)
    {
        static const QRegularExpression word(R"(\w+)");
        if (!cases.items() || cases.items()->empty())
            return;
        QStringList list;
        for (const QRegularExpressionMatch& match : word.globalMatch(names.text()))
            list.append(match.captured());
        const Value& first = cases.items()->front();
        for (qsizetype i = 0; i < list.size(); ++i)
            values.emplace_back(list[i], list.size() == 1                                  ? first
                                         : first.items() && i < std::ssize(*first.items()) ? (*first.items())[i]
                                                                                           : Value());
    }

    const PythonFile& m_file;
    const std::vector<KernelDefinition>& m_kernels;
    std::vector<Usage> m_usage;
    std::set<const Dialect*> m_dialects;
    Evaluator m_evaluator;
    QHash<int, std::vector<size_t>> m_kernelsByNode; ///< By the offset of each definition on a kernel's path.
    QHash<size_t, Invocation> m_entered;             ///< By kernel: the calls of enclosing functions now under way.
    QHash<const void*, Made> m_made;
    QSet<int> m_called;
    QSet<QString> m_wrapped; ///< The code of each value that was made a `constexpr`.
    Origin m_origin = Origin::CallSite;
    int m_calledAt = -1;
    int m_enteredAt = -1;
};

} // namespace

std::vector<Usage> findUsage(const PythonFile& file, const std::vector<KernelDefinition>& kernels)
{
    if (kernels.empty())
        return {};
    CallFinder byDefault(file, kernels);
    std::vector<Usage> usage = byDefault.run({});

    // A kernel that the defaults never reach is often one switch away: --persistent, --kernel=split.
    const auto isUnreached = [](const Usage& one) { return one.invocations.empty(); };
    const std::vector<Evaluator::Option>& options = byDefault.offeredOptions();
    for (size_t i = 0; i < std::min(options.size(), mostOptionsTried) && std::ranges::any_of(usage, isUnreached); ++i) {
        std::vector<Usage> other = CallFinder(file, kernels).run(options[i]);
        for (size_t kernel = 0; kernel < usage.size(); ++kernel) {
            if (isUnreached(usage[kernel]))
                usage[kernel] = std::move(other[kernel]);
        }
    }
    return usage;
}

void rankInvocations(std::vector<Invocation>& invocations, const KernelDefinition& kernel)
{
    const auto gaps = [&kernel](const Invocation& invocation) {
        const auto count = [&](Parameter::Role role) {
            return std::ranges::count_if(kernel.parameters, [&](const Parameter& parameter) {
                const bool hasDefault = parameter.defaultValue && !invocation.unwritten.contains(parameter.name);
                return parameter.role == role && !hasDefault && !findArgument(invocation.arguments, parameter.name);
            });
        };
        return count(Parameter::Role::Constant)
               + std::min(count(Parameter::Role::Size), count(Parameter::Role::RunTime));
    };
    const auto covers = [](const Invocation& whole, const Invocation& part) {
        return std::ranges::all_of(part.arguments, [&](const Argument& argument) {
            const Argument* other = findArgument(whole.arguments, argument.name);
            return other && other->code == argument.code;
        });
    };
    std::ranges::stable_sort(invocations, {}, gaps);
    for (Invocation& invocation : std::exchange(invocations, {})) {
        const bool isNew = std::ranges::none_of(invocations, [&](const Invocation& kept) {
            const bool isSame =
                covers(invocation, kept) && kept.target == invocation.target && kept.options == invocation.options;
            return covers(kept, invocation) && (isSame || gaps(invocation) > gaps(kept));
        });
        if (isNew)
            invocations.push_back(std::move(invocation));
        else if (invocation.calledAt >= 0 && !invocation.unwritten.isEmpty()) // it may have been another call
            invocations.front().isUnsure = invocations.front().isUnsure || invocations.front().origin != Origin::DryRun;
    }
}

} // namespace tilescope
