#pragma once

#include "analysis/layout/tile.h"
#include "debugger/session/session.h"

namespace tilescope {

/// A fragment or shared buffer of the focused block, as the matrix that the Python code means.
struct LiveTile {
    QString name;
    QString dtype;
    int stage = 0;
    Tile layout{};
    std::vector<double> values{}; ///< In row-major order.
    std::vector<bool> isRead{};   ///< False where no thread that holds the element could be read.
    QString warning{};            ///< The warps that hold it stand at different lines, or have exited.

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
    /// NumPy's format: float64 for 64-bit and integer dtypes and float32 otherwise, with NaN where nothing was read.
    QByteArray toNpy() const;
};

/// The buffers of the kernel that the session has stopped in.
std::vector<const CompiledBuffer*> liveBuffers(const Stop& stop);

/// The same for two readings only if they are of the same kernel, block, buffer and stage.
QString tileKey(const Stop& stop, const QString& name, int stage);

void readTile(Session& session, const CompiledBuffer& buffer, int stage, const Answer<LiveTile>& answer);

} // namespace tilescope
