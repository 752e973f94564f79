#pragma once

#include "debugger/framing.h"

#include <QProcess>

#include <functional>

namespace tilescope {

/// debugpy's adapter, which waits on a port of the loopback interface for the script to connect.
class PythonDebugger : public QObject {
    Q_OBJECT

public:
    using Reply = std::function<void(const QJsonObject& body, const QString& error)>;

    /// `folder` must hold nothing that Python could import.
    PythonDebugger(const QString& python, const QString& folder, QObject* parent);
    ~PythonDebugger() override;

    /// Whether the script has connected.
    bool isReady() const { return m_isReady; }
    /// Nothing is answered while gdb has the script stopped.
    void request(const QString& command, const QJsonObject& arguments, const Reply& reply = {});

signals:
    void listening(int port);
    /// The script waits for its breakpoints, and then for `configurationDone`.
    void connected();
    void stopped(const QJsonObject& event);
    /// It has ended before the script could connect.
    void failed(const QString& reason);

private:
    void receive(const QJsonObject& message);

    QProcess m_process;
    MessageBuffer m_buffer;
    QHash<int, Reply> m_replies;
    int m_lastNumber = 0;
    bool m_isReady = false;
};

} // namespace tilescope
