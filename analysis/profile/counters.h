#pragma once

#include "analysis/model/counts.h"

namespace tilescope {

/// The tables of `ncu --page source --print-source sass --csv`, one for each launch. Other lines are passed over.
std::vector<std::shared_ptr<const CounterTable>> readCounters(const QByteArray& csv);

/// The line of `sass` for each row, or nothing if no function there is the table's. Tools of other releases may print
/// an instruction's operands otherwise, so those count only if it `isExact`.
std::vector<int> linesOfRows(const CounterTable& table, const Listing& sass, bool isExact);

/// Sums the rows by the sites of those lines.
simulation::Counts countsOf(std::shared_ptr<const CounterTable> table, const std::vector<int>& lines,
                            const Listing& sass, const std::vector<Site>& sites);

} // namespace tilescope
