#include "analysis/algebra/formula.h"

#include <QVarLengthArray>

namespace tilescope {
namespace {

constexpr qint64 unknown = std::numeric_limits<qint64>::min();

} // namespace

// From Add on, in the order of the spellings in the constructor.
enum class CompiledFormula::Operator : quint8 {
    Number,
    Variable,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    TruncatedDivide,
    TruncatedModulo,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Least,
    Greatest,
    And,
    Or,
    Select,
};

CompiledFormula::CompiledFormula(const Formula& formula, const QStringList& variables)
{
    static const QByteArrayList spellings =
        QByteArray("+ - * // % truncdiv truncmod & | ^ << >> < <= > >= == != min max && || select").split(' ');
    for (const Formula::Term& term : formula.m_terms) {
        Step step{Operator::Number, {}, term.number};
        if (!term.op.isEmpty()) {
            step.op = static_cast<Operator>(static_cast<int>(Operator::Add) + spellings.indexOf(term.op));
            std::ranges::copy(term.operands, step.operands.begin());
        } else if (!term.name.isEmpty()) {
            const qsizetype variable = variables.lastIndexOf(term.name);
            step = variable < 0 ? Step{Operator::Number, {}, unknown} : Step{Operator::Variable, {}, variable};
        }
        m_steps.push_back(step);
    }
}

std::optional<qint64> CompiledFormula::at(Point point) const
{
    QVarLengthArray<qint64, 256> values(std::ssize(m_steps));
    qint64* next = values.data();
    for (const Step& step : m_steps) {
        if (step.op == Operator::Number) {
            *next++ = step.number;
        } else if (step.op == Operator::Variable) {
            *next++ = point[static_cast<size_t>(step.number)];
        } else if (const qint64 first = values[step.operands[0]]; step.op == Operator::Select) {
            *next++ = first == unknown ? unknown : values[step.operands[first != 0 ? 1 : 2]];
        } else {
            *next++ = apply(step.op, first, values[step.operands[1]]);
        }
    }
    return values.back() == unknown ? std::nullopt : std::optional(values.back());
}

qint64 CompiledFormula::apply(Operator op, qint64 a, qint64 b)
{
    using enum Operator;
    if (op == And && (a == 0 || b == 0))
        return 0;
    if (op == Or && ((a != 0 && a != unknown) || (b != 0 && b != unknown)))
        return 1;
    if (a == unknown || b == unknown || (b == 0 && op >= Divide && op <= TruncatedModulo))
        return unknown;

    qint64 result = 0;
    const auto roundedUp = [&] { return a % b != 0 && (a < 0) != (b < 0); };
    switch (op) {
    case Add:
        return __builtin_add_overflow(a, b, &result) ? unknown : result;
    case Subtract:
        return __builtin_sub_overflow(a, b, &result) ? unknown : result;
    case Multiply:
        return __builtin_mul_overflow(a, b, &result) ? unknown : result;
    case Divide:
        return a / b - (roundedUp() ? 1 : 0);
    case Modulo:
        return a % b + (roundedUp() ? b : 0);
    case TruncatedDivide:
        return a / b;
    case TruncatedModulo:
        return a % b;
    case BitAnd:
        return a & b;
    case BitOr:
        return a | b;
    case BitXor:
        return a ^ b;
    case ShiftLeft:
        return b < 0 || b > 62 ? unknown : apply(Multiply, a, qint64{1} << b);
    case ShiftRight:
        return b < 0 || b > 62 ? unknown : a >> b;
    case Less:
        return a < b;
    case AtMost:
        return a <= b;
    case Greater:
        return a > b;
    case AtLeast:
        return a >= b;
    case Equal:
        return a == b;
    case Unequal:
        return a != b;
    case Least:
        return std::min(a, b);
    case Greatest:
        return std::max(a, b);
    default:
        return op == And;
    }
}

} // namespace tilescope
