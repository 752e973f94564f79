#pragma once

#include "analysis/base/framing.h"

#include <QObject>

namespace tilescope {

/// JSON messages behind `Content-Length` headers, over standard input and output.
class MessageStream : public QObject {
    Q_OBJECT

public:
    explicit MessageStream(QObject* parent = nullptr);

    static void send(const QJsonObject& message);
    static void sendText(const QByteArray& json);

signals:
    void received(const QJsonObject& message);
    /// A message could not be read. Those after it still can.
    void rejected(const QString& reason, bool isJson);
    /// All that has arrived so far has been handed on.
    void drained();
    void closed();

private:
    MessageBuffer m_buffer;
};

} // namespace tilescope
