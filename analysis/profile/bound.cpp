#include "analysis/profile/bound.h"

#include "analysis/base/data_file.h"
#include "analysis/base/format.h"
#include "analysis/target/gpus.h"

#include <QCoreApplication>

namespace tilescope {

std::optional<Bound> boundOf(const QString& gpu, const QMap<QString, qint64>& flops, qint64 bytes)
{
    static const QJsonObject table = readDataFile("peak_rates");
    const Gpu* model = findGpu(gpu);
    const QJsonArray gpus = table["gpus"].toArray();
    const auto found = std::ranges::find_if(
        gpus, [model](const QJsonValue& row) { return model && row["names"].toArray().contains(model->name); });
    if (found == gpus.end())
        return std::nullopt;
    const QJsonValue rates = *found;
    const double bandwidth = rates["gb_per_s"].toDouble() * 1e9;
    Bound bound{static_cast<double>(bytes) / bandwidth, "memory", {}, false, bandwidth};
    // The pipes may all work at once, and a pipe with no known rate bounds nothing.
    for (const QJsonValue pipe : table["pipes"].toArray()) {
        const QString name = pipe["name"].toString();
        const double rate = rates["tflop_per_s"][name].toDouble() * 1e12;
        const double seconds = rate > 0 ? static_cast<double>(flops.value(name)) / rate : 0;
        if (seconds > bound.seconds)
            bound = {seconds, name, pipe["title"].toString(), pipe["tensor_cores"].toBool(), rate};
    }
    return bound.seconds > 0 ? std::optional(bound) : std::nullopt;
}

QString describeRate(const Bound& bound)
{
    const QString teraflops = QString::number(bound.rate / 1e12);
    return bound.dtype.isEmpty()
               ? QCoreApplication::translate("Costs", "%1 GB/s of memory").arg(formatCount(qRound64(bound.rate / 1e9)))
           : bound.isOnTensorCores
               ? QCoreApplication::translate("Costs", "%1 TFLOP/s of %2 on tensor cores").arg(teraflops, bound.dtype)
               : QCoreApplication::translate("Costs", "%1 TFLOP/s of %2").arg(teraflops, bound.dtype);
}

std::optional<double> arithmeticIntensity(const simulation::Counts& counts)
{
    if (counts.distinctBytes == 0)
        return std::nullopt;
    return static_cast<double>(counts.total()[Measure::Flops]) / static_cast<double>(counts.distinctBytes);
}

} // namespace tilescope
