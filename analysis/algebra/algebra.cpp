#include "analysis/algebra/algebra.h"

#include "analysis/base/arithmetic.h"

#include <bit>

namespace tilescope {
namespace {

/// `(name // below) % size * stride`, added to `sum`.
void addDigit(QString& sum, const QString& name, qint64 below, std::optional<qint64> size, qint64 stride)
{
    QString term = below == 1 ? name : QStringLiteral("(%1 // %2)").arg(name).arg(below);
    term = size ? '(' + term + " % " + QString::number(*size) + ')' : term;
    term = stride == 1 ? term : '(' + term + " * " + QString::number(stride) + ')';
    sum = sum.isEmpty() ? term : '(' + sum + " + " + term + ')';
}

Formula formulaOf(const QString& sum)
{
    return Formula(sum.isEmpty() ? "0" : sum);
}

/// One bit of an element's index, or of the replica's number.
struct Bit {
    QString name;
    qint64 value = 0;
};

Formula numberFrom(const std::vector<Bit>& bits)
{
    QString sum;
    for (size_t first = 0, next = 0; first < bits.size(); first = next) {
        while (next < bits.size() && bits[next].name == bits[first].name
               && bits[next].value == bits[first].value << (next - first))
            ++next;
        addDigit(sum, bits[first].name, bits[first].value, qint64{1} << (next - first), qint64{1} << first);
    }
    return formulaOf(sum);
}

/// Pairs of size and stride, the fastest first.
bool flatten(const IntTuple& shape, const IntTuple& stride, std::vector<std::pair<qint64, qint64>>& leaves)
{
    if (shape.items.empty())
        leaves.emplace_back(shape.number, stride.number);
    return shape.items.size() == stride.items.size()
           && (!shape.items.empty() || (shape.number > 0 && stride.number >= 0))
           && std::ranges::equal(shape.items, stride.items, [&leaves](const IntTuple& size, const IntTuple& step) {
                  return flatten(size, step, leaves);
              });
}

IntTuple stridesFrom(const IntTuple& shape, qint64& next)
{
    // CuTe gives a mode of size 1 the stride 0.
    IntTuple strides{shape.items.empty() && shape.number != 1 ? next : 0};
    next = shape.items.empty() ? checkedArithmetic("*", next, shape.number).value_or(-1) : next;
    for (const IntTuple& mode : shape.items)
        strides.items.push_back(stridesFrom(mode, next));
    return strides;
}

} // namespace

std::optional<Layout> linearLayout(const Shape& shape, const Bases& registers, const Bases& lanes, const Bases& warps)
{
    constexpr size_t mostBits = 24;
    std::vector<Bit> slot;
    std::vector<Bit> thread;
    int replicas = 1;
    if (shape.empty() || registers.size() > mostBits || lanes.size() + warps.size() > mostBits)
        return std::nullopt;
    for (const Bases* bases : {&registers, &lanes, &warps}) {
        for (const Element& basis : *bases) {
            const auto step = std::ranges::find_if(basis, [](qint64 index) { return index != 0; });
            if (step == basis.end() && bases != &registers)
                thread.push_back({"replica", std::exchange(replicas, replicas * 2)});
            else if (step == basis.end())
                continue; // a register that repeats another is not allocated
            else if (std::ranges::count(basis, 0) + 1 != std::ssize(shape)
                     || !std::has_single_bit(static_cast<quint64>(*step)))
                return std::nullopt;
            else
                (bases == &registers ? slot : thread).push_back({'i' + QString::number(step - basis.begin()), *step});
        }
    }
    return Layout{
        shape,   {numberFrom(slot)}, {Size::of(qint64{1} << slot.size())}, numberFrom(thread), 1 << thread.size(), 0,
        replicas};
}

QString IntTuple::text() const
{
    QStringList parts;
    std::ranges::transform(items, std::back_inserter(parts), &IntTuple::text);
    return items.empty() ? QString::number(number) : '(' + parts.join(',') + ')';
}

IntTuple compactStrides(const IntTuple& shape)
{
    qint64 next = 1;
    return stridesFrom(shape, next);
}

std::optional<Layout> stridedLayout(const IntTuple& shape, const IntTuple& stride)
{
    const std::vector<IntTuple> modes = shape.items.empty() ? std::vector{shape} : shape.items;
    const std::vector<IntTuple> strides = shape.items.empty() ? std::vector{stride} : stride.items;
    Layout layout;
    QString sum;
    std::optional<qint64> span = 1;
    for (size_t axis = 0; axis < modes.size(); ++axis) {
        std::vector<std::pair<qint64, qint64>> leaves;
        if (modes.size() != strides.size() || !flatten(modes[axis], strides[axis], leaves))
            return std::nullopt;
        std::optional<qint64> below = 1;
        for (const auto& leaf : leaves) {
            const auto [size, step] = leaf;
            if (size > 1 && step > 0)
                addDigit(sum, 'i' + QString::number(axis), *below,
                         &leaf == &leaves.back() ? std::nullopt : std::optional(size), step);
            const auto reach = checkedArithmetic("*", size - 1, step);
            span = reach ? checkedArithmetic("+", *span, *reach) : std::nullopt;
            if (below = checkedArithmetic("*", *below, size); !below || !span)
                return std::nullopt;
        }
        layout.shape.push_back(Size::of(*below));
    }
    layout.index = {formulaOf(sum)};
    layout.indexShape = {Size::of(*span)};
    return layout;
}

} // namespace tilescope
