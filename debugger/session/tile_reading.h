#pragma once

#include "debugger/session/live_tile.h"
#include "debugger/session/tile_sources.h"

namespace tilescope {

void readTile(Session& session, const TileSource& source, const Answer<LiveTile>& answer);

} // namespace tilescope
