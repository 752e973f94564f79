#include "analysis/tilelang/checks/checks.h"

#include "analysis/model/arithmetic.h"

namespace tilescope::tilelang {

void checkOperations(const Program& program, const Target& target, Findings& findings)
{
    checkGemms(program, target, findings);
    checkBounds(program, findings);
    checkFragmentIndices(program, findings);
    checkUnwritten(program, findings);
    checkPadding(program, findings);
    checkPipelines(program, target, findings);
    checkWaits(program, findings);
}

void checkThreads(const Program& laidOut, const Program& traced, Findings& findings)
{
    checkFragmentOwners(laidOut, findings);
    checkRaces(laidOut, traced, findings);
}

bool isGemm(const Program::Operation& operation)
{
    return operation.name == "gemm" || operation.name == "wgmma_gemm" || operation.name == "tcgen05_gemm";
}

bool isLoad(const Program& program, const Program::Operation& operation)
{
    return operation.name.endsWith("copy") && operation.tile(1)
           && program.bufferOf(*operation.tile(0)).scope == MemoryScope::Global
           && program.bufferOf(*operation.tile(1)).scope == MemoryScope::Shared;
}

int reducedAxis(const Program::Operation& reduction)
{
    const auto axis = Formula(reduction.arguments.value(reduceArgument::axis)).constant();
    const qint64 rank = reduction.tile(1) ? std::ssize(reduction.tile(0)->start) : 0;
    return axis && *axis >= -rank && *axis < rank ? static_cast<int>((*axis + rank) % rank) : -1;
}

int smVersion(const Target& target)
{
    const Architecture* architecture = target.architecture();
    return architecture && architecture->isNvidia() ? architecture->name.mid(3).toInt() : 0;
}

std::optional<Gemm> Gemm::of(const Program::Operation& operation)
{
    if (!isGemm(operation) || !operation.tile(2))
        return std::nullopt;
    const auto transposeA = Formula(operation.arguments.value(gemmArgument::transposeA)).constant();
    const auto transposeB = Formula(operation.arguments.value(gemmArgument::transposeB)).constant();
    if (!transposeA || !transposeB)
        return std::nullopt;
    const auto axis = [&](int tile, bool isLast) {
        return static_cast<int>(operation.tile(tile)->extent.size()) - (isLast ? 1 : 2);
    };
    if (std::min({axis(0, false), axis(1, false), axis(2, false)}) < 0)
        return std::nullopt;
    return Gemm{operation.tile(0),
                operation.tile(1),
                operation.tile(2),
                axis(0, *transposeA != 0),
                axis(0, *transposeA == 0),
                axis(1, *transposeB != 0),
                axis(1, *transposeB == 0),
                axis(2, false),
                axis(2, true)};
}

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

} // namespace tilescope::tilelang
