#include "analysis/syntax/cpp_file.h"

#include <QHash>

namespace tilescope {
namespace {

/// Past the string or character that opens at `at`, or the end of its line if it is never closed.
size_t literalEnd(std::string_view text, size_t at)
{
    if (const size_t open = text.find('(', at); at > 0 && text.substr(at - 1, 2) == "R\"" && open - at <= 17) {
        const std::string closer = ')' + std::string(text.substr(at + 1, open - at - 1)) + '"';
        return std::min(text.find(closer, open), text.size() - closer.size()) + closer.size();
    }
    size_t end = at + 1;
    while (end < text.size() && text[end] != text[at] && text[end] != '\n')
        end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
}

} // namespace

void blank(QByteArray& text, Range range)
{
    for (int at = range.begin; at < range.end; ++at)
        text[at] = text[at] == '\n' ? '\n' : ' ';
}

CppFile::CppFile(QByteArray utf8, QString suffix)
    : SourceFile(std::move(utf8)), m_suffix(std::move(suffix)), m_code(m_text.bytes())
{
    for (qsizetype at = m_code.indexOf('\r'); at >= 0; at = m_code.indexOf('\r', at + 1))
        m_code[at] = m_code.constData()[at + 1] == '\n' ? ' ' : '\n';
    QByteArray withStrings = m_code;
    const QByteArray whole = m_code;
    const std::string_view text = toView(whole);
    for (size_t at = 0; at < text.size();) {
        size_t end = at + 1;
        const auto range = [&](int inset) {
            return Range{static_cast<int>(at) + inset, static_cast<int>(end) - inset};
        };
        if (const std::string_view two = text.substr(at, 2); two == "//" || two == "/*") {
            end = two == "//" ? std::min(text.find('\n', at), text.size())
                              : std::min(text.find("*/", at + 2), text.size() - 2) + 2;
            m_scan.comments.push_back(
                {range(0).begin, std::min(range(0).end, m_text.lineRange(m_text.lineAt(range(0).end)).end)});
            blank(m_code, range(0));
            blank(withStrings, range(0));
        } else if (text[at] == '"' || text[at] == '\'') {
            end = std::min(literalEnd(text, at), text.size());
            if (text[at] == '"')
                blank(m_code, range(1));
        } else if (text[at] >= '0' && text[at] <= '9') {
            while (end < text.size() && (isWordByte(text[end]) || text[end] == '\'')) // 1'000
                ++end;
        } else if (isWordByte(text[at])) {
            end = at + firstWord(text.substr(at)).size();
        }
        at = end;
    }

    for (int line = 1; line <= m_text.lineCount(); ++line) {
        const Range physical = m_text.lineRange(line);
        const QByteArrayView code = QByteArrayView(withStrings).first(physical.end).sliced(physical.begin).trimmed();
        if (code.isEmpty())
            continue;
        LogicalLine& statement = m_scan.lines.emplace_back();
        statement.range.begin = static_cast<int>(code.data() - withStrings.constData());
        statement.range.end = statement.range.begin + static_cast<int>(code.size());
        statement.hash = std::hash<std::string_view>()({code.data(), static_cast<size_t>(code.size())});
    }
}

} // namespace tilescope
