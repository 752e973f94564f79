#pragma once

#include "analysis/ide/kernel_summary.h"

namespace tilescope {

/// What one launch takes of an SM, against what the target has. All sizes are the compiler's.
struct Budget {
    struct Item {
        QString name;
        int line = 0;     ///< 0 for the compiler's own.
        qint64 bytes = 0; ///< Of one stage.
        qint64 stages = 1;
        std::optional<qint64> offset{}; ///< In dynamic shared memory, where buffers that never live together overlap.
        bool isStatic = true;           ///< Unless it has an offset.
    };

    std::vector<Item> shared{};
    std::optional<qint64> sharedBytes{};
    std::optional<qint64> sharedLimit{};
    std::optional<Resources> resources{};
    std::optional<int> registerLimit{}; ///< For each thread, at this size of block.
    std::optional<Occupancy> occupancy{};
    const Gpu* gpu = nullptr; ///< The one named, or else the first in the table with the target's architecture.
    std::optional<qint64> blocks{};

    /// How many times over the grid fills the GPU.
    std::optional<double> waves() const;
};

Budget budgetOf(const LaunchSummary& launch, const Target& target);

/// A heading and a sentence for each part of the budget that is known.
QList<QStringList> describeBudget(const Budget& budget);
/// `3 stages x 16,384 bytes at 49,152`
QString describeItem(const Budget::Item& item);

} // namespace tilescope
