#include "debugger/session/live_tile.h"

#include "analysis/base/dtype.h"
#include "analysis/ide/layouts.h"

#include <cmath>

namespace tilescope {

LiveTile::Statistics LiveTile::statistics() const
{
    Statistics result;
    qint64 finite = 0;
    for (size_t i = 0; i < values.size(); ++i) {
        const double value = values[i];
        result.nans += isRead[i] && std::isnan(value) ? 1 : 0;
        result.infinities += std::isinf(value) ? 1 : 0;
        if (!std::isfinite(value))
            continue;
        result.least = finite == 0 ? value : std::min(result.least, value);
        result.greatest = finite == 0 ? value : std::max(result.greatest, value);
        result.mean += (value - result.mean) / static_cast<double>(++finite);
    }
    return result;
}

QString LiveTile::summary() const
{
    const Statistics found = statistics();
    QString text = tr("min %1, max %2, mean %3").arg(found.least).arg(found.greatest).arg(found.mean);
    if (found.nans > 0)
        text += tr(", %1 NaN").arg(found.nans);
    return found.infinities > 0 ? text + tr(", %1 Inf").arg(found.infinities) : text;
}

bool LiveTile::differsFrom(const LiveTile& earlier, qint64 element) const
{
    const auto i = static_cast<size_t>(element);
    return earlier.values.size() == values.size() && isRead[i] && earlier.isRead[i] && values[i] != earlier.values[i]
           && !(std::isnan(values[i]) && std::isnan(earlier.values[i]));
}

Element LiveTile::indexOf(qint64 element) const
{
    Element index = elementAt(element, layout.sizes);
    for (size_t axis = 0; axis < start.index.size(); ++axis)
        index[axis] += start.index[axis];
    return index;
}

std::optional<qint64> LiveTile::elementOf(Element index) const
{
    if (index.size() != layout.sizes.size())
        return std::nullopt;
    for (size_t axis = 0; axis < index.size(); ++axis) {
        index[axis] -= start.index.empty() ? 0 : start.index[axis];
        if (index[axis] < 0 || index[axis] >= layout.sizes[axis])
            return std::nullopt;
    }
    return numberOf(index, layout.sizes);
}

QString LiveTile::valueOf(qint64 element) const
{
    return isRead[element] ? formatNumber(values[element], dtype) : QStringLiteral("?");
}

QString LiveTile::describe(qint64 element) const
{
    return start.kind == ElementPlace::Kind::Tensor ? describeElement(indexOf(element))
                                                    : describePlace(layout, element, lanesPerWarp);
}

ElementPlace LiveTile::placeOf(qint64 element) const
{
    ElementPlace place = start;
    place.index = indexOf(element);
    place.label = name + describeElement(place.index).insert(1, stage ? QString::number(*stage) + ", " : QString());
    if (place.kind == ElementPlace::Kind::Marked) {
        place.offset = element;
    } else if (layout.isShared()) {
        place.offset += layout.bitOffsets[element];
    } else {
        const Owner owner = layout.ownersOf(element).front();
        place.thread = owner.thread;
        place.offset = qint64{owner.slot} * dtypeBits(dtype).value_or(0);
    }
    return place;
}

} // namespace tilescope
