#include "analysis/direct/direct_dialect.h"

#include "analysis/layout/algebra.h"
#include "analysis/model/data_file.h"
#include "analysis/model/format.h"

#include <QCoreApplication>

namespace tilescope::direct {
namespace {

class DirectText {
    Q_DECLARE_TR_FUNCTIONS(DirectDialect)
};

MemoryScope scopeNamed(const QString& name)
{
    using enum MemoryScope;
    for (const MemoryScope scope : {Global, Shared, Fragment, Local, TensorMemory, Layout}) {
        if (scopeName(scope) == name)
            return scope;
    }
    return Tile;
}

Bases readBases(const QJsonValue& bases)
{
    return readEach(bases, [](const QJsonValue& basis) {
        return readEach(basis, [](const QJsonValue& step) { return step.toInteger(); });
    });
}

IntTuple readIntTuple(const QJsonValue& value)
{
    return value.isArray() ? IntTuple{0, readEach(value, readIntTuple)} : IntTuple{value.toInteger()};
}

void readLayouts(const QJsonObject& event, Compiled& compiled)
{
    for (const QJsonValue value : event["buffers"].toArray()) {
        const QJsonValue linear = value["linear"];
        for (CompiledBuffer& buffer : compiled.buffers) {
            if (buffer.site != value["site"].toInt() || buffer.name != value["name"].toString())
                continue;
            buffer.layout = linear.isObject() ? linearLayout(buffer.shape, readBases(linear["registers"]),
                                                             readBases(linear["lanes"]), readBases(linear["warps"]))
                                              : stridedLayout(readIntTuple(value["cute"]["shape"]),
                                                              readIntTuple(value["cute"]["stride"]));
        }
    }
}

CompiledLaunch readLaunch(const QJsonValue& value)
{
    const auto axes = [](const QJsonValue& sizes) { return sizes.isArray() ? threeAxes(readShape(sizes)) : Shape(); };
    CompiledLaunch launch{value["site"].toInt(), axes(value["grid"]), axes(value["block"])};
    launch.block = launch.tracedBlock;
    launch.symbol = value["symbol"].toString();
    launch.kernel = value["kernel"].toString();
    launch.demands.tensorColumns = value["tensor_columns"].toInteger();
    if (value["dynamic_shared"].isDouble())
        launch.dynamicSharedBytes = value["dynamic_shared"].toInteger();
    launch.shared = readEach(value["shared"], [](const QJsonValue& array) {
        return SharedAllocation{array["name"].toString(), array["bytes"].toInteger(), {}};
    });
    if (const QJsonValue used = value["resources"]; used.isObject())
        launch.resources = {used["registers"].toInt(),
                            used["spill_bytes"].toInt(),
                            used["spill_load_bytes"].isDouble() ? std::optional(used["spill_load_bytes"].toInt())
                                                                : std::nullopt,
                            used["stack_bytes"].toInt(),
                            used["static_shared"].toInt(),
                            used["barriers"].toInt()};
    return launch;
}

} // namespace

void DirectDialect::readStage(Stage stage, const QJsonObject& event, const Target& /*target*/, Compiled& compiled) const
{
    if (stage == Stage::Shapes) {
        if (const QJsonObject macros = event["macros"].toObject(); event["macros"].isObject()) {
            compiled.macros.emplace();
            for (auto macro = macros.begin(); macro != macros.end(); ++macro)
                compiled.macros->insert(macro.key().toUtf8(), macro->toString().toUtf8());
        }
        compiled.buffers = readEach(event["buffers"], [](const QJsonValue& value) {
            return CompiledBuffer{.name = value["name"].toString(),
                                  .site = value["site"].toInt(),
                                  .shape = readShape(value["shape"]),
                                  .dtype = value["dtype"].toString(),
                                  .scope = scopeNamed(value["scope"].toString()),
                                  .isParameter = value["parameter"].toBool(),
                                  .label = value["label"].toString()};
        });
    } else if (stage == Stage::Layouts) {
        readLayouts(event, compiled);
    } else {
        compiled.launches = readEach(event["launches"], readLaunch);
        for (const QJsonValue value : event["instructions"].toArray())
            compiled.instructions.insert(value["site"].toInt(), value["label"].toString());
    }
}

std::optional<std::vector<Finding>> DirectDialect::check(const Compiled& compiled, const Target& /*target*/) const
{
    std::vector<Finding> findings;
    for (const CompiledLaunch& launch : compiled.launches) {
        if (!launch.resources || launch.resources->spillStoreBytes == 0)
            continue;
        const QString message =
            DirectText::tr("It needs more than its %1 registers per thread, and spills %2 bytes. Give each thread "
                           "less to hold.")
                .arg(QString::number(launch.resources->registers), formatCount(launch.resources->spillStoreBytes));
        findings.push_back({.site = launch.grid.empty() ? launch.site : 0,
                            .severity = Severity::Warning,
                            .code = codes::spilled,
                            .message = message,
                            .kernel = launch.kernel});
    }
    return findings;
}

std::vector<ListingKind> DirectDialect::withAssembly(std::vector<ListingKind> kinds, const Target& target)
{
    if (target.kind == "hip")
        kinds.push_back({"amdgcn", DirectText::tr("AMDGCN"), "AMDGCN", Stage::Source, true});
    else
        kinds.insert(kinds.end(), {{"ptx", DirectText::tr("PTX"), "PTX", Stage::Ptx, true},
                                   {"sass", DirectText::tr("SASS"), "SASS", Stage::Sass, true}});
    return kinds;
}

} // namespace tilescope::direct
