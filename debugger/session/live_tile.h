#pragma once

#include "analysis/layout/tile.h"
#include "debugger/engine/replay.h"

#include <QCoreApplication>

namespace tilescope {

/// A tile of the focused block or a part of a tensor, as the matrix that the Python code means.
struct LiveTile {
    Q_DECLARE_TR_FUNCTIONS(LiveTile)

public:
    QString name;
    QString dtype;
    std::optional<int> stage{};
    Tile layout{};
    ElementPlace start{};
    std::vector<double> values{}; ///< In row-major order.
    std::vector<bool> isRead{};   ///< False where no thread that holds the element could be read.
    QString warning{};            ///< What keeps it from being the whole of one moment.

    struct Statistics {
        double least = 0; ///< These three are of the finite values.
        double greatest = 0;
        double mean = 0;
        qint64 nans = 0;
        qint64 infinities = 0;
    };
    Statistics statistics() const;
    /// `min 0, max 3.5, mean 1.2, 2 NaN`
    QString summary() const;
    bool differsFrom(const LiveTile& earlier, qint64 element) const;

    /// In the whole tensor, if this is a part of one.
    Element indexOf(qint64 element) const;
    /// The other way; empty if it lies outside.
    std::optional<qint64> elementOf(Element index) const;
    /// `?` if it was not read.
    QString valueOf(qint64 element) const;
    /// Its index, with its thread or its bank.
    QString describe(qint64 element) const;
    ElementPlace placeOf(qint64 element) const;
};

} // namespace tilescope
