#include "analysis/ide/report.h"

#include "analysis/ide/budget.h"
#include "analysis/ide/diagnostics.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/hints.h"
#include "analysis/ide/kernel_summary.h"
#include "analysis/snapshot/visits.h"

#include <QJsonArray>

namespace tilescope {
namespace {

constexpr int reportVersion = 1;

template<typename Items, typename Convert>
QJsonArray arrayOf(const Items& items, Convert convert)
{
    QJsonArray array;
    for (const auto& item : items)
        array.append(convert(item));
    return array;
}

QJsonArray shapeJson(const Shape& shape)
{
    return arrayOf(shape,
                   [](const Size& size) { return size.value ? QJsonValue(*size.value) : QJsonValue(size.text); });
}

QJsonValue lineJson(int line)
{
    return line > 0 ? QJsonValue(line) : QJsonValue();
}

QJsonObject placed(const SourceText& text, int offset, QJsonObject object)
{
    const Position position = text.positionAt(offset);
    object["line"] = position.line;
    object["column"] = position.column;
    return object;
}

QJsonArray rolesJson(const std::vector<Warp>& warps)
{
    QJsonArray roles;
    for (size_t first = 0, next = 0; first < warps.size(); first = next) {
        const WarpRole role = warps[first].role;
        while (next < warps.size() && warps[next].role == role)
            ++next;
        const char* name = role == WarpRole::Producer ? "producer" : role == WarpRole::Consumer ? "consumer" : "other";
        const int end = warps[next - 1].firstThread + warps[next - 1].threads;
        if (role != WarpRole::Uniform)
            roles.append(QJsonObject{{"role", name},
                                     {"first_thread", warps[first].firstThread},
                                     {"threads", end - warps[first].firstThread}});
    }
    return roles;
}

template<typename T>
QJsonValue orNull(const std::optional<T>& value)
{
    return value ? QJsonValue(*value) : QJsonValue();
}

QJsonObject launchJson(const LaunchSummary& launch, const Target& target)
{
    static const QStringList limits{"threads", "registers", "shared", "blocks", "barriers"};
    const Budget budget = budgetOf(launch, target);
    const auto itemJson = [](const Budget::Item& item) {
        return QJsonObject{{"name", item.name},
                           {"line", lineJson(item.line)},
                           {"bytes", item.bytes},
                           {"stages", item.stages},
                           {"offset", orNull(item.offset)}};
    };
    const auto& resources = launch.resources;
    return {{"line", lineJson(launch.line)},
            {"grid", shapeJson(launch.grid)},
            {"block", shapeJson(launch.block)},
            {"roles", rolesJson(launch.warps)},
            {"shared_bytes", orNull(launch.sharedBytes)},
            {"shared_limit", orNull(budget.sharedLimit)},
            {"shared", arrayOf(budget.shared, itemJson)},
            {"registers", resources ? QJsonValue(resources->registers) : QJsonValue()},
            {"spill_bytes", resources ? QJsonValue(resources->spillStoreBytes) : QJsonValue()},
            {"blocks_per_sm", launch.occupancy ? QJsonValue(launch.occupancy->blocksPerSm) : QJsonValue()},
            {"limited_by", launch.occupancy ? limits[static_cast<int>(launch.occupancy->limitedBy)] : QJsonValue()},
            {"gpu", budget.gpu ? budget.gpu->name : QJsonValue()},
            {"waves", orNull(budget.waves())}};
}

QJsonObject bufferJson(const BufferSummary& summary)
{
    const Buffer& buffer = summary.buffer;
    return {{"name", buffer.name},   {"line", lineJson(summary.line)},   {"shape", shapeJson(buffer.shape)},
            {"dtype", buffer.dtype}, {"scope", scopeName(buffer.scope)}, {"stages", summary.stages}};
}

QJsonArray sourceLinesJson(const Listing& listing, const CompiledView& view)
{
    return arrayOf(listing.sites, [&view](int site) { return lineJson(view.lineOf(site)); });
}

QJsonArray hintsJson(const Snapshot& snapshot)
{
    return arrayOf(hints(snapshot), [&snapshot](const Hint& hint) {
        return placed(snapshot.text(), hint.offset, {{"label", hint.label}});
    });
}

QJsonObject diagnosticJson(const Snapshot& snapshot, const QString& file, const Diagnostic& diagnostic)
{
    const SourceText& text = snapshot.text();
    QJsonObject object{
        {"severity", severityName(diagnostic.severity)}, {"code", diagnostic.code}, {"message", diagnostic.message}};
    object["related"] = arrayOf(diagnostic.related, [&](const RelatedPlace& related) {
        const auto& [path, line] = related.location;
        return path == snapshot.path
                   ? placed(text, related.range.begin, {{"file", file}, {"message", related.message}})
                   : QJsonObject{{"file", path}, {"line", line}, {"column", 1}, {"message", related.message}};
    });
    object["fixes"] = arrayOf(diagnostic.fixes, [&text](const Fix& fix) {
        const Position end = text.positionAt(fix.edit.range.end);
        return placed(
            text, fix.edit.range.begin,
            {{"title", fix.title}, {"text", fix.edit.text}, {"end_line", end.line}, {"end_column", end.column}});
    });
    if (!diagnostic.detail.isEmpty())
        object["detail"] = diagnostic.detail;
    return placed(text, diagnostic.range.begin, object);
}

QJsonObject kernelJson(const Snapshot& snapshot, const KernelState& kernel, bool withListings)
{
    const KernelPlan& plan = *kernel.plan;
    QJsonObject arguments;
    QJsonObject origins;
    for (const Argument& argument : plan.arguments) {
        arguments[argument.name] = plan.valueOf(argument);
        origins[argument.name] = originName(argument.origin);
    }
    const auto listingJson = [&kernel](const std::shared_ptr<const Listing>& listing) {
        return QJsonObject{{"kind", listing->kind},
                           {"text", QString::fromUtf8(listing->text)},
                           {"source_lines", sourceLinesJson(*listing, kernel.current)}};
    };
    const auto callJson = [&snapshot](const Invocation& invocation) {
        QJsonObject values;
        for (const Argument& argument : invocation.arguments)
            values[argument.name] = argument.code;
        const int line = invocation.range.end > 0 ? snapshot.text().lineAt(invocation.range.begin) : 0;
        return QJsonObject{{"origin", originName(invocation.origin)},
                           {"line", lineJson(line)},
                           {"source", invocation.source.isEmpty() ? QJsonValue() : invocation.source},
                           {"arguments", values}};
    };
    const auto accessJson = [&kernel](const MemoryAccess& access) {
        const bool isShared = access.scope == MemoryScope::Shared;
        return QJsonObject{{"line", lineJson(kernel.current.lineOf(access.site))},
                           {"buffer", access.buffer},
                           {"scope", scopeName(access.scope)},
                           {"store", access.isStore},
                           {"bytes", access.bytes},
                           {"bank_conflict_degree", isShared ? access.conflictDegree : QJsonValue()},
                           {"coalesced", isShared ? QJsonValue() : !access.isWasteful()},
                           {"sectors", isShared ? QJsonValue() : access.sectors}};
    };
    QJsonObject sizes;
    const Bindings dynamic = plan.dynamicSizes();
    for (const auto& [name, size] : dynamic.asKeyValueRange())
        sizes[name] = size.low;
    const bool isComplete = statusName(kernel) == "compiled";
    return {
        {"name", plan.definition.name},
        {"dialect", plan.definition.dialect->name()},
        {"line", snapshot.text().lineAt(plan.definition.nameRange.begin)},
        {"status", statusName(kernel)},
        {"reason", isComplete ? QJsonValue() : whyMissing(snapshot, &kernel, Stage::Sass)},
        {"target", plan.target.target.shortName()},
        {"target_origin", originName(plan.target.origin)},
        {"arguments", arguments},
        {"argument_origins", origins},
        {"dynamic_sizes", sizes},
        {"calls", arrayOf(plan.invocations, callJson)},
        {"launches", arrayOf(summariseLaunches(snapshot.file(), kernel, Staleness::Excluded),
                             [&plan](const LaunchSummary& launch) { return launchJson(launch, plan.target.target); })},
        {"buffers", arrayOf(summariseBuffers(snapshot.file(), kernel, Staleness::Excluded), bufferJson)},
        {"accesses", kernel.current ? arrayOf(kernel.current->memoryAccesses, accessJson) : QJsonArray()},
        {"listings", kernel.current && withListings ? arrayOf(kernel.current->listings, listingJson) : QJsonArray()}};
}

} // namespace

std::vector<Diagnostic> reportedDiagnostics(const Snapshot& snapshot, bool selectedOnly)
{
    std::vector<Diagnostic> all = diagnostics(snapshot);
    std::erase_if(all, [&](const Diagnostic& diagnostic) {
        const KernelState* owner = selectedOnly ? snapshot.kernelAt(diagnostic.range.begin) : nullptr;
        return owner && owner != snapshot.selected() && diagnostic.code == codes::missingArgument;
    });
    return all;
}

QJsonObject jsonReport(const Snapshot& snapshot, const QString& file, bool selectedOnly, bool withListings)
{
    QJsonArray kernels;
    for (const KernelState& kernel : snapshot.kernels) {
        if (!selectedOnly || &kernel == snapshot.selected())
            kernels.append(kernelJson(snapshot, kernel, withListings));
    }
    return {{"version", reportVersion},
            {"file", file},
            {"kernels", kernels},
            {"hints", hintsJson(snapshot)},
            {"diagnostics", arrayOf(reportedDiagnostics(snapshot, selectedOnly),
                                    std::bind_front(diagnosticJson, std::cref(snapshot), file))}};
}

QJsonArray otherFilesReport(const Snapshot& home, bool withListings)
{
    return arrayOf(visitedFiles(home), [withListings](const Snapshot& snapshot) {
        const CompiledView& view = snapshot.visitor->state.current;
        QJsonObject lines;
        for (size_t i = 0; withListings && i < view->listings.size(); ++i)
            lines[view->listings[i]->kind] = sourceLinesJson(*view->listings[i], view);
        return QJsonObject{
            {"file", snapshot.path},
            {"hints", hintsJson(snapshot)},
            {"diagnostics", arrayOf(visitorsDiagnostics(snapshot),
                                    std::bind_front(diagnosticJson, std::cref(snapshot), snapshot.path))},
            {"source_lines", lines}};
    });
}

} // namespace tilescope
