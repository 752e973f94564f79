#include "analysis/layout/tile.h"

namespace tilescope {

bool Tile::isHeldBy(qint64 element, int thread) const
{
    return !isShared() && std::ranges::count(ownersOf(element), thread, &Owner::thread) > 0;
}

std::optional<Tile> registerTile(const Layout& layout)
{
    const qint64 count = elementCount(layout.shape).value_or(0);
    if (!layout.thread || count == 0 || layout.replicas < 1 || count > largestTile / layout.replicas)
        return std::nullopt;
    const Placement placement(layout);
    Tile tile{knownSizes(layout.shape), layout.replicas};
    for (qint64 number = 0; number < count; ++number) {
        const Element element = elementAt(number, tile.sizes);
        for (int replica = 0; replica < layout.replicas; ++replica) {
            const Owner owner{placement.thread(element, replica),
                              static_cast<int>(placement.position(element, replica))};
            if (owner.thread < 0 || owner.slot < 0)
                return std::nullopt;
            tile.owners.push_back(owner);
        }
    }
    return tile;
}

std::optional<Tile> sharedTile(const Shape& shape, int elementBits, const std::optional<Layout>& layout)
{
    const qint64 count = elementCount(shape).value_or(0);
    const qint64 covered = layout ? elementCount(layout->shape).value_or(0) : count;
    if (count == 0 || count > largestTile || covered == 0)
        return std::nullopt;
    const std::optional<Placement> placement = layout ? std::optional(Placement(*layout)) : std::nullopt;
    const std::vector<qint64> sizes = layout ? knownSizes(layout->shape) : std::vector<qint64>();
    const qint64 room = layout ? elementCount(layout->indexShape).value_or(covered) : count;

    Tile tile{knownSizes(shape)};
    for (qint64 number = 0; number < count; ++number) {
        // A layout of the last dimensions alone repeats along the others.
        const qint64 position = placement ? placement->position(elementAt(number % covered, sizes)) : number;
        if (position < 0)
            return std::nullopt;
        tile.bitOffsets.push_back((number / covered * room + position) * elementBits);
    }
    return tile;
}

std::optional<Tile> indexTile(const Layout& layout)
{
    std::optional<Tile> tile =
        elementCount(layout.indexShape) < (qint64{1} << 56) ? sharedTile(layout.shape, 8, layout) : std::nullopt;
    if (tile)
        tile->isMap = true;
    return tile;
}

bool LayoutConflict::differs(qint64 element) const
{
    return std::ranges::any_of(needed.ownersOf(element), [&](const Owner& owner) {
        return owner.thread >= 0 && !held.isHeldBy(element, owner.thread);
    });
}

} // namespace tilescope
