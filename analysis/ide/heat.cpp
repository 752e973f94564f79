#include "analysis/ide/heat.h"

#include "analysis/base/arithmetic.h"
#include "analysis/ide/costs.h"
#include "analysis/ide/kernel_summary.h"
#include "analysis/model/messages.h"
#include "analysis/profile/counters.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class HeatText {
    Q_DECLARE_TR_FUNCTIONS(Heat)
};

bool isOfShown(const CountedFile::Launch& launch, const Snapshot& snapshot)
{
    const KernelState* shown = snapshot.shown();
    return shown && launch.kernel == shown->plan->definition.name
           && snapshot.isVisitor(shown) != (launch.location.file == snapshot.counted->path);
}

/// Those of the kernel that is shown come last. If some of them have the grid that is shown, its others are left out.
std::vector<const CountedFile::Launch*> launchesToShow(const Snapshot& snapshot)
{
    std::vector<const CountedFile::Launch*> others;
    std::vector<const CountedFile::Launch*> own;
    for (const CountedFile::Launch& launch : snapshot.counted->launches)
        (isOfShown(launch, snapshot) ? own : others).push_back(&launch);
    const std::vector<LaunchSummary> shown =
        own.empty() ? std::vector<LaunchSummary>()
                    : summariseLaunches(snapshot.file(), *snapshot.shown(), Staleness::Allowed);
    const auto hasOtherGrid = [&shown](const CountedFile::Launch* launch) {
        return shown.size() != 1 || knownSizes(threeAxes(shown.front().grid)) != launch->counts->grid;
    };
    if (!std::ranges::all_of(own, hasOtherGrid))
        std::erase_if(own, hasOtherGrid);
    others.insert(others.end(), own.begin(), own.end());
    return others;
}

bool isStale(const Snapshot& snapshot)
{
    const CountedFile& file = *snapshot.counted;
    const auto isOnOtherGpu = [&snapshot](const CountedFile::Launch& launch) {
        if (!isOfShown(launch, snapshot))
            return false;
        const Target& target = snapshot.shown()->plan->target.target;
        return launch.counts->isSimulated() ? probe::gpuProperties(target)["name"] != launch.counts->gpu
                                            : target.hardware() != findArchitecture(launch.counts->arch);
    };
    return file.isOutdated || file.text != qHash(snapshot.text().bytes())
           || std::ranges::any_of(file.launches, isOnOtherGpu);
}

void measure(std::map<int, Heat::Line>& lines, const CountedFile& file, const CountedFile::Launch& launch)
{
    const auto valueOf = [&file](const LineCost& cost) { return file.shown ? double(cost[*file.shown]) : 0; };
    const double total = std::max(valueOf(launch.counts->total()), 1.0);
    double hottest = 1;
    for (const auto& [number, line] : lines)
        hottest = std::max(hottest, valueOf(line.cost));
    for (auto& [number, line] : lines)
        line = {line.cost, &launch, valueOf(line.cost) / total, valueOf(line.cost) / hottest};
}

std::map<int, Heat::Line> heatOfLaunch(const CountedFile& file, const CountedFile::Launch& launch)
{
    std::map<int, Heat::Line> lines;
    for (const auto& [site, cost] : launch.counts->sites) {
        int line = site.empty() && launch.location.file == file.path ? launch.location.line : 0;
        for (const Location& frame : site)
            line = frame.file == file.path ? frame.line : line;
        if (line > 0)
            lines[line].cost += cost;
    }
    measure(lines, file, launch);
    return lines;
}

} // namespace

Heat heatOf(const Snapshot& snapshot)
{
    if (!snapshot.counted)
        return {};
    const CountedFile& file = *snapshot.counted;
    Heat heat{snapshot.counted, {}, isStale(snapshot)};
    const auto moves = heat.isStale ? std::optional(LineMap(file.marks, marksOf(snapshot.file()))) : std::nullopt;
    for (const CountedFile::Launch* launch : launchesToShow(snapshot)) {
        for (auto [number, line] : heatOfLaunch(file, *launch)) {
            Heat::Line& kept = heat.lines[moves ? moves->map(number) : number];
            if (kept.launch && kept.launch->location == launch->location)
                line.cost += {{}, kept.cost.worstGlobal, kept.cost.worstShared};
            kept = line;
        }
    }
    heat.lines.erase(0);
    return heat;
}

Heat heatOf(const Snapshot& snapshot, const Listing& listing)
{
    if (!snapshot.counted || listing.kind != "sass" || isStale(snapshot))
        return heatOf(snapshot);
    Heat heat{snapshot.counted, {}, false, true};
    for (const CountedFile::Launch* launch : launchesToShow(snapshot)) {
        const auto& table = launch->counts->table;
        const std::vector<int> numbers = table ? linesOfRows(*table, listing, true) : std::vector<int>();
        std::map<int, Heat::Line> lines;
        for (size_t row = 0; row < numbers.size(); ++row)
            lines[numbers[row]].cost = table->rows[row].cost;
        measure(lines, *heat.counted, *launch);
        lines.merge(heat.lines);
        heat.lines = std::move(lines);
    }
    return heat.lines.empty() ? heatOf(snapshot) : heat;
}

QString Heat::describe(int line) const
{
    const auto found = lines.find(line);
    if (found == lines.end())
        return {};
    const CountedFile::Launch& launch = *found->second.launch;
    return (isStale ? HeatText::tr("Before your last changes, in a launch of %1 on %3 (%2)")
                    : HeatText::tr("In a launch of %1 on %3 (%2)"))
               .arg(launch.kernel, describeCounted(*launch.counts), launch.counts->gpu)
           + '\n' + describeCost(found->second.cost, *launch.counts);
}

std::vector<MemoryAccess> Heat::accessesOn(int line) const
{
    const auto found = lines.find(line);
    const LineCost cost = found == lines.end() ? LineCost() : found->second.cost;
    std::vector<MemoryAccess> accesses;
    if (const auto [needed, ideal] = cost.worstGlobal; ideal > 0)
        accesses.push_back({.buffer = {}, .sectors = needed, .fewestSectors = ideal});
    if (const auto [needed, ideal] = cost.worstShared; ideal > 0)
        accesses.push_back(
            {.buffer = {}, .scope = MemoryScope::Shared, .conflictDegree = static_cast<int>(ceilDiv(needed, ideal))});
    return accesses;
}

std::shared_ptr<const simulation::Counts> countsOfShown(const Snapshot& snapshot)
{
    if (!snapshot.counted || isStale(snapshot))
        return nullptr;
    const std::vector<const CountedFile::Launch*> launches = launchesToShow(snapshot);
    return !launches.empty() && isOfShown(*launches.back(), snapshot) ? launches.back()->counts : nullptr;
}

} // namespace tilescope
