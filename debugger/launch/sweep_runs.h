#pragma once

#include "debugger/launch/run.h"
#include "debugger/launch/sweep_journal.h"

namespace tilescope {

/// Launches the viable variants of a sweep that has been compiled, inside the script or the test that calls the kernel.
/// It fills in whether each is right, and on a GPU its time.
class SweepRuns : public QObject {
    Q_OBJECT

public:
    struct Machine {
        SweepMachine host;
        std::optional<Target> gpu; ///< Without one, it simulates.
        int workers = 1;
    };

    /// It starts from the event loop, and ends with this object. A variant is given up after `patience` of silence.
    SweepRuns(Sweep& sweep, const std::vector<Machine>& machines, std::chrono::seconds patience);

    bool isRunning() const { return m_isRunning; }
    void stop();

signals:
    void noticed(const QString& text);
    void finished();

private:
    /// One machine's run of the script, for a share of the variants.
    struct Worker {
        Machine machine;
        std::unique_ptr<Run> run{};
        QString target{};
        qsizetype share = 0; ///< How many variants it began with.
        QList<int> left{};
        QList<int> compared{};
        int current = -1;
        bool vouches = false; ///< Its script goes on to its end, and so checks the launch that all are compared with.
        bool hasSwept = false;
        bool isRepeatingOwn = false;
        bool isLost = false;
        QDateTime began{};
        QJsonObject manifest{}; ///< What its script has read.
        SweepTrial trial{};
        QString output{};    ///< Its end.
        QString otherCall{}; ///< How a launch that was passed over differs.
        QTimer silence{};
    };

    void resume();
    void fill();
    QList<int> takeShare(const Worker& worker);
    void start(Worker& worker);
    void read(Worker& worker, const QByteArray& event);
    RunReport reportOfTrial(const Worker& worker);
    void judge(Worker& worker);
    void end(Worker& worker, int status);
    void settle(int row, const SweepVerdict& verdict);
    void giveUp(int row, const QString& reason);
    void finish();

    Sweep& m_sweep;
    SweepJournal m_journal;
    std::list<Worker> m_workers;
    QList<int> m_waiting;
    QSet<QString> m_vouchedTargets;
    QList<int> m_compared; ///< Their results rest on the script's own launch.
    bool m_isVouchedFor = false;
    QString m_doubt; ///< Why that is not known to be right.
    std::map<QString, Snapshot> m_files;
    bool m_isRunning = true;
};

} // namespace tilescope
