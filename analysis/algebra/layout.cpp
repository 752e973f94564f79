#include "analysis/algebra/layout.h"

#include <QVarLengthArray>

namespace tilescope {

std::vector<qint64> knownSizes(const Shape& shape)
{
    std::vector<qint64> sizes;
    if (elementCount(shape) > 0)
        std::ranges::transform(shape, std::back_inserter(sizes), [](const Size& size) { return *size.value; });
    return sizes;
}

Element elementAt(qint64 number, const std::vector<qint64>& sizes)
{
    Element element(sizes.size());
    for (size_t axis = sizes.size(); axis-- > 0; number /= sizes[axis])
        element[axis] = number % sizes[axis];
    return element;
}

qint64 numberOf(const Element& element, const std::vector<qint64>& sizes)
{
    qint64 number = 0;
    for (size_t axis = 0; axis < sizes.size(); ++axis)
        number = number * sizes[axis] + element[axis];
    return number;
}

QString describeElement(const Element& element)
{
    QStringList indices;
    for (const qint64 index : element)
        indices.append(QString::number(index));
    return '[' + indices.join(", ") + ']';
}

bool isSwizzled(const Layout& layout)
{
    // Stepping along a row of a plain or padded buffer only ever moves forward by one.
    const auto columns = layout.shape.empty() ? std::nullopt : layout.shape.back().value;
    const auto rows = layout.shape.size() < 2 ? std::nullopt : layout.shape[layout.shape.size() - 2].value;
    Bindings bindings;
    for (size_t axis = 0; axis < layout.shape.size(); ++axis)
        bindings.insert('i' + QString::number(axis), {0, 0});
    for (qint64 row = 0; columns && row < std::min<qint64>(rows.value_or(0), 8); ++row) {
        std::vector<std::optional<Interval>> before;
        for (qint64 column = 0; column < std::min<qint64>(*columns, 64); column += 4) {
            bindings['i' + QString::number(layout.shape.size() - 2)] = {row, row};
            bindings['i' + QString::number(layout.shape.size() - 1)] = {column, column};
            std::vector<std::optional<Interval>> place;
            for (const Formula& index : layout.index)
                place.push_back(index.bounds(bindings));
            if (place < before)
                return true;
            before = std::move(place);
        }
    }
    return false;
}

Placement::Placement(const Layout& layout)
    : m_indexSizes(knownSizes(layout.indexShape)),
      m_rank(layout.shape.size()),
      m_firstThread(layout.firstThread),
      m_replicas(layout.replicas)
{
    QStringList variables;
    for (size_t axis = 0; axis < m_rank; ++axis)
        variables.append('i' + QString::number(axis));
    variables.append("replica");
    if (layout.thread)
        m_thread.emplace(*layout.thread, variables);
    for (const Formula& index : layout.index)
        m_index.emplace_back(index, variables);
}

qint64 Placement::evaluate(const CompiledFormula& formula, const Element& element, int replica) const
{
    QVarLengthArray<qint64, 8> point(element.begin(), element.end());
    point.append(replica);
    return element.size() == m_rank ? formula.at({point.data(), m_rank + 1}).value_or(-1) : -1;
}

int Placement::thread(const Element& element, int replica) const
{
    const qint64 thread = m_thread ? evaluate(*m_thread, element, replica) : -1;
    return thread < 0 ? -1 : m_firstThread + static_cast<int>(thread);
}

std::vector<int> Placement::threads(const Element& element) const
{
    std::vector<int> threads(m_replicas);
    for (int replica = 0; replica < m_replicas; ++replica)
        threads[replica] = thread(element, replica);
    return threads;
}

qint64 Placement::position(const Element& element, int replica) const
{
    qint64 position = m_index.size() == m_indexSizes.size() ? 0 : -1;
    for (size_t axis = 0; axis < m_index.size() && position >= 0; ++axis) {
        const qint64 index = evaluate(m_index[axis], element, replica);
        position = index < 0 ? -1 : position * m_indexSizes[axis] + index;
    }
    return position;
}

} // namespace tilescope
