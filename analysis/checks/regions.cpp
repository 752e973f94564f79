#include "analysis/checks/regions.h"

#include "analysis/base/arithmetic.h"

namespace tilescope {

Change resized(const Program& program, const Program::Access& access, int axis, qint64 size)
{
    const Program::Buffer& buffer = program.bufferOf(access);
    const bool isWhole = axis < std::ssize(buffer.shape) && buffer.shape[axis].value == access.extent[axis].constant();
    return {Change::Form::Size, isWhole ? buffer.site : 0, buffer.name, axis, QString::number(size)};
}

std::optional<Box> regionOf(const Program& program, const Program::Operation& operation, const Program::Access& access,
                            std::optional<int> common)
{
    Bindings bindings;
    for (size_t axis = 0; axis < std::min<size_t>({3, program.grid.size(), program.block.size()}); ++axis) {
        const QChar name = QStringLiteral("xyz").at(static_cast<qsizetype>(axis));
        if (const auto blocks = common ? 1 : program.grid[axis].value)
            bindings.insert("blockIdx." + QString(name), {0, *blocks - 1});
        if (const auto threads = program.block[axis].value)
            bindings.insert("threadIdx." + QString(name), {0, *threads - 1});
    }
    const auto span = [&](const Formula& start, const Formula& extent) -> std::optional<Interval> {
        const auto first = start.bounds(bindings);
        const auto count = extent.bounds(bindings);
        const auto last = first && count ? checkedArithmetic("+", first->high, count->high - 1) : std::nullopt;
        return last ? std::optional(Interval{first->low, std::max(*last, first->low)}) : std::nullopt;
    };
    for (const int index : program.around(operation.control)) {
        const Program::Control& control = program.controls[index];
        if (common && !control.isLoop() && control.condition.bounds(bindings) == Interval{0, 0})
            return std::nullopt;
        const bool isHeld = common && program.isInside(*common, index);
        if (const auto values = span(control.start, isHeld ? Formula("1") : control.extent))
            bindings.insert(control.variable, *values);
    }

    Box box;
    for (size_t axis = 0; axis < access.start.size(); ++axis) {
        const auto values = span(access.start[axis], access.extent[axis]);
        if (!values)
            return std::nullopt;
        box.push_back(*values);
    }
    return box.empty() || access.form == Program::Access::Form::Pointer ? std::nullopt : std::optional(box);
}

LoopThreads::LoopThreads(const Program& laidOut, int control)
    : m_loop(laidOut.outermost(control, Program::Control::Form::Parallel))
{
    if (m_loop == Program::top || !laidOut.controls[m_loop].layout)
        return;
    const Layout& layout = *laidOut.controls[m_loop].layout;
    Shape extents;
    for (const int index : laidOut.around(control)) {
        if (const Program::Control& each = laidOut.controls[index]; each.form == Program::Control::Form::Parallel) {
            m_variables.emplace_back(each.variable);
            extents.push_back({each.extent.constant(), {}});
        }
    }
    m_replicas = layout.replicas;
    if (layout.thread && elementCount(extents) && knownSizes(extents) == knownSizes(layout.shape))
        m_placement.emplace(layout);
}

} // namespace tilescope
