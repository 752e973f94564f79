#pragma once

#include "analysis/ide/run_report.h"

#include <QObject>

namespace tilescope {

/// A report that Nsight Compute has made elsewhere.
struct CounterReport {
    std::vector<std::shared_ptr<const CounterTable>> tables{};
    QString gpu{}; ///< Both are empty if the report does not tell.
    QString arch{};
    QString error{};
};

/// Reads an `.ncu-rep` through the ncu that a run of `script` would take on this machine, or the CSV of its source
/// page. `then` comes later, unless `owner` goes first.
void readCounterReport(const QString& path, const Options& options, const QString& script, QObject* owner,
                       const std::function<void(const CounterReport&)>& then);

/// The report's launches whose code is that of a kernel in these documents, as it is compiled now. With none of them,
/// it has a refusal.
RunReport importCounters(const CounterReport& report, const std::vector<SnapshotPtr>& documents);

} // namespace tilescope
