#include "app/protocol/message_stream.h"

#include <QJsonDocument>
#include <QSocketNotifier>

#include <unistd.h>

namespace tilescope {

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
        m_buffer.append({buffer.data(), count});
        while (const auto message = m_buffer.take()) {
            if (message->error.isEmpty())
                emit received(message->object);
            else
                emit rejected(message->error, message->isJson);
        }
        emit drained();
    });
}

void MessageStream::send(const QJsonObject& message)
{
    sendText(QJsonDocument(message).toJson(QJsonDocument::Compact));
}

void MessageStream::sendText(const QByteArray& json)
{
    const QByteArray bytes = framed(json);
    std::fwrite(bytes.constData(), 1, static_cast<size_t>(bytes.size()), stdout);
    std::fflush(stdout);
}

} // namespace tilescope
