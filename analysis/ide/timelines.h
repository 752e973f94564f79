#pragma once

#include "analysis/profile/timeline.h"

#include <QJsonObject>

namespace tilescope {

/// `Consumer, warps 4-7`
QString roleTitle(const TimelineRole& role);
QString kindTitle(gpu::Stamps::Kind kind);

/// How the stamps were taken, and what they cost.
QString describeStamps(const gpu::Launch& launch, const gpu::Stamps& stamps);
/// Whether the loads are hidden behind the math. Empty if the stamps do not tell.
QString describeOverlap(const gpu::Stamps& stamps);
/// Those two, and a strip of letters for each role.
QStringList timelineText(const gpu::Launch& launch, const gpu::Stamps& stamps);
QJsonObject stampsJson(const gpu::Launch& launch, const gpu::Stamps& stamps);

} // namespace tilescope
