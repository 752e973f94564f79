#include "analysis/evaluate/builtins.h"

#include "analysis/evaluate/operators.h"

#include <bit>
#include <cmath>

namespace tilescope {
namespace {

using Result = std::optional<Value>;
using Builtin = Result (*)(Evaluator&, const Call&);

constexpr qint64 longestRange = 256;
constexpr size_t sampledRows = 8;

Result whole(double value)
{
    constexpr double exactLimit = 9e15;
    return std::abs(value) < exactLimit ? Result(static_cast<qint64>(value)) : std::nullopt;
}

template<double (*function)(double), bool toInteger>
Result real(Evaluator& /*evaluator*/, const Call& call)
{
    const auto value = call.positional.size() == 1 ? call.positional[0].number() : std::nullopt;
    if (!value || !std::isfinite(function(*value)))
        return std::nullopt;
    return toInteger ? whole(function(*value)) : Result(function(*value));
}

template<bool largest>
Result minOrMax(Evaluator& evaluator, const Call& call)
{
    const auto values = call.positional.size() == 1 ? evaluator.iterate(call.positional[0]) : call.positional;
    return values && call.keywords.empty() ? extreme(*values, largest) : std::nullopt;
}

template<char op>
Result reduce(Evaluator& evaluator, const Call& call)
{
    const auto values = evaluator.iterate(call.get(0, {}));
    if (!values)
        return std::nullopt;
    Value total = call.get(1, u"start", qint64{op == '*' ? 1 : 0});
    for (const Value& value : *values)
        total = applyBinary(evaluator, std::string(1, op), total, value);
    return total;
}

template<bool isTuple>
Result collect(Evaluator& evaluator, const Call& call)
{
    const auto items = call.positional.empty() ? std::vector<Value>() : evaluator.iterate(call.positional[0]);
    return items ? Result(evaluator.makeSequence(*items, isTuple)) : std::nullopt;
}

Result length(Evaluator& evaluator, const Call& call)
{
    const Value value = call.get(0, {});
    if (const Tensor* tensor = value.tensor(); tensor && tensor->shape && !tensor->shape->empty())
        return tensor->shape->front();
    const auto items = evaluator.iterate(value);
    return items ? Result(qint64{std::ssize(*items)}) : std::nullopt;
}

Result range(Evaluator& evaluator, const Call& call)
{
    const bool hasStart = call.positional.size() > 1;
    const auto start = hasStart ? call.get(0, {}).integer() : 0;
    const auto stop = call.get(hasStart ? 1 : 0, {}).integer();
    const auto step = call.get(2, {}, qint64{1}).integer();
    if (!start || !stop || !step || *step == 0)
        return std::nullopt;
    std::vector<Value> items;
    for (qint64 i = *start; *step > 0 ? i < *stop : i > *stop;) {
        items.emplace_back(i);
        if (std::ssize(items) > longestRange || __builtin_add_overflow(i, *step, &i))
            return std::nullopt;
    }
    return evaluator.makeSequence(std::move(items), false);
}

std::optional<std::vector<std::vector<Value>>> columnsOf(Evaluator& evaluator, const Call& call)
{
    std::vector<std::vector<Value>> columns;
    for (const Value& argument : call.positional) {
        auto items = evaluator.iterate(argument);
        if (!items)
            return std::nullopt;
        columns.push_back(std::move(*items));
    }
    return columns;
}

Result ofKind(Sequence::Kind kind, const Value& sequence)
{
    if (sequence.sequence())
        sequence.sequence()->kind = kind;
    return sequence;
}

Result zip(Evaluator& evaluator, const Call& call)
{
    const auto columns = columnsOf(evaluator, call);
    if (!columns || columns->empty())
        return std::nullopt;
    std::vector<Value> rows;
    for (size_t i = 0; std::ranges::all_of(*columns, [i](const auto& column) { return i < column.size(); }); ++i) {
        std::vector<Value> row;
        for (const auto& column : *columns)
            row.push_back(column[i]);
        rows.push_back(evaluator.makeSequence(std::move(row), true));
    }
    return ofKind(Sequence::Kind::Iterator, evaluator.makeSequence(std::move(rows), false));
}

Result product(Evaluator& evaluator, const Call& call)
{
    const auto columns = columnsOf(evaluator, call);
    if (!columns || !call.keywords.empty())
        return std::nullopt;
    std::vector<std::vector<Value>> rows(1);
    for (const auto& column : *columns) {
        if (evaluator.wantsFirstOnly)
            rows.resize(std::min(rows.size(), sampledRows));
        else if (std::ssize(rows) * std::ssize(column) > longestRange)
            return std::nullopt;
        for (const std::vector<Value>& row : std::exchange(rows, {})) {
            for (const Value& item : column)
                rows.emplace_back(row).push_back(item);
        }
    }
    std::vector<Value> tuples;
    tuples.reserve(rows.size());
    for (std::vector<Value>& row : rows)
        tuples.push_back(evaluator.makeSequence(std::move(row), true));
    return ofKind(Sequence::Kind::Iterator, evaluator.makeSequence(std::move(tuples), false));
}

Result sorted(Evaluator& evaluator, const Call& call)
{
    auto items = call.positional.size() == 1 && call.keywords.empty() ? evaluator.iterate(call.positional.front())
                                                                      : std::nullopt;
    if (items && std::ranges::all_of(*items, [](const Value& item) { return item.as<QString>() != nullptr; }))
        std::ranges::sort(*items, {}, [](const Value& item) { return item.as<QString>()->toStdU32String(); });
    else if (items && std::ranges::all_of(*items, [](const Value& item) { return item.as<qint64>() != nullptr; }))
        std::ranges::sort(*items, {}, &Value::integer);
    else
        return std::nullopt;
    return evaluator.makeSequence(std::move(*items), false);
}

Result enumerate(Evaluator& evaluator, const Call& call)
{
    auto items = evaluator.iterate(call.get(0, {}));
    if (!items || call.positional.size() + call.keywords.size() != 1)
        return std::nullopt;
    for (qint64 i = 0; i < std::ssize(*items); ++i)
        (*items)[i] = evaluator.makeSequence({i, (*items)[i]}, true);
    return ofKind(Sequence::Kind::Iterator, evaluator.makeSequence(std::move(*items), false));
}

void update(Evaluator& evaluator, Record& record, const Call& call)
{
    for (const Value& source : call.positional) {
        if (const Record* other = source.record(); other && other->isComplete) {
            for (const auto& [key, value] : std::vector(other->entries))
                evaluator.store(record, key, value);
            continue;
        }
        for (const Value& pair : evaluator.iterate(source).value_or(std::vector<Value>(1))) {
            const bool isPair = pair.items() && pair.items()->size() == 2;
            evaluator.store(record, isPair ? pair.items()->front() : Value(), isPair ? pair.items()->back() : Value());
        }
    }
    for (const auto& [key, value] : call.keywords)
        evaluator.store(record, key, value);
}

Result dict(Evaluator& evaluator, const Call& call)
{
    Record* record = evaluator.makeRecord({});
    update(evaluator, *record, call);
    return record;
}

Result toInteger(Evaluator& evaluator, const Call& call)
{
    const Value value = call.get(0, {});
    bool isNumber = false;
    const qint64 parsed = value.as<QString>() ? value.as<QString>()->toLongLong(&isNumber) : 0;
    if (call.positional.size() == 1 && (isNumber || value.integer()))
        return value.integer().value_or(parsed);
    return real<std::trunc, true>(evaluator, call);
}

Result absolute(Evaluator& /*evaluator*/, const Call& call)
{
    const Value value = call.get(0, {});
    return value.number() ? Result(*value.number() < 0 ? applyUnary("-", value) : applyUnary("+", value))
                          : std::nullopt;
}

Result getAttribute(Evaluator& evaluator, const Call& call)
{
    const Value name = call.get(1, {});
    return name.as<QString>() && call.positional.size() == 2
               ? Result(evaluator.attribute(call.positional[0], *name.as<QString>()))
               : std::nullopt;
}

Result mockTensor(Evaluator& evaluator, const Call& call)
{
    const Value shape = call.get(0, u"shape");
    Tensor tensor{shape.integer() ? std::vector{shape} : evaluator.iterate(shape),
                  call.get(1, u"dtype", QStringLiteral("float32"))};
    int index = 1;
    for (const QString option : {"strides", "assumed_align", "offset"}) {
        if (const Value* value = call.find(++index, option))
            tensor.options += ", " + option + '=' + value->text();
    }
    tensor.isPermuted = call.find(2, u"strides") != nullptr;
    return evaluator.makeTensor(tensor);
}

const QHash<QString, Builtin>& builtins()
{
    static const QHash<QString, Builtin> table{
        {"builtins.min", minOrMax<false>},
        {"builtins.max", minOrMax<true>},
        {"builtins.sum", reduce<'+'>},
        {"builtins.tuple", collect<true>},
        {"builtins.list", collect<false>},
        {"builtins.len", length},
        {"builtins.range", range},
        {"builtins.zip", zip},
        {"builtins.enumerate", enumerate},
        {"builtins.sorted", sorted},
        {"builtins.dict", dict},
        {"builtins.int", toInteger},
        {"builtins.abs", absolute},
        {"builtins.round", real<std::nearbyint, true>},
        {"builtins.getattr", getAttribute},
        {"builtins.MockTensor", mockTensor},
        {"builtins.float",
         [](Evaluator&, const Call& call) {
             return call.get(0, {}).number() ? Result(*call.get(0, {}).number()) : std::nullopt;
         }},
        {"builtins.bool",
         [](Evaluator&, const Call& call) {
             return call.get(0, {}).truth() ? Result(*call.get(0, {}).truth()) : std::nullopt;
         }},
        {"math.prod", reduce<'*'>},
        {"math.ceil", real<std::ceil, true>},
        {"math.floor", real<std::floor, true>},
        {"math.sqrt", real<std::sqrt, false>},
        {"math.log2", real<std::log2, false>},
        {"math.log", real<std::log, false>},
        {"itertools.product", product},
    };
    return table;
}

Result listMethod(Evaluator& evaluator, Sequence& list, const QString& name, const Call& call)
{
    if (name == "copy" && list.isComplete)
        return evaluator.makeSequence(list.items, false);
    if (name == "count" || name == "index")
        return unknownCall(call.callee.text(), call.callee.code(), call.positional);
    const auto added = name == "append"   ? std::vector{call.get(0, {})}
                       : name == "extend" ? evaluator.iterate(call.get(0, {}))
                                          : std::nullopt;
    if (!added || !list.isComplete || !evaluator.mayChange(&list))
        return std::nullopt;
    list.items.insert(list.items.end(), added->begin(), added->end());
    return None();
}

Result dictMethod(Evaluator& evaluator, Record& record, const QString& name, const Call& call)
{
    if (name == "update") {
        update(evaluator, record, call);
        return None();
    }
    if (name == "copy")
        return evaluator.makeRecord({.entries = record.entries, .isComplete = record.isComplete});
    if (name == "get" || name == "pop" || name == "setdefault") {
        const Value key = call.get(0, {});
        const Value* entry = record.find(key);
        const bool isAbsent = applyComparison("in", key, &record).truth() == false;
        Value result = entry ? *entry : isAbsent ? call.get(1, {}, None()) : Value();
        if (name == "get" || (name == "setdefault" && entry && record.isComplete))
            return result;
        if ((!entry && !isAbsent) || !evaluator.mayChange(&record))
            return std::nullopt;
        if (name == "setdefault")
            evaluator.store(record, key, result);
        else
            std::erase_if(record.entries, [&](const auto& pair) { return equal(pair.first, key).value_or(false); });
        return result;
    }
    if (name != "items" && name != "keys" && name != "values")
        return std::nullopt;
    if (!record.isComplete)
        return Value();
    std::vector<Value> items;
    for (const auto& [key, value] : record.entries)
        items.push_back(name == "keys" ? key : name == "values" ? value : evaluator.makeSequence({key, value}, true));
    return ofKind(Sequence::Kind::View, evaluator.makeSequence(std::move(items), false));
}

Result tensorMethod(Evaluator& evaluator, const Value& tensor, const QString& name, const Call& call)
{
    Value shape = evaluator.attribute(tensor, "shape");
    if (!shape.items())
        return std::nullopt;
    const qint64 rank = std::ssize(*shape.items());
    if (name == "dim")
        return rank;
    if (name == "numel")
        return reduce<'*'>(evaluator, {{}, {}, {shape}});
    if (name != "size")
        return std::nullopt;
    const Value* axis = call.find(0, u"dim");
    if (!axis)
        return shape;
    const qint64 index = axis->integer().value_or(rank);
    return index >= -rank && index < rank ? (*shape.items())[(index + rank) % rank] : Value();
}

} // namespace

bool isBuiltin(const QString& name)
{
    static const NameSet others = [] {
        const QStringList names =
            QStringLiteral("str set reversed isinstance any all pow divmod next iter map staticmethod classmethod "
                           "property vars print open type hasattr repr filter frozenset super setattr delattr globals "
                           "locals exec eval __import__ object issubclass callable format id hash slice")
                .split(' ');
        return NameSet(names.begin(), names.end());
    }();
    return others.contains(name) || builtins().contains("builtins." + name);
}

std::optional<Value> callBuiltin(Evaluator& evaluator, const Call& call)
{
    const Builtin builtin = builtins().value(call.path());
    return builtin && call.isComplete ? builtin(evaluator, call) : std::nullopt;
}

std::optional<Value> callBuiltinMethod(Evaluator& evaluator, const Value& receiver, const QString& name,
                                       const Call& call)
{
    if (!call.isComplete)
        return std::nullopt;
    if (Sequence* list = receiver.sequence())
        return listMethod(evaluator, *list, name, call);
    if (Record* record = receiver.record(); record && record->form == Record::Form::Dict)
        return dictMethod(evaluator, *record, name, call);
    if (receiver.tensor())
        return tensorMethod(evaluator, receiver, name, call);
    if (const auto value = receiver.integer(); value >= 0 && name == "bit_length")
        return static_cast<qint64>(std::bit_width(static_cast<quint64>(*value)));
    if (const auto* text = receiver.as<QString>()) {
        const Value argument = call.get(0, {});
        if (name == "lower" || name == "upper")
            return name == "lower" ? text->toLower() : text->toUpper();
        if (const auto* part = argument.as<QString>();
            part && call.positional.size() == 1 && (name == "startswith" || name == "endswith"))
            return name == "startswith" ? text->startsWith(*part) : text->endsWith(*part);
    }
    return std::nullopt;
}

std::optional<Value> extreme(const std::vector<Value>& values, bool largest)
{
    if (values.empty() || !std::ranges::all_of(values, [](const Value& value) { return value.number().has_value(); }))
        return std::nullopt;
    return largest ? *std::ranges::max_element(values, {}, &Value::number)
                   : *std::ranges::min_element(values, {}, &Value::number);
}

} // namespace tilescope
