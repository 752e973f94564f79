#include "widgets/debug/tile_panels.h"

#include "analysis/base/format.h"
#include "widgets/style/theme.h"

#include <cmath>

namespace tilescope {
namespace {

/// Blue below zero and red above it. Nothing finite is magenta or yellow.
QColor heat(double value, double reach)
{
    if (!std::isfinite(value))
        return std::isnan(value) ? QColor(255, 0, 255) : QColor(255, 230, 0);
    const double strength = reach > 0 ? std::abs(value) / reach : 0;
    const QColor end = value < 0 ? QColor(33, 90, 180) : QColor(190, 40, 35);
    const auto mix = [strength](int full) { return static_cast<int>(245 + (full - 245) * strength); };
    return {mix(end.red()), mix(end.green()), mix(end.blue())};
}

std::pair<QString, QString> labelOf(bool isShown, double value)
{
    return {isShown ? QString::number(value, 'g', 3) : QString(), QString()};
}

} // namespace

std::vector<TileView::Panel> panelsOf(const LiveTile& tile, const LiveTile& earlier, const Reference* reference)
{
    const LiveTile::Statistics statistics = tile.statistics();
    const double reach = std::max(std::abs(statistics.least), std::abs(statistics.greatest));
    std::vector<TileView::Panel> panels{
        {{},
         [&tile, reach](qint64 element) {
             return tile.isRead[element] ? heat(tile.values[element], reach) : theme().border;
         },
         [&tile](qint64 element) { return labelOf(tile.isRead[element], tile.values[element]); }}};

    const auto differs = [&tile, &earlier, reference](qint64 element) {
        return reference ? reference->differs(tile, element) : tile.differsFrom(earlier, element);
    };
    qint64 count = 0;
    for (qint64 element = 0; element < tile.layout.count(); ++element)
        count += differs(element) ? 1 : 0;
    if (count == 0 && !reference)
        return panels;
    panels.front().title = LiveTile::tr("now");
    panels.push_back(
        {(reference ? LiveTile::tr("%1 differ from the reference") : LiveTile::tr("%1 changed since the last stop"))
             .arg(formatCount(count)),
         [=](qint64 element) { return !differs(element) ? theme().raised
                                      : reference       ? theme().error
                                                        : theme().good; },
         [=, &tile, &earlier](qint64 element) {
             return !differs(element)
                        ? labelOf(false, 0)
                        : labelOf(true, reference ? reference->expected(tile, element) : earlier.values[element]);
         }});
    return panels;
}

} // namespace tilescope
