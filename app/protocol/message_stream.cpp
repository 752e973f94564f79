#include "app/protocol/message_stream.h"

#include <QJsonDocument>
#include <QRegularExpression>
#include <QSocketNotifier>

#include <unistd.h>

namespace tilescope {
namespace {

constexpr qsizetype longestHeader = 4096;
constexpr qsizetype longestMessage = 64 << 20;

} // namespace

MessageStream::MessageStream(QObject* parent) : QObject(parent)
{
    auto* notifier = new QSocketNotifier(STDIN_FILENO, QSocketNotifier::Read, this);
    connect(notifier, &QSocketNotifier::activated, this, [this, notifier] {
        std::array<char, 1 << 16> buffer{};
        const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
        if (count < 0 && (errno == EINTR || errno == EAGAIN))
            return;
        if (count <= 0) {
            notifier->setEnabled(false);
            emit closed();
            return;
        }
        m_pending.append(buffer.data(), count);
        while (takeMessage()) {
        }
        emit drained();
    });
}

bool MessageStream::takeMessage()
{
    static const QRegularExpression field(R"(Content-Length: *(\d+))", QRegularExpression::CaseInsensitiveOption);
    const qsizetype end = m_pending.indexOf("\r\n\r\n");
    if (end < 0) {
        m_pending = m_pending.right(longestHeader);
        return false;
    }
    bool hasLength = false;
    const qsizetype length = field.match(QString::fromLatin1(m_pending.left(end))).captured(1).toLongLong(&hasLength);
    const qsizetype start = end + 4;
    if (!hasLength || length > longestMessage) {
        m_pending.remove(0, start);
        emit rejected(tr("A message needs a Content-Length of at most %1").arg(longestMessage), false);
        return true;
    }
    if (m_pending.size() < start + length)
        return false;
    const QJsonDocument document = QJsonDocument::fromJson(m_pending.mid(start, length));
    m_pending.remove(0, start + length);
    if (document.isObject())
        emit received(document.object());
    else
        emit rejected(tr("A message is not a JSON object"), document.isArray());
    return true;
}

void MessageStream::send(const QJsonObject& message)
{
    sendText(QJsonDocument(message).toJson(QJsonDocument::Compact));
}

void MessageStream::sendText(const QByteArray& json)
{
    const QByteArray framed = "Content-Length: " + QByteArray::number(json.size()) + "\r\n\r\n" + json;
    std::fwrite(framed.constData(), 1, static_cast<size_t>(framed.size()), stdout);
    std::fflush(stdout);
}

} // namespace tilescope
