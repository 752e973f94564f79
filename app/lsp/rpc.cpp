#include "app/lsp/rpc.h"

#include <QJsonDocument>

namespace tilescope::lsp {
namespace {

void send(QJsonObject message)
{
    message["jsonrpc"] = "2.0";
    MessageStream::send(message);
}

void sendError(const QJsonValue& id, const RpcError& error)
{
    send({{"id", id}, {"error", QJsonObject{{"code", error.code}, {"message", error.message}}}});
}

} // namespace

Rpc::Rpc(Handler handler, std::function<bool()> isReady) : m_handler(std::move(handler)), m_isReady(std::move(isReady))
{
    connect(&m_stream, &MessageStream::received, this, &Rpc::accept);
    connect(&m_stream, &MessageStream::rejected, this, [](const QString& reason, bool isJson) {
        sendError(QJsonValue::Null, {isJson ? RpcError::InvalidRequest : RpcError::Parse, reason});
    });
    // Messages wait until all that have arrived are read, so that a cancellation can overtake its request.
    connect(&m_stream, &MessageStream::drained, this, &Rpc::proceed);
    connect(&m_stream, &MessageStream::closed, this, [this] {
        m_isClosed = true;
        proceed();
    });
}

void Rpc::proceed()
{
    while (!m_queue.empty()) {
        const QJsonObject message = m_queue.front();
        if (message.contains("method") && isOpen(message["id"]) && !m_isReady())
            return;
        m_queue.pop_front();
        handle(message);
    }
    emit idle();
    if (m_isClosed)
        emit closed();
}

void Rpc::accept(const QJsonObject& message)
{
    const QJsonValue id = message["id"];
    const bool hasId = id.isString() || id.isDouble();
    const bool isResponse = !message.contains("method") && (message.contains("result") || message.contains("error"));
    if (!isResponse && (!message["method"].isString() || (!hasId && !id.isUndefined()))) {
        sendError(hasId ? id : QJsonValue::Null,
                  {RpcError::InvalidRequest, tr("A message needs a method, and its id must be a number or a string")});
    } else if (message["method"] == "$/cancelRequest") {
        fail(message["params"]["id"], {RpcError::Cancelled, tr("The request was cancelled")});
    } else {
        if (hasId && !isResponse)
            m_open.append(id);
        m_queue.push_back(message);
    }
}

void Rpc::handle(const QJsonObject& message)
{
    const QJsonValue id = message["id"];
    const QString method = message["method"].toString();
    try {
        if (!message.contains("method")) {
            if (const Reply reply = m_replies.take(id.toInt()))
                reply(message["result"]);
        } else if (id.isUndefined() || isOpen(id)) {
            m_handler(method, message["params"].toObject(), id);
        }
    } catch (const RpcError& error) {
        if (!method.isEmpty() && !id.isUndefined())
            fail(id, error);
        else
            notify("window/logMessage",
                   {{"type", static_cast<int>(MessageType::Error)}, {"message", method + ": " + error.message}});
    }
}

void Rpc::respond(const QJsonValue& id, const QJsonValue& result)
{
    if (m_open.removeOne(id))
        send({{"id", id}, {"result", result}});
}

void Rpc::respondWithText(const QJsonValue& id, const QByteArray& json)
{
    const QByteArray head = QJsonDocument(QJsonObject{{"jsonrpc", "2.0"}, {"id", id}}).toJson(QJsonDocument::Compact);
    if (m_open.removeOne(id))
        MessageStream::sendText(head.chopped(1) + R"(,"result":)" + json + '}');
}

void Rpc::fail(const QJsonValue& id, const RpcError& error)
{
    if (m_open.removeOne(id))
        sendError(id, error);
}

void Rpc::notify(const QString& method, const QJsonObject& params)
{
    send({{"method", method}, {"params", params}});
}

void Rpc::request(const QString& method, const QJsonValue& params, const Reply& reply)
{
    m_replies.insert(++m_lastId, reply);
    QJsonObject message{{"id", m_lastId}, {"method", method}};
    if (params.isObject())
        message["params"] = params;
    send(message);
}

void showMessage(MessageType type, const QString& text)
{
    Rpc::notify("window/showMessage", {{"type", static_cast<int>(type)}, {"message", withoutLinks(text)}});
}

QString withoutLinks(QString text)
{
    return text.replace("](", "] (");
}

} // namespace tilescope::lsp
