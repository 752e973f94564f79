#pragma once

#include "analysis/model/counts.h"

namespace tilescope {

/// The least time that a GPU's peak rates allow a launch whose tensors are not in its cache. It is no prediction.
struct Bound {
    double seconds = 0;
    QString limit; ///< `memory`, or the pipe that has most to do.
    QString dtype{};
    bool isOnTensorCores = false;
    double rate = 0; ///< Of the limit, in bytes or FLOPs a second.
};

/// Empty if resources/data/peak_rates.json lacks the GPU, or the launch does nothing that it has a rate for.
std::optional<Bound> boundOf(const QString& gpu, const QMap<QString, qint64>& flops, qint64 bytes);
inline std::optional<Bound> boundOf(const simulation::Counts& counts)
{
    return boundOf(counts.gpu, counts.flops, counts.distinctBytes);
}

/// `989.4 TFLOP/s of TF32 on tensor cores`
QString describeRate(const Bound& bound);

/// FLOPs for each distinct byte. Empty if it touches no global memory.
std::optional<double> arithmeticIntensity(const simulation::Counts& counts);

} // namespace tilescope
