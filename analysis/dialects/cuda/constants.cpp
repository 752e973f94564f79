#include "analysis/dialects/cuda/constants.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/data_file.h"
#include "analysis/base/dtype.h"
#include "analysis/base/source_text.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

namespace tilescope::cuda {
namespace {

using Number = std::optional<qint64>;

constexpr int deepestNesting = 100;

int bindingOf(const QByteArray& op)
{
    static const QHash<QByteArray, int> levels{{"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
                                               {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
                                               {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
    return levels.value(op);
}

Number combine(const QByteArray& op, Number left, Number right)
{
    if (op == "&&" && (left == 0 || right == 0))
        return 0;
    if (op == "||" && (left.value_or(0) != 0 || right.value_or(0) != 0))
        return 1;
    if (!left || !right)
        return std::nullopt;
    const qint64 a = *left;
    const qint64 b = *right;
    if (bindingOf(op) <= 2)
        return op == "&&" ? 1 : 0;
    if (bindingOf(op) == 6 || bindingOf(op) == 7)
        return (op.contains('=') && op != "!=" && a == b) || (op[0] == '<' && a < b) || (op[0] == '>' && a > b)
               || (op == "!=" && a != b);
    // C++ and Python round differently below zero.
    return (op == "/" || op == "%") && (a < 0 || b < 0) ? std::nullopt
                                                        : checkedArithmetic(op == "/" ? "//" : toView(op), a, b);
}

Number converted(Number value, const QString& dtype)
{
    const int bits = dtypeBits(dtype).value_or(0);
    if (!value || !dtype.contains("int") || bits <= 0 || bits >= 64)
        return dtype.contains("int") ? value : std::nullopt;
    const qint64 low = *value & ((qint64{1} << bits) - 1);
    return dtype.startsWith('u') || low < qint64{1} << (bits - 1) ? low : low - (qint64{1} << bits);
}

class Folder {
public:
    Folder(const QByteArray& text, const NameLookUp& lookUp) : m_lookUp(lookUp)
    {
        static const QRegularExpression token(R"([\w.']+(?:::\w+)*|<<|>>|[<>=!]=|&&|\|\||\S)");
        for (const QRegularExpressionMatch& match : token.globalMatch(QString::fromUtf8(text)))
            m_tokens.append(match.captured().toUtf8());
    }

    Number run()
    {
        const Number value = choice();
        // A negative number that meets an unsigned one wraps, at a width that is not followed here.
        return m_next == m_tokens.size() && !m_isBroken && !(m_hasUnsigned && m_hasNegative) ? value : std::nullopt;
    }

private:
    bool take(const char* token)
    {
        const bool isThere = m_tokens.value(m_next) == token;
        m_next += isThere ? 1 : 0;
        return isThere;
    }

    void expect(const char* token) { m_isBroken = !take(token) || m_isBroken; }

    /// The type that runs up to `closer`, which is passed over if it is a plain one.
    QString takeType(const char* closer)
    {
        constexpr qsizetype longestType = 5;
        const qsizetype length = m_tokens.mid(m_next, longestType).indexOf(closer);
        QString dtype = length > 0 ? dtypeOf(m_tokens.mid(m_next, length).join(' ')) : QString();
        m_next += dtype.isEmpty() ? 0 : length + 1;
        return dtype;
    }

    Number choice()
    {
        const QScopedValueRollback depth(m_depth, m_depth + 1);
        const Number condition = binary(1);
        if (m_isBroken || !take("?"))
            return condition;
        const Number first = choice();
        expect(":");
        const Number second = choice();
        return !condition ? std::nullopt : *condition != 0 ? first : second;
    }

    Number binary(int level)
    {
        Number left = unary();
        while (!m_isBroken && bindingOf(m_tokens.value(m_next)) >= level) {
            const QByteArray op = m_tokens[m_next++];
            const Number right = binary(bindingOf(op) + 1);
            m_hasNegative = m_hasNegative || left.value_or(0) < 0 || right.value_or(0) < 0;
            left = combine(op, left, right);
            m_hasNegative = m_hasNegative || left.value_or(0) < 0;
        }
        return left;
    }

    Number unary()
    {
        const QScopedValueRollback depth(m_depth, m_depth + 1);
        if (m_isBroken = m_isBroken || m_depth > deepestNesting || m_next >= m_tokens.size(); m_isBroken)
            return std::nullopt;
        const QByteArray token = m_tokens[m_next++];
        if (token == "-" || token == "+")
            return combine(token, 0, unary());
        if (token == "!")
            return combine("==", 0, unary());
        if (token == "~") {
            // Only a mask needs it, and then its width is that of the literal.
            const bool isWide = m_tokens.value(m_next).toLower().contains('l');
            return combine("^", isWide ? -1 : qint64{0xFFFFFFFF}, unary());
        }
        if (token == "sizeof" && take("("))
            return combine("/", dtypeBits(takeType(")")), 8);
        if (token == "(" || (token == "static_cast" && take("<"))) {
            if (const QString type = takeType(token == "(" ? ")" : ">"); !type.isEmpty())
                return converted(unary(), type);
            const Number inner = choice();
            expect(")");
            return inner;
        }
        return take("(") ? call(token) : leaf(token);
    }

    Number call(const QByteArray& name)
    {
        std::vector<Number> arguments{choice()};
        while (!m_isBroken && take(","))
            arguments.push_back(choice());
        expect(")");
        const QByteArray plain = name.mid(name.lastIndexOf(':') + 1);
        if (arguments.size() == 2 && arguments[0] && arguments[1] && (plain == "min" || plain == "max"))
            return plain == "min" ? std::min(arguments[0], arguments[1]) : std::max(arguments[0], arguments[1]);
        return arguments.size() == 1 ? converted(arguments[0], dtypeOf(name)) : std::nullopt;
    }

    Number leaf(QByteArray token)
    {
        if (token == "true" || token == "false")
            return token == "true";
        if (token[0] < '0' || token[0] > '9')
            return m_lookUp(token);
        token = token.toLower().replace("'", "");
        m_hasUnsigned = m_hasUnsigned || token.contains('u');
        while (token.endsWith('u') || token.endsWith('l'))
            token.chop(1);
        bool isInteger = false;
        const quint64 value = token.toULongLong(&isInteger, 0);
        return isInteger ? Number(static_cast<qint64>(value)) : std::nullopt;
    }

    const NameLookUp& m_lookUp;
    QByteArrayList m_tokens;
    qsizetype m_next = 0;
    int m_depth = 0;
    bool m_isBroken = false;
    bool m_hasUnsigned = false;
    bool m_hasNegative = false;
};

} // namespace

std::optional<qint64> fold(const QByteArray& expression, const NameLookUp& lookUp)
{
    return Folder(expression, lookUp).run();
}

QString dtypeOf(const QByteArray& type)
{
    static const QJsonObject types = readDataFile("cpp_types");
    static const QRegularExpression noise(R"(\b(?:const|constexpr|volatile|static|extern|inline|register)\b|std::)");
    static const QRegularExpression vector(R"(^(.*[a-z])([24])$)");
    const QString name = QString::fromUtf8(type).remove(noise).simplified();
    const auto lanes = vector.match(name);
    return types.contains(name) || !types.contains(lanes.captured(1))
               ? types[name].toString()
               : types[lanes.captured(1)].toString() + 'x' + lanes.captured(2);
}

QByteArrayList splitArguments(const QByteArray& text)
{
    QByteArrayList parts{{}};
    int depth = 0;
    for (const char c : text) {
        depth += c == '(' || c == '[' || c == '{' ? 1 : c == ')' || c == ']' || c == '}' ? -1 : 0;
        if (c == ',' && depth == 0)
            parts.append(QByteArray());
        else
            parts.back() += c;
    }
    for (QByteArray& part : parts)
        part = part.simplified();
    return parts;
}

} // namespace tilescope::cuda
