#pragma once

#include <QtGlobal>

#include <utility>
#include <vector>

namespace tilescope {

/// Pairs of indices, rising, at which two sequences of hashes agree. It is a longest common subsequence
/// for parts that differ little; a long, much-changed part is first cut at items unique to both sides.
std::vector<std::pair<int, int>> commonItems(const std::vector<quint64>& before, const std::vector<quint64>& after);

} // namespace tilescope
