#include "analysis/ide/heat.h"

#include "analysis/base/arithmetic.h"
#include "analysis/ide/costs.h"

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
    const auto valueOf = [&file](const LineCost& cost) { return file.shown ? double(cost[*file.shown]) : 0; };
    const double total = std::max(valueOf(launch.counts->total()), 1.0);
    double hottest = 1;
    for (const auto& [number, line] : lines)
        hottest = std::max(hottest, valueOf(line.cost));
    for (auto& [number, line] : lines)
        line = {line.cost, &launch, valueOf(line.cost) / total, valueOf(line.cost) / hottest};
    return lines;
}

} // namespace

Heat heatOf(const Snapshot& snapshot)
{
    if (!snapshot.counted)
        return {};
    const CountedFile& file = *snapshot.counted;
    Heat heat{snapshot.counted, {}, file.text != qHash(snapshot.text().bytes())};
    const auto moves = heat.isStale ? std::optional(LineMap(file.marks, marksOf(snapshot.file()))) : std::nullopt;
    for (const bool isShown : {false, true}) {
        for (const CountedFile::Launch& launch : file.launches) {
            if (isOfShown(launch, snapshot) != isShown)
                continue;
            for (const auto& [number, line] : heatOfLaunch(file, launch))
                heat.lines[moves ? moves->map(number) : number] = line;
        }
    }
    heat.lines.erase(0);
    return heat;
}

QString Heat::describe(int line) const
{
    const auto found = lines.find(line);
    if (found == lines.end())
        return {};
    const CountedFile::Launch& launch = *found->second.launch;
    return (isStale ? HeatText::tr("Before your last edits, in a launch of %1 (%2)")
                    : HeatText::tr("In the last launch of %1 (%2)"))
               .arg(launch.kernel, describeCounted(*launch.counts))
           + '\n' + describeCost(found->second.cost);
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
    std::shared_ptr<const simulation::Counts> counts;
    if (!snapshot.counted || snapshot.counted->text != qHash(snapshot.text().bytes()))
        return counts;
    for (const CountedFile::Launch& launch : snapshot.counted->launches)
        counts = isOfShown(launch, snapshot) ? launch.counts : counts;
    return counts;
}

} // namespace tilescope
