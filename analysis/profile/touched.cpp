#include "analysis/profile/touched.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/number_lists.h"

namespace tilescope {
namespace {

using simulation::Counts;

/// Turns runs of elements into boxes of indices.
class Unraveller {
public:
    explicit Unraveller(const Counts::Tensor& tensor) : m_tensor(tensor)
    {
        for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
            m_whole.push_back({0, tensor.shape[axis] - 1});
            if (tensor.shape[axis] > 1 && tensor.strides.at(axis) > 0)
                m_axes.push_back(axis);
        }
        std::ranges::sort(m_axes, {}, [&tensor](size_t axis) { return tensor.strides[axis]; });
    }

    const Box& whole() const { return m_whole; }

    /// False if one of them is no element of the tensor.
    bool add(qint64 first, qint64 end, std::vector<Box>& boxes) const
    {
        while (first < end) {
            Box box = m_whole;
            qint64 rest = first;
            for (size_t rank = m_axes.size(); rank-- > 0;) {
                const size_t axis = m_axes[rank];
                const qint64 index = std::min(rest / m_tensor.strides[axis], m_whole[axis].high);
                box[axis] = {index, index};
                rest -= index * m_tensor.strides[axis];
            }
            if (first < 0 || rest != 0)
                return false;
            first += grow(box, end - first);
            addBox(boxes, std::move(box));
        }
        return true;
    }

private:
    /// From one element to as many as lie in a row from there. Returns how many.
    qint64 grow(Box& box, qint64 most) const
    {
        qint64 elements = 1;
        for (const size_t axis : m_axes) {
            if (m_tensor.strides[axis] != elements)
                break;
            const qint64 steps = std::min(most / elements, m_tensor.shape[axis] - box[axis].low);
            box[axis].high += steps - 1;
            elements *= steps;
            if (steps < m_tensor.shape[axis])
                break;
        }
        return elements;
    }

    const Counts::Tensor& m_tensor;
    Box m_whole;
    std::vector<size_t> m_axes; ///< Those that move through memory, the finest first.
};

void addStripes(const Counts::Stripes& stripes, const Counts::Tensor& tensor, Footprint& footprint)
{
    const Unraveller unraveller(tensor);
    std::vector<Box>& boxes = stripes.isWrite ? footprint.writes : footprint.reads;
    footprint.isUpperBound = footprint.isUpperBound || stripes.count == 0;
    for (qint64 index = 0; index < std::max<qint64>(stripes.count, 1); ++index) {
        const qint64 start = stripes.start + index * stripes.pitch;
        if (!unraveller.add(start / tensor.elementBytes, ceilDiv(start + stripes.bytes, tensor.elementBytes), boxes)) {
            boxes = {unraveller.whole()};
            footprint.isUpperBound = true;
            return;
        }
    }
}

} // namespace

std::optional<std::vector<Footprint>> footprintsInRun(const Counts& counts, const BlockIndex& block)
{
    const qint64 number = block[0] + counts.grid[0] * (block[1] + counts.grid[1] * block[2]);
    if (placeInGrid(counts, number) != block || std::ranges::count(counts.followedBlocks, number) == 0)
        return std::nullopt;
    std::vector<Footprint> found;
    for (const Counts::Tensor& tensor : counts.tensors)
        found.push_back({tensor.name, shapeOfSizes(tensor.shape)});
    for (const Counts::Stripes& stripes : std::ranges::equal_range(counts.stripes, number, {}, &Counts::Stripes::block))
        addStripes(stripes, counts.tensors.at(stripes.tensor), found.at(stripes.tensor));
    return found;
}

BlockIndex placeInGrid(const Counts& counts, qint64 block)
{
    return {block % counts.grid[0], block / counts.grid[0] % counts.grid[1], block / counts.grid[0] / counts.grid[1]};
}

} // namespace tilescope
