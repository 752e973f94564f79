#include "analysis/base/dtype.h"
#include "analysis/evaluate/builtins.h"
#include "analysis/evaluate/evaluator.h"
#include "analysis/evaluate/operators.h"
#include "analysis/syntax/touches.h"

#include <QScopedValueRollback>

#include <numbers>

namespace tilescope {
namespace {

Value integerLiteral(QString text)
{
    text.remove('_');
    const QString prefix = text.left(2).toLower();
    const int base = prefix == "0x" ? 16 : prefix == "0o" ? 8 : prefix == "0b" ? 2 : 10;
    bool fits = false;
    const qint64 value = text.mid(base == 10 ? 0 : 2).toLongLong(&fits, base);
    return fits ? Value(value) : Unknown{text, text};
}

Value unknownSuffix(const Value& object, const QString& text, const QString& code)
{
    const QString base = object.tensor() ? QString() : object.code(Precedence::Atom);
    return Unknown{object.text(Precedence::Atom) + text, base.isEmpty() || code.isEmpty() ? QString() : base + code};
}

std::optional<Value> importedAttribute(const Value& object, const QString& name)
{
    if (const auto bits = dtypeBits(object.dtype())) {
        if (name == "bits")
            return qint64{*bits};
        if (name == "itemsize" || name == "bytes")
            return qint64{(*bits + 7) / 8};
    }
    const auto* imported = object.as<Imported>();
    if (!imported)
        return std::nullopt;
    if (imported->path == "math" && (name == "e" || name == "pi"))
        return name == "e" ? std::numbers::e : std::numbers::pi;
    return Imported{imported->path + '.' + name, imported->code.isEmpty() ? QString() : imported->code + '.' + name};
}

} // namespace

Value Evaluator::compute(Node node)
{
    switch (node.kind()) {
    case Kind::Identifier: {
        Value value = name(node.string());
        if (const auto* imported = value.as<Imported>();
            imported && (imported->path == "__main__" || imported->path.startsWith("sys.")))
            noteUseOf(imported->path);
        if (observer)
            observer->used(node, value);
        return value;
    }
    case Kind::Integer:
        return integerLiteral(node.string());
    case Kind::Float: {
        bool isReal = false;
        const double value = node.string().remove('_').toDouble(&isReal);
        return isReal ? Value(value) : Value();
    }
    case Kind::True:
    case Kind::False:
        return node.is(Kind::True);
    case Kind::None:
        return None();
    case Kind::String:
    case Kind::Strings:
        return string(node);
    case Kind::Parenthesized:
    case Kind::Type:
        return evaluate(node.first());
    case Kind::Tuple:
    case Kind::List:
        return sequence(node);
    case Kind::Set: {
        // Good for `in` only: order and duplicates differ from a list's.
        const Value items = sequence(node);
        return items.items() && !items.code().isEmpty() ? Unknown{node.string(), "set(" + items.code() + ')'}
                                                        : Unknown();
    }
    case Kind::Dictionary:
        return dictionary(node);
    case Kind::Attribute:
        return attribute(evaluate(node[Field::Object]), node[Field::Attribute].string());
    case Kind::Subscript:
    case Kind::GenericType:
        return subscript(node);
    case Kind::Call:
        return callExpression(node);
    case Kind::Unary: {
        const Value operand = evaluate(node[Field::Argument]);
        const auto result =
            operand.tensor() ? m_semantics.operated(node[Field::Operator].text(), {operand}) : std::nullopt;
        return result ? *result : applyUnary(node[Field::Operator].text(), operand);
    }
    case Kind::Not:
        return applyUnary("not", evaluate(node[Field::Argument]));
    case Kind::Binary: {
        const Value left = evaluate(node[Field::Left]);
        return binary(node[Field::Operator].text(), left, evaluate(node[Field::Right]));
    }
    case Kind::Boolean:
        return logical(node);
    case Kind::Comparison:
        return comparison(node);
    case Kind::Conditional:
        return conditional(node);
    case Kind::Walrus: {
        Value value = evaluate(node[Field::Value]);
        Scope* home = m_scope;
        while (home->isComprehension)
            home = home->parent;
        const QString name = node[Field::Name].string();
        if (home == m_scope && isCertain(home->region))
            assign(node[Field::Name], value);
        else
            bindIn(*home->declared.value(name, home), name, value);
        return value;
    }
    case Kind::Lambda:
        return &makeFunction(node);
    case Kind::Comprehension:
    case Kind::DictComprehension:
        return comprehension(node);
    default:
        if (node.text().find_first_of("({:") != std::string_view::npos && !node.is(Kind::Slice))
            doubt(node);
        return {};
    }
}

Value Evaluator::evaluatePerhaps(Node node)
{
    const QScopedValueRollback region(m_region, ++m_regions);
    return evaluate(node);
}

Value Evaluator::binary(std::string_view op, const Value& left, const Value& right)
{
    const auto result = left.tensor() || right.tensor() ? m_semantics.operated(op, {left, right}) : std::nullopt;
    return result ? *result : applyBinary(*this, op, left, right);
}

Value Evaluator::name(const QString& name) const
{
    if (const Value* value = lookUp(name))
        return *value;
    if (isBuiltin(name))
        return Imported{"builtins." + name, name};
    if (m_starredModules.isEmpty() || name == "_")
        return Value::named(name);
    // Of several star imports, a language's vocabulary is the one whose names we can give a meaning to.
    const QStringList languages = m_starredModules.filter(".language");
    return Imported{(languages.isEmpty() ? m_starredModules : languages).last() + '.' + name, name};
}

Value Evaluator::string(Node node)
{
    QString text;
    bool isKnown = true;
    for (const Node piece : node.is(Kind::Strings) ? node.children() : Node::List{node}) {
        for (const Node part : piece.children()) {
            if (part.is(Kind::StringContent)) {
                isKnown =
                    isKnown && part.children().isEmpty() && !piece.first().string().contains('b', Qt::CaseInsensitive);
                text += part.string();
            } else if (part.is(Kind::Interpolation)) {
                const Value value = evaluate(part.first());
                isKnown = isKnown && part.tokens().size() == 3 && (value.as<QString>() || value.as<qint64>());
                text += value.as<QString>() ? *value.as<QString>() : value.text();
            }
        }
    }
    if (isKnown && spend(text.size() / 64))
        return text;
    return Unknown{"?", usedNames(node).isEmpty() && node.is(Kind::String) && !node.string().contains('\n')
                            ? node.string()
                            : QString()};
}

Value Evaluator::sequence(Node node)
{
    std::vector<Value> items;
    bool isComplete = true;
    for (const Node child : node.children()) {
        if (!child.is(Kind::Splat))
            items.push_back(evaluate(child));
        else if (const auto spread = iterate(evaluate(child.first())))
            items.insert(items.end(), spread->begin(), spread->end());
        else
            isComplete = false;
    }
    return isComplete ? makeSequence(std::move(items), node.is(Kind::Tuple)) : Value();
}

Value Evaluator::dictionary(Node node)
{
    Record* record = makeRecord({});
    for (const Node child : node.children()) {
        if (child.is(Kind::Pair)) {
            const Value key = evaluate(child[Field::Key]);
            store(*record, key, evaluate(child[Field::Value]));
        } else if (const Record* other = evaluate(child.first()).record(); other && other->isComplete) {
            for (const auto& [key, value] : other->entries)
                record->set(key, value);
        } else {
            store(*record, {}, {});
        }
    }
    return record;
}

Value Evaluator::attribute(const Value& object, const QString& name)
{
    if (const auto value = importedAttribute(object, name)) {
        if (const auto* imported = value->as<Imported>(); imported && imported->path.startsWith("sys."))
            noteUseOf(imported->path);
        return *value;
    }
    if (const Tensor* tensor = object.tensor()) {
        if (name == "dtype" || name == "element_type")
            return tensor->dtype;
        if (name == "T" && tensor->shape && tensor->shape->size() == 2 && tensor->name.isEmpty())
            return makeTensor({.shape = std::vector{tensor->shape->back(), tensor->shape->front()},
                               .dtype = tensor->dtype,
                               .scope = tensor->scope,
                               .isPermuted = true});
        if (name == "shape" && tensor->shape)
            return makeSequence(*tensor->shape, true);
        if (name == "ndim" && tensor->shape)
            return qint64{std::ssize(*tensor->shape)};
        return Value::named(name);
    }
    for (const Record* record = object.record(); record && record->form != Record::Form::Dict; record = record->base) {
        const Value* member = record->find(name);
        if (!member)
            continue;
        const Function* function = member->function();
        if (!function && record != object.record() && !object.record()->isComplete && name != "__fields__")
            break; // the object may have one of its own
        if (!function || record->form != Record::Form::Class || function->decorators.contains("builtins.staticmethod"))
            return *member;
        const bool onObject = object.record()->form == Record::Form::Object;
        Function& method = m_functions.emplace_back(*function);
        if (function->decorators.contains("builtins.classmethod"))
            method.self = onObject ? Value(object.record()->base) : object;
        else if (onObject)
            method.self = object;
        const bool isProperty = function->decorators.contains("builtins.property")
                                || function->decorators.contains("functools.cached_property");
        return isProperty && onObject ? call({{}, &method}) : Value(&method);
    }
    return unknownSuffix(object, '.' + name, '.' + name);
}

Value Evaluator::subscript(Node node)
{
    Node::List indices = node.children();
    const Value object = evaluate(indices.front());
    if (auto value = observeSubscript(node, object, false))
        return *value;
    indices.remove(0);
    if (node.is(Kind::GenericType))
        indices = indices.front().children();
    if (indices.size() == 1 && indices.front().is(Kind::Slice))
        return slice(object, indices.front());

    Call keys{node, object};
    for (const Node index : indices)
        keys.positional.push_back(evaluate(index));
    // `kernel[n,]` is given a tuple.
    const std::string_view text = node.text();
    if (indices.size() == 1 && text.size() > 2 && text[text.find_last_not_of(" \t\r\n", text.size() - 2)] == ',')
        keys.positional = {makeSequence(keys.positional, true)};
    if (object.as<Imported>() || object.function()) {
        if (const auto value = m_semantics.call(keys))
            return *value;
    }
    if (object.tensor())
        return Value::named(node.string().simplified());

    const Value key = keys.positional.size() == 1 ? keys.positional.front() : makeSequence(keys.positional, true);
    if (const auto* items = object.items(); items && key.integer()) {
        const qint64 index = *key.integer() + (*key.integer() < 0 ? std::ssize(*items) : 0);
        if (index >= 0 && index < std::ssize(*items))
            return (*items)[index];
    }
    if (const Record* record = object.record(); record && record->form == Record::Form::Dict && record->find(key))
        return *record->find(key);
    return unknownSuffix(object, '[' + key.text() + ']', key.code().isEmpty() ? QString() : '[' + key.code() + ']');
}

std::optional<Value> Evaluator::observeSubscript(Node node, const Value& object, bool isStore)
{
    if (!observer || !node.is(Kind::Subscript))
        return std::nullopt;
    const Node::List parts = object.tensor() ? node.children() : Node::List();
    std::vector<Subscript> indices;
    for (qsizetype i = 1; i < parts.size(); ++i) {
        if (!parts[i].is(Kind::Slice)) {
            const Value index = evaluate(parts[i]);
            for (const Value& item : index.items() ? *index.items() : std::vector{index})
                indices.push_back({item});
            continue;
        }
        std::array<Value, 3> bounds{None(), None(), None()};
        size_t position = 0;
        for (const Node token : parts[i].tokens()) {
            if (token.text() == ":")
                ++position;
            else if (position < bounds.size())
                bounds.at(position) = evaluate(token);
        }
        indices.push_back({bounds[0], bounds[2].isNone() ? bounds[1] : Value()});
    }
    return observer->indexed(node, object, indices, isStore);
}

Value Evaluator::slice(const Value& object, Node node)
{
    std::array<std::optional<qint64>, 3> bounds;
    size_t position = 0;
    for (const Node token : node.tokens()) {
        if (token.text() == ":")
            ++position;
        else if (position >= bounds.size() || !(bounds.at(position) = evaluate(token).integer()))
            return {};
    }
    if (!object.items() || bounds[2].value_or(1) != 1)
        return {};
    const std::vector<Value>& items = *object.items();
    const qint64 count = std::ssize(items);
    const auto clamped = [count](qint64 index) {
        return std::clamp<qint64>(index < 0 ? index + count : index, 0, count);
    };
    const qint64 begin = clamped(bounds[0].value_or(0));
    const qint64 end = std::max(begin, clamped(bounds[1].value_or(count)));
    return makeSequence({items.begin() + begin, items.begin() + end}, object.sequence()->isTuple);
}

Value Evaluator::logical(Node node)
{
    const std::string_view op = node[Field::Operator].text();
    Value left = evaluate(node[Field::Left]);
    if (left.truth() == (op == "or"))
        return left;
    const Value right = left.truth() ? evaluate(node[Field::Right]) : evaluatePerhaps(node[Field::Right]);
    if (observer && !left.truth())
        observer->guarded(node[Field::Right], left, op == "and");
    return left.truth() ? right : unknownBinary(op, left, right);
}

Value Evaluator::comparison(Node node)
{
    const Node::List tokens = node.tokens();
    const Node::List operands = node.children();
    Value left = evaluate(operands.front());
    Value result = true;
    qsizetype token = 1;
    for (qsizetype i = 1; i < operands.size() && result.truth() != false; ++i, ++token) {
        QStringList words;
        for (; token < tokens.size() && tokens[token] != operands[i]; ++token)
            words.append(tokens[token].string());
        const Value right = operands[i].is(Kind::Set) && words.join(' ').endsWith("in") ? sequence(operands[i])
                            : result.truth()                                            ? evaluate(operands[i])
                                                                                        : evaluatePerhaps(operands[i]);
        const std::string op = words.join(' ').simplified().toStdString();
        const auto own = left.tensor() || right.tensor() ? m_semantics.operated(op, {left, right}) : std::nullopt;
        const Value step = own ? *own : applyComparison(op, left, right);
        left = right;
        result = result.truth() ? step : unknownBinary("and", result, step);
    }
    return result;
}

Value Evaluator::conditional(Node node)
{
    const Node::List parts = node.children();
    if (parts.size() != 3)
        return {};
    const Value condition = evaluate(parts[1]);
    if (const auto truth = condition.truth())
        return evaluate(parts[*truth ? 0 : 2]);

    const Value taken = evaluatePerhaps(parts[0]);
    const Value other = evaluatePerhaps(parts[2]);
    if (observer) {
        observer->guarded(parts[0], condition, true);
        observer->guarded(parts[2], condition, false);
    }
    if (condition.isRunTime())
        return Unknown{.code = {}, .formula = "?"};
    const QStringList codes{taken.code(Precedence::Comparison), condition.code(Precedence::Comparison),
                            other.code(Precedence::Comparison)};
    if (Value same = either(taken, other); !same.isUnknown() || codes.contains(QString()))
        return same;
    return Unknown{"?", codes[0] + " if " + codes[1] + " else " + codes[2], Precedence::Atom, Precedence::Loose};
}

Value Evaluator::comprehension(Node node)
{
    Scope* outer = m_scope;
    const bool isGenerator = node.text().starts_with('(');
    const QScopedValueRollback region(m_region, isGenerator ? ++m_regions : m_region);
    m_scope = &m_scopes.emplace_back(Scope{outer, m_region, true});
    const Node::List clauses = node.children();
    const Node body = clauses.front();
    Value result;
    if (node.is(Kind::Comprehension)) {
        std::vector<Value> items;
        if (comprehend(clauses, 1, [&] { items.push_back(evaluate(body)); }))
            result = makeSequence(std::move(items), false);
    } else {
        Record* record = makeRecord({});
        const auto add = [&] {
            const Value key = evaluate(body[Field::Key]);
            store(*record, key, evaluate(body[Field::Value]));
        };
        result = comprehend(clauses, 1, add) ? Value(record) : Value();
    }
    m_scope = outer;
    if (result.isUnknown())
        doubt(node);
    else if (isGenerator)
        result.sequence()->kind = Sequence::Kind::View;
    return result;
}

bool Evaluator::comprehend(const Node::List& clauses, qsizetype index, const std::function<void()>& produce)
{
    if (!spend())
        return false;
    const QScopedValueRollback depth(m_depth, m_depth + 1);
    if (index == clauses.size()) {
        produce();
        return true;
    }
    const Node clause = clauses[index];
    if (clause.is(Kind::IfClause)) {
        const auto truth = evaluate(clause.first()).truth();
        return truth && (!*truth || comprehend(clauses, index + 1, produce));
    }
    const auto items = iterate(evaluate(clause[Field::Right]));
    return items && std::ranges::all_of(*items, [&](const Value& item) {
               assign(clause[Field::Left], item);
               return comprehend(clauses, index + 1, produce);
           });
}

} // namespace tilescope
