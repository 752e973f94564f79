#include "debugger/own_lines.h"

#include "analysis/workspace/snapshot.h"
#include "analysis/workspace/text_file.h"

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
        if (plan.definition.dialect->generatesSource())
            continue;
        if (const std::vector<int> body = bodyLines(snapshot.file(), plan.definition.range); !body.empty())
            own.entries.insert(body.front());
        add(plan.definition.range);
        for (const TopLevel* statement : plan.slice.statements)
            add(statement->range);
    }
    // A file of helpers serves another file's kernels.
    const auto isDirect = [&snapshot](const Dialect* dialect) {
        return !dialect->generatesSource() && dialect->mayBeIn(snapshot.text().bytes());
    };
    if (snapshot.kernels.empty() && snapshot.hasDeviceCode() && std::ranges::any_of(dialects(), isDirect))
        add({0, snapshot.text().size()});
    return own;
}

} // namespace tilescope
