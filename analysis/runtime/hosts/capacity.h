#pragma once

#include <QString>

namespace tilescope {

/// What a machine lets this process and its children use. probe/host/capacity.py says the same of another.
struct Capacity {
    int cores = 1;
    qint64 memoryBytes = 0; ///< 0 if it is not known.

    bool operator==(const Capacity&) const = default;
};

/// `whole`, cut to the limits of our control groups and those above them. `root` has `proc` and `sys` in it.
Capacity withinControlGroups(Capacity whole, const QString& root = {});
const Capacity& localCapacity();

/// How many compiles fit side by side, in `memoryBytes` or if that is 0, in three quarters of the memory.
int workersWithin(const Capacity& capacity, qint64 memoryBytes = 0);

} // namespace tilescope
