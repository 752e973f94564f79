#pragma once

#include "analysis/layout/tile.h"

namespace tilescope {

/// How a tile is drawn, whether in the window or as SVG: one cell an element, in rows.
class TilePicture {
public:
    enum class Colouring { Warp, Thread, Slot, Bank, Offset };

    /// Those that suit the tile; the first is the usual one.
    static std::vector<Colouring> colouringsFor(const Tile& tile);
    /// As `--colour` spells them, in the order of Colouring.
    static const QStringList& colouringNames();

    /// Leading dimensions are stacked, and a long vector wraps.
    static qint64 columnsFor(const Tile& tile);

    TilePicture(Tile tile, Colouring colouring, int warpSize);

    const Tile& tile() const { return m_tile; }
    qint64 columns() const { return m_columns; }
    qint64 rows() const;
    /// 0xRRGGBB. All are pale enough for dark text.
    quint32 colour(qint64 element) const;
    /// Two short lines: thread and slot, or bank and byte offset. A replicated element's thread ends in `+`.
    std::pair<QString, QString> label(qint64 element) const;
    QString describe(qint64 element) const;

private:
    Tile m_tile;
    Colouring m_colouring;
    int m_warpSize;
    qint64 m_columns;
    qint64 m_highest = 1; ///< Of slots or offsets.
};

/// The pictures side by side, each under its title. With a conflict, the elements that agree are faded.
QByteArray toSvg(const std::vector<std::pair<QString, TilePicture>>& pictures, const LayoutConflict* conflict);

} // namespace tilescope
