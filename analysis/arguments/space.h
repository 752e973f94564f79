#pragma once

#include "analysis/model/messages.h"

namespace tilescope {

inline constexpr qint64 mostVariants = 10'000;
/// The axis that is no argument.
inline constexpr auto targetAxis = "target";

/// The values that a sweep gives one name, as Python.
struct Axis {
    QString name;
    QStringList values;
};

struct ParsedAxes {
    std::vector<Axis> axes;
    QString error{};
};

/// Reads `bm=64,128 stages=2..4 bk=16..128*2 target=A100,H100`.
ParsedAxes parseAxes(const QString& text);

struct Space {
    QStringList names; ///< Of the values that its points have.
    std::vector<probe::Configuration> points{};
    QString error{};
};

/// Each of the configurations, if there are any, with each combination of the axes. An axis overrides them.
Space spaceOf(const std::vector<probe::Configuration>& configurations, const std::vector<Axis>& axes);

} // namespace tilescope
