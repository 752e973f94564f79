#include "analysis/model/data_file.h"
#include "analysis/model/dtype.h"
#include "analysis/tilelang/tilelang.h"

#include <QJsonArray>

namespace tilescope::tilelang {
namespace {

template<typename Read>
auto readEach(const QJsonValue& array, Read read)
{
    std::vector<decltype(read(QJsonValue()))> items;
    for (const QJsonValue item : array.toArray())
        items.push_back(read(item));
    return items;
}

Size readSize(const QJsonValue& value)
{
    return value.isString() ? Size{std::nullopt, value.toString()} : Size::of(value.toInteger());
}

Formula readFormula(const QJsonValue& value)
{
    return Formula(value.toString());
}

std::optional<Layout> readLayout(const QJsonValue& value)
{
    if (!value.isObject())
        return std::nullopt;
    return Layout{readEach(value["shape"], readSize),
                  readEach(value["index"], readFormula),
                  readEach(value["index_shape"], readSize),
                  value["thread"].isString() ? std::optional(readFormula(value["thread"])) : std::nullopt,
                  value["threads"].toInt(),
                  value["first_thread"].toInt(),
                  value["replicas"].toInt(1)};
}

GlobalAccess readAccess(const QJsonValue& value)
{
    const auto readLoop = [](const QJsonValue& loop) {
        return GlobalAccess::Iteration{loop["name"].toString(), readFormula(loop["start"]), readFormula(loop["extent"]),
                                       loop["parallel"].toBool()};
    };
    return {value["site"].toInt(),
            value["buffer"].toString(),
            readEach(value["shape"], readSize),
            value["reads"].toBool(),
            value["writes"].toBool(),
            readEach(value["start"], readFormula),
            readEach(value["extent"], readFormula),
            readEach(value["loops"], readLoop),
            readEach(value["guards"], readFormula)};
}

Work readWork(const QJsonValue& value)
{
    const auto touches = [&value](const char* how, MemoryScope scope) {
        return std::ranges::any_of(toStringList(value[how]),
                                   [scope](const QString& name) { return scopeOf(name) == scope; });
    };
    const bool fillsShared = touches("reads", MemoryScope::Global) && touches("writes", MemoryScope::Shared);
    const bool computes = value["operation"].toString().contains("gemm") || touches("reads", MemoryScope::Fragment)
                          || touches("writes", MemoryScope::Fragment);
    return {value["site"].toInt(), fillsShared, computes, readEach(value["guards"], readFormula)};
}

void readShapes(const QJsonObject& event, Compiled& compiled)
{
    compiled.buffers = readEach(event["buffers"], [](const QJsonValue& value) {
        const QString dtype = value["dtype"].toString();
        return CompiledBuffer{
            value["name"].toString(),           value["site"].toInt(),
            readEach(value["shape"], readSize), canonicalDtype(dtype).isEmpty() ? dtype : canonicalDtype(dtype),
            scopeOf(value["scope"].toString()), value["parameter"].toBool()};
    });
    compiled.loops = readEach(event["loops"], [](const QJsonValue& value) {
        return CompiledLoop{value["site"].toInt(), readSize(value["extent"]), value["stages"].toInt()};
    });
    compiled.launches = readEach(event["launches"], [](const QJsonValue& value) {
        return CompiledLaunch{value["site"].toInt(), readEach(value["grid"], readSize),
                              readEach(value["block"], readSize), readEach(value["accesses"], readAccess)};
    });
}

void readLayouts(const QJsonObject& event, Compiled& compiled)
{
    for (const QJsonValue value : event["buffers"].toArray()) {
        for (CompiledBuffer& buffer : compiled.buffers) {
            if (buffer.site != value["site"].toInt() || buffer.name != value["name"].toString())
                continue;
            buffer.layout = readLayout(value["layout"]);
            const auto declared = elementCount(buffer.shape);
            const auto placed = elementCount(readEach(value["shape"], readSize));
            if (declared > 0 && placed > declared && *placed % *declared == 0)
                buffer.stages = *placed / *declared;
        }
    }
    for (const QJsonValue value : event["loops"].toArray())
        compiled.loops.push_back({value["site"].toInt(), {}, 0, readLayout(value["layout"])});

    const QJsonArray launches = event["launches"].toArray();
    for (qsizetype i = 0; launches.size() == std::ssize(compiled.launches) && i < launches.size(); ++i) {
        compiled.launches[i].block = readEach(launches[i]["block"], readSize);
        compiled.launches[i].work = readEach(launches[i]["work"], readWork);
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
        launch->dynamicSharedBytes = readSize(value["dynamic_shared"]).value;
        if (value["block"].isArray()) {
            launch->grid = readEach(value["grid"], readSize);
            launch->block = readEach(value["block"], readSize);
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

} // namespace tilescope::tilelang
