#pragma once

#include "analysis/ide/costs.h"

namespace tilescope {

/// What most of that time is spent on. Empty if that is not known.
std::optional<Stall> mainStall(const LineCost& cost);
/// As the report spells it.
QString stallKey(Stall stall);
/// `waiting at a barrier`
QString stallTitle(Stall stall);

/// The hottest lines, and then the main reason with what may help. Empty for counts with no time.
QStringList describeHottest(const std::vector<CountedLine>& lines, const LineCost& total,
                            const std::function<QString(const QString&)>& nameOf);

} // namespace tilescope
