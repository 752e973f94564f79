#include "analysis/layout/footprint.h"

#include "analysis/base/arithmetic.h"

namespace tilescope {
namespace {

constexpr qint64 mostIterationsFollowed = 4096;
constexpr qint64 endless = std::numeric_limits<qint64>::max();

/// The highest index of a run; `endless` if that is not known.
qint64 lastOf(const std::optional<Interval>& start, const std::optional<Interval>& extent)
{
    return start && extent ? checkedArithmetic("+", start->high, extent->high - 1).value_or(endless) : endless;
}

/// Grows `into` by `box` if their union is itself a box.
bool absorb(Box& into, const Box& box)
{
    const auto within = [](const Box& inner, const Box& outer) {
        return std::ranges::equal(inner, outer,
                                  [](Interval a, Interval b) { return a.low >= b.low && a.high <= b.high; });
    };
    if (within(box, into))
        return true;
    if (within(into, box)) {
        into = box;
        return true;
    }
    const auto [a, b] = std::ranges::mismatch(into, box);
    if (!std::equal(a + 1, into.end(), b + 1) || a->low - 1 > b->high || b->low - 1 > a->high)
        return false;
    *a = {std::min(a->low, b->low), std::max(a->high, b->high)};
    return true;
}

class AccessWalk {
public:
    AccessWalk(const GlobalAccess& access, Bindings bindings, Footprint& footprint)
        : m_access(access), m_bindings(std::move(bindings)), m_footprint(footprint)
    {
    }

    void run(size_t depth, qint64 budget)
    {
        if (depth == m_access.loops.size()) {
            visit();
            return;
        }
        const GlobalAccess::Iteration& loop = m_access.loops[depth];
        const auto start = loop.start.bounds(m_bindings);
        const auto extent = loop.extent.bounds(m_bindings);
        if (extent && extent->high <= 0)
            return;
        const qint64 last = lastOf(start, extent);
        const bool matters = isUsed(loop.name);
        if (last != endless && matters && !loop.isParallel && start->isPoint() && extent->high <= budget) {
            for (qint64 value = start->low; value <= last; ++value) {
                m_bindings[loop.name] = {value, value};
                run(depth + 1, budget / extent->high);
            }
            return;
        }
        m_footprint.isUpperBound = m_footprint.isUpperBound || (matters && (last == endless || !loop.isParallel));
        if (last != endless)
            m_bindings[loop.name] = {start->low, last};
        else
            m_bindings.remove(loop.name);
        run(depth + 1, budget);
    }

private:
    bool isUsed(const QString& name) const
    {
        const auto anyUses = [&name](const std::vector<Formula>& formulas) {
            return std::ranges::any_of(formulas, [&name](const Formula& formula) { return formula.uses(name); });
        };
        return anyUses(m_access.start) || anyUses(m_access.extent) || anyUses(m_access.guards)
               || std::ranges::any_of(m_access.loops, [&name](const auto& loop) {
                      return loop.start.uses(name) || loop.extent.uses(name);
                  });
    }

    void visit()
    {
        for (const Formula& guard : m_access.guards) {
            if (guard.bounds(m_bindings) == Interval{0, 0})
                return;
            m_footprint.isUpperBound = m_footprint.isUpperBound || guard.uses("?");
        }
        Box box;
        for (size_t axis = 0; axis < m_access.shape.size(); ++axis) {
            const auto start = m_access.start[axis].bounds(m_bindings);
            const auto extent = m_access.extent[axis].bounds(m_bindings);
            const qint64 last = lastOf(start, extent);
            const auto size = m_footprint.shape[axis].value;
            m_footprint.isUpperBound = m_footprint.isUpperBound || last == endless;
            box.push_back({std::max<qint64>(start ? start->low : 0, 0), std::min(last, size ? *size - 1 : endless)});
            if (box.back().low > box.back().high)
                return;
        }
        if (m_access.reads)
            addBox(m_footprint.reads, box);
        if (m_access.writes)
            addBox(m_footprint.writes, box);
    }

    const GlobalAccess& m_access;
    Bindings m_bindings;
    Footprint& m_footprint;
};

} // namespace

void addBox(std::vector<Box>& boxes, Box box)
{
    // Neighbours arrive close together, so looking back a little finds them without quadratic work.
    constexpr qsizetype lookBack = 32;
    for (qsizetype i = std::ssize(boxes) - 1; i >= 0 && i >= std::ssize(boxes) - lookBack; --i) {
        if (absorb(box, boxes[i])) {
            boxes.erase(boxes.begin() + i);
            i = std::ssize(boxes);
        }
    }
    boxes.push_back(std::move(box));
}

std::vector<Footprint> footprints(const CompiledLaunch& launch, const BlockIndex& block, const Bindings& dynamicSizes)
{
    Bindings bindings;
    for (size_t axis = 0; axis < block.size(); ++axis) {
        const QChar name = QLatin1Char(static_cast<char>('x' + axis));
        bindings.insert("blockIdx." + QString(name), {block.at(axis), block.at(axis)});
        if (axis < launch.tracedBlock.size() && launch.tracedBlock[axis].value)
            bindings.insert("threadIdx." + QString(name), {0, *launch.tracedBlock[axis].value - 1});
    }

    std::vector<Footprint> result;
    for (const GlobalAccess& access : launch.accesses) {
        if (access.start.size() != access.shape.size() || access.extent.size() != access.shape.size())
            continue;
        const Shape shape = settled(access.shape, dynamicSizes);
        auto found = std::ranges::find_if(
            result, [&](const Footprint& other) { return other.tensor == access.tensor && other.shape == shape; });
        Footprint& footprint = found != result.end() ? *found : result.emplace_back(Footprint{access.tensor, shape});
        footprint.sites.push_back(access.site);
        AccessWalk(access, bindings, footprint).run(0, mostIterationsFollowed);
    }
    return result;
}

QString describeBox(const Footprint& footprint, const Box& box)
{
    QStringList parts;
    for (size_t axis = 0; axis < box.size(); ++axis) {
        const auto [low, high] = box[axis];
        const bool isOpen = high == endless;
        if (box[axis].isPoint())
            parts.append(QString::number(low));
        else if (low == 0 && (isOpen || footprint.shape[axis].value == high + 1))
            parts.append(":");
        else
            parts.append(QString::number(low) + ':' + (isOpen ? QString() : QString::number(high + 1)));
    }
    return footprint.tensor + '[' + parts.join(", ") + ']';
}

} // namespace tilescope
