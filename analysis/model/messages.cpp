#include "analysis/model/messages.h"

#include "analysis/base/data_file.h"

namespace tilescope::probe {
namespace {

using Access = Program::Access;
using Control = Program::Control;
using Operation = Program::Operation;

constexpr int protocolVersion = 1;

/// In the order of Stage.
const QStringList& stageNames()
{
    static const QStringList names{"", "shapes", "layouts", "source", "ptx", "resources", "sass"};
    return names;
}

QJsonObject toObject(const Texts& texts)
{
    QJsonObject object;
    for (const auto& [name, text] : texts.asKeyValueRange())
        object.insert(name, text);
    return object;
}

QJsonObject fieldsOf(const ListTools& /*action*/)
{
    return {{"action", "tools"}};
}

QJsonObject fieldsOf(const ListApi& /*action*/)
{
    return {{"action", "api"}};
}

QJsonObject fieldsOf(const Compile& compile)
{
    return {{"action", "compile"},
            {"path", compile.path},
            {"text", QString::fromUtf8(compile.text)},
            {"kernel", QJsonArray::fromStringList(compile.kernel)},
            {"arguments", toObject(compile.arguments)},
            {"options", toObject(compile.options)},
            {"state", toObject(compile.state)},
            {"unused", QJsonArray::fromStringList(compile.unused)},
            {"target", compile.target.toJson()},
            {"target_spellings", QJsonArray::fromStringList(compile.targetSpellings)},
            {"gpu", gpuProperties(compile.target)},
            {"source_kind", compile.target.kind},
            {"last_stage", stageNames()[static_cast<int>(compile.lastStage)]},
            {"texts", toObject(compile.unsaved)},
            {"expects_edits", compile.expectsEdits},
            {"configured", compile.listsConfigurations ? compile.kernel.join('.') : QString()}};
}

QJsonObject fieldsOf(const DryRun& run)
{
    QJsonArray points;
    for (const Texts& point : run.points)
        points.append(toObject(point));
    const auto byTest = [](const QMap<QString, QStringList>& tests) {
        QJsonObject object;
        for (const auto& [test, kernels] : tests.asKeyValueRange())
            object[test] = QJsonArray::fromStringList(kernels);
        return object;
    };
    return {{"action", "dry-run"},
            {"path", run.path},
            {"argv", QJsonArray::fromStringList(run.arguments)},
            {"test", run.test ? QJsonValue(*run.test) : QJsonValue()},
            {"target", run.target.toJson()},
            {"gpu", gpuProperties(run.target)},
            {"texts", toObject(run.unsaved)},
            {"sought", byTest(run.sought)},
            {"remote", byTest(run.remote)},
            {"twins", toObject(run.twins)},
            {"configured", run.configured},
            {"call", toObject(run.call)},
            {"points", points},
            {"wanted", run.wanted ? QJsonArray::fromStringList(*run.wanted) : QJsonValue()}};
}

Texts readTexts(const QJsonValue& object)
{
    Texts texts;
    for (const QString& key : object.toObject().keys()) {
        if (!object[key].toString().isEmpty())
            texts.insert(key, object[key].toString());
    }
    return texts;
}

std::optional<qint64> readNumber(const QJsonValue& value)
{
    return value.isDouble() ? std::optional(value.toInteger()) : std::nullopt;
}

Size readSize(const QJsonValue& size)
{
    if (!size.isString())
        return Size::of(size.toInteger());
    const Formula formula(size.toString());
    return {std::nullopt, formula.uses("?") ? size.toString() : formula.text()};
}

Shape readShape(const QJsonValue& value)
{
    return readEach(value, readSize);
}

Site readSite(const QJsonValue& frames)
{
    return readEach(frames, [](const QJsonValue& frame) { return Location{frame[0].toString(), frame[1].toInt()}; });
}

Formula readFormula(const QJsonValue& value)
{
    return Formula(value.toString());
}

std::optional<Layout> readLayout(const QJsonValue& value)
{
    if (!value.isObject())
        return std::nullopt;
    return Layout{readShape(value["shape"]),
                  readEach(value["index"], readFormula),
                  readShape(value["index_shape"]),
                  value["thread"].isString() ? std::optional(readFormula(value["thread"])) : std::nullopt,
                  value["threads"].toInt(),
                  value["first_thread"].toInt(),
                  value["replicas"].toInt(1)};
}

Program::Buffer readProgramBuffer(const QJsonValue& value)
{
    return {.name = value["name"].toString(),
            .site = value["site"].toInt(),
            .shape = readShape(value["shape"]),
            .dtype = value["dtype"].toString(),
            .storage = value["storage"].toInt(),
            .hasOwnPadding = value["own_padding"].toBool(),
            .layout = readLayout(value["layout"])};
}

Control readControl(const QJsonValue& value)
{
    static const QHash<QString, Control::Form> forms{
        {"parallel", Control::Form::Parallel}, {"vector", Control::Form::Vector}, {"branch", Control::Form::Branch}};
    return {forms.value(value["form"].toString(), Control::Form::Serial),
            value["site"].toInt(),
            value["parent"].toInt(),
            value["variable"].toString(),
            readFormula(value["start"]),
            readFormula(value["extent"]),
            readFormula(value["condition"]),
            value["other"].toInt(Program::top),
            value["stages"].toInt(),
            value["form"] == "while" || value["reordered"].toBool(),
            false,
            readLayout(value["layout"])};
}

Access readAccess(const QJsonValue& value)
{
    const QString form = value["form"].toString();
    Access access{value["buffer"].toInt(),
                  form == "tile"      ? Access::Form::Tile
                  : form == "element" ? Access::Form::Element
                                      : Access::Form::Pointer,
                  readEach(value["start"], readFormula),
                  readEach(value["extent"], readFormula),
                  value["reads"].toBool(),
                  value["writes"].toBool(),
                  readEach(value["guards"], readFormula),
                  value["bits"].toInt(),
                  toStringList(value["via"])};
    // A pointer has one length for all its axes, and is sure only of the element that it starts at.
    if (access.extent.size() != access.start.size())
        access.extent.assign(access.start.size(), Formula(access.form == Access::Form::Pointer ? "1" : "?"));
    return access;
}

Operation readOperation(const QJsonValue& value)
{
    return {value["name"].toString(),
            value["site"].toInt(),
            value["control"].toInt(),
            readEach(value["accesses"], readAccess),
            toStringList(value["calls"]),
            toStringList(value["arguments"]),
            readEach(value["inputs"], readFormula)};
}

RawProgram readProgram(const QJsonValue& value)
{
    RawProgram raw{{value["site"].toInt(), readShape(value["grid"]), readShape(value["block"]),
                    readEach(value["buffers"], readProgramBuffer), readEach(value["controls"], readControl),
                    readEach(value["operations"], readOperation)},
                   {}};
    for (const QJsonValue buffer : value["buffers"].toArray())
        raw.scopes.append(buffer["scope"].toString());
    return raw;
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

Buffer readBuffer(const QJsonValue& value)
{
    Buffer buffer{
        value["name"].toString(),  value["site"].toInt(),       readShape(value["shape"]), value["dtype"].toString(),
        value["scope"].toString(), value["parameter"].toBool(), value["label"].toString(), {}};
    if (const QJsonValue linear = value["linear"]; linear.isObject())
        buffer.layout =
            LinearLayout{readBases(linear["registers"]), readBases(linear["lanes"]), readBases(linear["warps"])};
    else if (const QJsonValue strided = value["cute"]; strided.isObject())
        buffer.layout = StridedLayout{readIntTuple(strided["shape"]), readIntTuple(strided["stride"])};
    else if (auto layout = readLayout(value["layout"]))
        buffer.layout = std::move(*layout);
    return buffer;
}

CompiledLoop readLoop(const QJsonValue& value)
{
    return {value["site"].toInt(), value["extent"].isUndefined() ? Size() : readSize(value["extent"]),
            value["stages"].toInt(), readLayout(value["layout"])};
}

Launch readLaunch(const QJsonValue& value)
{
    const auto readShared = [](const QJsonValue& buffer) {
        return SharedBuffer{buffer["name"].toString(), readNumber(buffer["bytes"]),  readShape(buffer["shape"]),
                            buffer["bits"].toInt(),    readNumber(buffer["offset"]), buffer["static"].toBool(true)};
    };
    Launch launch{value["site"].toInt(),
                  readShape(value["grid"]),
                  readShape(value["block"]),
                  value["symbol"].toString(),
                  value["kernel"].toString(),
                  readNumber(value["dynamic_shared"]),
                  readEach(value["shared"], readShared),
                  {},
                  value["tensor_columns"].toInteger()};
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

Instructions readInstructions(const QJsonValue& value)
{
    const auto readMove = [](const QJsonValue& move) {
        return Instructions::Move{move["scope"].toString(), move["store"].toBool(), move["bits"].toInt()};
    };
    return {value["site"].toInt(), value["label"].toString(), readEach(value["calls"], toStringList),
            readEach(value["moves"], readMove)};
}

Listing readListing(const QJsonValue& value)
{
    return {value["kind"].toString(), value["text"].toString().toUtf8(),
            readEach(value["sites"], [](const QJsonValue& site) { return site.toInt(); })};
}

StageReached readStage(const QJsonObject& json)
{
    StageReached event{static_cast<Stage>(std::max<qsizetype>(stageNames().indexOf(json["stage"].toString()), 0)),
                       json.contains("sites") ? std::optional(readEach(json["sites"], readSite)) : std::nullopt,
                       readEach(json["listings"], readListing),
                       json[json.contains("log") ? "log" : "text"].toString(),
                       {},
                       readEach(json["buffers"], readBuffer),
                       readEach(json["loops"], readLoop),
                       readEach(json["launches"], readLaunch),
                       readEach(json["instructions"], readInstructions)};
    if (const QJsonObject macros = json["macros"].toObject(); json["macros"].isObject()) {
        event.macros.emplace();
        for (auto macro = macros.begin(); macro != macros.end(); ++macro)
            event.macros->insert(macro.key().toUtf8(), macro->toString().toUtf8());
    }
    return event;
}

Facts readFacts(const QJsonObject& json)
{
    Facts facts{readEach(json["traced"], readProgram),
                readEach(json["laid_out"], readProgram),
                readEach(json["lowered"], readProgram),
                {}};
    const QJsonObject verdicts = json["targets"].toObject();
    for (auto verdict = verdicts.begin(); verdict != verdicts.end(); ++verdict)
        facts.targetVerdicts.insert(verdict.key(), verdict->toString());
    for (const QJsonValue warning : json["warnings"].toArray())
        facts.warnings.push_back({warning["message"].toString(), warning["site"].toInt(), warning["hoists"].toBool()});
    return facts;
}

Failed readFailed(const QJsonObject& json)
{
    // In the order of Failure::Cause.
    static const QStringList kinds{"python",   "argument",        "not-reached",      "target",
                                   "compiler", "device-compiler", "missing-compiler", "missing-tool",
                                   "crash",    "timeout",         "refused",          "static-assert"};
    const qsizetype kind = kinds.indexOf(json["kind"].toString());
    return {{.cause = kind < 0 ? Failure::Cause::Internal : static_cast<Failure::Cause>(kind),
             .message = json["message"].toString(),
             .detail = json["detail"].toString(),
             .argument = json["argument"].toString()},
            readSite(json["frames"]),
            json["ptx_line"].toInt()};
}

Tools::Tool readTool(const QJsonValue& tool)
{
    return {tool["name"].toString(), tool["version"].toString(), tool["path"].toString(),
            tool["problem"].isString() ? std::optional(tool["problem"].toString()) : std::nullopt};
}

Configuration readConfiguration(const QJsonValue& value)
{
    return {readTexts(value["values"]), readTexts(value["extras"])};
}

Api readApi(const QJsonObject& modules)
{
    const auto readMember = [](const QJsonValue& member) {
        return ApiEntry{member["name"].toString(), member["parameters"].toString(), member["summary"].toString(), false,
                        member["file"].toString(), member["definition"].toString()};
    };
    Api api;
    for (auto module = modules.begin(); module != modules.end(); ++module)
        api.modules.insert(module.key(), readEach(*module, readMember));
    return api;
}

} // namespace

QJsonObject encode(qint64 id, const Request& request, const Confinement& confinement)
{
    QJsonObject json = std::visit([](const auto& action) { return fieldsOf(action); }, request.action);
    json["version"] = protocolVersion;
    json["id"] = id;
    json["dialect"] = request.dialect;
    json["import_roots"] = QJsonArray::fromStringList(request.importRoots);
    json["requirements"] = QJsonArray::fromStringList(request.requirements);
    json["is_background"] = request.isBackground;
    json["memory_limit"] = confinement.memoryBytes;
    json["writable"] = QJsonArray::fromStringList(confinement.writable);
    return json;
}

QJsonValue gpuProperties(const Target& target)
{
    const Architecture* arch = target.hardware();
    if (!arch)
        return {};
    // sm_90 is 9.0, and gfx942 is 9.4.
    const QString digits = arch->isNvidia() ? arch->name.mid(3) : arch->name.mid(3).chopped(1);
    QJsonObject properties{{"name", arch->name},
                           {"gcnArchName", arch->name},
                           {"major", digits.chopped(1).toInt()},
                           {"minor", digits.right(1).toInt()},
                           {"warp_size", arch->warpSize},
                           {"max_threads_per_block", arch->threadsPerBlock},
                           {"max_threads_per_multi_processor", arch->threadsPerSm},
                           {"regs_per_multiprocessor", arch->registersPerSm},
                           {"shared_memory_per_block", arch->isNvidia() ? sharedWithoutOptIn : arch->sharedPerBlock},
                           {"shared_memory_per_block_optin", arch->sharedPerBlock},
                           {"shared_memory_per_multiprocessor", std::max(arch->sharedPerSm, arch->sharedPerBlock)}};
    if (const Gpu* gpu = target.model() ? target.model() : typicalGpu(arch)) {
        // For RDNA, HIP counts pairs of compute units.
        properties["multi_processor_count"] = gpu->smCount / (arch->family.startsWith("RDNA") ? 2 : 1);
        properties["name"] = (arch->isNvidia() ? "NVIDIA " : "AMD ") + gpu->name;
        properties["L2_cache_size"] = gpu->l2Bytes;
        properties["total_memory"] = gpu->memoryBytes;
    }
    return properties;
}

QJsonObject encodeCancel(qint64 id)
{
    return {{"version", protocolVersion}, {"id", id}, {"action", "cancel"}};
}

std::optional<Event> decode(const QJsonObject& json)
{
    const QString type = json["event"].toString();
    const auto readPrinted = [](const QJsonValue& layout) { return readLayout(layout).value_or(Layout()); };
    Event event{json["id"].toInteger(), {}, json};
    if (type == "started")
        event.content = Started{json["pid"].toInteger()};
    else if (type == "stage")
        event.content = readStage(json);
    else if (type == "facts")
        event.content = readFacts(json);
    else if (type == "failed")
        event.content = readFailed(json);
    else if (type == "located")
        event.content = Located{json["site"].toInt(), readEach(json["layouts"], readPrinted)};
    else if (type == "degraded")
        event.content = Degraded{json["message"].toString()};
    else if (type == "refused")
        event.content = Refused{json["message"].toString(), readSite(json["frames"])};
    else if (type == "call")
        event.content = decodeCall(json);
    else if (type == "uncalled")
        event.content = Uncalled{json["kernel"].toString(), readTexts(json["state"])};
    else if (type == "skipped")
        event.content = Skipped{json["count"].toInt(), json["first"].toString()};
    else if (type == "configurations")
        event.content = Configurations{readEach(json["all"], readConfiguration)};
    else if (type == "tools")
        event.content = Tools{readEach(json["tools"], readTool)};
    else if (type == "api")
        event.content = readApi(json["modules"].toObject());
    else if (type == "manifest")
        event.content = Manifest{json};
    else if (type == "outdated")
        event.content = Outdated();
    else if (type != "done")
        return std::nullopt;
    return event;
}

Called decodeCall(const QJsonValue& json)
{
    return {json["file"].toString(),    json["kernel"].toString(),    readTexts(json["arguments"]),
            readTexts(json["options"]), json["target"].toString(),    toStringList(json["unwritten"]),
            readTexts(json["state"]),   json["provisional"].toBool(), json["further"].toBool(),
            json["test"].toString(),    readTexts(json["sizes"])};
}

QJsonObject encode(const Called& call)
{
    return {{"kernel", call.kernel},
            {"arguments", toObject(call.arguments)},
            {"options", toObject(call.options)},
            {"target", call.target},
            {"unwritten", QJsonArray::fromStringList(call.unwritten)},
            {"state", toObject(call.state)},
            {"provisional", call.isProvisional},
            {"further", call.isFurtherConfiguration},
            {"test", call.test},
            {"sizes", toObject(call.sizes)}};
}

} // namespace tilescope::probe
