#pragma once

#include "analysis/model/counts.h"

#include <QJsonObject>

namespace tilescope {

/// A row of a launch's profile. What a macro or a helper does is on its own lines, and not on the call's.
struct CountedLine {
    Location location;
    QString source;
    LineCost cost;

    bool operator==(const CountedLine&) const = default;
};

QString measureTitle(Measure measure);
/// A line for each measure that is not 0.
QString describeCost(const LineCost& cost, const simulation::Counts& counts);
QString describeGrid(const simulation::Numbers& grid);
/// `grid 8x8`, and whether it is a sample.
QString describeCounted(const simulation::Counts& counts);
/// A row for each line, and then the hottest, or else the launch's intensity, its bound, and its first block's
/// footprint.
QStringList costTable(const simulation::Counts& counts, const std::vector<CountedLine>& lines,
                      const std::function<QString(const QString&)>& nameOf);
/// The keys that a launch of the report has for them. `counts` may be null.
QJsonObject costsJson(const simulation::Counts* counts, const std::vector<CountedLine>& lines,
                      const std::function<QString(const QString&)>& nameOf);

} // namespace tilescope
