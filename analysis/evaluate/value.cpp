#include "analysis/evaluate/value.h"

#include "analysis/base/dtype.h"
#include "analysis/syntax/touches.h"

#include <QLocale>

#include <cmath>

namespace tilescope {
namespace {

/// Bounds the work on containers that are huge or hold themselves.
constexpr int itemsWritten = 512;
constexpr int deepestComparison = 16;

QString quoted(const QString& text)
{
    QString result = QStringLiteral("\"");
    for (const QChar c : text) {
        if (c == '"' || c == '\\')
            result += '\\';
        result += c.unicode() < ' ' ? QString::asprintf("\\x%02x", c.unicode()) : QString(c);
    }
    return result + '"';
}

QString floatText(double value)
{
    if (!std::isfinite(value))
        return QStringLiteral("float(\"%1\")").arg(value);
    const QString text = QString::number(value, 'g', QLocale::FloatingPointShortest);
    return text.contains('.') || text.contains('e') ? text : text + ".0";
}

std::optional<bool> equalWithin(const Value& left, const Value& right, int depth)
{
    if (left.integer() && right.integer())
        return left.integer() == right.integer();
    if (left.number() && right.number())
        return left.number() == right.number();
    if (left.as<QString>() && right.as<QString>())
        return *left.as<QString>() == *right.as<QString>();
    if (left.isUnknown() || right.isUnknown() || depth > deepestComparison)
        return std::nullopt;
    if (left.as<Imported>() || right.as<Imported>()) {
        const auto path = [](const Value& value) {
            return value.as<Imported>() ? value.as<Imported>()->path : QString();
        };
        if (path(left) == path(right))
            return true;
        // A DSL's dtypes compare equal to their names; PyTorch's do not.
        const bool sameFamily = path(left).startsWith("torch.") == path(right).startsWith("torch.");
        if (!left.dtype().isEmpty() && !right.dtype().isEmpty() && (sameFamily || left.dtype() != right.dtype()))
            return left.dtype() == right.dtype();
        const bool dtypeAndNone = (left.isNone() || right.isNone()) && !(left.dtype() + right.dtype()).isEmpty();
        return dtypeAndNone ? std::optional(false) : std::nullopt;
    }
    // What an unknown PyTorch call returns is taken for a tensor, but might be anything.
    if ((left.tensor() && !left.tensor()->shape) || (right.tensor() && !right.tensor()->shape))
        return std::nullopt;
    if (left.isNone() || right.isNone())
        return left.isNone() && right.isNone();
    const auto isLazy = [](const Value& value) {
        return value.items() && value.sequence()->kind != Sequence::Kind::Plain;
    };
    if (isLazy(left) || isLazy(right))
        return std::nullopt;
    if (left.items() && right.items()) {
        if (left.items()->size() != right.items()->size() || left.sequence()->isTuple != right.sequence()->isTuple)
            return false;
        for (size_t i = 0; left.sequence() != right.sequence() && i < left.items()->size(); ++i) {
            if (const auto same = equalWithin((*left.items())[i], (*right.items())[i], depth + 1); same != true)
                return same;
        }
        return true;
    }
    if ((left.record() && left.record() == right.record()) || (left.function() && left.function() == right.function()))
        return true;
    const auto isPlain = [](const Value& value) { return value.number() || value.as<QString>() || value.items(); };
    return isPlain(left) && isPlain(right) ? std::optional(false) : std::nullopt;
}

bool isSameWithin(const Value& left, const Value& right, int depth)
{
    if (left.tensor() && right.tensor())
        return left.tensor() == right.tensor() || (!left.code().isEmpty() && left.code() == right.code());
    if (left.identity() && left.identity() == right.identity())
        return true;
    if (left.items() && right.items() && left.sequence()->isTuple && right.sequence()->isTuple)
        return depth < deepestComparison
               && std::ranges::equal(*left.items(), *right.items(),
                                     [depth](const Value& a, const Value& b) { return isSameWithin(a, b, depth + 1); });
    if (left.as<Imported>() && right.as<Imported>())
        return left.as<Imported>()->path == right.as<Imported>()->path;
    return !left.identity() && !left.isUnknown() && !right.isUnknown() && !left.tensor() && left.code() == right.code();
}

bool isSureWithin(const Value& value, int& budget)
{
    const auto sure = [&budget](const Value& part) { return isSureWithin(part, budget); };
    if (--budget < 0 || value.isUnknown())
        return false;
    if (const auto* imported = value.as<Imported>())
        return isWellKnown(imported->path) && !imported->isGuess;
    if (const Tensor* tensor = value.tensor())
        return tensor->shape && std::ranges::all_of(*tensor->shape, sure) && sure(tensor->dtype) && !tensor->isPermuted;
    if (value.sequence())
        return value.items() && std::ranges::all_of(*value.items(), sure);
    const Record* record = value.record();
    if (!record || record->form == Record::Form::Class)
        return true;
    // An object's code makes it as it was at first, and a list in it may have changed since.
    return record->isComplete && std::ranges::all_of(record->entries, [&](const auto& entry) {
               const bool mayChange =
                   entry.second.record() || (entry.second.sequence() && !entry.second.sequence()->isTuple);
               return sure(entry.first) && sure(entry.second) && (record->form == Record::Form::Dict || !mayChange);
           });
}

} // namespace

const void* Value::identity() const
{
    return sequence() ? static_cast<const void*>(sequence())
           : record() ? static_cast<const void*>(record())
                      : function();
}

bool Value::isSure() const
{
    int budget = itemsWritten;
    return isSureWithin(*this, budget) && !code().isEmpty();
}

std::optional<qint64> Value::integer() const
{
    if (const auto* flag = as<bool>())
        return *flag ? 1 : 0;
    return as<qint64>() ? std::optional(*as<qint64>()) : std::nullopt;
}

std::optional<double> Value::number() const
{
    if (const auto whole = integer())
        return static_cast<double>(*whole);
    return as<double>() ? std::optional(*as<double>()) : std::nullopt;
}

std::optional<bool> Value::truth() const
{
    if (const auto value = number())
        return *value != 0;
    if (isNone())
        return false;
    if (as<QString>())
        return !as<QString>()->isEmpty();
    if (items())
        return sequence()->kind == Sequence::Kind::Plain ? std::optional(!items()->empty()) : std::nullopt;
    if (record() && record()->isComplete)
        return record()->form != Record::Form::Dict || !record()->entries.empty();
    return function() || !dtype().isEmpty() ? std::optional(true) : std::nullopt;
}

const std::vector<Value>* Value::items() const
{
    return sequence() && sequence()->isComplete ? &sequence()->items : nullptr;
}

QString Value::dtype() const
{
    if (const auto* imported = as<Imported>())
        return imported->path.startsWith("builtins.") ? QString() : canonicalDtype(imported->path.section('.', -1));
    return as<QString>() ? canonicalDtype(*as<QString>()) : QString();
}

QString Value::text(Precedence context) const
{
    int budget = itemsWritten;
    const QString result = write(false, context, budget);
    return result.isEmpty() ? Unknown().text : result;
}

QString Value::code(Precedence context) const
{
    int budget = itemsWritten;
    return write(true, context, budget);
}

Size Value::size() const
{
    return {integer(), text()};
}

QString Value::formula() const
{
    if (const auto number = integer())
        return QString::number(*number);
    return isUnknown() ? as<Unknown>()->formula : tensor() && tensor()->isScalarVariable ? "?" : QString();
}

QString Value::write(bool asCode, Precedence context, int& budget) const
{
    if (--budget < 0)
        return {};
    const auto bracketed = [context](const QString& text, Precedence own) {
        return own < context && !text.isEmpty() ? '(' + text + ')' : text;
    };
    bool isWhole = true;
    const auto part = [&](const Value& value) {
        QString text = value.write(asCode, Precedence::Loose, budget);
        isWhole = isWhole && !text.isEmpty();
        return text;
    };
    const auto joined = [&](const std::vector<Value>& values, bool isTuple) {
        QStringList parts;
        for (size_t i = 0; i < values.size() && isWhole; ++i)
            parts.append(part(values[i]));
        return isTuple ? '(' + parts.join(", ") + (parts.size() == 1 ? ",)" : ")") : '[' + parts.join(", ") + ']';
    };

    QString result;
    if (const auto* unknown = as<Unknown>()) {
        return asCode ? bracketed(unknown->code, unknown->codePrecedence)
                      : bracketed(unknown->text, unknown->textPrecedence);
    } else if (const auto* flag = as<bool>()) {
        result = *flag ? "True" : "False";
    } else if (const auto value = number()) {
        result = bracketed(integer() ? QString::number(*integer()) : floatText(*value),
                           *value < 0 ? Precedence::Unary : Precedence::Atom);
    } else if (isNone()) {
        result = "None";
    } else if (as<QString>()) {
        result = quoted(*as<QString>());
    } else if (const auto* imported = as<Imported>()) {
        result = imported->code;
    } else if (items()) {
        result = joined(*items(), sequence()->isTuple);
    } else if (function()) {
        result = function()->code;
    } else if (tensor() && !tensor()->name.isEmpty()) {
        result = asCode ? QString() : tensor()->name;
    } else if (tensor() && tensor()->shape) {
        const Value& type = tensor()->dtype;
        const QString shape = joined(*tensor()->shape, true);
        result = "MockTensor(" + shape + ", dtype=" + (type.dtype().isEmpty() ? part(type) : quoted(type.dtype()))
                 + tensor()->options + ')';
    } else if (record() && record()->form != Record::Form::Dict) {
        result = record()->code;
    } else if (record() && record()->isComplete) {
        QStringList parts;
        for (const auto& [key, entry] : record()->entries)
            parts.append(part(key) + ": " + part(entry));
        result = '{' + parts.join(", ") + '}';
    }
    return isWhole ? result : QString();
}

const Value* Record::find(const Value& key) const
{
    for (const auto& [candidate, value] : entries) {
        if (equal(candidate, key) == true)
            return &value;
    }
    return nullptr;
}

void Record::set(const Value& key, Value value)
{
    for (auto& [candidate, entry] : entries) {
        if (equal(candidate, key) == true) {
            entry = std::move(value);
            return;
        }
    }
    // Look-ups are linear, so a huge dict is cut short.
    if (key.isUnknown() || entries.size() >= itemsWritten)
        isComplete = false;
    else
        entries.emplace_back(key, std::move(value));
}

Shape shapeOf(const std::vector<Value>& values)
{
    Shape shape;
    std::ranges::transform(values, std::back_inserter(shape), &Value::size);
    return shape;
}

std::vector<Value> dimensionsOf(const Value& shape)
{
    return shape.items() ? *shape.items() : std::vector{shape};
}

std::optional<bool> equal(const Value& left, const Value& right)
{
    return equalWithin(left, right, 0);
}

bool isSame(const Value& left, const Value& right)
{
    return isSameWithin(left, right, 0);
}

Value unknownCall(const QString& name, const QString& code, const std::vector<Value>& positional,
                  const std::vector<std::pair<QString, Value>>& keywords)
{
    constexpr int longestText = 60;
    constexpr int longestCode = 4000;
    QStringList texts;
    QStringList codes;
    bool hasCode = !code.isEmpty();
    const auto add = [&](const QString& prefix, const Value& value) {
        // A function that takes a tensor is GPU or reference code, which no ordinary compile runs.
        const QString written = value.code();
        hasCode = hasCode && !written.isEmpty() && !written.contains("MockTensor(");
        texts.append(prefix + value.text());
        codes.append(prefix + written);
    };
    for (const Value& value : positional)
        add({}, value);
    for (const auto& [keyword, value] : keywords)
        add(keyword + '=', value);

    const QString text = texts.join(", ");
    const QString call = code + '(' + codes.join(", ") + ')';
    return Unknown{name + '(' + (text.size() > longestText ? "..." : text) + ')',
                   hasCode && call.size() < longestCode ? call : QString()};
}

} // namespace tilescope
