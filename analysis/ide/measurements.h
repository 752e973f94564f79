#pragma once

#include "analysis/model/gpu_log.h"

#include <QJsonObject>

namespace tilescope {

/// `275 µs`, to three figures.
QString formatSeconds(double seconds);
/// `8.4%`, `51%`
QString formatShare(double share);

/// For a launch that was timed: its time, its rates, the comparison, and what could not be had, a sentence to a line.
QStringList describeMeasured(const gpu::Launch& launch, const QString& gpuName);
/// The keys that a launch of the report has for those. `launch` may be null.
QJsonObject measuredJson(const gpu::Launch* launch, const QString& gpuName);

/// Empty unless its outputs differ from the baseline's.
QString describeDisagreement(const gpu::Launch& launch);

} // namespace tilescope
