#include "analysis/ide/measurements.h"

#include "analysis/base/format.h"
#include "analysis/profile/bound.h"
#include "analysis/profile/timing.h"

#include <QCoreApplication>
#include <QJsonArray>

#include <numeric>

namespace tilescope {
namespace {

class MeasuredText {
    Q_DECLARE_TR_FUNCTIONS(Measurements)
};

QString threeFigures(double value)
{
    return value >= 999.5
               ? formatCount(qRound64(value))
               : QString::number(value, 'f',
                                 std::clamp(2 - static_cast<int>(std::floor(std::log10(value * 1.0005))), 0, 4));
}

/// What a launch achieves each second, and the share of the GPU's peak that that is.
struct Rate {
    std::optional<double> achieved;
    std::optional<Bound> least;
    double seconds = 0;

    std::optional<double> share() const { return least ? std::optional(least->seconds / seconds) : std::nullopt; }
};

Rate bandwidthOf(const gpu::Launch& launch, const QString& gpuName, double seconds)
{
    if (!launch.work || !launch.work->bytes)
        return {};
    const qint64 bytes = *launch.work->bytes;
    return {static_cast<double>(bytes) / seconds, boundOf(gpuName, {}, bytes), seconds};
}

Rate arithmeticOf(const gpu::Launch& launch, const QString& gpuName, double seconds)
{
    if (!launch.work || !launch.work->flops)
        return {};
    const QMap<QString, qint64>& flops = *launch.work->flops;
    return {static_cast<double>(std::reduce(flops.begin(), flops.end())) / seconds, boundOf(gpuName, flops, 0),
            seconds};
}

QStringList describeRates(const gpu::Launch& launch, const QString& gpuName, double seconds)
{
    QStringList lines;
    const auto add = [&lines](const QString& text, const Rate& rate) {
        lines.append(rate.least
                         ? MeasuredText::tr("%1, %2 of the peak of %3.")
                               .arg(text, formatShare(rate.least->seconds / rate.seconds), describeRate(*rate.least))
                         : text + '.');
    };
    if (const Rate rate = arithmeticOf(launch, gpuName, seconds); rate.achieved > 0)
        add(MeasuredText::tr("Arithmetic: %1 TFLOP/s").arg(threeFigures(*rate.achieved / 1e12)), rate);
    if (const Rate rate = bandwidthOf(launch, gpuName, seconds); rate.achieved > 0) {
        add(MeasuredText::tr("Memory: %1 GB/s").arg(threeFigures(*rate.achieved / 1e9)), rate);
        if (const QStringList& whole = launch.work->wholeTensors; !whole.isEmpty())
            lines.last() += ' ' + MeasuredText::tr("That takes TMA to move all of %1.").arg(whole.join(", "));
    }
    return lines;
}

QStringList namesOf(const gpu::Launch& launch, bool ofOutputs)
{
    QStringList names;
    for (const gpu::ComparedTensor& tensor : launch.compared) {
        if (tensor.isOutput == ofOutputs && tensor.differing != 0)
            names.append(tensor.name);
    }
    return names;
}

QString describeAgreement(const gpu::Launch& launch)
{
    const Agreement agreement = agreementOf(launch.compared);
    if (agreement == Agreement::Differ)
        return describeDisagreement(launch) + '.';
    if (const QStringList inputs = namesOf(launch, false); agreement == Agreement::Unknown)
        return inputs.isEmpty() ? MeasuredText::tr("The outputs are not compared: they are not the same, and differ in "
                                                   "name or form, or have no known type (%1).")
                                      .arg(namesOf(launch, true).join(", "))
                                : MeasuredText::tr("The outputs are not compared: the two runs gave the launch other "
                                                   "values of %1. Seed whatever draws those.")
                                      .arg(inputs.join(", "));
    double largest = 0;
    for (const gpu::ComparedTensor& tensor : launch.compared)
        largest = std::max(largest, tensor.isOutput ? tensor.largestDifference : 0);
    return largest == 0
               ? MeasuredText::tr("The outputs are the same.")
               : MeasuredText::tr("The outputs agree. Their largest difference is %1.").arg(largest, 0, 'g', 3);
}

QStringList describeComparison(const gpu::Launch& launch)
{
    const std::optional<Speedup> speedup = speedupOf(launch.rounds, launch.baselineRounds);
    const std::optional<Timing> baseline = timingOf(launch.baselineRounds);
    if (!speedup || !baseline)
        return {};
    const QString times = QString::number(std::max(speedup->ratio, 1 / speedup->ratio), 'f', 3);
    const QString verdict = speedup->isWithinNoise() ? MeasuredText::tr("no difference")
                            : speedup->ratio > 1     ? MeasuredText::tr("%1 times as fast").arg(times)
                                                     : MeasuredText::tr("takes %1 times as long").arg(times);
    return {MeasuredText::tr("Against the baseline's %1: %2. The noise is %3.")
                .arg(formatSeconds(baseline->median), verdict, formatShare(speedup->noise)),
            describeAgreement(launch)};
}

QJsonValue orNull(std::optional<double> value)
{
    return value ? QJsonValue(*value) : QJsonValue();
}

QJsonValue comparisonJson(const gpu::Launch& launch)
{
    const std::optional<Speedup> speedup = speedupOf(launch.rounds, launch.baselineRounds);
    const std::optional<Timing> baseline = timingOf(launch.baselineRounds);
    if (!speedup || !baseline)
        return {};
    return QJsonObject{
        {"seconds", baseline->median},
        {"speedup", speedup->ratio},
        {"noise", speedup->noise},
        {"verdict", speedup->isWithinNoise() ? "no-difference"
                    : speedup->ratio > 1     ? "faster"
                                             : "slower"},
        {"outputs", std::array{"agree", "differ", "unknown"}.at(static_cast<size_t>(agreementOf(launch.compared)))}};
}

} // namespace

QString formatSeconds(double seconds)
{
    const int thousands = std::clamp(static_cast<int>(std::ceil(-std::log10(seconds * 1.0005) / 3)), 0, 3);
    return threeFigures(seconds * std::pow(1e3, thousands)) + ' ' + QStringList{"s", "ms", "µs", "ns"}[thousands];
}

QString formatShare(double share)
{
    return QString::number(100 * share, 'f', std::abs(share) < 0.0995 ? 1 : 0) + '%';
}

QString describeDisagreement(const gpu::Launch& launch)
{
    QStringList parts;
    for (const gpu::ComparedTensor& tensor : launch.compared) {
        if (tensor.isOutput && tensor.differing > 0)
            parts.append(MeasuredText::tr("%1 in %2").arg(tensor.name, formatElements(*tensor.differing)));
    }
    return agreementOf(launch.compared) == Agreement::Differ
               ? MeasuredText::tr("The outputs differ from the baseline's: %1").arg(parts.join(", "))
               : QString();
}

QStringList describeMeasured(const gpu::Launch& launch, const QString& gpuName)
{
    QStringList lines;
    if (const std::optional<Timing> timing = timingOf(launch.rounds)) {
        lines.append(MeasuredText::tr("Time: %1, the median of %2 runs. Eight in ten took from %3 to %4.")
                         .arg(formatSeconds(timing->median), formatCount(timing->repeats), formatSeconds(timing->low),
                              formatSeconds(timing->high)));
        lines += describeRates(launch, gpuName, timing->median) + describeComparison(launch);
    }
    const QMap<QString, QString> lacks{{"time", MeasuredText::tr("It could not be timed: %1.")},
                                       {"work", MeasuredText::tr("Its FLOPs and bytes could not be counted: %1.")},
                                       {"comparison", MeasuredText::tr("It could not be compared: %1.")},
                                       {"profile", MeasuredText::tr("It could not be profiled: %1.")},
                                       {"check", MeasuredText::tr("It was checked only in part: %1.")}};
    for (const auto& [part, reason] : launch.lacks.asKeyValueRange())
        lines.append(lacks.value(part, "%1").arg(reason));
    return lines;
}

QJsonObject measuredJson(const gpu::Launch* launch, const QString& gpuName)
{
    QJsonObject json{{"timing", {}}, {"baseline", {}}};
    const std::optional<Timing> timing = launch ? timingOf(launch->rounds) : std::nullopt;
    if (!timing)
        return json;
    const Rate bandwidth = bandwidthOf(*launch, gpuName, timing->median);
    const Rate arithmetic = arithmeticOf(*launch, gpuName, timing->median);
    json["timing"] = QJsonObject{{"runs", timing->repeats},
                                 {"low", timing->low},
                                 {"high", timing->high},
                                 {"bytes_per_second", orNull(bandwidth.achieved)},
                                 {"bandwidth_share", orNull(bandwidth.share())},
                                 {"flops_per_second", orNull(arithmetic.achieved)},
                                 {"flops_share", orNull(arithmetic.share())}};
    json["baseline"] = comparisonJson(*launch);
    return json;
}

} // namespace tilescope
