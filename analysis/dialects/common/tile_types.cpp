#include "analysis/dialects/common/tile_types.h"

#include "analysis/base/data_file.h"
#include "analysis/base/dtype.h"
#include "analysis/evaluate/operators.h"

namespace tilescope {
namespace {

using Sizes = TileTypes::Sizes;

Value named(const char* dtype)
{
    return QString(dtype);
}

Sizes sizesIn(const Value& value)
{
    return value.tensor() ? value.tensor()->shape : Sizes(std::vector<Value>());
}

Value dtypeOf(const Value& value)
{
    return value.tensor() ? value.tensor()->dtype : Value();
}

const Value* pointeeOf(const Value& dtype)
{
    return dtype.record() ? dtype.record()->find(QStringLiteral("element_ty")) : nullptr;
}

/// `(2, 4)`, or the same spread over the arguments from `first` on.
Sizes sizesFrom(const Call& call, int first, QStringView keyword)
{
    const Value value = call.get(first, keyword);
    if (value.items())
        return *value.items();
    return value.integer() && first < std::ssize(call.positional)
               ? Sizes({call.positional.begin() + first, call.positional.end()})
           : value.integer() ? Sizes(std::vector{value})
                             : std::nullopt;
}

std::optional<qint64> axisOf(const Value& value, size_t dimensions)
{
    const auto rank = static_cast<qint64>(dimensions);
    return value.integer() >= -rank && value.integer() < rank ? std::optional((*value.integer() + rank) % rank)
                                                              : std::nullopt;
}

/// By a function's name, the group of resources/data/tile_rules.json that it is in.
QString ruleOf(const QString& name)
{
    static const auto rules = [] {
        QHash<QString, QString> result;
        const QJsonObject groups = readDataFile("tile_rules");
        for (auto group = groups.begin(); group != groups.end(); ++group) {
            for (const QString& function : toStringList(*group))
                result.insert(function, group.key());
        }
        return result;
    }();
    return rules.value(name);
}

} // namespace

Value TileTypes::tile(Sizes shape, const Value& dtype) const
{
    return m_evaluator.makeTensor({std::move(shape), dtype, MemoryScope::Tile});
}

Value TileTypes::pointerTo(const Value& element) const
{
    return m_evaluator.makeRecord(
        {Record::Form::Object, {{QStringLiteral("element_ty"), element}}, {}, '*' + nameOf(element)});
}

QString TileTypes::nameOf(const Value& dtype)
{
    return pointeeOf(dtype) ? dtype.record()->code : dtype.dtype().isEmpty() ? "?" : dtype.dtype();
}

Sizes TileTypes::broadcast(const std::vector<Value>& operands)
{
    std::vector<Value> result;
    for (const Value& operand : operands) {
        const Sizes sizes = sizesIn(operand);
        if (!sizes)
            return std::nullopt;
        result.insert(result.begin(), sizes->size() - std::min(sizes->size(), result.size()), qint64{1});
        auto size = result.end() - std::ssize(*sizes);
        for (const Value& other : *sizes) {
            if (size->integer() > 1 && other.integer() > 1 && size->integer() != other.integer())
                return std::nullopt;
            *size = size->integer() == 1 || other.integer() > 1 ? other : *size;
            ++size;
        }
    }
    return result;
}

Value TileTypes::promote(const std::vector<Value>& operands)
{
    QString result;
    bool hasOtherNumber = false;
    bool hasFloatLiteral = false;
    for (const Value& operand : operands) {
        if (pointeeOf(dtypeOf(operand)))
            return dtypeOf(operand);
    }
    for (const Value& operand : operands) {
        const QString dtype = dtypeOf(operand).dtype();
        if (!operand.tensor()) {
            hasFloatLiteral = hasFloatLiteral || operand.as<double>();
            hasOtherNumber = hasOtherNumber || !operand.as<bool>();
        } else if (dtype.isEmpty()
                   || (dtype != result && !result.isEmpty() && dtypeBits(dtype) == dtypeBits(result)
                       && dtype.contains("float") == result.contains("float"))) {
            return {};
        } else if (std::pair{dtype.contains("float"), dtypeBits(dtype)}
                   > std::pair{result.contains("float"), dtypeBits(result)}) {
            result = dtype;
        }
    }
    if (hasFloatLiteral && !result.contains("float"))
        return named("float32");
    return result.isEmpty() || (result == "bool" && hasOtherNumber) ? Value() : Value(result);
}

Value TileTypes::operate(std::string_view op, const std::vector<Value>& operands) const
{
    if (op == "@")
        return multiply("matmul", {{}, {}, operands});
    if (op == "<" || op == ">" || op.ends_with('='))
        return tile(broadcast(operands), named("bool"));
    const Value dtype = promote(operands);
    const bool mayWiden = (op == "/" || op == "%") && dtypeBits(dtype.dtype()) < 32;
    return tile(broadcast(operands), mayWiden                                        ? Value()
                                     : op == "/" && dtype.dtype() == "int32"         ? named("float32")
                                     : op == "/" && !dtype.dtype().contains("float") ? Value()
                                                                                     : dtype);
}

Value TileTypes::index(const Tensor& tensor, const std::vector<Subscript>& indices) const
{
    if (!tensor.shape || tensor.scope != MemoryScope::Tile)
        return tile({}, tensor.dtype);
    std::vector<Value> sizes;
    auto next = tensor.shape->begin();
    for (const Subscript& index : indices) {
        if (!index.start.isNone() || (index.stop && (!index.stop->isNone() || next == tensor.shape->end())))
            return tile({}, tensor.dtype);
        sizes.push_back(index.stop ? *next++ : Value(qint64{1}));
    }
    sizes.insert(sizes.end(), next, tensor.shape->end());
    return tile(sizes, tensor.dtype);
}

Value TileTypes::apply(const QString& name, Call call) const
{
    const auto isInput = [](const auto& keyword) { return keyword.first == "input" || keyword.first == "x"; };
    if (const auto input = std::ranges::find_if(call.keywords, isInput);
        call.positional.empty() && input != call.keywords.end() && name != "where") {
        call.positional = {input->second};
        call.keywords.erase(input);
    }
    const QString rule = ruleOf(name);
    const Value first = call.positional.empty() ? Value() : call.positional.front();
    if (rule == "index")
        return scalar(named("int32"));
    if (rule == "same" || rule == "float") {
        const bool keepsDtype = rule == "same" || dtypeOf(first).dtype().contains("float");
        return first.tensor() ? tile(first.tensor()->shape, keepsDtype ? dtypeOf(first) : Value()) : Value();
    }
    if (rule == "combine" || rule == "compare") {
        const std::vector operands{first, call.get(1, u"y")};
        return std::ranges::none_of(operands, &Value::tensor) ? Value()
                                                              : operate(rule == "compare" ? "<" : "+", operands);
    }
    if (name == "where") {
        const std::vector choices{call.get(1, u"x"), call.get(2, u"y")};
        return tile(call.positional.empty() ? std::nullopt : broadcast({first, choices[0], choices[1]}),
                    std::ranges::any_of(choices, &Value::tensor) ? promote(choices) : Value());
    }
    if (rule == "convert")
        return tile(sizesIn(first), call.get(1, u"dtype"));
    if (name == "gather" && first.tensor() && first.tensor()->scope == MemoryScope::Global)
        return tile(broadcast(dimensionsOf(call.get(1, u"indices"))), dtypeOf(first));
    if (rule == "create")
        return create(name, call);
    if (rule == "reduce" && first.tensor())
        return reduce(name, call);
    if (rule == "multiply")
        return multiply(name, call);
    if (rule == "rearrange" && first.tensor() && first.tensor()->shape)
        return rearrange(name, call);
    return name == "load" || name == "extract" ? load(call) : tile({}, {});
}

Value TileTypes::create(const QString& name, const Call& call) const
{
    if (name != "arange")
        return tile(sizesFrom({{}, {}, {call.get(0, u"shape")}}, 0, {}), call.get(name == "full" ? 2 : 1, u"dtype"));
    // Triton's takes a start and an end, and cuTile's a size.
    const Value* end = call.find(1, u"end");
    const Value size = end ? applyBinary(m_evaluator, "-", *end, call.get(0, u"start")) : call.get(0, u"size");
    return tile(size.tensor() ? std::nullopt : Sizes(std::vector{size}), call.get(-1, u"dtype", named("int32")));
}

Value TileTypes::load(const Call& call) const
{
    const Value source = call.find(0, u"pointer") ? call.get(0, u"pointer") : call.get(0, u"array");
    if (const Value* element = pointeeOf(dtypeOf(source)))
        return tile(sizesIn(source), *element);
    const Value shape = call.get(2, u"shape");
    if (shape.items())
        return tile(*shape.items(), dtypeOf(source));
    // Pointers whose element is not known still have the shape of what they load.
    const bool arePointers = source.tensor() && source.tensor()->scope == MemoryScope::Tile && !call.find(-1, u"shape")
                             && !call.get(1, u"index").items();
    return tile(arePointers ? sizesIn(source) : std::nullopt, {});
}

Value TileTypes::reduce(const QString& name, const Call& call) const
{
    const Tensor& input = *call.positional.front().tensor();
    const Value axis = call.get(1, u"axis", None());
    const auto keeps =
        (call.find(-1, u"keepdims") ? call.get(-1, u"keepdims") : call.get(-1, u"keep_dims", false)).truth();
    const Value dtype = name.startsWith("arg")                 ? named("int32")
                        : dtypeBits(input.dtype.dtype()) >= 32 ? input.dtype
                                                               : Value();
    if (!input.shape || !keeps || call.positional.size() > 2 || call.find(-1, u"return_indices")
        || call.find(-1, u"dtype") || (!axis.isNone() && !axisOf(axis, input.shape->size())))
        return tile({}, {});
    std::vector<Value> sizes;
    for (qint64 i = 0; i < std::ssize(*input.shape); ++i) {
        if (!axis.isNone() && axisOf(axis, input.shape->size()) != i)
            sizes.push_back((*input.shape)[i]);
        else if (*keeps)
            sizes.emplace_back(qint64{1});
    }
    return tile(sizes, dtype);
}

Value TileTypes::multiply(const QString& name, const Call& call) const
{
    if (const Tensor* accumulator = call.get(2, u"acc").tensor(); accumulator && accumulator->shape)
        return tile(accumulator->shape, accumulator->dtype);
    Sizes sizes = sizesIn(call.get(0, {}));
    const Sizes right = sizesIn(call.get(1, {}));
    if (!sizes || !right || sizes->size() < 2 || right->size() != sizes->size())
        return tile({}, {});
    sizes->back() = right->back();
    const QString operand = dtypeOf(call.get(0, {})).dtype();
    const bool isSingle = operand.contains("float") && operand != "float64" && !call.find(-1, u"out_dtype");
    return tile(sizes, name == "dot" && isSingle ? named("float32") : Value());
}

Value TileTypes::rearrange(const QString& name, const Call& call) const
{
    const Tensor& input = *call.positional.front().tensor();
    std::vector<Value> sizes = *input.shape;
    if (name == "reshape" || name == "view" || name == "broadcast_to") {
        const Sizes wanted = sizesFrom(call, 1, u"shape");
        const auto isInferred = [](const Value& size) { return size.integer() == -1; };
        return tile(wanted && std::ranges::none_of(*wanted, isInferred) ? wanted : std::nullopt, input.dtype);
    }
    if (name == "expand_dims") {
        const auto axis = axisOf(call.get(1, u"axis"), sizes.size() + 1);
        if (axis)
            sizes.insert(sizes.begin() + *axis, qint64{1});
        return tile(axis ? Sizes(sizes) : std::nullopt, input.dtype);
    }
    if (call.positional.size() + call.keywords.size() == 1 && sizes.size() == 2)
        return tile(std::vector{sizes[1], sizes[0]}, input.dtype);
    const Sizes order = name == "transpose" ? std::nullopt : sizesFrom(call, 1, u"axes");
    if (!order || order->size() != sizes.size())
        return tile({}, input.dtype);
    for (size_t i = 0; i < sizes.size(); ++i) {
        const auto axis = axisOf((*order)[i], sizes.size());
        sizes[i] = axis ? (*input.shape)[*axis] : Value();
    }
    return tile(sizes, input.dtype);
}

} // namespace tilescope
