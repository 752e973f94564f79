#pragma once

#include "analysis/model/compiled.h"

#include <array>

namespace tilescope {

using BlockIndex = std::array<qint64, 3>;

/// One interval of indices for each dimension.
using Box = std::vector<Interval>;

/// What one block reads and writes of one global tensor.
struct Footprint {
    QString tensor;
    Shape shape;
    std::vector<Box> reads{};
    std::vector<Box> writes{};
    std::vector<int> sites{}; ///< None if it is from a run.
    /// An index or a condition depends on data, or a loop is too long to follow, so the boxes are upper bounds.
    bool isUpperBound = false;
};

/// Joins it to those of `boxes` with which it makes a box.
void addBox(std::vector<Box>& boxes, Box box);

/// Loops are followed iteration by iteration; the elements of one parallel loop count as their bounding box.
/// A dimension that is unknown in both index and size ends at the largest 64-bit integer.
std::vector<Footprint> footprints(const CompiledLaunch& launch, const BlockIndex& block,
                                  const Bindings& dynamicSizes = {});

/// `A[128:256, :]`, in Python's notation.
QString describeBox(const Footprint& footprint, const Box& box);

} // namespace tilescope
