#include "analysis/base/source_text.h"

#include <algorithm>

namespace tilescope {

SourceText::SourceText(QByteArray utf8) : m_bytes(std::move(utf8)), m_lineStarts{0}
{
    const char* data = m_bytes.constData(); // always followed by a null byte
    for (int i = 0, end = size(); i < end; ++i) {
        if (data[i] == '\n' || (data[i] == '\r' && data[i + 1] != '\n'))
            m_lineStarts.push_back(i + 1);
    }
}

int SourceText::lineAt(int offset) const
{
    return static_cast<int>(std::ranges::upper_bound(m_lineStarts, std::max(offset, 0)) - m_lineStarts.begin());
}

Position SourceText::positionAt(int offset) const
{
    offset = std::clamp(offset, 0, size());
    const int line = lineAt(offset);
    const char* data = m_bytes.constData();
    const auto characters =
        std::count_if(data + m_lineStarts[line - 1], data + offset, [](char c) { return (c & 0xC0) != 0x80; });
    return {line, static_cast<int>(characters) + 1};
}

Range SourceText::lineRange(int line) const
{
    line = std::clamp(line, 1, lineCount());
    Range range{m_lineStarts[line - 1], line < lineCount() ? m_lineStarts[line] : size()};
    while (range.end > range.begin && (m_bytes[range.end - 1] == '\n' || m_bytes[range.end - 1] == '\r'))
        --range.end;
    return range;
}

Range SourceText::trimmedLine(int line) const
{
    Range range = lineRange(line);
    const auto isBlank = [this](int offset) { return m_bytes[offset] == ' ' || m_bytes[offset] == '\t'; };
    while (range.begin < range.end && isBlank(range.begin))
        ++range.begin;
    while (range.begin < range.end && isBlank(range.end - 1))
        --range.end;
    return range;
}

QString SourceText::text(Range range) const
{
    return QString::fromUtf8(m_bytes.mid(range.begin, range.end - range.begin));
}

} // namespace tilescope
