#pragma once

#include "debugger/session/comparison.h"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace tilescope {

/// The array that a tile is compared with, and how. It is hidden while there is none.
class ReferenceBar : public QWidget {
    Q_OBJECT

public:
    ReferenceBar();

    /// Returns why, if it cannot.
    QString open(const QString& path, const QString& tile);
    /// Empty if there is none for that tile.
    std::optional<Reference> referenceFor(const QString& tile);

signals:
    void changed();

private:
    std::shared_ptr<const NpyFile> m_array;
    QString m_tile;
    QLabel* m_name;
    QLineEdit* m_origin;
    QLineEdit* m_tolerance;
};

} // namespace tilescope
