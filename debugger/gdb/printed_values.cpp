#include "debugger/gdb/printed_values.h"

#include <QRegularExpression>
#include <QtEndian>

namespace tilescope {
namespace {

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
