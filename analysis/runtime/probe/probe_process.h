#pragma once

#include "analysis/model/messages.h"
#include "analysis/runtime/hosts/host.h"

#include <QTemporaryDir>

namespace tilescope {

/// The sources of probe/, which are compiled into the program, as the JSON that its bootstrap reads.
const QByteArray& probeSources();

/// Search paths lose their empty entries, which mean the working folder and are there by accident. Other relative ones
/// stay only if that folder is trusted.
QProcessEnvironment probeEnvironment(bool trustsWorkingFolder);

/// One interpreter that runs the probe's fork server.
class ProbeProcess : public QObject {
    Q_OBJECT

public:
    ProbeProcess(Host& host, const QString& python, const QProcessEnvironment& environment, QObject* parent);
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
    void readEvents();
    void reportDeath(const Exit& exit);
    void end();

    Host& m_host;
    QString m_python;
    QTemporaryDir m_scratch; ///< For the files of all its workers.
    std::unique_ptr<Process> m_process;
    QByteArray m_errorTail;
    bool m_hasAnswered = false;
    QHash<qint64, qint64> m_workers; ///< Their process groups, by request.
};

} // namespace tilescope
