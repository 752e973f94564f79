#pragma once

#include "debugger/session/live_tile.h"

namespace tilescope {

/// float64 for 64-bit and integer dtypes and float32 otherwise, with NaN where nothing was read.
QByteArray toNpy(const LiveTile& tile);

/// An array of numbers that `numpy.save` wrote.
class NpyFile {
    Q_DECLARE_TR_FUNCTIONS(NpyFile)

public:
    /// Returns why, if it cannot.
    QString open(const QString& path);
    const std::vector<qint64>& sizes() const { return m_sizes; }
    double at(const Element& index) const;

private:
    QByteArray m_data;
    QString m_dtype;
    int m_bytes = 0; ///< Of an element.
    std::vector<qint64> m_sizes;
    bool m_isFortran = false;
};

} // namespace tilescope
