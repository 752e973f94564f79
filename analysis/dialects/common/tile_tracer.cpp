#include "analysis/dialects/common/tile_tracer.h"

#include "analysis/dialects/common/kernel_tracer.h"
#include "analysis/dialects/common/tile_checks.h"
#include "analysis/dialects/common/tile_types.h"
#include "analysis/evaluate/libraries.h"
#include "analysis/evaluate/operators.h"

#include <QCoreApplication>
#include <QScopedValueRollback>

#include <bit>

namespace tilescope {
namespace {

using Result = std::optional<Value>;

class TileTracer : public KernelTracer, Observer {
    Q_DECLARE_TR_FUNCTIONS(TileTracer)

public:
    TileTracer(const TileLanguage& language, const Slice& slice, const KernelDefinition& kernel,
               const Arguments& arguments, const Target& target)
        : KernelTracer(kernel, arguments), m_language(language), m_slice(slice), m_target(target), m_types(m_evaluator)
    {
        m_checks.push_back(paddingChecks(m_facts));
        if (language.hasPointers)
            m_checks.push_back(pointerChecks(m_facts, kernel, target));
    }

private:
    void trace(const Function& function) override
    {
        const QScopedValueRollback observing(m_evaluator.observer, static_cast<Observer*>(this));
        Values values;
        Scope constants{m_evaluator.globals()};
        for (const ParameterNode& parameter : parametersOf(function.node)) {
            const QString name = parameter.name.string();
            const Value value = given(name) ? *given(name)
                                : parameter.defaultValue
                                    ? m_evaluator.evaluateIn(function.closure, parameter.defaultValue)
                                    : Value::named(name);
            constants.variables.insert(name, value);
            const bool isConstant = parameter.annotation.string().contains(m_language.constantType);
            // A helper does not say which of its arguments are constants, and may use any as a size.
            values.emplace_back(name, isConstant || (m_kernel.isHelper && value.isUnknown() && !m_language.hasPointers)
                                          ? value
                                          : atRunTime(parameter.name, value));
            for (const auto& checks : m_checks)
                checks->passed(name, value, values.back().second);
        }
        m_evaluator.invoke(function, values);
        if (!m_kernel.isHelper)
            noteLaunch(constants);
    }

    Value atRunTime(Node name, const Value& value)
    {
        if (const Tensor* tensor = value.tensor(); tensor && tensor->shape) {
            m_facts.buffers.push_back({name.string(), name.range(), shapeOf(*tensor->shape),
                                       TileTypes::nameOf(tensor->dtype), MemoryScope::Global, true});
            return m_language.hasPointers ? m_types.scalar(m_types.pointerTo(tensor->dtype)) : value;
        }
        if (value.isUnknown())
            return m_kernel.isHelper ? m_types.tile({}, {}) : m_types.scalar({});
        if (!value.number())
            return value;
        const bool isWide = value.integer() && *value.integer() != static_cast<qint32>(*value.integer());
        return m_types.scalar(QString(value.as<bool>()  ? "bool"
                                      : isWide          ? "int64"
                                      : value.integer() ? "int32"
                                                        : "float32"));
    }

    void noteLaunch(const Scope& constants)
    {
        const auto parameter = std::ranges::find(m_kernel.parameters, Parameter::Role::Grid, &Parameter::role);
        const Argument* grid =
            parameter == m_kernel.parameters.end() ? nullptr : findArgument(m_arguments, parameter->name);
        m_evaluator.globals()->variables.insert(constants.variables);
        const Value sizes = grid ? m_evaluator.evaluate(grid->code, m_kernel.dialect->argumentAliases()) : Value();
        if (sizes.items()
            && std::ranges::all_of(*sizes.items(), [](const Value& size) { return size.integer().has_value(); }))
            m_facts.foldedArguments.insert(grid->name, sizes.code());
        const auto isFraction = [](const Value& size) { return size.as<double>() != nullptr; };
        if (sizes.integer() || (sizes.items() && std::ranges::any_of(*sizes.items(), isFraction))) {
            m_facts.findings.push_back(
                {static_cast<int>(m_facts.places.size()), Severity::Error, codes::cannotLaunch,
                 tr("The grid is %1, but must be a tuple of integers. Divide with // or cdiv.").arg(sizes.code())});
            m_facts.places.push_back(m_kernel.nameRange);
        }
        const Value warps = given("num_warps") ? *given("num_warps") : Value(qint64{m_language.defaultWarps});
        const auto isTuned = [](const Argument& argument) {
            return argument.origin == Origin::Autotune || argument.origin == Origin::DryRun;
        };
        const bool isSure = given("num_warps") || !m_kernel.configurations || std::ranges::any_of(m_arguments, isTuned);
        const Size threads = m_language.defaultWarps > 0 && isSure && !m_kernel.computesOptions
                                 ? applyBinary(m_evaluator, "*", warps, qint64{m_target.warpSize()}).size()
                                 : Size::unknown();
        m_facts.launches.push_back({m_kernel.range, axesOf(sizes), threeAxes({threads})});
    }

    bool isTracing() const { return m_evaluator.observer != nullptr; }

    Value checked(const QString& name, const Call& call, const Value& result)
    {
        const TileStep step{name, call, result, m_statements.empty() ? m_kernel.nameRange : m_statements.back().range(),
                            m_doubtfulBlocks > 0};
        for (const auto& checks : m_checks)
            checks->stepped(step);
        return result;
    }

    Result call(const Call& call) override
    {
        const QString path = call.path();
        if (!isTracing() || call.node.is(Kind::Subscript))
            return std::nullopt;
        const bool hasTile = std::ranges::any_of(call.positional, &Value::tensor);
        const QString name = path.section('.', -1);
        if (hasTile && (path == "builtins.min" || path == "builtins.max"))
            return m_types.operate("+", call.positional);
        if (name == "range" || name == "static_range" || name == "static_iter")
            return range(name, call);
        if (!path.startsWith(m_language.module))
            return hasTile && !call.callee.function() && !path.startsWith("builtins.") ? Result(m_types.tile({}, {}))
                                                                                       : std::nullopt;
        if (Result folded = callLibrary(m_evaluator, call))
            return folded;
        checkSizes(name, call);
        return checked(name, call, m_types.apply(name, call));
    }

    Result range(const QString& name, const Call& call)
    {
        std::vector<Value> bounds = call.positional;
        std::erase_if(bounds, [](const Value& bound) { return !bound.tensor(); });
        m_counter = bounds.empty() ? m_types.scalar(QStringLiteral("int32")) : m_types.operate("+", bounds);
        checked("range", {{}, {}, call.positional}, m_counter);
        if (name == "static_iter")
            return call.get(0, {});
        return call.path() == "builtins.range"
                   ? std::nullopt
                   : Result(m_evaluator.call({{}, Imported{"builtins.range", "range"}, call.positional}));
    }

    Result callMethod(const Value& receiver, const QString& name, const Call& call) override
    {
        if (!isTracing() || !receiver.tensor())
            return std::nullopt;
        Call spread = call;
        spread.positional.insert(spread.positional.begin(), receiver);
        return checked(name, spread, m_types.apply(name, spread));
    }

    Result operated(std::string_view op, const std::vector<Value>& operands) override
    {
        return isTracing() && !op.starts_with("is") && !op.ends_with("in")
                   ? Result(checked(toString(op), {{}, {}, operands}, m_types.operate(op, operands)))
                   : std::nullopt;
    }

    void beginning(Node statement) override { m_statements.push_back(statement); }
    void completed(Node /*statement*/) override { m_statements.pop_back(); }

    Value assigned(Node name, const Value* /*previous*/, const Value& given) override
    {
        // In Triton a number that is assigned becomes a scalar with a dtype, unless it is annotated as a constant.
        const Node assignment = m_statements.empty() ? Node() : m_statements.back().first();
        const bool getsDtype =
            m_language.hasPointers && given.number() && assignment.is(Kind::Assignment) && !assignment[Field::Type];
        Value value = getsDtype ? atRunTime(name, given) : given;
        const Tensor* tensor = value.tensor();
        if (!isTracing() || !tensor || !tensor->shape || tensor->scope != MemoryScope::Tile)
            return value;
        if (const QString dtype = TileTypes::nameOf(tensor->dtype); dtype != "?" || !tensor->shape->empty())
            addOnce(m_facts.buffers, {name.string(), name.range(), shapeOf(*tensor->shape), dtype, MemoryScope::Tile});
        return value;
    }

    void checkSizes(const QString& name, const Call& call)
    {
        const bool isRange = name == "arange";
        const int index = name == "load" || name == "extract" ? 2 : name == "reshape" || name == "broadcast_to" ? 1 : 0;
        if (m_doubtfulBlocks > 0 || (index == 0 && !isRange && name != "zeros" && name != "ones" && name != "full")
            || (index == 2 && m_language.hasPointers))
            return;
        const Value made = m_types.apply(name, call);
        const Node shape = isRange ? call.node[Field::Arguments].children().value(m_language.hasPointers ? 1 : 0)
                                   : argumentOf(call.node, index, "shape");
        const std::vector<Value> sizes =
            made.tensor() ? made.tensor()->shape.value_or(std::vector<Value>()) : std::vector<Value>();
        for (int axis = 0; axis < std::ssize(sizes); ++axis) {
            const qint64 size = sizes[axis].integer().value_or(0);
            if (size > 0 && size < (qint64{1} << 40) && !std::has_single_bit(static_cast<quint64>(size)))
                return report(call.node,
                              shape.is(Kind::Tuple) || shape.is(Kind::List) ? shape.children().value(axis) : shape,
                              size);
        }
    }

    void report(Node call, Node spelling, qint64 size)
    {
        const auto place = [this](Range range) {
            m_facts.places.push_back(range);
            return static_cast<int>(m_facts.places.size()) - 1;
        };
        if (std::ranges::count(m_facts.places, call.range()) > 0)
            return;
        Finding finding{place(call.range()), Severity::Error, m_language.shapeCode, {}};
        QString subject = QString::number(size);
        if (spelling.is(Kind::Identifier) && m_evaluator.evaluate(spelling).integer() == size) {
            subject = spelling.string() + '=' + subject;
            const bool isGlobal = !m_evaluator.scope()->variables.contains(spelling.string());
            for (const TopLevel* statement : m_slice.statements) {
                if (isGlobal && statement->names->binds.contains(spelling.string()))
                    finding.related = {{place(statement->range), tr("%1 is set here").arg(spelling.string())}};
            }
        }
        if (!finding.related.empty())
            subject = tr("%1 (line %2)").arg(subject, lineMark(finding.related.front().site));
        finding.message = tr("%1 is not a power of two, as each size of a tile must be. Use %2, %3.")
                              .arg(subject, QString::number(std::bit_ceil(static_cast<quint64>(size))),
                                   m_language.paddingAdvice.arg(size));
        finding.failsBefore = Stage::Layouts;
        m_facts.findings.push_back(std::move(finding));
    }

    // These languages compile a loop's body once, and what it carries keeps its type.
    bool isRunTimeLoop(Node loop) const override
    {
        const std::string_view callee = loop[Field::Right][Field::Function].text();
        return !loop.is(Kind::For) || (callee.ends_with("range") && !callee.ends_with("static_range"));
    }

    Value entering(Node header, const Value& condition, bool /*truth*/) override
    {
        // A branch on a constant that we lack may never be compiled.
        m_areDoubtful.push_back(!condition.tensor() && !header.is(Kind::For) && !header.is(Kind::While));
        m_doubtfulBlocks += m_areDoubtful.back() ? 1 : 0;
        return header.is(Kind::For) && isRunTimeLoop(header) ? m_counter : Value();
    }

    void leaving() override
    {
        m_doubtfulBlocks -= m_areDoubtful.back() ? 1 : 0;
        m_areDoubtful.pop_back();
    }

    Result indexed(Node /*node*/, const Value& object, const std::vector<Subscript>& indices, bool /*isStore*/) override
    {
        return object.tensor() ? Result(checked("[]", {{}, {}, {object}}, m_types.index(*object.tensor(), indices)))
                               : std::nullopt;
    }

    const TileLanguage& m_language;
    const Slice& m_slice;
    const Target& m_target;
    TileTypes m_types;
    std::vector<std::unique_ptr<TileChecks>> m_checks;
    std::vector<Node> m_statements; ///< Those that are running, the innermost last.
    Value m_counter;                ///< Of the latest `range`.
    std::vector<bool> m_areDoubtful;
    int m_doubtfulBlocks = 0;
};

} // namespace

KernelFacts traceTiles(const TileLanguage& language, const Slice& slice, const KernelDefinition& kernel,
                       const Arguments& arguments, const Target& target)
{
    return TileTracer(language, slice, kernel, arguments, target).run(slice);
}

} // namespace tilescope
