#include "analysis/ide/kernel_summary.h"

#include "analysis/model/format.h"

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

QString verdictOn(const MemoryAccess& access)
{
    if (access.scope == MemoryScope::Shared)
        return access.isWasteful() ? Summary::tr("%1-way bank conflict").arg(access.conflictDegree)
                                   : Summary::tr("no bank conflict");
    return access.isWasteful()
               ? Summary::tr("not coalesced (%1 sectors for %2)").arg(access.sectors).arg(access.fewestSectors)
               : Summary::tr("coalesced");
}

} // namespace

std::vector<BufferSummary> summariseBuffers(const PythonFile& file, const KernelState& kernel, Staleness staleness)
{
    std::vector<BufferSummary> summaries;
    for (const Buffer& buffer : kernel.plan->facts.buffers)
        summaries.push_back({buffer, file.text().lineAt(buffer.range.begin)});
    const CompiledView view = bestView(kernel, Stage::Layouts, staleness);
    if (!view)
        return summaries;

    const size_t declared = summaries.size();
    std::vector<bool> isConfirmed(declared);
    for (const CompiledBuffer& compiled : view->buffers) {
        const int line = view.lineOf(compiled.site);
        const auto matches = [&](const BufferSummary& summary) {
            const bool isThere = compiled.isParameter ? summary.buffer.scope == MemoryScope::Global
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
        if (found != end)
            isConfirmed[found - summaries.begin()] = true;
        BufferSummary& summary =
            found != end ? *found
                         : summaries.emplace_back(
                             BufferSummary{{compiled.name, {}, {}, {}, compiled.scope, compiled.isParameter}, line});
        if (!view.isStale()) {
            summary.buffer.shape = compiled.shape;
            summary.buffer.dtype = compiled.dtype;
        }
        summary.stages = compiled.stages;
        summary.layout = compiled.layout;
        summary.isSwizzled = compiled.isSwizzled;
        summary.isStale = view.isStale() && (compiled.layout || compiled.stages > 1);
    }
    // What the compiler did not see stood in a branch that these arguments do not take.
    for (size_t i = declared; !view.isStale() && i-- > 0;) {
        if (!isConfirmed[i])
            summaries.erase(summaries.begin() + static_cast<qsizetype>(i));
    }
    return summaries;
}

std::vector<LaunchSummary> summariseLaunches(const PythonFile& file, const KernelState& kernel, Staleness staleness)
{
    const Architecture* architecture = kernel.plan->target.target.architecture();
    const int warpSize = kernel.plan->target.target.warpSize();
    std::vector<LaunchSummary> summaries;
    const CompiledView view = bestView(kernel, Stage::Layouts, staleness);
    const std::vector<Launch>& declared = kernel.plan->facts.launches;

    for (size_t i = 0; view && i < view->launches.size(); ++i) {
        const CompiledLaunch& launch = view->launches[i];
        const bool isOutdated =
            view.isStale()
            && (i >= declared.size() || !mayBeSame(declared[i].grid, launch.grid) || view.lineOf(launch.site) == 0);
        if (isOutdated) {
            summaries.clear();
            break;
        }
        LaunchSummary summary{view.lineOf(launch.site), launch.grid,
                              launch.block.empty() ? launch.tracedBlock : launch.block};
        if (summary.block.empty() && i < declared.size())
            summary.block = declared[i].block;
        summary.warps = warpsOf(summary.block, &launch, warpSize);
        summary.resources = launch.resources;
        if (launch.dynamicSharedBytes)
            summary.sharedBytes =
                *launch.dynamicSharedBytes + (launch.resources ? launch.resources->staticSharedBytes : 0);
        const auto threads = elementCount(summary.block);
        if (launch.resources && summary.sharedBytes && threads && architecture && architecture->isNvidia()
            && !view.isStale())
            summary.occupancy = occupancy({*threads, launch.resources->registers, *summary.sharedBytes}, *architecture);
        summary.compiled = view;
        summary.launch = &launch;
        summaries.push_back(std::move(summary));
    }
    if (summaries.empty()) {
        for (const Launch& launch : declared)
            summaries.push_back({file.statementLine(launch.range.begin), launch.grid, launch.block,
                                 warpsOf(launch.block, nullptr, warpSize)});
    }
    return summaries;
}

QString describeBuffer(const BufferSummary& summary)
{
    const Buffer& buffer = summary.buffer;
    QString label = formatType(buffer.dtype, buffer.shape) + ' ' + scopeName(buffer.scope);
    if (const auto bytes = byteCount(buffer.shape, buffer.dtype))
        label += ' ' + formatBytes(*bytes);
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

QString describeLaunch(const LaunchSummary& launch)
{
    QString label = Summary::tr("grid %1, %2 threads").arg(formatAxes(launch.grid), formatAxes(launch.block));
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
    case Occupancy::Limit::Blocks:
        return Summary::tr("the most that an SM holds");
    }
    return {};
}

QStringList describeArguments(const SourceText& text, const KernelPlan& plan)
{
    QStringList lines;
    for (const Argument& argument : plan.arguments)
        lines.append(QStringLiteral("%1=%2 (%3)")
                         .arg(argument.name, plan.valueOf(argument),
                              describeOrigin(argument.origin, text.lineAt(argument.range.begin))));
    return lines;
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
