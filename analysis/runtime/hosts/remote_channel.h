#pragma once

#include "analysis/runtime/hosts/own_streams.h"
#include "analysis/runtime/hosts/remote_host.h"

#include <QBuffer>

namespace tilescope {

/// A process at the far end of a link. probe/host/children.py has it there.
class RemoteChannel : public Channel {
public:
    RemoteChannel(RemoteHost& host, Process& process, const ProcessSpec& spec);
    Q_DISABLE_COPY_MOVE(RemoteChannel)
    ~RemoteChannel() override;

    qint64 id() const override { return m_pid; }
    void write(const QByteArray& bytes) override { tell("write", {}, bytes); }
    void closeInput() override;
    QIODevice& output() override { return m_output; }
    QByteArray takeErrors() override { return std::exchange(m_errors, {}); }
    void signal(int number, bool isForGroup) override;

    /// It may be destroyed meanwhile.
    void receive(const QJsonObject& message, const QByteArray& data);
    /// The link has ended.
    void lose(const QString& reason);
    bool isInUse() const { return !m_hasEnded && !m_spec.remote.isResident; }

private:
    void tell(const char* type, QJsonObject fields, const QByteArray& data = {});
    void addToReport(const QString& name, const QByteArray& data);
    void finish(const Exit& exit);

    QPointer<RemoteHost> m_host; ///< Null once the link has ended.
    Process& m_process;
    ProcessSpec m_spec;
    int m_number = 0;
    qint64 m_pid = 0;
    bool m_hasEnded = false;
    QBuffer m_output;
    QByteArray m_errors;
    std::unique_ptr<OwnStreams> m_ours;
};

} // namespace tilescope
