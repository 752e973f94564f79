#include "analysis/ide/kernel_summary.h"

#include "analysis/base/dtype.h"
#include "analysis/base/format.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class Summary {
    Q_DECLARE_TR_FUNCTIONS(KernelSummary)
};

CompiledView bestView(const KernelState& kernel, Stage stage, Staleness staleness)
{
    const CompiledView view = staleness == Staleness::Allowed ? kernel.reaching(stage) : CompiledView();
    return view ? view : kernel.current && kernel.current->stage >= Stage::Shapes ? kernel.current : CompiledView();
}

bool mayBeSame(const Shape& a, const Shape& b)
{
    return std::ranges::equal(a, b,
                              [](const Size& x, const Size& y) { return !x.value || !y.value || x.value == y.value; });
}

/// Where the statement on `line` binds `name`; empty if it does not.
Range placeOfName(const PythonFile& file, int line, const QString& name)
{
    const Range statement = line > 0 ? file.statementOn(line) : Range();
    const std::vector<Node> path = line > 0 ? pathTo(file.root(), statement.begin) : std::vector<Node>();
    for (auto node = path.rbegin(); node != path.rend() && node->range().begin == statement.begin; ++node) {
        for (const Node binding : bindingsIn(*node)) {
            if (statement.contains(binding.range().begin) && binding.string() == name)
                return binding.range();
        }
    }
    return {};
}

/// Each launch that the compiler tells of, with the one in the text that says what it leaves out. Either may be null.
std::vector<std::pair<const CompiledLaunch*, const Launch*>>
pairLaunches(const SourceFile& file, const KernelPlan& plan, const CompiledView& view)
{
    std::vector<const CompiledLaunch*> own;
    for (const CompiledLaunch* launch : view.launchesOf(plan.definition)) {
        // In C++ the site is the definition's, which tells overloads apart.
        const int line = file.python() ? 0 : view.lineOf(launch->site);
        if (line == 0 || plan.definition.range.touches(file.statementOn(line).begin))
            own.push_back(launch);
    }
    const std::vector<Launch>& declared = plan.facts.launches;
    // One function may be launched in several places. Which of a template's instances is launched where is not known.
    const bool isByCaller = !own.empty() && own.front()->grid.empty();
    std::vector<std::pair<const CompiledLaunch*, const Launch*>> pairs;
    for (size_t i = 0; i < own.size(); ++i)
        pairs.emplace_back(own[i], i < declared.size() && (!isByCaller || own.size() == 1) ? &declared[i] : nullptr);
    for (size_t i = own.size() == 1 ? 1 : 0; isByCaller && i < declared.size(); ++i)
        pairs.emplace_back(own.size() == 1 ? own.front() : nullptr, &declared[i]);
    return pairs;
}

QString verdictOn(const MemoryAccess& access)
{
    if (access.scope == MemoryScope::Shared)
        return access.isWasteful() ? Summary::tr("%1-way bank conflict").arg(access.conflictDegree)
                                   : Summary::tr("no bank conflict");
    return access.isWasteful()
               ? Summary::tr("not coalesced (%1 sectors for %2)").arg(access.sectors).arg(access.fewestSectors)
               : Summary::tr("coalesced");
}

/// Gives C++ arrays the size that the compiler has, where all of a template's instances agree on it.
void measureArrays(const std::vector<std::pair<const CompiledLaunch*, const Launch*>>& launches,
                   std::vector<BufferSummary>& summaries)
{
    QHash<QString, QSet<qint64>> sizes;
    for (const auto& [launch, declared] : launches) {
        for (const SharedAllocation& array : launch ? std::span(launch->shared) : std::span<const SharedAllocation>())
            sizes[array.name].insert(array.bytes);
    }
    for (BufferSummary& summary : summaries) {
        Buffer& buffer = summary.buffer;
        const auto isNamesake = [&buffer](const BufferSummary& other) { return other.buffer.name == buffer.name; };
        const int bits = dtypeBits(buffer.dtype).value_or(0);
        if (sizes.value(buffer.name).size() != 1 || bits == 0 || std::ranges::count_if(summaries, isNamesake) > 1)
            continue;
        const qint64 elements = *sizes[buffer.name].begin() * 8 / bits;
        Shape known = buffer.shape;
        const auto open = std::erase_if(known, [](const Size& size) { return !size.value; });
        const qint64 others = elementCount(known).value_or(0);
        if (open == 1 && others > 0 && elements % others == 0)
            *std::ranges::find(buffer.shape, std::optional<qint64>(), &Size::value) = Size::of(elements / others);
        else if (open == 0 && others != elements)
            buffer.shape = {Size::of(elements)};
    }
}

} // namespace

std::vector<BufferSummary> summariseBuffers(const SourceFile& file, const KernelState& kernel, Staleness staleness)
{
    std::vector<BufferSummary> summaries;
    for (const Buffer& buffer : kernel.plan->facts.buffers)
        summaries.push_back({buffer, file.text().lineAt(buffer.range.begin), 1,
                             buffer.layout ? std::optional(*buffer.layout) : std::nullopt});
    const CompiledView view = bestView(kernel, Stage::Layouts, staleness);
    if (view && !file.python() && !view.isStale())
        measureArrays(pairLaunches(file, *kernel.plan, view), summaries);
    if (!view || !file.python())
        return summaries;

    const bool reportsEachValue = kernel.plan->definition.dialect->abilities().reportsEachValue;
    const size_t declared = summaries.size();
    std::vector<bool> isConfirmed(declared);
    const bool isAtHome = view.document() == view->path;
    for (const CompiledBuffer& compiled : view->buffers) {
        const int line =
            view.lineOf(compiled.site) > 0 ? file.text().lineAt(file.statementOn(view.lineOf(compiled.site)).begin) : 0;
        const auto matches = [&](const BufferSummary& summary) {
            const bool isThere = compiled.isParameter ? isAtHome && summary.buffer.scope == MemoryScope::Global
                                                      : file.statementLine(summary.buffer.range.begin) == line;
            return summary.buffer.name == compiled.name && isThere;
        };
        const auto end = summaries.begin() + static_cast<qsizetype>(declared);
        auto found = std::find_if(summaries.begin(), end, [&](const BufferSummary& summary) {
            return matches(summary) && mayBeSame(summary.buffer.shape, compiled.shape);
        });
        if (found == end && view.isStale())
            continue;
        if (found == end)
            found = std::find_if(summaries.begin(), end, matches);
        // A helper that is called with other shapes gives its names another reading.
        if (found != end && isConfirmed[found - summaries.begin()] && reportsEachValue)
            found = end;
        if (found != end)
            isConfirmed[found - summaries.begin()] = true;
        BufferSummary& summary =
            found != end
                ? *found
                : summaries.emplace_back(BufferSummary{
                    {compiled.name,
                     !reportsEachValue && isAtHome ? Range() : placeOfName(*file.python(), line, compiled.name),
                     {},
                     {},
                     compiled.scope,
                     compiled.isParameter},
                    line});
        if (!view.isStale()) {
            summary.buffer.shape = settled(compiled.shape, kernel.plan->dynamicSizes());
            summary.buffer.dtype = compiled.dtype;
            summary.buffer.label = compiled.label;
        }
        summary.stages = compiled.stages;
        summary.layout = compiled.layout ? compiled.layout : summary.layout;
        summary.isSwizzled = compiled.isSwizzled;
        summary.isStale = view.isStale() && (compiled.layout || compiled.stages > 1);
    }
    // What the compiler did not see stood in a branch that these arguments do not take.
    for (size_t i = declared; !view.isStale() && (!reportsEachValue || !view->failure) && i-- > 0;) {
        if (!isConfirmed[i] && (!reportsEachValue || !summaries[i].buffer.isParameter))
            summaries.erase(summaries.begin() + static_cast<qsizetype>(i));
    }
    return summaries;
}

std::vector<LaunchSummary> summariseLaunches(const SourceFile& file, const KernelState& kernel, Staleness staleness)
{
    const Architecture* architecture = kernel.plan->target.target.hardware();
    const int warpSize = kernel.plan->target.target.warpSize();
    std::vector<LaunchSummary> summaries;
    const CompiledView view = bestView(kernel, Stage::Layouts, staleness);
    const auto asDeclared = [&](const Launch& launch) {
        return LaunchSummary{.line = launch.range.end > 0 ? file.statementLine(launch.range.begin) : 0,
                             .grid = launch.grid,
                             .block = launch.block,
                             .warps = warpsOf(launch.block, nullptr, warpSize),
                             .declared = &launch};
    };

    for (const auto& [compiled, declared] : pairLaunches(file, *kernel.plan, view)) {
        if (!compiled) {
            summaries.push_back(asDeclared(*declared));
            continue;
        }
        const CompiledLaunch& launch = *compiled;
        if (view.isStale() && !launch.grid.empty()
            && (!declared || !mayBeSame(declared->grid, launch.grid) || view.lineOf(launch.site) == 0)) {
            summaries.clear();
            break;
        }
        LaunchSummary summary =
            declared ? asDeclared(*declared) : LaunchSummary{0, Shape(3, Size::unknown()), Shape(3, Size::unknown())};
        summary.line = launch.site > 0 && !launch.grid.empty() ? view.lineOf(launch.site) : summary.line;
        summary.grid = launch.grid.empty() ? summary.grid : settled(launch.grid, kernel.plan->dynamicSizes(), true);
        summary.block = !launch.block.empty()         ? launch.block
                        : !launch.tracedBlock.empty() ? launch.tracedBlock
                                                      : summary.block;
        summary.warps = warpsOf(summary.block, &launch, warpSize);
        summary.resources = launch.resources;
        if (const auto dynamic = launch.dynamicSharedBytes ? launch.dynamicSharedBytes
                                 : !launch.resources       ? std::nullopt
                                 : declared                ? declared->dynamicSharedBytes
                                                           : 0)
            summary.sharedBytes = *dynamic + (launch.resources ? launch.resources->staticSharedBytes : 0);
        const auto threads = elementCount(summary.block);
        if (launch.resources && summary.sharedBytes && threads && architecture && architecture->isNvidia()
            && !view.isStale())
            summary.occupancy =
                occupancy({*threads, launch.resources->registers, *summary.sharedBytes, launch.resources->barriers},
                          *architecture);
        summary.compiled = view;
        summary.launch = &launch;
        summaries.push_back(std::move(summary));
    }
    if (summaries.empty())
        std::ranges::transform(kernel.plan->facts.launches, std::back_inserter(summaries), asDeclared);
    return summaries;
}

QString describeBuffer(const BufferSummary& summary)
{
    const Buffer& buffer = summary.buffer;
    if (!buffer.label.isEmpty())
        return buffer.label;
    QString label = formatType(buffer.dtype, buffer.shape);
    if (buffer.shape.empty() && !buffer.isParameter)
        label.chop(2);
    if (buffer.scope != MemoryScope::Tile) {
        const auto bytes = byteCount(buffer.shape, buffer.dtype);
        label += ' ' + scopeName(buffer.scope) + (bytes ? ' ' + formatBytes(*bytes) : QString());
    }
    if (summary.stages > 1)
        label += Summary::tr(" x %1 stages").arg(summary.stages);
    if (const auto& layout = summary.layout; layout && layout->thread) {
        if (const auto slotCount = elementCount(layout->indexShape))
            label += Summary::tr(", %1/thread").arg(*slotCount);
        if (layout->replicas > 1)
            label += Summary::tr(", replicated x%1").arg(layout->replicas);
    } else if (summary.isSwizzled) {
        label += Summary::tr(", swizzled");
    }
    return label;
}

QString describeBlock(const Shape& block)
{
    const QString size = formatAxes(block);
    return size.contains("thread", Qt::CaseInsensitive) ? Summary::tr("block size %1").arg(size)
           : size == "1"                                ? Summary::tr("1 thread")
                                                        : Summary::tr("%1 threads").arg(size);
}

QString describeLaunch(const LaunchSummary& launch)
{
    const bool hasGrid = launch.grid != Shape(3, Size::unknown());
    if (launch.block.empty() || launch.block.front() == Size::unknown())
        return hasGrid ? Summary::tr("grid %1").arg(formatAxes(launch.grid)) : Summary::tr("grid not known");
    QString label = hasGrid ? Summary::tr("grid %1, %2").arg(formatAxes(launch.grid), describeBlock(launch.block))
                            : describeBlock(launch.block);
    if (const int producers = threadsInRole(launch.warps, WarpRole::Producer); producers > 0)
        label += Summary::tr(" (%1 producers, %2 consumers)")
                     .arg(producers)
                     .arg(threadsInRole(launch.warps, WarpRole::Consumer));
    return label;
}

QString describeResources(const LaunchSummary& launch)
{
    QStringList parts;
    if (launch.resources) {
        parts.append(Summary::tr("%1 registers").arg(launch.resources->registers));
        const int spilled = launch.resources->spillStoreBytes;
        parts.append(spilled > 0 ? Summary::tr("%1 bytes spilled").arg(formatCount(spilled))
                                 : Summary::tr("no spills"));
    }
    if (launch.sharedBytes)
        parts.append(Summary::tr("%1 shared").arg(formatBytes(*launch.sharedBytes)));
    if (launch.occupancy)
        parts.append(launch.occupancy->blocksPerSm == 1
                         ? Summary::tr("1 block/SM")
                         : Summary::tr("%1 blocks/SM").arg(launch.occupancy->blocksPerSm));
    return parts.join(", ");
}

QString describeAccess(const MemoryAccess& access)
{
    return (access.isStore ? Summary::tr("stores %1 B a thread to %2: %3")
                           : Summary::tr("loads %1 B a thread from %2: %3"))
        .arg(QString::number(access.bytes), access.buffer, verdictOn(access));
}

QString summariseAccesses(const std::vector<MemoryAccess>& accesses)
{
    const auto waste = [](const MemoryAccess& access) {
        return access.scope == MemoryScope::Shared ? access.conflictDegree
                                                   : double(access.sectors) / access.fewestSectors;
    };
    QStringList parts;
    for (const MemoryScope scope : {MemoryScope::Global, MemoryScope::Shared}) {
        const auto worst = std::ranges::max_element(
            accesses, {}, [&](const MemoryAccess& access) { return access.scope == scope ? waste(access) : 0; });
        if (worst != accesses.end() && worst->scope == scope)
            parts.append(verdictOn(*worst));
    }
    return parts.join(", ");
}

QString describeLimit(Occupancy::Limit limit)
{
    switch (limit) {
    case Occupancy::Limit::Threads:
        return Summary::tr("limited by threads");
    case Occupancy::Limit::Registers:
        return Summary::tr("limited by registers");
    case Occupancy::Limit::SharedMemory:
        return Summary::tr("limited by shared memory");
    case Occupancy::Limit::Barriers:
        return Summary::tr("limited by barriers");
    case Occupancy::Limit::Blocks:
        return Summary::tr("the most that an SM holds");
    }
    return {};
}

QStringList describeArguments(const SourceText& text, const KernelPlan& plan)
{
    QStringList lines;
    for (const Argument& argument : plan.arguments)
        lines.append(
            QStringLiteral("%1=%2 (%3)").arg(argument.name, plan.valueOf(argument), describeOrigin(argument, text)));
    QStringList dynamic;
    const Bindings sizes = plan.dynamicSizes();
    for (const auto& [name, size] : sizes.asKeyValueRange())
        dynamic.append(Summary::tr("%1=%2 (dynamic; as in the launch that was seen)").arg(name).arg(size.low));
    dynamic.sort();
    return lines + dynamic;
}

QString describeTarget(const SourceText& text, const KernelPlan& plan)
{
    const TargetChoice& choice = plan.target;
    return QStringLiteral("%1 (%2)").arg(choice.target.shortName(),
                                         describeOrigin(choice.origin, text.lineAt(choice.range.begin)));
}

QString statusName(const KernelState& kernel)
{
    if (!kernel.current || kernel.current->stage == Stage::None)
        return "static";
    return kernel.current->stage >= kernel.wanted ? "compiled" : "partial";
}

} // namespace tilescope
