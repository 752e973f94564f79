#include "debugger/launch/sweep_verdict.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/data_file.h"
#include "analysis/base/format.h"
#include "analysis/profile/timing.h"

#include <QCoreApplication>
#include <QJsonArray>

namespace tilescope {
namespace {

class VerdictText {
    Q_DECLARE_TR_FUNCTIONS(SweepRuns)
};

struct Outputs {
    QStringList differing;
    QStringList regrouped; ///< These differ too, but have the same sum.
    bool areAllCompared = true;
    bool change = false;
};

Outputs outputsIn(const QJsonObject& tried)
{
    Outputs outputs;
    for (const QJsonValue output : tried["outputs"].toArray()) {
        if (const qint64 count = output["count"].toInteger(); count > 0)
            (output["same_sum"].toBool() ? outputs.regrouped : outputs.differing)
                .append(VerdictText::tr("%1 in %2").arg(output["name"].toString(), formatElements(count)));
        outputs.areAllCompared = outputs.areAllCompared && !output["count"].isNull();
        outputs.change = outputs.change || output["changes"].toBool();
    }
    return outputs;
}

/// A mistake that takes no comparison to see.
QString faultIn(const SweepTrial& trial, const RunReport& report)
{
    const QJsonObject& tried = trial.tried;
    if (QString error = firstErrorIn(report); !error.isEmpty())
        return error;
    if (tried["faulted"].toBool() || std::ranges::any_of(trial.measured.launches, &gpu::Launch::isFaulted))
        return VerdictText::tr("The GPU has faulted. %1").arg(tried["error"].toString());
    if (tried["status"].toInt() != 0 && !report.isIncomplete)
        return VerdictText::tr("The program has failed with status %1").arg(tried["status"].toInt());
    return {};
}

std::optional<qint64> worstConflictIn(const simulation::Log& log)
{
    std::optional<qint64> worst;
    for (const simulation::Launch& launch : log.launches) {
        if (const auto [needed, ideal] = launch.counts ? launch.counts->total().worstShared : LineCost::Request();
            ideal > 0)
            worst = std::max<qint64>(worst.value_or(1), ceilDiv(needed, ideal));
    }
    return worst;
}

} // namespace

QString firstErrorIn(const RunReport& report)
{
    const auto found = std::ranges::find(report.problems, Severity::Error, &RunProblem::severity);
    return found == report.problems.end() ? QString() : found->code + ": " + found->message;
}

SweepVerdict judgeTrial(const SweepTrial& trial, const RunReport& report, bool isOnGpu)
{
    using enum SweepRow::Result;
    const QJsonObject& tried = trial.tried;
    const bool isProgram = tried.contains("status");
    const Outputs outputs = outputsIn(tried);
    const QString fault = faultIn(trial, report);
    SweepVerdict verdict{.isCompared = fault.isEmpty() && !isProgram,
                         .conflictDegree = worstConflictIn(trial.simulated)};
    const auto conclude = [&verdict](SweepRow::Result result, const QString& reason) {
        verdict.result = result;
        verdict.reason = reason;
        return verdict;
    };

    const QString mistake = !fault.isEmpty() || outputs.differing.isEmpty()
                                ? fault
                                : VerdictText::tr("Its outputs differ from those of the script's own launch: %1")
                                      .arg(outputs.differing.join(", "));
    if (fault.isEmpty() && tried["wavers"].toBool())
        return conclude(Unknown, VerdictText::tr("The script's own launch gives other outputs each time"));
    verdict.failsAsCalled = !mistake.isEmpty();
    if (!mistake.isEmpty() && tried["keeps_grid"].toBool())
        return conclude(
            Unknown, VerdictText::tr("The script's grid does not follow its values. With that grid: %1").arg(mistake));
    if (const QStringList kept = toStringList(tried["keeps"]); !mistake.isEmpty() && !kept.isEmpty())
        return conclude(Unknown, VerdictText::tr("The script works out %1 from the values that it had. With that: %2")
                                     .arg(kept.join(", "), mistake));
    if (!mistake.isEmpty())
        return conclude(Wrong, mistake);
    if (tried.contains("error") || report.isIncomplete)
        return conclude(Unknown,
                        tried["error"].toString(report.problems.empty() ? QString() : report.problems.front().message));

    for (const gpu::Launch& launch : trial.measured.launches) {
        if (const std::optional<Timing> timing = timingOf(launch.rounds)) {
            verdict.seconds = verdict.seconds.value_or(0) + timing->median;
            verdict.gpu = trial.measured.name;
        }
    }
    if (!outputs.regrouped.isEmpty())
        return conclude(Unknown, VerdictText::tr("Its outputs differ but have the same sum, as partial sums do: %1")
                                     .arg(outputs.regrouped.join(", ")));
    if (!outputs.areAllCompared)
        return conclude(Unknown, VerdictText::tr("Its outputs have another form, or no known type"));
    if (!outputs.change && !isProgram)
        return conclude(Unknown, VerdictText::tr("The launch changes none of its tensors"));
    return conclude(Right, isOnGpu && !verdict.seconds ? VerdictText::tr("It could not be timed") : QString());
}

} // namespace tilescope
