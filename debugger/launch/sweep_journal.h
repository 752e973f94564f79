#pragma once

#include "analysis/runtime/jobs/sweep.h"
#include "debugger/launch/sweep_verdict.h"

#include <QDateTime>

namespace tilescope {

/// Holds a sweep's verdicts in the cache until all are known, so that one which is interrupted goes on from there.
class SweepJournal {
public:
    explicit SweepJournal(const Sweep& sweep) : m_sweep(sweep) {}

    /// Of the files that a run has read, and those of the compiles. Empty if one has changed since it `began`.
    QJsonObject manifestOf(const QStringList& files, const QDateTime& began) const;

    std::optional<SweepVerdict> find(int row);
    void store(int row, const SweepVerdict& verdict, const QJsonObject& manifest);
    void forget();

private:
    QByteArray keyOf(int row);

    const Sweep& m_sweep;
    QByteArrayList m_keys;
    QHash<QString, probe::Texts> m_references; ///< By target.
    Stamps m_stamps;
};

} // namespace tilescope
