#include "analysis/base/arithmetic.h"
#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/dialects/tilelang/tilelang.h"
#include "analysis/layout/memory_access.h"
#include "analysis/layout/warps.h"

#include <QRegularExpression>

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;

/// The conditions around an operation, and its loops.
void addSurroundings(const Program& program, const Program::Operation& operation, GlobalAccess& access)
{
    for (const int index : program.around(operation.control)) {
        const Program::Control& control = program.controls[index];
        if (!control.isLoop() || control.variable.isEmpty())
            access.guards.push_back(control.condition);
        else
            access.loops.push_back(
                {control.variable, control.start, control.extent, control.form != Program::Control::Form::Serial});
    }
}

std::vector<GlobalAccess> globalAccesses(const Program& program)
{
    std::vector<GlobalAccess> result;
    for (const Program::Operation& operation : program.operations) {
        for (const Access& access : operation.accesses) {
            const Program::Buffer& buffer = program.bufferOf(access);
            if (buffer.scope != MemoryScope::Global)
                continue;
            result.push_back({operation.site,
                              buffer.name,
                              buffer.shape,
                              access.reads || !access.writes,
                              access.writes,
                              access.start,
                              access.extent,
                              {},
                              access.guards});
            addSurroundings(program, operation, result.back());
        }
    }
    return result;
}

std::vector<Work> workOf(const Program& program)
{
    std::vector<Work> result;
    for (const Program::Operation& operation : program.operations) {
        const auto touches = [&](bool Access::*how, MemoryScope scope) {
            return std::ranges::any_of(operation.accesses, [&](const Access& access) {
                return access.*how && program.bufferOf(access).scope == scope;
            });
        };
        if (operation.name == "header"
            || std::ranges::all_of(operation.accesses, [](const Access& access) { return access.start.empty(); }))
            continue;
        Work work{operation.site,
                  touches(&Access::reads, MemoryScope::Global) && touches(&Access::writes, MemoryScope::Shared),
                  operation.name.contains("gemm") || touches(&Access::reads, MemoryScope::Fragment)
                      || touches(&Access::writes, MemoryScope::Fragment)};
        for (const int index : program.around(operation.control)) {
            if (const Formula& condition = program.controls[index].condition;
                !condition.names().filter("threadIdx.").isEmpty())
                work.guards.push_back(condition);
        }
        result.push_back(std::move(work));
    }
    return result;
}

PointerUse readPointer(const Access& access, int elementBits)
{
    constexpr int matrixRows = 8;
    constexpr int rowBytes = 16;
    constexpr int lanes = 32;
    static const QRegularExpression sized(R"(^(?:ld|st)[gs](\d+)$)");
    const QString function = access.via.value(0);
    if (function == "ptx_ldmatrix" || function == "ptx_stmatrix")
        return {rowBytes, matrixRows * std::clamp(access.via.value(2).toInt(), 0, lanes / matrixRows),
                PointerUse::Form::Rows};
    if (function == "ptx_cp_async")
        return {access.via.value(3).toInt() * elementBits / 8, lanes, PointerUse::Form::Copy};
    return {sized.match(function).captured(1).toInt() / 8, lanes};
}

void readShapes(const probe::StageReached& event, Compiled& compiled)
{
    for (const probe::Buffer& told : event.buffers)
        compiled.buffers.push_back(
            {told.name, told.site, told.shape, knownDtype(told.dtype), scopeOf(told.scope), told.isParameter});
    compiled.loops = event.loops;
    for (const probe::Launch& told : event.launches)
        compiled.launches.push_back({told.site, told.grid, told.block});
}

void readLayouts(const probe::StageReached& event, Compiled& compiled)
{
    for (const probe::Buffer& told : event.buffers) {
        for (CompiledBuffer& buffer : compiled.buffers) {
            if (buffer.site != told.site || buffer.name != told.name)
                continue;
            const auto* layout = std::get_if<Layout>(&told.layout);
            buffer.layout = layout ? std::optional(*layout) : std::nullopt;
            buffer.isSwizzled = layout && !layout->thread && isSwizzled(*layout);
            const auto declared = elementCount(buffer.shape);
            const auto placed = elementCount(told.shape);
            if (declared > 0 && placed > declared && *placed % *declared == 0)
                buffer.stages = *placed / *declared;
        }
    }
    std::ranges::copy(event.loops, std::back_inserter(compiled.loops));
    for (size_t i = 0; event.launches.size() == compiled.launches.size() && i < event.launches.size(); ++i)
        compiled.launches[i].block = event.launches[i].block;
}

void readSource(const probe::StageReached& event, Compiled& compiled)
{
    for (const probe::Launch& told : event.launches) {
        auto launch = std::ranges::find_if(compiled.launches, [&](const CompiledLaunch& candidate) {
            return candidate.symbol.isEmpty() && candidate.site == told.site;
        });
        if (launch == compiled.launches.end())
            launch = std::ranges::find(compiled.launches, QString(), &CompiledLaunch::symbol);
        if (launch == compiled.launches.end())
            continue;
        launch->symbol = told.symbol;
        launch->dynamicSharedBytes = told.dynamicSharedBytes;
        for (const probe::SharedBuffer& buffer : told.shared)
            launch->shared.push_back({buffer.name, ceilDiv(elementCount(buffer.shape).value_or(0) * buffer.bits, 8),
                                      buffer.offset, buffer.isStatic});
        if (!told.block.empty()) {
            launch->grid = told.grid;
            launch->block = told.block;
        }
    }
    for (const probe::Instructions& made : event.instructions) {
        if (const QString label = describeInstructions(made); !label.isEmpty())
            compiled.instructions.insert(made.site, label);
    }
}

} // namespace

void readStage(const probe::StageReached& event, Compiled& compiled)
{
    if (event.stage == Stage::Shapes)
        readShapes(event, compiled);
    else if (event.stage == Stage::Layouts)
        readLayouts(event, compiled);
    else if (event.stage == Stage::Source)
        readSource(event, compiled);
}

void readFacts(const probe::Facts& facts, const Target& target, Compiled& compiled)
{
    const auto eachLaunch = [&](const std::vector<probe::RawProgram>& programs,
                                const std::function<void(Program, CompiledLaunch&)>& read) {
        for (size_t i = 0; programs.size() == compiled.launches.size() && i < programs.size(); ++i)
            read(readProgram(programs[i]), compiled.launches[i]);
    };
    eachLaunch(facts.traced, [&](Program program, CompiledLaunch& launch) {
        launch.accesses = globalAccesses(program);
        checkOperations(program, target, compiled.programFindings);
        launch.traced = std::make_shared<const Program>(std::move(program));
    });
    eachLaunch(facts.laidOut, [&](const Program& program, CompiledLaunch& launch) {
        launch.warps =
            assignRoles(launch.block.empty() ? launch.tracedBlock : launch.block, workOf(program), target.warpSize());
        if (launch.traced)
            checkThreads(program, *launch.traced, compiled.programFindings);
    });
    const auto text = [](const char* source) { return QCoreApplication::translate("TileLangWarnings", source); };
    for (const auto& [message, site, isAboutHoisting] : facts.warnings)
        compiled.programFindings.push_back(
            isAboutHoisting
                ? Finding{site, Severity::Note, codes::hoistedBarrier,
                          text(QT_TRANSLATE_NOOP("TileLangWarnings",
                                                 "TileLang has moved a barrier out of this condition, and warns that a "
                                                 "race may remain. That is not always so: run the kernel to find out"))}
                : Finding{site, Severity::Warning, codes::tilelangWarning,
                          text(QT_TRANSLATE_NOOP("TileLangWarnings", "TileLang warns: %1")).arg(message.left(400))});
    for (const probe::RawProgram& raw : facts.lowered) {
        const Program program = readProgram(raw);
        checkLoweredWaits(program, compiled.programFindings);
        if (target.architecture() && target.architecture()->isNvidia())
            std::ranges::move(measureAccesses(program, readPointer), std::back_inserter(compiled.memoryAccesses));
    }
    compiled.targetVerdicts.insert(facts.targetVerdicts);
}

} // namespace tilescope::tilelang
