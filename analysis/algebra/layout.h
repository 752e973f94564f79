#pragma once

#include "analysis/algebra/formula.h"
#include "analysis/base/shape.h"

namespace tilescope {

/// Where each element lives. The formulas are in i0, i1, ... and, for a thread, `replica`.
struct Layout {
    Shape shape;
    std::vector<Formula> index; ///< The register slot, or the position in shared memory.
    Shape indexShape;
    std::optional<Formula> thread; ///< Counted from `firstThread`. Absent for shared memory.
    int threads = 0;
    int firstThread = 0;
    int replicas = 1;

    bool operator==(const Layout&) const = default;
};

/// An element's index in each dimension.
using Element = std::vector<qint64>;

/// The sizes as numbers; empty if one is not known.
std::vector<qint64> knownSizes(const Shape& shape);
/// Counting in row-major order.
Element elementAt(qint64 number, const std::vector<qint64>& sizes);
qint64 numberOf(const Element& element, const std::vector<qint64>& sizes);
/// `[0, 16]`
QString describeElement(const Element& element);

/// Of shared memory.
bool isSwizzled(const Layout& layout);

/// A layout made ready to be asked about many elements.
class Placement {
public:
    explicit Placement(const Layout& layout);

    /// As `threadIdx` counts it; -1 if the formula cannot be evaluated.
    int thread(const Element& element, int replica) const;
    /// The threads of all replicas.
    std::vector<int> threads(const Element& element) const;
    /// The register slot, or the number of elements from the buffer's start; -1 if it cannot be evaluated.
    qint64 position(const Element& element, int replica = 0) const;

private:
    qint64 evaluate(const CompiledFormula& formula, const Element& element, int replica) const;

    std::optional<CompiledFormula> m_thread;
    std::vector<CompiledFormula> m_index;
    std::vector<qint64> m_indexSizes;
    size_t m_rank;
    int m_firstThread;
    int m_replicas;
};

} // namespace tilescope
