#include "app/lsp/positions.h"

#include "app/lsp/rpc.h"

namespace tilescope::lsp {
namespace {

bool isContinuation(char byte)
{
    return (byte & 0xC0) == 0x80;
}

} // namespace

Positions::Positions(const QByteArray& utf8, Unit unit)
    : m_text(utf8), m_unit(unit), m_skipped(utf8.startsWith("\xEF\xBB\xBF") ? 3 : 0)
{
}

void Positions::change(const QJsonValue& change)
{
    if (!change["text"].isString())
        throw RpcError{RpcError::InvalidParams, Rpc::tr("A change needs a text")};
    const QJsonValue range = change["range"];
    const bool isWhole = range.isUndefined() || range.isNull();
    const auto [begin, end] =
        std::minmax({isWhole ? 0 : rawOffsetOf(range["start"]), isWhole ? m_text.size() : rawOffsetOf(range["end"])});
    *this = {QByteArray(m_text.bytes()).replace(begin, end - begin, change["text"].toString().toUtf8()), m_unit};
}

int Positions::unitsOf(char byte) const
{
    if (m_unit == Unit::Utf8)
        return 1;
    return isContinuation(byte) ? 0 : m_unit == Unit::Utf16 && (byte & 0xF8) == 0xF0 ? 2 : 1;
}

int Positions::rawOffsetOf(const QJsonValue& position) const
{
    const double line = position["line"].toDouble(-1);
    double left = position["character"].toDouble(-1);
    if (line < 0 || left < 0)
        throw RpcError{RpcError::InvalidParams, Rpc::tr("A position needs a line and a character, neither negative")};
    if (line >= m_text.lineCount())
        return m_text.size();
    const Range range = m_text.lineRange(static_cast<int>(line) + 1);
    const char* bytes = m_text.bytes().constData();
    int offset = range.begin;
    while (offset < range.end && (left -= unitsOf(bytes[offset])) >= 0)
        ++offset;
    while (offset > range.begin && isContinuation(bytes[offset]))
        --offset;
    return offset;
}

int Positions::offsetOf(const QJsonValue& position) const
{
    return std::max(rawOffsetOf(position) - m_skipped, 0);
}

Range Positions::rangeOf(const QJsonValue& range) const
{
    const auto [begin, end] = std::minmax({offsetOf(range["start"]), offsetOf(range["end"])});
    return {begin, end};
}

Positions::Place Positions::placeOf(int offset) const
{
    const int line = m_text.lineAt(offset + m_skipped);
    const Range range = m_text.lineRange(line);
    const char* bytes = m_text.bytes().constData();
    int end = std::clamp(offset + m_skipped, range.begin, range.end);
    while (end < range.end && isContinuation(bytes[end]))
        ++end;
    int character = 0;
    for (int at = range.begin; at < end; ++at)
        character += unitsOf(bytes[at]);
    return {line - 1, character};
}

QJsonObject Positions::toJson(int offset) const
{
    const Place place = placeOf(offset);
    return {{"line", place.line}, {"character", place.character}};
}

QJsonObject Positions::toJson(Range range) const
{
    return {{"start", toJson(range.begin)}, {"end", toJson(std::max(range.begin, range.end))}};
}

} // namespace tilescope::lsp
