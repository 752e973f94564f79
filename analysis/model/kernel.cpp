#include "analysis/model/kernel.h"

namespace tilescope {

QString scopeName(MemoryScope scope)
{
    switch (scope) {
    case MemoryScope::Global:
        return "global";
    case MemoryScope::Shared:
        return "shared";
    case MemoryScope::Fragment:
        return "fragment";
    case MemoryScope::Local:
        return "local";
    case MemoryScope::Barrier:
        return "barrier";
    case MemoryScope::TensorMemory:
        return "tmem";
    case MemoryScope::Tile:
        return "tile";
    case MemoryScope::Layout:
        return "layout";
    }
    return {};
}

} // namespace tilescope
