#pragma once

#include <QByteArray>
#include <QString>

#include <string_view>
#include <vector>

namespace tilescope {

/// Half-open, in bytes of the document's UTF-8.
struct Range {
    int begin = 0;
    int end = 0;

    bool contains(int offset) const { return begin <= offset && offset < end; }
    bool touches(int offset) const { return begin <= offset && offset <= end; }
    auto operator<=>(const Range&) const = default;
};

/// 1-based; the column counts characters.
struct Position {
    int line = 1;
    int column = 1;
};

/// A document's UTF-8 with an index of its lines. A line ends with LF, CRLF or a lone CR.
class SourceText {
public:
    explicit SourceText(QByteArray utf8 = {});

    const QByteArray& bytes() const { return m_bytes; }
    int size() const { return static_cast<int>(m_bytes.size()); }
    int lineCount() const { return static_cast<int>(m_lineStarts.size()); }

    int lineAt(int offset) const;
    Position positionAt(int offset) const;
    /// Without the line end. A line outside the text is clamped to it.
    Range lineRange(int line) const;
    /// The line without its indentation and trailing spaces.
    Range trimmedLine(int line) const;
    QString text(Range range) const;

private:
    QByteArray m_bytes;
    std::vector<int> m_lineStarts;
};

inline QString toString(std::string_view utf8)
{
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}

inline std::string_view toView(const QByteArray& bytes)
{
    return {bytes.constData(), static_cast<size_t>(bytes.size())};
}

inline bool isWordByte(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || (c & 0x80) != 0;
}

} // namespace tilescope
