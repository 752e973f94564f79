#include "analysis/base/data_file.h"
#include "analysis/base/dtype.h"
#include "analysis/dialects/tilelang/recorder.h"
#include "analysis/dialects/tilelang/tilelang.h"
#include "analysis/evaluate/operators.h"

namespace tilescope::tilelang {
namespace {

bool isListed(const char* list, const QString& name)
{
    static const QJsonObject effects = readDataFile("tilelang")["effects"].toObject();
    static const QHash<QString, QStringList> lists{{"pure", toStringList(effects["pure"])},
                                                   {"none", toStringList(effects["none"])}};
    return lists[list].contains(name);
}

bool isTraced(const Function* function)
{
    return function && std::ranges::any_of(function->decorators, [](const QString& path) {
               return isJit(path) || languageName(path) == "prim_func" || languageName(path) == "macro";
           });
}

Node argumentNode(const Call& call, qsizetype index)
{
    const Node node = call.node[Field::Arguments].children().value(index);
    return node.is(Kind::KeywordArgument) || node.is(Kind::Splat) ? Node() : node;
}

QString policyOf(const Value& value)
{
    const QString name = value.as<Imported>() ? value.as<Imported>()->path.section('.', -1) : QString();
    const qsizetype index = value.isNone() ? 0 : warpPolicies().indexOf(name);
    return index < 0 ? "?" : QString::number(index);
}

} // namespace

std::optional<Value> Recorder::called(const Call& call)
{
    if (!isRecording())
        return std::nullopt;
    const QString path = call.path();
    const QString name = path.section('.', -1);
    const bool isLanguage = path.startsWith("tilelang.");
    if (call.callee.function()) {
        // An element may be passed to be assigned to, or as the corner of a region.
        for (Statement::Pending& pending : m_statements.back().accesses) {
            if (call.node.range().contains(pending.range.begin))
                pending.access = {pending.access.buffer};
        }
        flush();
    } else if (path == "builtins.range") {
        if (isTraced(m_evaluator.running()))
            noteLoop("serial", call);
    } else if (path.startsWith("builtins.")) {
        if ((name == "min" || name == "max" || name == "abs")
            && std::ranges::any_of(call.positional, &Value::isRunTime))
            return pureValue(name, call);
    } else if (isLanguage && (isListed("pure", name) || !canonicalDtype(name).isEmpty())) {
        if (std::ranges::any_of(call.positional, &Value::isRunTime) || name.startsWith("get_")
            || name == "if_then_else")
            return pureValue(name, call);
    } else if (isLanguage && name == "annotate_safe_value") {
        for (const auto& [range, tensor] : m_statements.back().mentions) {
            const int buffer = bufferFor(*tensor);
            program().buffers[buffer].hasOwnPadding = true;
        }
    } else if (!isLanguage) {
        noteOpaque("?", call);
    } else if (!noteLoop(name, call) && !noteTileOperation(name, call) && !isListed("none", name)
               && !path.startsWith("tilelang.layout.")) {
        noteOpaque(name, call);
    }
    return std::nullopt;
}

std::optional<Value> Recorder::calledMethod(const Value& receiver, const QString& name)
{
    return isRecording() && name == "astype" && receiver.isRunTime() ? std::optional(runTimeValue("?", "?"))
                                                                     : std::nullopt;
}

Value Recorder::pureValue(const QString& name, const Call& call)
{
    const QString a = formulaText(call.get(0, {}));
    const QString b = formulaText(call.get(1, {}));
    QString formula = "?";
    if (name == "if_then_else" || name == "Select") {
        guarded(argumentNode(call, 1), call.get(0, {}), true);
        guarded(argumentNode(call, 2), call.get(0, {}), false);
        formula = QStringLiteral("select(%1, %2, %3)").arg(a, b, formulaText(call.get(2, {})));
    } else if (name == "get_thread_binding" || name == "get_block_binding") {
        const qint64 axis = call.get(0, u"dim", qint64{0}).integer().value_or(-1);
        if (axis >= 0 && axis < 3)
            formula = (name == "get_thread_binding" ? "threadIdx." : "blockIdx.") + QStringLiteral("xyz").mid(axis, 1);
    } else if (name == "int32" || name == "int64") {
        formula = a;
    } else if (name == "ceildiv" || name == "cdiv") {
        formula = QStringLiteral("(((%1 + %2) - 1) // %2)").arg(a, b);
    } else if (name != "cast" && name != "Cast" && canonicalDtype(name).isEmpty()) {
        m_statements.back().calls.append(name);
        if ((name == "min" || name == "max") && call.positional.size() == 2)
            formula = QStringLiteral("%1(%2, %3)").arg(name, a, b);
    }
    return runTimeValue(unknownCall(name, {}, call.positional, call.keywords).text(), formula);
}

bool Recorder::noteLoop(const QString& name, const Call& call)
{
    const QString kind = name.toLower();
    NextLoop loop{call.node, {Control::Form::Serial}};
    if (kind == "parallel" || kind == "grid") {
        loop.form.form = kind == "grid" ? Control::Form::Serial : Control::Form::Parallel;
        for (const Value& extent : call.positional)
            loop.axes.push_back({qint64{0}, extent});
    } else if (kind == "serial" || kind == "unroll" || kind == "vectorized" || kind == "pipelined") {
        const bool isPipelined = kind == "pipelined";
        const bool hasStart = !call.get(1, u"stop", None()).isNone();
        const Value step = isPipelined ? None() : call.get(2, u"step", None());
        loop.axes.push_back({hasStart ? call.get(0, u"start") : qint64{0}, iterations(m_evaluator, call, !isPipelined),
                             step.isNone() ? qint64{1} : step});
        loop.form.form = kind == "vectorized" ? Control::Form::Vector : Control::Form::Serial;
        loop.form.stages = isPipelined ? static_cast<int>(call.get(2, u"num_stages").integer().value_or(0)) : 0;
        loop.form.isIrregular = isPipelined && !call.get(3, u"order", None()).isNone();
    } else {
        return false;
    }
    if (call.isComplete && !loop.axes.empty())
        m_nextLoop = std::move(loop);
    return true;
}

std::optional<Program::Access> Recorder::takeRegion(const Value& value)
{
    if (const Tensor* tensor = value.tensor(); tensor && tensor->shape) {
        Access whole{bufferFor(*tensor), Access::Form::Tile};
        for (const Value& size : *tensor->shape) {
            whole.start.emplace_back("0");
            whole.extent.emplace_back(formulaText(size));
        }
        return whole;
    }
    const int handle = value.isUnknown() ? value.as<Unknown>()->handle : 0;
    if (handle == 0 || handle > std::ssize(m_regions) || m_regions[handle - 1].form == Access::Form::Pointer)
        return std::nullopt;
    std::erase_if(m_statements.back().accesses, [handle](const auto& pending) { return pending.region == handle; });
    return m_regions[handle - 1];
}

void Recorder::addTiles(const QString& name, const Call& call, const std::vector<std::optional<Access>>& tiles,
                        const QStringList& arguments)
{
    flush();
    Program::Operation& operation = add(name, call.node);
    operation.arguments = arguments;
    const bool areKnown = std::ranges::all_of(tiles, [](const auto& tile) { return tile.has_value(); });
    operation.mayWriteAnything = !tiles.back();
    for (const std::optional<Access>& tile : tiles) {
        if (!tile)
            continue;
        Access& access = operation.accesses.emplace_back(areKnown ? *tile : Access{tile->buffer});
        access.form = areKnown ? Access::Form::Tile : Access::Form::Pointer;
        access.writes = &tile == &tiles.back();
        access.reads = areKnown && !access.writes;
    }
}

void Recorder::noteCopy(const QString& name, const Call& call)
{
    std::optional<Access> source = takeRegion(call.get(0, u"src"));
    std::optional<Access> destination = takeRegion(call.get(1, u"dst"));
    // An element stands for the corner of a region, which takes its last dimensions from the other side.
    for (auto [corner, other] : {std::pair{&source, &destination}, {&destination, &source}}) {
        if (!source || !destination || (*corner)->form != Access::Form::Element)
            continue;
        const size_t shared = std::min((*corner)->extent.size(), (*other)->extent.size());
        std::copy_n((*other)->extent.rbegin(), shared, (*corner)->extent.rbegin());
    }
    addTiles(name, call, {source, destination}, {});
}

bool Recorder::noteTileOperation(const QString& name, const Call& call)
{
    const auto region = [&](int index, QStringView keyword) { return takeRegion(call.get(index, keyword)); };
    const auto flag = [&](int index, QStringView keyword, bool fallback) {
        return formulaText(call.get(index, keyword, fallback));
    };
    if (name == "copy" || name == "async_copy" || name == "tma_copy") {
        noteCopy(name, call);
    } else if (name == "clear" || name == "fill") {
        addTiles("fill", call, {region(0, u"buffer")}, {"?", name == "clear" ? "0" : flag(1, u"value", false)});
    } else if (name == "gemm" || name == "wgmma_gemm") {
        addTiles(name, call, {region(0, u"A"), region(1, u"B"), region(2, u"C")},
                 {"?", "?", "?", flag(3, u"transpose_A", false), flag(4, u"transpose_B", false), "?", "?", "?",
                  policyOf(call.get(5, u"policy", None())), flag(6, u"clear_accum", false)});
    } else if (name.startsWith("reduce_")) {
        addTiles("reduce", call, {region(0, u"buffer"), region(1, u"out")},
                 {"?", "?", name.mid(name.indexOf('_') + 1), formulaText(call.get(2, u"dim", qint64{-1})),
                  name == "reduce_abssum" ? "1" : flag(3, u"clear", true)});
    } else {
        return false;
    }
    return true;
}

void Recorder::noteOpaque(const QString& name, const Call& call)
{
    Statement& statement = m_statements.back();
    std::vector<Access> accesses;
    const Value first = call.get(0, u"dst");
    if (name.startsWith("atomic_") && first.isUnknown() && !first.tensor()) {
        if (std::optional<Access> target = takeRegion(first); target && target->form == Access::Form::Element) {
            target->form = Access::Form::Pointer;
            target->via = {name};
            accesses.push_back(*target);
        }
    }
    const bool isUnderstood = !accesses.empty() && name != "atomic_load";
    for (const auto& [range, tensor] : isUnderstood ? decltype(statement.mentions)() : statement.mentions) {
        if (call.node.range().contains(range.begin))
            accesses.push_back({bufferFor(*tensor)});
    }
    std::erase_if(statement.accesses, [&](const Statement::Pending& pending) {
        return !isUnderstood && call.node.range().contains(pending.range.begin);
    });
    statement.calls.append(name);

    Program::Operation& operation = add(name, call.node);
    operation.accesses = std::move(accesses);
    std::ranges::transform(call.positional, std::back_inserter(operation.arguments), formulaText);
}

} // namespace tilescope::tilelang
