#include "analysis/evaluate/operators.h"

#include "analysis/base/arithmetic.h"
#include "analysis/evaluate/evaluator.h"

#include <cmath>

namespace tilescope {
namespace {

constexpr qint64 longestValue = 4000;

Precedence precedenceOf(std::string_view op)
{
    using enum Precedence;
    if (op == "+" || op == "-")
        return Sum;
    if (op == "*" || op == "/" || op == "//" || op == "%" || op == "@")
        return Product;
    if (op == "<<" || op == ">>")
        return Shift;
    if (op == "and" || op == "or")
        return Loose;
    return op == "**" ? Power : op == "&" ? BitAnd : op == "^" ? BitXor : op == "|" ? BitOr : Comparison;
}

std::optional<qint64> integerPower(qint64 base, qint64 exponent)
{
    std::optional<qint64> result = exponent >= 0 && exponent < 64 ? std::optional<qint64>(1) : std::nullopt;
    for (; result && exponent > 0; --exponent)
        result = checkedArithmetic("*", *result, base);
    return result;
}

std::optional<double> floatArithmetic(std::string_view op, double a, double b)
{
    if (op == "+" || op == "-")
        return op == "+" ? a + b : a - b;
    if (op == "*")
        return a * b;
    if (op == "**" && a > 0)
        return std::pow(a, b);
    if ((op == "/" || op == "//") && b != 0)
        return op == "/" ? a / b : std::round((a - std::fmod(a, b)) / b) - (std::fmod(a, b) * b < 0 ? 1 : 0);
    return std::nullopt;
}

std::optional<Value> sequenceArithmetic(Evaluator& evaluator, std::string_view op, const Value& left,
                                        const Value& right)
{
    if (op == "+" && left.as<QString>() && right.as<QString>()) {
        if (left.as<QString>()->size() + right.as<QString>()->size() <= longestValue)
            return *left.as<QString>() + *right.as<QString>();
    }
    if (!left.items())
        return std::nullopt;
    std::vector<Value> items;
    const auto count = static_cast<qint64>(left.items()->size());
    if (op == "+" && right.items() && count + std::ssize(*right.items()) <= longestValue) {
        items = *left.items();
        items.insert(items.end(), right.items()->begin(), right.items()->end());
    } else if (op == "*" && right.integer() && *right.integer() <= longestValue / std::max<qint64>(count, 1)) {
        for (qint64 i = 0; i < *right.integer(); ++i)
            items.insert(items.end(), left.items()->begin(), left.items()->end());
    } else {
        return std::nullopt;
    }
    return evaluator.makeSequence(std::move(items), left.sequence()->isTuple);
}

std::optional<bool> holds(const Value& container, const Value& item)
{
    if (container.as<QString>() && item.as<QString>())
        return container.as<QString>()->contains(*item.as<QString>());
    std::vector<Value> candidates;
    if (container.items() && container.sequence()->kind != Sequence::Kind::Iterator) {
        candidates = *container.items();
    } else if (const Record* record = container.record();
               record && record->form == Record::Form::Dict && record->isComplete) {
        for (const auto& entry : record->entries)
            candidates.push_back(entry.first);
    } else {
        return std::nullopt;
    }
    bool isSure = true;
    for (const Value& candidate : candidates) {
        const auto same = equal(candidate, item);
        if (same == true)
            return true;
        isSure = isSure && same.has_value();
    }
    return isSure ? std::optional(false) : std::nullopt;
}

/// Whether two equal numbers or strings are one object is Python's own affair.
std::optional<bool> isIdentical(const Value& left, const Value& right)
{
    const std::optional<bool> isEqual = equal(left, right);
    if (isEqual != true || left.isNone())
        return isEqual;
    if (left.as<bool>() || right.as<bool>())
        return left.as<bool>() && right.as<bool>();
    if ((left.identity() && left.identity() == right.identity()) || (left.as<Imported>() && isSame(left, right)))
        return true;
    return std::nullopt;
}

QString formulaOf(std::string_view op, const Value& left, const Value& right)
{
    static const QStringList exact = QStringLiteral("+ - * // % & | ^ << >> < <= > >= == != && ||").split(' ');
    const QString spelling = op == "and" ? "&&" : op == "or" ? "||" : toString(op);
    const auto isOperand = [](const Value& value) { return value.number() || value.isUnknown() || value.isRunTime(); };
    // `flag and x` may be decided while tracing, and `x is None` always is.
    const bool isTraced = left.isRunTime() || (right.isRunTime() && op != "and" && op != "or");
    if (!isTraced || !isOperand(left) || !isOperand(right) || op.starts_with("is") || op.ends_with("in"))
        return {};
    const auto operand = [](const Value& value) { return value.formula().isEmpty() ? "?" : value.formula(); };
    const QString formula = '(' + operand(left) + ' ' + spelling + ' ' + operand(right) + ')';
    return exact.contains(spelling) && formula.size() <= longestValue ? formula : "?";
}

} // namespace

Value unknownBinary(std::string_view op, const Value& left, const Value& right)
{
    const Precedence own = precedenceOf(op);
    const auto tighter = static_cast<Precedence>(static_cast<int>(own) + 1);
    const Precedence leftContext = own == Precedence::Power || own <= Precedence::Comparison ? tighter : own;
    const auto join = [&](const QString& a, const QString& b) {
        return a.isEmpty() || b.isEmpty() || a.size() + b.size() > longestValue ? QString()
                                                                                : a + ' ' + toString(op) + ' ' + b;
    };
    const QString text = join(left.text(leftContext), right.text(tighter));
    if (text.isEmpty() || left.tensor() || right.tensor())
        return Unknown{.code = {}, .formula = formulaOf(op, left, right)};
    return Unknown{text, join(left.code(leftContext), right.code(tighter)), own, own, formulaOf(op, left, right)};
}

Value applyBinary(Evaluator& evaluator, std::string_view op, const Value& left, const Value& right)
{
    const auto a = left.integer();
    const auto b = right.integer();
    if (left.as<bool>() && right.as<bool>() && (op == "&" || op == "|" || op == "^"))
        return checkedArithmetic(op, *a, *b) == 1;
    if (a && b && op != "/" && (op != "**" || *b >= 0)) {
        if (const auto result = op == "**" ? integerPower(*a, *b) : checkedArithmetic(op, *a, *b))
            return *result;
    } else if (left.number() && right.number()) {
        if (const auto result = floatArithmetic(op, *left.number(), *right.number()))
            return *result;
    } else if (const auto result = sequenceArithmetic(evaluator, op, left, right)) {
        return *result;
    } else if (op != "@" && ((left.tensor() && right.number()) || (left.number() && right.tensor()))) {
        // Scaling or shifting keeps the shape; it keeps the dtype too unless integers turn into floats.
        const Tensor& tensor = left.tensor() ? *left.tensor() : *right.tensor();
        const bool keepsDtype = tensor.dtype.dtype().contains("float") || (op != "/" && (a || b));
        if (tensor.name.isEmpty())
            return evaluator.makeTensor(
                {.shape = tensor.shape, .dtype = keepsDtype ? tensor.dtype : Value(), .isPermuted = tensor.isPermuted});
    } else if (left.isUnknown() && b
               && ((*b == 1 && (op == "*" || op == "//")) || (*b == 0 && (op == "+" || op == "-")))) {
        return Unknown{.text = left.text(Precedence::Atom),
                       .code = unknownBinary(op, left, right).code(Precedence::Atom),
                       .formula = left.formula()};
    }
    return unknownBinary(op, left, right);
}

Value applyUnary(std::string_view op, const Value& operand)
{
    if (const auto truth = operand.truth(); op == "not" && truth)
        return !*truth;
    if (const auto value = operand.integer(); value && *value != std::numeric_limits<qint64>::min())
        return op == "-" ? -*value : op == "~" ? ~*value : *value;
    if (const auto* value = operand.as<double>(); value && op != "~")
        return op == "-" ? -*value : *value;

    const QString prefix = op == "not" ? QStringLiteral("not ") : toString(op);
    const Precedence own = op == "not" ? Precedence::Loose : Precedence::Unary;
    const QString code = operand.tensor() ? QString() : operand.code(Precedence::Unary);
    const QString formula = op == "not" ? formulaOf("==", operand, qint64{0})
                            : op == "~" ? formulaOf("-", qint64{-1}, operand)
                                        : formulaOf(op, qint64{0}, operand);
    return Unknown{prefix + operand.text(Precedence::Unary), code.isEmpty() ? code : prefix + code, own, own, formula};
}

Value applyComparison(std::string_view op, const Value& left, const Value& right)
{
    std::optional<bool> result;
    if (op == "==" || op == "!=")
        result = equal(left, right);
    else if (op == "is" || op == "is not")
        result = isIdentical(left, right);
    else if (op == "in" || op == "not in")
        result = holds(right, left);
    else if (const auto a = left.number(), b = right.number(); a && b)
        return op == "<" ? *a < *b : op == "<=" ? *a <= *b : op == ">" ? *a > *b : *a >= *b;
    if (!result)
        return unknownBinary(op, left, right);
    return *result != (op == "!=" || op == "is not" || op == "not in");
}

} // namespace tilescope
