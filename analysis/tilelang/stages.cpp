#include "analysis/layout/memory_access.h"
#include "analysis/layout/warps.h"
#include "analysis/model/arithmetic.h"
#include "analysis/model/data_file.h"
#include "analysis/model/dtype.h"
#include "analysis/tilelang/checks/checks.h"
#include "analysis/tilelang/tilelang.h"

#include <QJsonArray>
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

std::pair<int, int> pointerWidth(const Access& access, int elementBits)
{
    constexpr int matrixRows = 8;
    constexpr int rowBytes = 16;
    constexpr int lanes = 32;
    static const QRegularExpression sized(R"(^(?:ld|st)[gs](\d+)$)");
    const QString function = access.via.value(0);
    if (function == "ptx_ldmatrix" || function == "ptx_stmatrix")
        return {rowBytes, matrixRows * std::clamp(access.via.value(2).toInt(), 0, lanes / matrixRows)};
    if (function == "ptx_cp_async")
        return {access.via.value(3).toInt() * elementBits / 8, lanes};
    return {sized.match(function).captured(1).toInt() / 8, lanes};
}

void readShapes(const QJsonObject& event, Compiled& compiled)
{
    compiled.buffers = readEach(event["buffers"], [](const QJsonValue& value) {
        const QString dtype = value["dtype"].toString();
        return CompiledBuffer{
            value["name"].toString(),           value["site"].toInt(),
            readShape(value["shape"]),          canonicalDtype(dtype).isEmpty() ? dtype : canonicalDtype(dtype),
            scopeOf(value["scope"].toString()), value["parameter"].toBool()};
    });
    compiled.loops = readEach(event["loops"], [](const QJsonValue& value) {
        return CompiledLoop{value["site"].toInt(), readShape(QJsonArray{value["extent"]}).front(),
                            value["stages"].toInt()};
    });
    compiled.launches = readEach(event["launches"], [](const QJsonValue& value) {
        return CompiledLaunch{value["site"].toInt(), readShape(value["grid"]), readShape(value["block"])};
    });
}

void readLayouts(const QJsonObject& event, Compiled& compiled)
{
    for (const QJsonValue value : event["buffers"].toArray()) {
        for (CompiledBuffer& buffer : compiled.buffers) {
            if (buffer.site != value["site"].toInt() || buffer.name != value["name"].toString())
                continue;
            buffer.layout = readLayout(value["layout"]);
            buffer.isSwizzled = buffer.layout && !buffer.layout->thread && isSwizzled(*buffer.layout);
            const auto declared = elementCount(buffer.shape);
            const auto placed = elementCount(readShape(value["shape"]));
            if (declared > 0 && placed > declared && *placed % *declared == 0)
                buffer.stages = *placed / *declared;
        }
    }
    for (const QJsonValue value : event["loops"].toArray())
        compiled.loops.push_back({value["site"].toInt(), {}, 0, readLayout(value["layout"])});

    const QJsonArray launches = event["launches"].toArray();
    for (qsizetype i = 0; launches.size() == std::ssize(compiled.launches) && i < launches.size(); ++i) {
        compiled.launches[i].block = readShape(launches[i]["block"]);
    }
}

void readSource(const QJsonObject& event, Compiled& compiled)
{
    for (const QJsonValue value : event["launches"].toArray()) {
        auto launch = std::ranges::find_if(compiled.launches, [&](const CompiledLaunch& candidate) {
            return candidate.symbol.isEmpty() && candidate.site == value["site"].toInt();
        });
        if (launch == compiled.launches.end())
            launch = std::ranges::find(compiled.launches, QString(), &CompiledLaunch::symbol);
        if (launch == compiled.launches.end())
            continue;
        launch->symbol = value["symbol"].toString();
        launch->dynamicSharedBytes = readShape(QJsonArray{value["dynamic_shared"]}).front().value;
        for (const QJsonValue buffer : value["shared"].toArray()) {
            const qint64 bits = elementCount(readShape(buffer["shape"])).value_or(0) * buffer["bits"].toInt();
            launch->shared.push_back(
                {buffer["name"].toString(), ceilDiv(bits, 8),
                 buffer["offset"].isDouble() ? std::optional(buffer["offset"].toInteger()) : std::nullopt});
        }
        if (value["block"].isArray()) {
            launch->grid = readShape(value["grid"]);
            launch->block = readShape(value["block"]);
        }
    }
    for (const QJsonValue value : event["instructions"].toArray()) {
        if (const QString label = describeInstructions(value.toObject()); !label.isEmpty())
            compiled.instructions.insert(value["site"].toInt(), label);
    }
}

} // namespace

void readStage(Stage stage, const QJsonObject& event, Compiled& compiled)
{
    if (stage == Stage::Shapes)
        readShapes(event, compiled);
    else if (stage == Stage::Layouts)
        readLayouts(event, compiled);
    else if (stage == Stage::Source)
        readSource(event, compiled);
}

void readFacts(const QJsonObject& event, const Target& target, Compiled& compiled)
{
    const auto eachLaunch = [&](const char* form, const std::function<void(Program, CompiledLaunch&)>& read) {
        const QJsonArray programs = event[form].toArray();
        for (qsizetype i = 0; programs.size() == std::ssize(compiled.launches) && i < programs.size(); ++i)
            read(readProgram(programs[i]), compiled.launches[i]);
    };
    eachLaunch("traced", [&](Program program, CompiledLaunch& launch) {
        launch.accesses = globalAccesses(program);
        checkOperations(program, target, compiled.programFindings);
        launch.traced = std::make_shared<const Program>(std::move(program));
    });
    eachLaunch("laid_out", [&](const Program& program, CompiledLaunch& launch) {
        launch.warps =
            assignRoles(launch.block.empty() ? launch.tracedBlock : launch.block, workOf(program), target.warpSize());
        if (launch.traced)
            checkThreads(program, *launch.traced, compiled.programFindings);
    });
    for (const QJsonValue value : event["lowered"].toArray()) {
        const Program program = readProgram(value);
        checkLoweredWaits(program, compiled.programFindings);
        if (target.architecture() && target.architecture()->isNvidia())
            std::ranges::move(measureAccesses(program, pointerWidth), std::back_inserter(compiled.memoryAccesses));
    }
    const QJsonObject verdicts = event["targets"].toObject();
    for (auto verdict = verdicts.begin(); verdict != verdicts.end(); ++verdict)
        compiled.targetVerdicts.insert(verdict.key(), verdict->toString());

    if (event["event"] == "located") {
        Failure& failure = *compiled.failure;
        failure.isLocated = event["site"].toInt() > 0;
        failure.site = failure.isLocated ? event["site"].toInt() : failure.site;
        for (const QJsonValue value : event["layouts"].toArray())
            failure.layouts.push_back(readLayout(value).value_or(Layout()));
    }
}

} // namespace tilescope::tilelang
