#pragma once

#include "analysis/project/host_spec.h"
#include "analysis/runtime/hosts/host.h"

#include <QJsonObject>
#include <QTimer>

namespace tilescope {

/// One connection to a host: the user's command, with probe/host at its far end. It ends with this object.
class Link : public QObject {
    Q_OBJECT

public:
    explicit Link(HostSpec spec);
    ~Link() override { close(); }

    /// Any thread may encode.
    static QByteArray encode(const char* type, QJsonObject fields = {}, const QByteArray& data = {});
    void write(const QByteArray& encoded);
    void send(const char* type, const QJsonObject& fields = {}, const QByteArray& data = {})
    {
        write(encode(type, fields, data));
    }
    /// No signal follows.
    void close();
    /// The last line that the command itself has printed, such as that a job is queued.
    QString lastWords() const;

signals:
    /// The first is `hello`.
    void received(const QJsonObject& message, const QByteArray& data);
    void said();
    /// With the reason, and how to go on.
    void failed(const QString& message);

private:
    enum class Phase { Command, Shell, Up };

    void read();
    void greet(const QJsonObject& message);
    void hear(const QByteArray& words);
    void beat();
    void reportEnd(const Exit& exit);
    void fail(const QString& message);

    HostSpec m_spec;
    int m_patience;
    std::unique_ptr<Process> m_process;
    Phase m_phase = Phase::Command;
    QByteArray m_words;
    QTimer m_pulse;
    int m_silentBeats = 0;
};

} // namespace tilescope
