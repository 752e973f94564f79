#pragma once

#include "debugger/session/comparison.h"
#include "widgets/layout/tile_view.h"

namespace tilescope {

/// The tile's values, and beside them where it differs from the reference, or with none from an earlier reading.
/// They refer to all three.
std::vector<TileView::Panel> panelsOf(const LiveTile& tile, const LiveTile& earlier, const Reference* reference);

} // namespace tilescope
