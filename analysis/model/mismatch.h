#pragma once

#include "analysis/model/compiled.h"

namespace tilescope::simulation {

using Numbers = std::vector<qint64>;

/// A failed `assert_close` on what a kernel wrote. probe/simulation/mismatches.py makes it.
struct Mismatch {
    /// The wrong elements that one line of one block wrote last.
    struct Writer {
        qint64 launch = 0; ///< Counted from 0 through the script.
        QString symbol;
        Numbers block;
        Site place;
        qint64 count = 0;
        Numbers first;
        QString element;   ///< The same, by the launch's own name and index.
        int buffer = 0;    ///< Among the launch's.
        qint64 offset = 0; ///< Of the first, in bytes.
    };
    /// The tensor as a matrix with its last dimension for columns. A cell has the share of its patch that is wrong.
    struct Map {
        qint64 columns = 1;
        Numbers patch; ///< Rows and columns.
        QByteArray cells;
    };

    Site place;
    QString tensor;
    Numbers shape;
    qint64 count = 0;
    qint64 traced = 0;   ///< Of those, the evenly spread ones whose writers were looked up.
    qint64 untraced = 0; ///< Of these, the ones that no recent launch wrote.
    Numbers first;
    QString actual; ///< Of the first.
    QString expected;
    Map map;
    qint64 blocks = 0;           ///< That wrote any.
    std::vector<Writer> writers; ///< By their first elements; not all, if there are hundreds.
    bool isView = false;         ///< The indices are not those of the launch's tensor.
    bool isChanged = false;      ///< By the script, after a launch wrote it.
    QString seed;                ///< PyTorch's, as the script began.
};

} // namespace tilescope::simulation
