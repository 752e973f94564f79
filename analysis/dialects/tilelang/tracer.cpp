#include "analysis/base/arithmetic.h"
#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/dialects/tilelang/recorder.h"
#include "analysis/dialects/tilelang/tilelang.h"
#include "analysis/evaluate/builtins.h"
#include "analysis/evaluate/evaluator.h"
#include "analysis/evaluate/operators.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

#include <bit>

namespace tilescope::tilelang {
namespace {

using Result = std::optional<Value>;
using Values = std::vector<std::pair<QString, Value>>;

/// Marks, in an unknown value's code, a `T.const` size that no argument has supplied.
constexpr QStringView unsetSize = u"const:";

/// Follows what TileLang's tracing would do, and notes the buffers, loops and launches on the way.
class Tracer : public Semantics {
public:
    Tracer(const KernelDefinition& kernel, const Arguments& arguments, QHash<QString, qint64> sizes)
        : m_kernel(kernel),
          m_arguments(arguments),
          m_sizes(std::move(sizes)),
          m_evaluator(*this, "kernel"),
          m_recorder(m_evaluator, m_facts.places)
    {
        m_evaluator.observer = &m_recorder;
    }

    KernelFacts run(const Slice& slice, const Target& target)
    {
        m_evaluator.run(slice);
        for (const Argument& argument : m_arguments) {
            const Value value = valueOfArgument(m_evaluator, argument, dialect().argumentAliases(), m_deferred);
            if (argument.origin != Origin::Default)
                m_values.emplace_back(argument.name, value);
            if (const QString code = value.code(); !value.isUnknown() && !code.isEmpty())
                m_facts.foldedArguments.insert(argument.name, code);
        }
        for (const Function* function : std::exchange(m_deferred, {}))
            enter(*function);

        for (const Parameter& parameter : m_kernel.parameters) {
            if (m_sizes.contains(parameter.name))
                m_facts.foldedArguments.insert(parameter.name, QString::number(m_sizes[parameter.name]));
            else if (parameter.role != Parameter::Role::RunTime && parameter.role != Parameter::Role::Unused
                     && !findArgument(m_arguments, parameter.name))
                m_facts.missingArguments.append(parameter.name);
        }
        m_facts.missingArguments.removeIf([this](const QString& name) { return m_opaqueSizes.contains(name); });

        m_facts.isCutShort = m_evaluator.hasGivenUp();
        m_facts.findings = std::move(m_recorder.rebindings.findings);
        m_facts.textFindings = m_facts.findings.size();
        for (Program& program : m_recorder.programs) {
            normalise(program);
            checkOperations(program, target, m_facts.findings);
            checkBudget(program, target, nullptr, {}, m_facts.findings);
        }
        return std::move(m_facts);
    }

    const QHash<QString, qint64>& sizes() const { return m_sizes; }

private:
    const Value* given(const QString& name) const
    {
        const auto found = std::ranges::find(m_values, name, &Values::value_type::first);
        return found == m_values.end() ? nullptr : &found->second;
    }

    static bool isPrimFunc(const Function& function)
    {
        return std::ranges::any_of(function.decorators,
                                   [](const QString& path) { return languageName(path) == "prim_func"; });
    }

    void defined(Function& function) override
    {
        const bool isOnPath = std::ranges::find(m_kernel.nodes, function.node) != m_kernel.nodes.end();
        if (isPrimFunc(function) ? isOnPath || m_isTracing : isOnPath && m_isEntered)
            enter(function);
        else if (isOnPath)
            m_deferred.push_back(&function); // it runs once the globals after it exist
    }

    void enter(const Function& function)
    {
        const bool isKernel =
            m_kernel.isHelper || isPrimFunc(function) || std::ranges::any_of(function.decorators, isJit);
        const QScopedValueRollback entered(m_isEntered, true);
        const QScopedValueRollback tracing(m_isTracing, m_isTracing || isKernel);
        Values values = isPrimFunc(function) ? Values() : m_values;
        for (const ParameterNode& parameter : isKernel ? parametersOf(function.node) : std::vector<ParameterNode>()) {
            const Value type = m_evaluator.evaluateIn(function.closure, parameter.annotation);
            if (const Result buffer = declareParameter(parameter.name, type))
                values.insert(values.begin(), {parameter.name.string(), *buffer});
            else if (isPrimFunc(function) && !type.dtype().isEmpty())
                values.emplace_back(parameter.name.string(), runTimeValue(parameter.name.string(), "?"));
        }
        m_evaluator.invoke(function, values);
    }

    void annotated(Node name, const Value& annotation) override
    {
        if (const Result buffer = m_isTracing ? declareParameter(name, annotation) : std::nullopt)
            m_evaluator.bind(name.string(), *buffer);
    }

    Result declareParameter(Node name, const Value& type)
    {
        if (!type.tensor() || !type.tensor()->shape)
            return std::nullopt;
        const std::vector<Value>& declared = *type.tensor()->shape;
        if (const Value* argument = given(name.string())) {
            const Tensor* actual = argument->tensor();
            for (size_t axis = 0; axis < declared.size(); ++axis) {
                const bool hasAxis = actual && actual->shape && actual->shape->size() == declared.size();
                const auto size = hasAxis ? (*actual->shape)[axis].integer() : std::nullopt;
                const QString code = declared[axis].code();
                if (code.startsWith(unsetSize) && size)
                    m_sizes.insert(code.mid(unsetSize.size()), *size);
                else if (code.startsWith(unsetSize))
                    m_opaqueSizes.insert(code.mid(unsetSize.size()));
            }
        }
        Value buffer = m_evaluator.makeTensor(*type.tensor());
        declare(name, *buffer.tensor(), buffer.tensor()->scope == MemoryScope::Global);
        return buffer;
    }

    Value assigned(Node name, const Value* previous, const Value& value) override
    {
        m_recorder.assigned(name, previous, value);
        if (previous && previous->tensor() && previous->tensor()->isScalarVariable && !value.tensor())
            return *previous;
        if (Tensor* tensor = value.tensor(); m_isTracing && tensor && tensor->shape && m_allocated.remove(tensor))
            declare(name, *tensor, false);
        return value;
    }

    void declare(Node name, Tensor& tensor, bool isParameter)
    {
        m_recorder.declared(tensor, name);
        tensor.name = name.string();
        const QString dtype = tensor.dtype.dtype().isEmpty() ? tensor.dtype.text().remove('"') : tensor.dtype.dtype();
        addOnce(m_facts.buffers,
                {name.string(), name.range(), shapeOf(*tensor.shape), dtype, tensor.scope, isParameter});
    }

    Result call(const Call& call) override
    {
        const QString path = call.path();
        if (call.callee.function()
            && (isPrimFunc(*call.callee.function()) || std::ranges::any_of(call.callee.function()->decorators, isJit)))
            return Value();
        if (!path.startsWith("tilelang."))
            return m_recorder.called(call);
        const QString name = path.section('.', -1);
        if (Result value = arithmetic(name, call))
            return value;
        if (Result value = allocation(name, call))
            return value;
        if (name == "const" || name == "dynamic" || name == "symbolic")
            return symbols(call, name == "const");
        if (m_isTracing)
            note(name, call);
        return m_recorder.called(call);
    }

    Result callMethod(const Value& receiver, const QString& name, const Call& /*call*/) override
    {
        return m_recorder.calledMethod(receiver, name);
    }

    Result arithmetic(const QString& name, const Call& call)
    {
        Value first = call.get(0, {});
        const auto a = first.integer();
        const auto b = call.get(1, {}).integer();
        if ((name == "ceildiv" || name == "cdiv" || name == "align_up") && a >= 0 && b > 0)
            return applyBinary(m_evaluator, "*", ceilDiv(*a, *b), name == "align_up" ? *b : qint64{1});
        if (name == "floordiv" || name == "floormod")
            return applyBinary(m_evaluator, name == "floordiv" ? "//" : "%", first, call.get(1, {}));
        if (name == "min" || name == "max")
            return extreme(call.positional, name == "max");
        if (name == "next_power_of_2" && a > 0 && a < (qint64{1} << 62))
            return static_cast<qint64>(std::bit_ceil(static_cast<quint64>(*a)));
        if (name == "if_then_else" && first.truth()) {
            m_recorder.called(call);
            return call.get(*first.truth() ? 1 : 2, {});
        }
        if ((name == "dtype" && !first.dtype().isEmpty()) || (a && (name == "int32" || name == "int64")))
            return first;
        return std::nullopt;
    }

    Result allocation(const QString& name, const Call& call)
    {
        static const QHash<QString, QString> scopes{{"Tensor", "global"},
                                                    {"Buffer", "global"},
                                                    {"StridedTensor", "global"},
                                                    {"alloc_global", "global"},
                                                    {"SharedBuffer", "shared"},
                                                    {"alloc_shared", "shared"},
                                                    {"LocalBuffer", "local"},
                                                    {"alloc_local", "local"},
                                                    {"alloc_tmem", "tmem"},
                                                    {"FragmentBuffer", "local.fragment"},
                                                    {"alloc_fragment", "local.fragment"},
                                                    {"alloc_reducer", "local.fragment"}};
        const Value float32 = QStringLiteral("float32");
        const Value first = call.get(0, u"shape");
        Tensor tensor;
        if (scopes.contains(name)) {
            const Value scope = call.get(name == "alloc_shared" || name == "alloc_local" ? 2 : -1, u"scope");
            tensor = {dimensionsOf(first), call.get(name == "StridedTensor" ? 2 : 1, u"dtype", float32),
                      scopeOf(scope.as<QString>() ? *scope.as<QString>() : scopes[name])};
            if (!name.startsWith("alloc_"))
                m_recorder.called(call); // it may be a view of another buffer's data
            tensor.isReducer = name == "alloc_reducer";
        } else if (name == "empty") {
            const bool isSpread =
                !first.items()
                && (call.positional.size() != 2 || call.find(-1, u"dtype") || call.positional[1].integer());
            tensor = {isSpread ? call.positional : dimensionsOf(first), call.get(isSpread ? -1 : 1, u"dtype", float32)};
        } else if (name == "alloc_var") {
            tensor = {std::vector<Value>{qint64{1}}, call.get(0, u"dtype"), MemoryScope::Local, true};
        } else if (name == "alloc_barrier" || name == "alloc_cluster_barrier") {
            const Value counts = call.get(0, u"arrive_count");
            const Value count = counts.items()     ? Value(qint64{std::ssize(*counts.items())})
                                : counts.integer() ? Value(qint64{1})
                                                   : Value();
            tensor = {std::vector{count}, QStringLiteral("uint64"), MemoryScope::Barrier};
        } else {
            return std::nullopt;
        }
        Value buffer = m_evaluator.makeTensor(std::move(tensor));
        m_allocated.insert(buffer.tensor());
        return buffer;
    }

    Value symbols(const Call& call, bool areConstant)
    {
        static const QRegularExpression separator(R"([\s,]+)");
        const Value text = call.get(0, u"name");
        std::vector<Value> values;
        for (const QString& name :
             text.as<QString>() ? text.as<QString>()->split(separator, Qt::SkipEmptyParts) : QStringList()) {
            if (!areConstant)
                values.push_back(runTimeValue(name, "?"));
            else if (const Value* argument = given(name))
                values.push_back(*argument);
            else
                values.push_back(m_sizes.contains(name) ? Value(m_sizes[name])
                                                        : Unknown{name, unsetSize.toString() + name});
        }
        return values.empty() ? Value() : values.size() == 1 ? values.front() : m_evaluator.makeSequence(values, true);
    }

    void note(const QString& name, const Call& call)
    {
        using Form = Loop::Form;
        static const QHash<QString, Form> ranges{{"Pipelined", Form::Pipelined},  {"serial", Form::Serial},
                                                 {"Serial", Form::Serial},        {"unroll", Form::Unrolled},
                                                 {"Unroll", Form::Unrolled},      {"vectorized", Form::Vectorized},
                                                 {"Vectorized", Form::Vectorized}};
        const Range range = call.node.range();
        if (name == "Kernel" || name == "ClusterKernel") {
            const Value threads = call.get(-1, u"threads", None());
            const Shape grid = call.isComplete ? threeAxes(shapeOf(call.positional)) : threeAxes({Size::unknown()});
            Launch launch{range, grid, threeAxes(shapeOf(dimensionsOf(threads.isNone() ? defaultThreads : threads)))};
            if (const Value cluster = call.get(-1, u"cluster_dims", None()); !cluster.isNone())
                launch.cluster = threeAxes(shapeOf(dimensionsOf(cluster)));
            addOnce(m_facts.launches, launch);
            m_recorder.launching(call.node, launch);
        } else if (ranges.contains(name)) {
            const bool isPipelined = ranges[name] == Form::Pipelined;
            const auto stages =
                isPipelined ? std::optional(call.get(2, u"num_stages", qint64{0}).size()) : std::nullopt;
            addOnce(m_facts.loops, {range, ranges[name], {iterations(m_evaluator, call, !isPipelined).size()}, stages});
        } else if ((name == "Parallel" || name == "grid") && call.isComplete) {
            addOnce(m_facts.loops,
                    {range, name == "grid" ? Form::Serial : Form::Parallel, shapeOf(call.positional), {}});
        } else if (name == "Persistent") {
            addOnce(m_facts.loops, {range, Form::Persistent, shapeOf(dimensionsOf(call.get(0, u"domain"))), {}});
        } else if (name == "gemm" || name == "wgmma_gemm" || name == "tcgen05_gemm") {
            noteProduct(call);
        }
    }

    void noteProduct(const Call& call)
    {
        const auto matrix = [&call](int index, QStringView keyword) {
            const Tensor* tensor = call.get(index, keyword).tensor();
            return tensor && tensor->shape && tensor->shape->size() == 2 ? shapeOf(*tensor->shape) : Shape();
        };
        const Shape a = matrix(0, u"A");
        const Shape c = matrix(2, u"C");
        if (const auto transposed = call.get(3, u"transpose_A", false).truth(); transposed && !a.empty() && !c.empty())
            addOnce(m_facts.products, {call.node.range(), {c[0], c[1], a[*transposed ? 0 : 1]}});
    }

    const KernelDefinition& m_kernel;
    const Arguments& m_arguments;
    QHash<QString, qint64> m_sizes; ///< `T.const` sizes read off tensor arguments.
    NameSet m_opaqueSizes;          ///< Those that only Python can read off them.
    Evaluator m_evaluator;
    Values m_values;
    std::vector<const Function*> m_deferred;
    QSet<const Tensor*> m_allocated; ///< Made, but not yet given a name.
    KernelFacts m_facts;
    Recorder m_recorder;
    bool m_isEntered = false;
    bool m_isTracing = false;
};

} // namespace

Value iterations(Evaluator& evaluator, const Call& call, bool takesStep)
{
    const Value start = call.get(0, u"start");
    const Value stop = call.get(1, u"stop", None());
    const Value step = takesStep ? call.get(2, u"step", None()) : None();
    Value span = stop.isNone() ? start : applyBinary(evaluator, "-", stop, start);
    if (step.isNone() || step.integer() == 1)
        return span;
    const Value negated = applyBinary(evaluator, "//", applyUnary("-", span), step);
    return negated.integer() ? Value(std::max<qint64>(-*negated.integer(), 0))
                             : unknownCall("ceildiv", {}, {span, step});
}

KernelFacts trace(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments, const Target& target)
{
    // As in TileLang, an eager kernel is traced once to learn its sizes from its tensors, and again with them.
    Tracer first(kernel, arguments, {});
    KernelFacts facts = first.run(slice, target);
    return first.sizes().isEmpty() ? facts : Tracer(kernel, arguments, first.sizes()).run(slice, target);
}

} // namespace tilescope::tilelang
