#include "analysis/algebra/algebra.h"
#include "analysis/base/dtype.h"
#include "analysis/dialects/common/kernel_tracer.h"
#include "analysis/dialects/cute/cute.h"

namespace tilescope::cute {
namespace {

using Result = std::optional<Value>;

constexpr QStringView layoutType = u"layout";
constexpr QStringView launchType = u"launch";
constexpr int deepestMode = 8;

std::optional<IntTuple> intTupleOf(const Value& value, int depth = 0)
{
    if (value.integer())
        return IntTuple{*value.integer()};
    IntTuple tuple;
    for (const Value& item : value.items() && depth < deepestMode ? *value.items() : std::vector<Value>()) {
        const auto inner = intTupleOf(item, depth + 1);
        if (!inner)
            return std::nullopt;
        tuple.items.push_back(*inner);
    }
    return tuple.items.empty() ? std::nullopt : std::optional(tuple);
}

/// A layout as far as the text shows it. One with names in it has only its label.
struct KnownLayout {
    QString label;
    Shape shape{};
    std::shared_ptr<const Layout> map{};
};

/// Follows a launcher into its kernel, and notes the layouts and tensors that are written out on the way.
class Tracer : public KernelTracer {
public:
    using KernelTracer::KernelTracer;

private:
    void trace(const Function& function) override
    {
        Values values = m_values;
        const Value* owner =
            m_kernel.path.size() > 1 ? m_evaluator.lookUp(m_kernel.path.at(m_kernel.path.size() - 2)) : nullptr;
        if (owner && owner->record() && !given("self"))
            values.emplace_back("self", m_evaluator.call({{}, *owner}));
        enterWith(function, values);
    }

    void finish() override
    {
        if (!m_hasReachedKernel && m_deviceFunction && m_kernel.launcher.end > 0)
            m_evaluator.invoke(*m_deviceFunction, {});
    }

    void defined(Function& function) override
    {
        if (function.node[Field::Name].range() == m_kernel.nameRange)
            m_deviceFunction = &function;
        KernelTracer::defined(function);
    }

    void enterWith(const Function& function, const Values& values)
    {
        for (const ParameterNode& parameter : parametersOf(function.node)) {
            const auto value = std::ranges::find(values, parameter.name.string(), &Values::value_type::first);
            if (value != values.end())
                declare(parameter.name, value->second, true);
        }
        m_evaluator.invoke(function, values);
    }

    Result call(const Call& call) override
    {
        if (const Function* function = call.callee.function();
            function
            && std::ranges::any_of(function->decorators, [](const QString& path) { return isCutes(path, "kernel"); })) {
            if (function->node[Field::Name].range() != m_kernel.nameRange)
                return Value();
            m_hasReachedKernel = true;
            enterWith(*function, m_evaluator.matchArguments(*function, call));
            return m_evaluator.makeRecord({Record::Form::Object, {}, launchType.toString()});
        }
        const QString path = call.path();
        if (isCutes(path, "make_layout"))
            return makeLayout(call.get(0, u"shape"), call.get(1, u"stride", None()));
        if (isCutes(path, "make_rmem_tensor") || isCutes(path, "make_fragment"))
            return makeTensor(call.get(0, u"layout_or_shape"), call.get(1, u"dtype"), MemoryScope::Fragment);
        if (const KnownLayout* layout = layoutOf(call.get(0, {}));
            layout && layout->map && call.positional.size() + call.keywords.size() == 1) {
            if (isCutes(path, "size") || isCutes(path, "cosize"))
                return elementCount(isCutes(path, "size") ? layout->shape : layout->map->indexShape).value_or(0);
        }
        return std::nullopt;
    }

    Result callMethod(const Value& receiver, const QString& name, const Call& call) override
    {
        if (name == "allocate_tensor")
            return makeTensor(call.get(1, u"layout"), call.get(0, u"element_type"), MemoryScope::Shared);
        if (receiver.tensor())
            return Value::named(name); // it is no PyTorch tensor here
        if (name != "launch" || !receiver.record() || receiver.record()->type != launchType)
            return std::nullopt;
        const Value cluster = call.get(-1, u"cluster", None());
        addOnce(m_facts.launches, {call.node.range(), axesOf(call.get(-1, u"grid")), axesOf(call.get(-1, u"block")),
                                   call.get(-1, u"smem").integer(), cluster.isNone() ? Shape() : axesOf(cluster)});
        return None();
    }

    Value makeLayout(const Value& shape, const Value& stride)
    {
        const auto sizes = intTupleOf(shape);
        const auto steps = stride.isNone() && sizes ? compactStrides(*sizes) : intTupleOf(stride);
        KnownLayout known{shape.text().remove(' ') + (stride.isNone() ? QString() : ':' + stride.text().remove(' '))};
        if (const auto layout = sizes && steps ? stridedLayout(*sizes, *steps) : std::nullopt)
            known = {sizes->text() + ':' + steps->text(), layout->shape, std::make_shared<const Layout>(*layout)};
        Record* record =
            m_evaluator.makeRecord({Record::Form::Object, {{QStringLiteral("shape"), shape}}, layoutType.toString()});
        m_layouts.insert(record, known);
        return record;
    }

    const KnownLayout* layoutOf(const Value& value) const
    {
        const auto found = m_layouts.find(value.record() ? static_cast<const void*>(value.record()) : value.tensor());
        return found == m_layouts.end() ? nullptr : &*found;
    }

    Value makeTensor(const Value& layoutOrShape, const Value& dtype, MemoryScope scope)
    {
        const KnownLayout* found = layoutOf(
            layoutOrShape.record() || layoutOrShape.isUnknown() ? layoutOrShape : makeLayout(layoutOrShape, None()));
        if (!found || !found->map)
            return {};
        std::vector<Value> sizes;
        std::ranges::transform(found->shape, std::back_inserter(sizes),
                               [](const Size& size) { return Value(*size.value); });
        Value tensor = m_evaluator.makeTensor({sizes, dtype, scope});
        m_layouts.insert(tensor.tensor(), KnownLayout(*found));
        return tensor;
    }

    Value assigned(Node name, const Value* /*previous*/, const Value& value) override
    {
        if (layoutOf(value))
            declare(name, value, false);
        return value;
    }

    void declare(Node name, const Value& value, bool isParameter)
    {
        const KnownLayout* layout = layoutOf(value);
        const Tensor* tensor = value.tensor();
        Buffer buffer{name.string(), name.range(), {}, {}, MemoryScope::Layout, isParameter};
        if (tensor && tensor->shape) {
            buffer.shape = shapeOf(*tensor->shape);
            buffer.dtype = tensor->dtype.dtype().isEmpty() ? "?" : tensor->dtype.dtype();
            buffer.scope = tensor->scope;
        } else if (!layout) {
            return;
        }
        if (layout) {
            buffer.shape = layout->shape;
            buffer.label =
                tensor ? shortDtype(buffer.dtype) + ' ' + scopeName(buffer.scope) + ' ' + layout->label : layout->label;
            buffer.layout = layout->map;
        }
        const auto isSame = [&](const Buffer& other) {
            return other.range == buffer.range && other.label == buffer.label;
        };
        if (std::ranges::none_of(m_facts.buffers, isSame))
            m_facts.buffers.push_back(std::move(buffer));
    }

    QHash<const void*, KnownLayout> m_layouts; ///< By the record of a layout, or by a tensor.
    const Function* m_deviceFunction = nullptr;
    bool m_hasReachedKernel = false;
};

} // namespace

KernelFacts trace(const Slice& slice, const KernelDefinition& kernel, const Arguments& arguments)
{
    return Tracer(kernel, arguments).run(slice);
}

} // namespace tilescope::cute
