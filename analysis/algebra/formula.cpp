#include "analysis/algebra/formula.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/source_text.h"

#include <bit>

namespace tilescope {
namespace {

using Bounds = std::optional<Interval>;

constexpr int deepestTerm = 800;
constexpr Interval eitherTruth{0, 1};

/// 0 for what is no binary operator.
int precedence(const QByteArray& op)
{
    static const QHash<QByteArray, int> table{{"||", 1}, {"&&", 2}, {"<", 3}, {"<=", 3}, {">", 3},  {">=", 3},
                                              {"==", 3}, {"!=", 3}, {"|", 4}, {"^", 5},  {"&", 6},  {"<<", 7},
                                              {">>", 7}, {"+", 8},  {"-", 8}, {"*", 9},  {"//", 9}, {"%", 9}};
    return table.value(op);
}

/// For operators whose extremes lie at the corners.
Bounds atCorners(std::string_view op, Interval a, Interval b)
{
    Bounds result;
    for (const qint64 x : {a.low, a.high}) {
        for (const qint64 y : {b.low, b.high}) {
            const auto value = checkedArithmetic(op, x, y);
            if (!value)
                return std::nullopt;
            result = result ? Interval{std::min(result->low, *value), std::max(result->high, *value)}
                            : Interval{*value, *value};
        }
    }
    return result;
}

Interval truthOf(bool isAlways, bool isNever)
{
    return isAlways ? Interval{1, 1} : isNever ? Interval{0, 0} : eitherTruth;
}

Interval truthOf(const Bounds& value)
{
    return value ? truthOf(value->low > 0 || value->high < 0, *value == Interval{0, 0}) : eitherTruth;
}

Interval compared(std::string_view op, Interval a, Interval b)
{
    if (op == ">" || op == ">=")
        return compared(op == ">" ? "<" : "<=", b, a);
    if (op == "<")
        return truthOf(a.high < b.low, a.low >= b.high);
    if (op == "<=")
        return truthOf(a.high <= b.low, a.low > b.high);
    const bool same = a.isPoint() && a == b;
    const bool apart = a.high < b.low || b.high < a.low;
    return op == "==" ? truthOf(same, apart) : truthOf(apart, same);
}

Bounds combined(std::string_view op, Interval a, Interval b)
{
    if (op == "min")
        return Interval{std::min(a.low, b.low), std::min(a.high, b.high)};
    if (op == "max")
        return Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    if (op == "truncdiv" || op == "truncmod")
        return a.low >= 0 && b.low > 0 ? combined(op == "truncdiv" ? "//" : "%", a, b) : std::nullopt;
    if (op == "+" || op == "-" || op == "*" || op == "<<" || op == ">>" || (a.isPoint() && b.isPoint()))
        return atCorners(op, a, b);
    if (op == "//")
        return b.low > 0 ? atCorners(op, a, b) : std::nullopt;
    if (op == "%") {
        if (b.low <= 0)
            return std::nullopt;
        const Bounds quotient = b.isPoint() ? atCorners("//", a, b) : std::nullopt;
        return quotient && quotient->isPoint() ? atCorners(op, a, b) : Interval{0, b.high - 1};
    }
    if (a.low < 0 || b.low < 0)
        return std::nullopt;
    const quint64 allBits = (quint64{1} << std::bit_width(static_cast<quint64>(std::max(a.high, b.high)))) - 1;
    return Interval{0, op == "&" ? std::min(a.high, b.high) : static_cast<qint64>(allBits)};
}

} // namespace

class Formula::Parser {
public:
    Parser(QByteArray text, QList<Term>& terms) : m_text(std::move(text)), m_terms(terms) {}

    bool run() { return expression(0, 1) && m_at == m_text.size(); }

private:
    bool accept(QByteArrayView token)
    {
        const bool isThere = QByteArrayView(m_text).sliced(m_at).startsWith(token);
        m_at += isThere ? token.size() : 0;
        return isThere;
    }

    template<typename Belongs>
    QByteArray take(Belongs belongs)
    {
        const qsizetype start = m_at;
        while (m_at < m_text.size() && belongs(m_text.at(m_at)))
            ++m_at;
        return m_text.mid(start, m_at - start);
    }

    bool operand(Term& user, int depth, int weakest)
    {
        const bool isValid = expression(depth + 1, weakest);
        user.operands.push_back(static_cast<int>(m_terms.size()) - 1);
        return isValid;
    }

    /// It ends before an operator that binds less than `weakest`.
    bool expression(int depth, int weakest)
    {
        bool isValid = term(depth);
        for (qsizetype end = m_at; isValid && accept(" "); end = m_at) {
            Term result{take([](char c) { return c != ' '; }), {}, 0, {static_cast<int>(m_terms.size()) - 1}};
            const int own = precedence(result.op);
            if (own < weakest) {
                m_at = end;
                break;
            }
            isValid = accept(" ") && operand(result, depth++, own + 1);
            m_terms.push_back(std::move(result));
        }
        return isValid;
    }

    bool term(int depth)
    {
        Term result;
        bool isValid = depth < deepestTerm;
        if (isValid && accept("("))
            return expression(depth + 1, 1) && accept(")");
        if (const QByteArray word = take([](char c) { return isWordByte(c) || c == '.' || c == '?' || c == '-'; });
            isValid && accept("(")) {
            result.op = word;
            isValid = word == "select" || word == "min" || word == "max" || word == "truncdiv" || word == "truncmod";
            for (int left = word == "select" ? 3 : 2; isValid && left > 0; --left)
                isValid = operand(result, depth, 1) && accept(left > 1 ? ", " : ")");
        } else {
            bool isNumber = false;
            result.number = word.toLongLong(&isNumber);
            result.name = isNumber ? QString() : QString::fromUtf8(word);
            isValid = isValid && !word.isEmpty();
        }
        m_terms.push_back(std::move(result));
        return isValid;
    }

    QByteArray m_text;
    qsizetype m_at = 0;
    QList<Term>& m_terms;
};

Formula::Formula(const QString& text)
{
    if (!Parser(text.toUtf8(), m_terms).run())
        m_terms = {{{}, "?"}};
    m_terms.squeeze();
}

std::optional<Interval> Formula::bounds(const Bindings& bindings) const
{
    return bounds(m_terms.back(), bindings);
}

std::optional<Interval> Formula::bounds(const Term& term, const Bindings& bindings) const
{
    if (term.op.isEmpty() && term.name.isEmpty())
        return Interval{term.number, term.number};
    if (term.op.isEmpty())
        return bindings.contains(term.name) ? Bounds(bindings[term.name]) : std::nullopt;

    const Bounds a = bounds(m_terms[term.operands[0]], bindings);
    const Bounds b = bounds(m_terms[term.operands[1]], bindings);
    if (term.op == "&&" || term.op == "||")
        return combined(term.op == "&&" ? "min" : "max", truthOf(a), truthOf(b));
    if (term.op == "select") {
        const Bounds c = bounds(m_terms[term.operands[2]], bindings);
        if (const Interval condition = truthOf(a); condition.isPoint())
            return condition.low != 0 ? b : c;
        return b && c ? Bounds({std::min(b->low, c->low), std::max(b->high, c->high)}) : std::nullopt;
    }
    if (!a || !b)
        return std::nullopt;
    return precedence(term.op) == precedence("==") ? compared(toView(term.op), *a, *b)
                                                   : combined(toView(term.op), *a, *b);
}

bool Formula::uses(const QString& name) const
{
    return std::ranges::find(m_terms, name, &Term::name) != m_terms.end();
}

QStringList Formula::names() const
{
    QStringList names;
    for (const Term& term : m_terms) {
        if (!term.name.isEmpty() && !names.contains(term.name))
            names.append(term.name);
    }
    return names;
}

std::optional<qint64> Formula::constant() const
{
    const Bounds value = bounds({});
    return value && value->isPoint() ? std::optional(value->low) : std::nullopt;
}

Shape settled(Shape shape, const Bindings& values, bool standsAlone)
{
    for (Size& size : shape) {
        const Bounds value = size.value || values.isEmpty() ? std::nullopt : Formula(size.text).bounds(values);
        if (value && value->isPoint()) {
            const QString name = values.contains(size.text) && !standsAlone ? size.text + '=' : QString();
            size = {value->low, name + QString::number(value->low)};
        }
    }
    return shape;
}

QString Formula::text() const
{
    return text(m_terms.back(), 0);
}

QString Formula::text(const Term& term, int context) const
{
    if (term.op.isEmpty())
        return term.name.isEmpty() ? QString::number(term.number) : term.name;
    const int own = precedence(term.op);
    QStringList parts;
    for (const int operand : term.operands)
        parts.append(text(m_terms[operand], own == 0 ? 0 : own + (parts.isEmpty() ? 0 : 1)));
    const QString op = QString::fromLatin1(term.op);
    if (own == 0)
        return op + '(' + parts.join(", ") + ')';
    return own < context ? '(' + parts.join(' ' + op + ' ') + ')' : parts.join(' ' + op + ' ');
}

} // namespace tilescope
