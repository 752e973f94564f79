#include "analysis/evaluate/libraries.h"

#include "analysis/evaluate/builtins.h"

#include "analysis/base/arithmetic.h"

#include <bit>

namespace tilescope {
namespace {

using Result = std::optional<Value>;

constexpr QStringView parserType = u"argparse.ArgumentParser";
constexpr QStringView applyType = u"torch.autograd.Function.apply";
constexpr QStringView contextType = u"torch.autograd.function.FunctionCtx";
constexpr QStringView partialType = u"functools.partial";

Record* makeObject(Evaluator& evaluator, const QString& type, const Call& call)
{
    Record* object = evaluator.makeRecord({Record::Form::Object, {}, type});
    for (const auto& [name, value] : call.keywords)
        object->set(name, value);
    return object;
}

void addOption(Evaluator& evaluator, Record& parser, const Call& call)
{
    QStringList flags;
    for (const Value& flag : call.positional)
        flags.append(flag.as<QString>() ? *flag.as<QString>() : QString());
    const auto longFlag = std::ranges::find_if(flags, [](const QString& flag) { return flag.startsWith("--"); });
    const QString flag = longFlag != flags.end() ? *longFlag : flags.value(0);
    const QString derived = flag.mid(flag.startsWith("--") ? 2 : flag.startsWith('-') ? 1 : 0).replace('-', '_');

    const Value action = call.get(-1, u"action");
    const bool isSwitch =
        action.as<QString>() && (*action.as<QString>() == "store_true" || *action.as<QString>() == "store_false");
    const bool isRequired = !flag.startsWith('-') || call.get(-1, u"required", false).truth() != false;
    Value value = call.get(-1, u"default",
                           isSwitch     ? Value(*action.as<QString>() == "store_false")
                           : isRequired ? Value()
                                        : None());
    if (const Value* type = call.find(-1, u"type");
        type && value.as<QString>() && !(type->as<Imported>() && type->as<Imported>()->path == "builtins.str"))
        value = evaluator.call({call.node, *type, {value}});

    const Value name = call.get(-1, u"dest", derived);
    evaluator.hasGuessed =
        evaluator.hasGuessed || !call.isComplete || !name.as<QString>() || !evaluator.isCertain(parser.region);
    if (parser.find(name) || !name.as<QString>())
        return;
    const std::vector<Value> choices = value.as<bool>()
                                           ? std::vector<Value>{!*value.as<bool>()}
                                           : evaluator.iterate(call.get(-1, u"choices")).value_or(std::vector<Value>());
    const Value usual = value;
    for (const Value& choice : choices) {
        if (equal(choice, usual) == false)
            evaluator.offeredOptions.push_back({*name.as<QString>(), choice.code()});
        if (evaluator.givenOption.name == *name.as<QString>() && evaluator.givenOption.code == choice.code())
            value = choice;
    }
    parser.set(name, value);
}

Result parserMethod(Evaluator& evaluator, Record& parser, const QString& name, const Call& call)
{
    if (name == "add_argument") {
        addOption(evaluator, parser, call);
    } else if (name == "set_defaults") {
        for (const auto& [key, value] : call.keywords)
            parser.set(key, value);
        evaluator.hasGuessed = true; // a later option's default, or its type, may still change them
    } else if (name == "parse_args" || name == "parse_known_args") {
        // Options written into the script itself would override the defaults.
        const Value options = call.get(0, u"args", None());
        evaluator.hasGuessed = evaluator.hasGuessed || !options.truth() || evaluator.mayHaveArguments;
        const Value parsed = options.truth() == true || call.find(1, u"namespace") || !parser.isComplete
                                 ? Value()
                                 : evaluator.makeRecord({Record::Form::Object, parser.entries, "argparse.Namespace"});
        return name == "parse_args" ? parsed : evaluator.makeSequence({parsed, {}}, true);
    }
    return name.endsWith("_group") ? Value(&parser) : Value();
}

/// `Function.apply(...)` of torch.autograd. Its backward pass is followed too, with gradients of unknown shape.
Value applyAutograd(Evaluator& evaluator, const Value& type, Call call)
{
    const Value context = makeObject(evaluator, contextType.toString(), {});
    call.callee = evaluator.attribute(type, "forward");
    call.positional.insert(call.positional.begin(), context);
    Value result = evaluator.call(call);
    if (const Value backward = evaluator.attribute(type, "backward"); backward.function())
        evaluator.call({call.node, backward, {context}, {}, false});
    return result;
}

Result callObject(Evaluator& evaluator, const Record& object, Call call)
{
    if (object.type == partialType) {
        // Code that is not followed may have made it forget what it holds.
        const Value* held = object.find(None());
        if (!held || !held->items() || held->items()->empty())
            return std::nullopt;
        call.callee = held->items()->front();
        call.positional.insert(call.positional.begin(), held->items()->begin() + 1, held->items()->end());
        for (const auto& [key, value] : object.entries) {
            if (key.as<QString>() && !call.find(-1, *key.as<QString>()))
                call.keywords.emplace_back(*key.as<QString>(), value);
        }
        return evaluator.call(call);
    }
    if (const Value* type = object.type == applyType ? object.find(None()) : nullptr)
        return applyAutograd(evaluator, *type, call);
    const Value self = call.callee;
    for (const char* method : {"__call__", "forward"}) {
        if (call.callee = evaluator.attribute(self, method); call.callee.function())
            return evaluator.call(call);
    }
    return std::nullopt;
}

Result callKernelHelper(Evaluator& evaluator, const Call& call)
{
    const QString path = call.path();
    if (!path.startsWith("triton.") && !path.startsWith("cuda.tile.") && !path.startsWith("cutlass."))
        return std::nullopt;
    const QString name = path.section('.', -1);
    Value first = call.get(0, u"kwargs");
    const auto a = first.integer();
    if (const auto b = call.get(1, {}).integer(); (name == "cdiv" || name == "ceil_div") && a >= 0 && b > 0)
        return ceilDiv(*a, *b);
    if (name == "next_power_of_2" && a > 0 && a < (qint64{1} << 62))
        return static_cast<qint64>(std::bit_ceil(static_cast<quint64>(*a)));
    if ((name == "constexpr" && !first.code().isEmpty()) || name == "const_expr")
        return first;
    if (name == "from_dlpack" && first.tensor()) {
        Tensor converted = *first.tensor();
        const Value alignment = call.get(1, u"assumed_align", None());
        converted.options = ", assumed_align=" + alignment.text();
        return alignment.isSure() ? evaluator.makeTensor(converted) : Value();
    }
    if (name != "Config" || !first.record())
        return std::nullopt;
    Record* configuration = evaluator.makeRecord(*first.record());
    int index = 0;
    for (const QString option : {"num_warps", "num_stages", "num_ctas", "maxnreg"}) {
        if (const Value* value = call.find(++index, option))
            configuration->set(option, *value);
    }
    configuration->isComplete = configuration->isComplete && call.isComplete;
    return configuration;
}

} // namespace

void inheritFromLibrary(Evaluator& evaluator, Record& type, const QString& base)
{
    if (base == "torch.autograd.Function")
        type.set(QStringLiteral("apply"),
                 evaluator.makeRecord({Record::Form::Object, {{None(), &type}}, applyType.toString()}));
}

std::optional<Value> callLibrary(Evaluator& evaluator, const Call& call)
{
    if (const Record* object = call.callee.record())
        return callObject(evaluator, *object, call);
    const QString path = call.path();
    if (path == "torch.set_default_dtype") {
        evaluator.setDefaultDtype(call.get(0, u"d"));
        return None();
    }
    if (path.startsWith("torch."))
        return callTorch(evaluator, path.mid(path.indexOf('.') + 1), call);
    if (Result value = callKernelHelper(evaluator, call))
        return value;
    if (path == parserType) {
        evaluator.hasGuessed = evaluator.hasGuessed || call.find(-1, u"parents") || call.find(-1, u"argument_default");
        return makeObject(evaluator, path, {});
    }
    if (!call.isComplete)
        return std::nullopt;
    if (path == "argparse.Namespace" || path == "types.SimpleNamespace")
        return makeObject(evaluator, path, call);
    if (path == "dataclasses.field")
        return call.find(-1, u"default_factory") ? evaluator.call({call.node, call.get(-1, u"default_factory")})
                                                 : call.get(-1, u"default");
    if (const Value arguments = path == partialType ? evaluator.makeSequence(call.positional, true) : Value();
        arguments.truth() == true) {
        Record* partial = makeObject(evaluator, path, call);
        partial->set(None(), arguments);
        return partial;
    }
    if (Record* object = call.get(0, {}).record();
        object && object->form == Record::Form::Object && object->isComplete) {
        if (path == "builtins.vars")
            return evaluator.makeRecord({.entries = object->entries, .twin = object});
        const auto isPlain = [](const auto& entry) { return !entry.second.identity(); };
        if (path == "dataclasses.asdict" && std::ranges::all_of(object->entries, isPlain))
            return evaluator.makeRecord({.entries = object->entries});
    }
    return std::nullopt;
}

std::optional<Value> callLibraryMethod(Evaluator& evaluator, const Value& receiver, const QString& name,
                                       const Call& call)
{
    if (Tensor* tensor = receiver.tensor())
        return callTensorMethod(evaluator, *tensor, name, call);
    Record* record = receiver.record();
    if (!record || call.callee.function())
        return std::nullopt;
    if (record->type == parserType)
        return parserMethod(evaluator, *record, name, call);
    if (record->type == contextType && name == "save_for_backward") {
        record->set(QStringLiteral("saved_tensors"), evaluator.makeSequence(call.positional, true));
        return None();
    }
    const bool isModule = record->form == Record::Form::Object && evaluator.attribute(receiver, "forward").function();
    return isModule && (name == "to" || name == "cuda" || name == "half" || name == "eval") ? Result(receiver)
                                                                                            : std::nullopt;
}

} // namespace tilescope
