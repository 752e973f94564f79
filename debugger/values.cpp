#include "debugger/values.h"

#include "analysis/base/dtype.h"

#include <QRegularExpression>
#include <QtEndian>

#include <bit>
#include <cmath>

namespace tilescope {
namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

struct SmallFloat {
    enum class Specials { Ieee, OneNan, NegativeZeroIsNan, None };

    int exponent;
    int mantissa;
    int bias;
    Specials specials;

    double decode(quint64 bits) const
    {
        const auto fraction = static_cast<int>(bits & ((1U << mantissa) - 1));
        const auto power = static_cast<int>((bits >> mantissa) & ((1U << exponent) - 1));
        const double sign = ((bits >> (exponent + mantissa)) & 1) != 0 ? -1 : 1;
        const bool isTop = power == (1 << exponent) - 1;
        if (specials == Specials::Ieee && isTop)
            return fraction == 0 ? sign * std::numeric_limits<double>::infinity() : notANumber;
        if ((specials == Specials::OneNan && isTop && fraction == (1 << mantissa) - 1)
            || (specials == Specials::NegativeZeroIsNan && sign < 0 && power == 0 && fraction == 0))
            return notANumber;
        return sign * std::ldexp(fraction + (power == 0 ? 0 : 1 << mantissa), std::max(power, 1) - bias - mantissa);
    }
};

const QHash<QString, SmallFloat>& smallFloats()
{
    using enum SmallFloat::Specials;
    static const QHash<QString, SmallFloat> formats{{"float16", {5, 10, 15, Ieee}},
                                                    {"bfloat16", {8, 7, 127, Ieee}},
                                                    {"float8_e5m2", {5, 2, 15, Ieee}},
                                                    {"float8_e4m3", {4, 3, 7, OneNan}},
                                                    {"float8_e4m3fn", {4, 3, 7, OneNan}},
                                                    {"float8_e4m3fnuz", {4, 3, 8, NegativeZeroIsNan}},
                                                    {"float8_e5m2fnuz", {5, 2, 16, NegativeZeroIsNan}},
                                                    {"float4_e2m1fn", {2, 1, 1, None}}};
    return formats;
}

/// The dtype of a C++ type that is a struct around raw bits; else empty.
QString wrappedDtype(const QString& type)
{
    static const std::vector<std::pair<QRegularExpression, QString>> spellings{
        {QRegularExpression(R"(bfloat16(_t)?\b)"), "bfloat16"},
        {QRegularExpression(R"(\b(half_t|__half|half)\b)"), "float16"},
        {QRegularExpression(R"((e4m3(_t)?|fp8_e4_t)\b)"), "float8_e4m3fn"},
        {QRegularExpression(R"((e5m2(_t)?|fp8_e5_t)\b)"), "float8_e5m2"}};
    const auto found =
        std::ranges::find_if(spellings, [&type](const auto& spelling) { return type.contains(spelling.first); });
    return found == spellings.end() ? QString() : found->second;
}

/// What stands between the commas of `{...}`.
QStringList partsOf(const QString& braced)
{
    QStringList parts;
    int depth = 0;
    QChar quote;
    qsizetype start = 1;
    for (qsizetype i = 1; i < braced.size(); ++i) {
        const QChar c = braced[i];
        if (!quote.isNull()) {
            i += c == '\\' ? 1 : 0;
            quote = c == quote ? QChar() : quote;
        } else if (c == '"' || c == '\'') {
            quote = c;
        } else if (depth == 0 && (c == ',' || i + 1 == braced.size())) {
            parts.append(braced.mid(start, i - start).trimmed());
            start = i + 1;
        } else {
            depth += c == '{' || c == '<' || c == '(' ? 1 : c == '}' || c == '>' || c == ')' ? -1 : 0;
        }
    }
    return parts;
}

Variable readPart(const QString& name, const QString& printed, const QString& dtype, int depth)
{
    constexpr int deepestPart = 12;
    constexpr int longestSummary = 200;
    static const QRegularExpression storage(
        R"(^\{(?:<[^{]*> = \{)*(?:storage|__x|data) = (-?\d+)(?: '.*')?(?:\}, <No data fields>)*\}$)");
    static const QRegularExpression member(R"(^(\w+|<.*?>) = )");
    if (const auto match = storage.match(dtype.isEmpty() ? QString() : printed); match.hasMatch())
        return {name, formatNumber(*decodeNumber(static_cast<quint64>(match.captured(1).toLongLong()), dtype), dtype)};
    Variable variable{name, printed};
    if (!printed.startsWith('{') || !printed.endsWith('}') || depth > deepestPart)
        return variable;

    QString summary;
    for (const QString& part : partsOf(printed)) {
        const auto match = member.match(part);
        const QString key =
            match.hasMatch() ? match.captured(1) : '[' + QString::number(variable.children.size()) + ']';
        const Variable& child =
            variable.children.emplace_back(readPart(key, part.mid(match.capturedLength()), dtype, depth + 1));
        if (summary.size() < longestSummary)
            summary += (summary.isEmpty() ? "" : ", ") + match.captured() + child.value;
    }
    variable.value = '{' + summary + (summary.size() < longestSummary ? "}" : ", ...}");
    return variable;
}

} // namespace

std::optional<double> decodeNumber(quint64 bits, const QString& dtype)
{
    if (const auto format = smallFloats().constFind(dtype); format != smallFloats().cend())
        return format->decode(bits);
    if (dtype == "float32" || dtype == "tfloat32")
        return std::bit_cast<float>(static_cast<quint32>(bits));
    if (dtype == "float64")
        return std::bit_cast<double>(bits);
    if (dtype == "float8_e8m0fnu")
        return (bits & 0xff) == 0xff ? notANumber : std::ldexp(1, static_cast<int>(bits & 0xff) - 127);
    const int spare = 64 - dtypeBits(dtype).value_or(0);
    if (spare < 0 || spare == 64 || dtype.contains('x') || dtype.contains("float"))
        return std::nullopt;
    return dtype.startsWith("int") ? static_cast<double>(static_cast<qint64>(bits << spare) >> spare)
                                   : static_cast<double>(bits << spare >> spare);
}

QString formatNumber(double value, const QString& dtype)
{
    const int bits = dtypeBits(dtype).value_or(64);
    return QString::number(value, 'g', !dtype.contains("float") ? 19 : bits <= 16 ? 5 : bits <= 32 ? 9 : 17);
}

Variable readVariable(const QString& name, const QString& type, const QString& printed)
{
    Variable variable = readPart(name, printed, wrappedDtype(type), 0);
    variable.type = type;
    return variable;
}

QByteArray readWords(const QString& printed)
{
    if (!printed.startsWith('{') || !printed.endsWith('}'))
        return {};
    QByteArray bytes;
    for (const QStringView word : QStringView(printed).mid(1).chopped(1).split(',')) {
        bool isNumber = false;
        const quint32 value = qToLittleEndian(word.trimmed().toUInt(&isNumber, 0));
        if (!isNumber)
            return {};
        bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
    }
    return bytes;
}

} // namespace tilescope
