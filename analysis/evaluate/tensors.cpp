#include "analysis/base/dtype.h"
#include "analysis/evaluate/libraries.h"
#include "analysis/evaluate/operators.h"

namespace tilescope {
namespace {

using Result = std::optional<Value>;
using Sizes = std::optional<std::vector<Value>>;

Value torchDtype(const QString& name)
{
    return Imported{"torch." + name, "torch." + name};
}

/// `f(2, 3)`, `f((2, 3))` and `f(size=(2, 3))` all mean the same.
Sizes sizesOf(const Call& call)
{
    const Value first = call.get(0, u"size");
    if (first.items())
        return *first.items();
    // A single unknown argument may be a whole shape.
    return !call.isComplete || (call.positional.size() <= 1 && !first.integer()) ? std::nullopt
                                                                                 : Sizes(call.positional);
}

Sizes reshaped(Evaluator& evaluator, const Sizes& before, Sizes after)
{
    const auto isInferred = [](const Value& size) { return size.integer() == -1; };
    const auto inferred = after ? std::ranges::find_if(*after, isInferred) : std::vector<Value>::iterator();
    if (!after || inferred == after->end())
        return after;
    Value rest = before ? Value(qint64{1}) : Value();
    for (const Value& size : before.value_or(std::vector<Value>()))
        rest = applyBinary(evaluator, "*", rest, size);
    for (const Value& size : *after)
        rest = isInferred(size) ? rest : applyBinary(evaluator, "//", rest, size);
    *inferred = rest;
    return after;
}

Sizes rearranged(std::vector<Value> shape, const QString& name, const Call& call)
{
    const auto axis = [&shape](const Value& value, qint64 extra = 0) -> std::optional<qint64> {
        const qint64 rank = std::ssize(shape) + extra;
        const auto index = value.integer();
        return index && *index >= -rank && *index < rank ? std::optional((*index + rank) % rank) : std::nullopt;
    };
    if (name == "permute") {
        std::vector<Value> result;
        for (const Value& value : sizesOf(call).value_or(std::vector<Value>(1))) {
            if (!axis(value))
                return std::nullopt;
            result.push_back(shape[*axis(value)]);
        }
        return result;
    }
    if (name == "unsqueeze") {
        const auto at = axis(call.get(0, u"dim"), 1);
        if (at)
            shape.insert(shape.begin() + *at, qint64{1});
        return at ? Sizes(shape) : std::nullopt;
    }
    const auto a = axis(name == "t" ? Value(qint64{0}) : call.get(0, u"dim0"));
    const auto b = axis(name == "t" ? Value(qint64{-1}) : call.get(1, u"dim1"));
    if (a && b)
        std::swap(shape[*a], shape[*b]);
    return a && b ? Sizes(shape) : std::nullopt;
}

Value withOrder(Evaluator& evaluator, Sizes shape, const Value& dtype, bool isPermuted)
{
    return evaluator.makeTensor({.shape = std::move(shape), .dtype = dtype, .isPermuted = isPermuted});
}

Value stridesOf(Evaluator& evaluator, const Tensor& tensor, const Value& axis)
{
    std::vector<Value> strides(tensor.shape->size(), qint64{1});
    for (size_t i = strides.size(); i-- > 1;)
        strides[i - 1] = applyBinary(evaluator, "*", (*tensor.shape)[i], strides[i]);
    if (axis.isNone())
        return evaluator.makeSequence(strides, true);
    const qint64 rank = std::ssize(strides);
    return axis.integer() >= -rank && axis.integer() < rank ? strides[(*axis.integer() + rank) % rank] : Value();
}

Value convertedDtype(const Tensor& tensor, const Call& call)
{
    if (const Value* keyword = call.find(-1, u"dtype"))
        return *keyword;
    for (const Value& argument : call.positional) {
        if (argument.tensor())
            return argument.tensor()->dtype;
        const bool isDevice = argument.as<QString>() || argument.text().contains("device");
        if (!isDevice)
            return argument;
    }
    return tensor.dtype;
}

} // namespace

std::optional<Value> callTorch(Evaluator& evaluator, const QString& name, const Call& call)
{
    static const QStringList filled{"randn", "rand", "zeros", "ones", "empty"};
    const auto make = [&](Sizes shape, const Value& usualDtype) {
        const Value dtype = call.get(-1, u"dtype", None());
        return evaluator.makeTensor({std::move(shape), dtype.isNone() ? usualDtype : dtype});
    };
    if (filled.contains(name))
        return make(sizesOf(call), evaluator.defaultDtype());
    if (const Value fill = call.get(1, u"fill_value"); name == "full")
        return make(evaluator.iterate(call.get(0, u"size")), fill.as<double>()   ? evaluator.defaultDtype()
                                                             : fill.as<qint64>() ? torchDtype("int64")
                                                             : fill.as<bool>()   ? torchDtype("bool")
                                                                                 : Value());
    if (name == "randint")
        return make(evaluator.iterate(
                        call.get(call.find(-1, u"size") ? -1 : static_cast<int>(call.positional.size()) - 1, u"size")),
                    torchDtype("int64"));
    if ((name == "arange" || name == "randperm") && call.positional.size() == 1 && call.positional[0].integer())
        return make(call.positional, torchDtype("int64"));
    if (const Tensor* model = call.get(0, u"input").tensor(); model && name.endsWith("_like"))
        return withOrder(evaluator, model->shape,
                         call.get(-1, u"dtype", None()).isNone() ? model->dtype : call.get(-1, u"dtype"),
                         model->isPermuted);
    if (name == "Size")
        return call.get(0, {});
    static const QStringList queries{
        "cuda", "finfo", "iinfo", "device", "version", "backends", "set_default_tensor_type"};
    return queries.contains(name.section('.', 0, 0)) ? std::nullopt : Result(evaluator.makeTensor({}));
}

std::optional<Value> callTensorMethod(Evaluator& evaluator, Tensor& tensor, const QString& name, const Call& call)
{
    static const QStringList keeping{"cuda", "cpu",   "contiguous", "clone", "detach",
                                     "abs",  "clamp", "neg",        "tril",  "triu"};
    static const QStringList reshaping{"squeeze_", "unsqueeze_",  "resize_", "transpose_",
                                       "t_",       "as_strided_", "set_",    "resize_as_"};
    if (reshaping.contains(name))
        tensor.shape.reset();
    if (keeping.contains(name) || (name.endsWith('_') && !reshaping.contains(name)))
        return withOrder(evaluator, tensor.shape, tensor.dtype, tensor.isPermuted && name != "contiguous");
    if (const QString dtype = canonicalDtype(name); !dtype.isEmpty())
        return withOrder(evaluator, tensor.shape, torchDtype(dtype), tensor.isPermuted);
    if (name == "to" || name == "type")
        return withOrder(evaluator, tensor.shape, convertedDtype(tensor, call), tensor.isPermuted);
    if (name.startsWith("mark_") && tensor.name.isEmpty()) { // CuTe DSL's, which make sizes dynamic
        const QString plain = evaluator.makeTensor(tensor).code();
        return unknownCall(name, plain.isEmpty() || tensor.isPermuted ? QString() : plain + '.' + name, call.positional,
                           call.keywords);
    }
    if (name == "stride" && tensor.shape && !tensor.isPermuted && tensor.name.isEmpty())
        return stridesOf(evaluator, tensor, call.get(0, u"dim", None()));
    if ((name == "view" || name == "reshape") && call.get(0, {}).dtype().isEmpty())
        return withOrder(evaluator, reshaped(evaluator, tensor.shape, sizesOf(call)), tensor.dtype, tensor.isPermuted);
    if (name == "new_empty" || name == "new_zeros" || name == "new_ones")
        return evaluator.makeTensor({sizesOf(call), call.get(-1, u"dtype", tensor.dtype)});
    if (tensor.shape && (name == "transpose" || name == "t" || name == "permute" || name == "unsqueeze"))
        return withOrder(evaluator, rearranged(*tensor.shape, name, call), tensor.dtype,
                         tensor.isPermuted || name != "unsqueeze");
    return std::nullopt;
}

} // namespace tilescope
