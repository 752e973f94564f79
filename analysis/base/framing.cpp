#include "analysis/base/framing.h"

#include <QCoreApplication>
#include <QJsonDocument>
#include <QRegularExpression>

namespace tilescope {
namespace {

constexpr qsizetype longestHeader = 4096;
constexpr qsizetype longestMessage = 64 << 20;

} // namespace

QByteArray framed(const QByteArray& json)
{
    return "Content-Length: " + QByteArray::number(json.size()) + "\r\n\r\n" + json;
}

std::optional<MessageBuffer::Message> MessageBuffer::take()
{
    static const QRegularExpression field(R"(Content-Length: *(\d+))", QRegularExpression::CaseInsensitiveOption);
    const qsizetype end = m_pending.indexOf("\r\n\r\n");
    if (end < 0) {
        m_pending = m_pending.right(longestHeader);
        return std::nullopt;
    }
    bool hasLength = false;
    const qsizetype length = field.match(QString::fromLatin1(m_pending.left(end))).captured(1).toLongLong(&hasLength);
    const qsizetype start = end + 4;
    if (!hasLength || length > longestMessage) {
        m_pending.remove(0, start);
        return Message{{},
                       QCoreApplication::translate("Framing", "A message needs a Content-Length of at most %1")
                           .arg(longestMessage)};
    }
    if (m_pending.size() < start + length)
        return std::nullopt;
    const QJsonDocument document = QJsonDocument::fromJson(m_pending.mid(start, length));
    m_pending.remove(0, start + length);
    return document.isObject() ? Message{document.object()}
                               : Message{{},
                                         QCoreApplication::translate("Framing", "A message is not a JSON object"),
                                         document.isArray()};
}

} // namespace tilescope
