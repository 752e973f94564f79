#include "debugger/engine/own_lines.h"

#include "analysis/dialects/dialects.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/snapshot/snapshot.h"

namespace tilescope {
namespace {

/// The first line of each statement in the functions that `range` holds.
std::vector<int> bodyLines(const SourceFile& file, Range range)
{
    std::vector<int> lines;
    bool isInside = false;
    for (const LogicalLine& line : file.linesIn(range)) {
        const QString text = file.text().text(line.range);
        const bool isHead = text.startsWith("def ") || text.startsWith("class ") || text.startsWith('@');
        if (isInside && !isHead && !text.startsWith('"') && !text.startsWith('\''))
            lines.push_back(file.text().lineAt(line.range.begin));
        isInside = isInside || (file.python() ? text.startsWith("def ") : text.contains('{'));
    }
    return lines;
}

std::vector<Range> tracedParts(const SourceFile& file, const KernelPlan& plan)
{
    if (!plan.definition.dialect->abilities().hasLaunchBlocks)
        return {plan.definition.range};
    // What a factory does before its launches is ordinary Python.
    std::vector<Range> parts;
    for (const Launch& launch : plan.facts.launches) {
        const std::vector<Node> path = pathTo(file.python()->root(), launch.range.begin);
        if (const auto block = std::ranges::find(path, Kind::With, &Node::kind); block != path.end())
            parts.push_back(block->range());
    }
    for (const TopLevel* statement : plan.slice.statements) {
        walk(statement->node, [&](Node node) {
            if (std::ranges::any_of(decoratorsOf(node),
                                    [](Node decorator) { return decorator.text().ends_with("macro"); }))
                parts.push_back(node.range());
            return !node.is(Kind::ExpressionStatement);
        });
    }
    return parts;
}

} // namespace

OwnLines findOwnLines(const QString& path)
{
    const Snapshot snapshot = staticSnapshot(path, readTextFile(path).utf8);
    OwnLines own{isCppPath(path)};
    const auto add = [&](Range range) {
        std::ranges::copy(bodyLines(snapshot.file(), range), std::inserter(own.lines, own.lines.end()));
    };
    for (const KernelState& kernel : snapshot.kernels) {
        const KernelPlan& plan = *kernel.plan;
        for (const Range range : tracedParts(snapshot.file(), plan)) {
            for (int line = snapshot.text().lineAt(range.begin); line <= snapshot.text().lineAt(range.end); ++line)
                own.traced.insert(line);
        }
        if (plan.definition.dialect->abilities().generatesSource)
            continue;
        if (const std::vector<int> body = bodyLines(snapshot.file(), plan.definition.range); !body.empty())
            own.entries.insert(body.front());
        add(plan.definition.range);
        for (const TopLevel* statement : plan.slice.statements)
            add(statement->range);
    }
    // A file of helpers serves another file's kernels.
    const auto namesOwnLines = [&snapshot](const Dialect* dialect) {
        return !dialect->abilities().generatesSource && dialect->mayBeIn(snapshot.text().bytes());
    };
    if (snapshot.kernels.empty() && snapshot.hasDeviceCode() && std::ranges::any_of(dialects(), namesOwnLines))
        add({0, snapshot.text().size()});
    return own;
}

} // namespace tilescope
