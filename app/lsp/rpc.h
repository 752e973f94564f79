#pragma once

#include "app/protocol/message_stream.h"

#include <deque>
#include <functional>

namespace tilescope::lsp {

/// A handler throws it to refuse a message.
struct RpcError {
    enum Code {
        Parse = -32700,
        InvalidRequest = -32600,
        NoSuchMethod = -32601,
        InvalidParams = -32602,
        NotInitialized = -32002,
        Cancelled = -32800,
        Failed = -32803,
    };

    Code code;
    QString message;
};

/// JSON-RPC over standard input and output: who is owed an answer, and who owes us one.
class Rpc : public QObject {
    Q_OBJECT

public:
    /// `id` is undefined for a notification. A request stays open until `respond`, `fail` or its cancellation.
    using Handler = std::function<void(const QString& method, const QJsonObject& params, const QJsonValue& id)>;
    /// Gets undefined if the client answers with an error.
    using Reply = std::function<void(const QJsonValue& result)>;

    /// While `isReady` says no, a request waits, and all that came after it, until `proceed` or its cancellation.
    Rpc(Handler handler, std::function<bool()> isReady);

    void proceed();
    bool isOpen(const QJsonValue& id) const { return m_open.contains(id); }
    /// These three do nothing if the request is no longer open.
    void respond(const QJsonValue& id, const QJsonValue& result);
    void respondWithText(const QJsonValue& id, const QByteArray& json);
    void fail(const QJsonValue& id, const RpcError& error);

    static void notify(const QString& method, const QJsonObject& params);
    void request(const QString& method, const QJsonValue& params, const Reply& reply = {});

signals:
    /// Nothing more is waiting to be handled.
    void idle();
    void closed();

private:
    void accept(const QJsonObject& message);
    void handle(const QJsonObject& message);

    MessageStream m_stream;
    Handler m_handler;
    std::function<bool()> m_isReady;
    std::deque<QJsonObject> m_queue;
    QList<QJsonValue> m_open;
    QHash<int, Reply> m_replies;
    int m_lastId = 0;
    bool m_isClosed = false;
};

/// In the protocol's order.
enum class MessageType { Error = 1, Warning, Info };

void showMessage(MessageType type, const QString& text);
/// Some editors turn `[text](command:...)` in a message into a link, and our messages quote the user's files.
QString withoutLinks(QString text);

} // namespace tilescope::lsp
