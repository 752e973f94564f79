#include "analysis/snapshot/visits.h"

#include <set>

namespace tilescope {
namespace {

std::vector<const TopLevel*> statementsReached(const CompiledView& view, const PythonFile& file)
{
    std::set<const TopLevel*> reached;
    for (int site = 0; view && site < std::ssize(view->sites); ++site) {
        for (const Location& frame : view.site(site)) {
            if (frame.file == view.document() && frame.line > 0)
                reached.insert(file.topLevelAt(file.text().trimmedLine(frame.line).begin));
        }
    }
    reached.erase(nullptr);
    return {reached.begin(), reached.end()};
}

KernelFacts factsOfHelpers(const StaticAnalysis& analysis)
{
    KernelFacts all;
    for (const KernelFacts& helper : analysis.helpers()) {
        all.buffers.insert(all.buffers.end(), helper.buffers.begin(), helper.buffers.end());
        all.loops.insert(all.loops.end(), helper.loops.begin(), helper.loops.end());
        all.products.insert(all.products.end(), helper.products.begin(), helper.products.end());
    }
    return all;
}

} // namespace

const KernelState* kernelLeadingTo(const Snapshot& home, const QString& path)
{
    const auto leadsThere = [&path](const KernelState& kernel) {
        return (kernel.current && kernel.current->otherFiles.contains(path))
               || (kernel.previous && kernel.previous->otherFiles.contains(path));
    };
    if (home.selected() && leadsThere(*home.selected()))
        return home.selected();
    const auto found = std::ranges::find_if(home.kernels, leadsThere);
    return found == home.kernels.end() ? nullptr : &*found;
}

std::shared_ptr<const Visitor> visit(const Snapshot& home, const KernelState& kernel, const QString& path,
                                     const StaticAnalysis& analysis)
{
    // Two files may visit each other, and must not keep all their earlier snapshots alive.
    const auto alone = std::make_shared<Snapshot>(home);
    alone->visitor = nullptr;
    auto visitor = std::make_shared<Visitor>(Visitor{alone, &alone->kernels[&kernel - home.kernels.data()]});

    KernelState& state = visitor->state = kernel;
    KernelPlan& plan = visitor->plan;
    state.plan = &plan;
    state.current = kernel.current.from(path, analysis.file());
    state.previous = kernel.previous.from(path, analysis.file());
    if (state.current.isStale())
        state.previous = std::exchange(state.current, {});

    const KernelPlan& own = *kernel.plan;
    plan.definition = {own.definition.dialect, own.definition.name, own.definition.path};
    plan.target = {own.target.target, own.target.origin};
    plan.awaitsRun = own.awaitsRun;
    plan.invocations = {{.sizes = own.dynamicSizes()}};
    plan.slice.marks = marksOf(analysis.file());
    if (const PythonFile* python = analysis.file().python())
        plan.slice.statements = statementsReached(state.current ? state.current : state.previous, *python);
    plan.facts = factsOfHelpers(analysis);
    for (const Launch& launch : own.facts.launches)
        plan.facts.launches.emplace_back(launch).range = {};
    return visitor;
}

std::vector<Snapshot> visitedFiles(const Snapshot& home)
{
    std::vector<Snapshot> files;
    const KernelState* kernel = home.selected();
    if (!kernel || !kernel->current)
        return files;
    for (const auto& [path, text] : kernel->current->otherFiles.asKeyValueRange()) {
        Snapshot& file = files.emplace_back(staticSnapshot(path, text));
        file.options.ignoredCodes = home.options.ignoredCodes;
        file.visitor = visit(home, *kernel, path, *file.analysis);
    }
    return files;
}

} // namespace tilescope
