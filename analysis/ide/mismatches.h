#pragma once

#include "analysis/model/mismatch.h"

namespace tilescope {

/// `3` or `(3, 1)`
QString formatBlock(const simulation::Numbers& block);

/// How much of which tensor is wrong, and the first wrong value.
QString summarise(const simulation::Mismatch& mismatch);
/// What a debugged run is given to stop at that writer's first wrong element.
QJsonObject destinationOf(const simulation::Mismatch& mismatch, const simulation::Mismatch::Writer& writer);

/// With a small map, and a line for each place that wrote wrong elements. `nameOf` shortens a path.
QString mismatchText(const simulation::Mismatch& mismatch, const std::function<QString(const QString&)>& nameOf);
QJsonObject mismatchJson(const simulation::Mismatch& mismatch, const std::function<QString(const QString&)>& nameOf);

} // namespace tilescope
