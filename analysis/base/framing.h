#pragma once

#include <QJsonObject>

#include <optional>

namespace tilescope {

/// `json` behind its `Content-Length` header, as LSP and DAP frame a message.
QByteArray framed(const QByteArray& json);

/// Cuts a stream into such messages. One that cannot be read does not spoil those after it.
class MessageBuffer {
public:
    struct Message {
        QJsonObject object{};
        QString error{};     ///< If not empty, it could not be read.
        bool isJson = false; ///< With an error: it is JSON, but no object.
    };

    void append(QByteArrayView bytes) { m_pending.append(bytes); }
    /// Empty until a whole message has come.
    std::optional<Message> take();

private:
    QByteArray m_pending;
};

} // namespace tilescope
