#pragma once

#include "analysis/algebra/layout.h"

namespace tilescope {

/// For each bit of a hardware index, the element that setting it leads to.
using Bases = std::vector<Element>;

/// Triton's form. Empty unless each basis is zero or a single bit of one index, as in all its distributed layouts.
std::optional<Layout> linearLayout(const Shape& shape, const Bases& registers, const Bases& lanes, const Bases& warps);

/// A number, or a tuple of these.
struct IntTuple {
    qint64 number = 0;
    std::vector<IntTuple> items{};

    /// `(4,(2,2))`
    QString text() const;
};

/// The strides that CuTe gives a shape by default: the first mode is the fastest.
IntTuple compactStrides(const IntTuple& shape);
/// CuTe's form, with one dimension for each top-level mode. Empty unless the two nest alike and no stride is negative.
std::optional<Layout> stridedLayout(const IntTuple& shape, const IntTuple& stride);

} // namespace tilescope
