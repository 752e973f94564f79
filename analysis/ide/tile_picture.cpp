#include "analysis/ide/tile_picture.h"

#include "analysis/base/arithmetic.h"
#include "analysis/ide/layouts.h"

#include <QXmlStreamWriter>

#include <cmath>

namespace tilescope {
namespace {

constexpr qint64 longestVectorRow = 64;
constexpr qint64 wrappedVectorRow = 32;
/// Steps of this much around the colour wheel stay far from all the hues before them.
constexpr double goldenTurn = 0.381966;

/// `hue` is in turns.
quint32 fromHsl(double hue, double saturation, double lightness)
{
    const double reach = saturation * std::min(lightness, 1 - lightness);
    quint32 rgb = 0;
    for (const double phase : {0.0, 8.0, 4.0}) {
        const double k = std::fmod(phase + hue * 12, 12);
        rgb = rgb << 8
              | static_cast<quint32>(
                  std::lround(255 * (lightness - reach * std::clamp(std::min(k - 3, 9 - k), -1.0, 1.0))));
    }
    return rgb;
}

} // namespace

std::vector<TilePicture::Colouring> TilePicture::colouringsFor(const Tile& tile)
{
    using enum Colouring;
    return tile.isMap        ? std::vector{Offset}
           : tile.isShared() ? std::vector{Bank, Offset}
                             : std::vector{Warp, Thread, Slot};
}

const QStringList& TilePicture::colouringNames()
{
    static const QStringList names{"warp", "thread", "slot", "bank", "offset"};
    return names;
}

qint64 TilePicture::columnsFor(const Tile& tile)
{
    const qint64 last = tile.sizes.back();
    return last == tile.count() && last > longestVectorRow ? wrappedVectorRow : last;
}

TilePicture::TilePicture(Tile tile, Colouring colouring, int warpSize)
    : m_tile(std::move(tile)), m_colouring(colouring), m_warpSize(warpSize), m_columns(columnsFor(m_tile))
{
    for (const Owner& owner : m_tile.owners)
        m_highest = std::max<qint64>(m_highest, owner.slot);
    for (const qint64 offset : m_tile.bitOffsets)
        m_highest = std::max(m_highest, offset);
}

qint64 TilePicture::rows() const
{
    return ceilDiv(m_tile.count(), m_columns);
}

quint32 TilePicture::colour(qint64 element) const
{
    constexpr double blue = 0.58;
    const auto along = [this](qint64 value) {
        return fromHsl(0.7 - 0.7 * static_cast<double>(value) / static_cast<double>(m_highest), 0.7, 0.72);
    };
    if (m_tile.isShared())
        return m_colouring == Colouring::Offset ? along(m_tile.bitOffsets[static_cast<size_t>(element)])
                                                : fromHsl(double(m_tile.bank(element)) / sharedBanks, 0.7, 0.72);
    const Owner owner = m_tile.ownersOf(element).front();
    if (owner.thread < 0)
        return fromHsl(0, 0, 0.8);
    if (m_colouring == Colouring::Slot)
        return along(owner.slot);
    const int warp = owner.thread / m_warpSize;
    if (m_colouring == Colouring::Thread)
        return fromHsl(blue + owner.thread * goldenTurn, 0.65, warp % 2 == 0 ? 0.76 : 0.66);
    // Lanes are shades of their warp's colour.
    return fromHsl(blue + warp * goldenTurn, 0.58, 0.8 - 0.17 * (owner.thread % m_warpSize) / m_warpSize);
}

std::pair<QString, QString> TilePicture::label(qint64 element) const
{
    if (m_tile.isMap)
        return {QString::number(m_tile.byteOffset(element)), {}};
    if (m_tile.isShared())
        return {'b' + QString::number(m_tile.bank(element)), QString::number(m_tile.byteOffset(element))};
    const Owner owner = m_tile.ownersOf(element).front();
    if (owner.thread < 0)
        return {};
    return {'t' + QString::number(owner.thread) + (m_tile.replicas > 1 ? "+" : ""), 'r' + QString::number(owner.slot)};
}

QString TilePicture::describe(qint64 element) const
{
    return describePlace(m_tile, element, m_warpSize);
}

QByteArray toSvg(const std::vector<std::pair<QString, TilePicture>>& pictures, const LayoutConflict* conflict)
{
    constexpr qint64 mostLabelled = 4096;
    constexpr qint64 margin = 32;
    const TilePicture& first = pictures.front().second;
    const bool isLabelled = first.tile().count() <= mostLabelled;
    const qint64 cell = isLabelled ? 32 : 8;
    const qint64 pitch = std::max<qint64>(first.columns() * cell, 480) + margin;

    QByteArray svg;
    QXmlStreamWriter xml(&svg);
    const auto open = [&xml](const char* name, std::initializer_list<std::pair<const char*, qint64>> numbers) {
        xml.writeStartElement(name);
        for (const auto& [key, number] : numbers)
            xml.writeAttribute(key, QString::number(number));
    };
    const auto write = [&](qint64 x, qint64 y, int size, const QString& text, bool isCentred) {
        open("text", {{"x", x}, {"y", y}, {"font-size", size}});
        if (isCentred)
            xml.writeAttribute("text-anchor", "middle");
        xml.writeCharacters(text);
        xml.writeEndElement();
    };
    xml.writeStartDocument();
    const qint64 width = margin + pitch * std::ssize(pictures);
    const qint64 height = first.rows() * cell + 2 * margin;
    open("svg", {{"width", width}, {"height", height}});
    xml.writeDefaultNamespace("http://www.w3.org/2000/svg");
    xml.writeAttribute("font-family", "sans-serif");
    open("path", {});
    xml.writeAttribute("d", QStringLiteral("M0 0H%1V%2H0z").arg(width).arg(height));
    xml.writeAttribute("fill", "white");
    xml.writeEndElement();

    qint64 left = margin;
    for (const auto& [title, picture] : pictures) {
        write(left, margin - 10, 14, title, false);
        for (qint64 element = 0; element < picture.tile().count(); ++element) {
            const qint64 x = left + element % picture.columns() * cell;
            const qint64 y = margin + element / picture.columns() * cell;
            open("rect", {{"x", x}, {"y", y}, {"width", cell - 1}, {"height", cell - 1}});
            xml.writeAttribute("fill", QString::asprintf("#%06x", picture.colour(element)));
            if (conflict && !conflict->differs(element))
                xml.writeAttribute("opacity", "0.2");
            xml.writeTextElement("title", picture.describe(element));
            xml.writeEndElement();
            if (const auto [upper, lower] = picture.label(element); isLabelled) {
                write(x + cell / 2, y + 13, 10, upper, true);
                write(x + cell / 2, y + 25, 9, lower, true);
            }
        }
        left += pitch;
    }
    xml.writeEndDocument();
    return svg;
}

} // namespace tilescope
