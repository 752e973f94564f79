#pragma once

#include "analysis/model/messages.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/hosts/probe_sources.h"
#include "analysis/runtime/hosts/remote_host.h"

#include <QTemporaryDir>

namespace tilescope {

/// Search paths lose their empty entries, which mean the working folder and are there by accident. Other relative ones
/// stay only if that folder is trusted.
QProcessEnvironment probeEnvironment(bool trustsWorkingFolder);

/// One interpreter that runs the probe's fork server. Its messages have the paths of this machine, wherever it runs.
class ProbeProcess : public QObject {
    Q_OBJECT

public:
    ProbeProcess(const Interpreter& interpreter, bool trustsWorkingFolder, QObject* parent);
    ~ProbeProcess() override { end(); }

    void send(const QJsonObject& message);
    void cancel(qint64 id);
    /// Ends it and its workers, and deletes this object afterwards. No signal follows.
    void retire();

signals:
    void received(const tilescope::probe::Event& event);
    /// All its unfinished requests end with that failure.
    void died(const tilescope::Failure& failure);

private:
    Host& host() const { return m_remote ? *m_remote : Host::local(); }
    void readEvents();
    void reportDeath(const Exit& exit);
    void end();

    RemoteHost* m_remote;
    QString m_python;
    std::optional<QTemporaryDir> m_scratch; ///< For the files of all its workers.
    std::unique_ptr<Process> m_process;
    QByteArray m_errorTail;
    bool m_hasAnswered = false;
    QHash<qint64, qint64> m_workers; ///< Their process groups, by request.
    QHash<qint64, QDateTime> m_copiedAt;
};

} // namespace tilescope
