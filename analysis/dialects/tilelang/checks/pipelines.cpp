#include "analysis/base/format.h"
#include "analysis/dialects/tilelang/checks/checks.h"

#include <QCoreApplication>

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Operation = Program::Operation;

class PipelineText {
    Q_DECLARE_TR_FUNCTIONS(PipelineCheck)
};

/// The access by which `later` reads or writes some of what `first` has written in the same iteration; or null.
const Access* overlapping(const Program& program, const Operation& first, const Operation& later, bool Access::*how)
{
    int common = first.control;
    while (!program.isInside(later.control, common))
        common = program.controls[common].parent;
    const Access& written = *first.written();
    const auto found = std::ranges::find_if(later.accesses, [&](const Access& access) {
        if (!(access.*how) || access.buffer != written.buffer)
            return false;
        const auto a = regionOf(program, first, written, common);
        const auto b = regionOf(program, later, access, common);
        return a && b
               && std::ranges::equal(*a, *b, [](Interval x, Interval y) { return x.low <= y.high && y.low <= x.high; });
    });
    return found == later.accesses.end() ? nullptr : &*found;
}

Finding writtenTwice(const Program& program, const Operation& first, const Operation& second, bool isSpecialised)
{
    const Program::Buffer& buffer = program.bufferOf(*first.written());
    const Program::Control& loop = program.controls[first.control];
    const bool isRefilled = isLoad(program, second);
    QString message =
        (isRefilled ? PipelineText::tr("%1 is filled on lines %2 and %3 of one pipelined loop.")
                    : PipelineText::tr("%1 is filled on line %2 of a pipelined loop, and changed on line %3."))
            .arg(buffer.name, lineMark(first.site), lineMark(second.site));
    message += ' '
               + (isSpecialised
                      ? PipelineText::tr("The kernel is valid, but TileLang's producer warps issue both copies before "
                                         "either is read, so the result is wrong.")
                      : PipelineText::tr("The kernel is valid, but TileLang cannot pipeline it."));
    message += ' '
               + (isRefilled ? PipelineText::tr("Give the second copy its own buffer")
                             : PipelineText::tr("Write to another buffer"));
    const auto bytes = byteCount(buffer.shape, buffer.dtype);
    message +=
        bytes ? PipelineText::tr(" (%1 bytes in all for the two).").arg(formatCount(2 * *bytes * loop.stages)) : ".";
    Finding finding{second.site,
                    isSpecialised ? Severity::Warning : Severity::Error,
                    codes::writtenTwice,
                    message,
                    {{first.site, PipelineText::tr("the first copy into %1").arg(buffer.name)},
                     {loop.site, PipelineText::tr("the pipelined loop")}}};
    finding.failsBefore = isSpecialised ? Stage::None : Stage::Layouts;
    return finding;
}

bool isPipelined(const Program& program, int control)
{
    return std::ranges::any_of(program.around(control), [&](int each) { return program.controls[each].stages > 0; });
}

/// What completes an operation that returns before its work is done; empty for any other.
QString waitFor(const Program& program, const Operation& operation)
{
    if (operation.name == "wgmma_gemm")
        return "T.wait_wgmma(0)";
    if (!isLoad(program, operation) || operation.name == "copy" || isPipelined(program, operation.control))
        return {};
    return operation.name == "tma_copy" ? "T.mbarrier_wait_parity" : "T.ptx_wait_group(0)";
}

/// The first statement that reads what `start` writes while it may still be under way; or null.
const Operation* readTooEarly(const Program& program, const Operation& start)
{
    qint64 laterGroups = 0;
    for (const Operation* next = &start + 1; next != program.operations.data() + program.operations.size(); ++next) {
        if (program.areExclusive(start.control, next->control))
            continue;
        // T.ptx_wait_group(n) leaves the last n groups of copies running.
        const auto left = Formula(next->arguments.value(0)).constant();
        const bool isStraight = program.isInside(start.control, next->control);
        if (next->name == "async_copy" || next->name == "ptx_commit_group")
            laterGroups += isStraight && start.control == next->control ? 1 : std::numeric_limits<int>::max();
        const bool leavesItRunning = start.name == "async_copy" && next->name == "ptx_wait_group" && left > laterGroups
                                     && start.control == next->control;
        if (!leavesItRunning && (next->name.contains("wait") || next->name == "?" || next->name.startsWith("call_")))
            return nullptr;
        const bool isOrdered =
            isGemm(start) && isGemm(*next) && next->tile(2) && next->tile(2)->buffer == start.written()->buffer;
        if (!isOrdered && overlapping(program, start, *next, &Access::reads))
            return program.isDoubtful(*next) ? nullptr : next;
        if (isOrdered && next->name == "gemm")
            return nullptr; // which waits
    }
    return nullptr;
}

} // namespace

void checkPipelines(const Program& program, const Target& target, Findings& findings)
{
    const bool isSpecialised = smVersion(target) >= 90;
    for (auto first = program.operations.begin(); smVersion(target) > 0 && first != program.operations.end(); ++first) {
        if (first->name != "copy" || !isLoad(program, *first) || first->control == Program::top
            || program.controls[first->control].stages == 0 || program.controls[first->control].isIrregular
            || program.isDoubtful(*first))
            continue;
        bool isRead = false;
        for (auto later = first + 1;
             later != program.operations.end() && program.isInside(later->control, first->control); ++later) {
            if (overlapping(program, *first, *later, &Access::writes) && !program.isDoubtful(*later)) {
                if (!isSpecialised || (isRead && isLoad(program, *later) && later->control == first->control))
                    findings.push_back(writtenTwice(program, *first, *later, isSpecialised));
                break;
            }
            isRead = isRead || overlapping(program, *first, *later, &Access::reads);
        }
    }
}

void checkWaits(const Program& program, Findings& findings)
{
    QSet<const Operation*> reported;
    for (const Operation& start : program.operations) {
        const QString wait = start.written() && !program.isDoubtful(start) ? waitFor(program, start) : QString();
        const Operation* reader = wait.isEmpty() ? nullptr : readTooEarly(program, start);
        if (!reader || reported.contains(reader))
            continue;
        reported.insert(reader);
        findings.push_back(
            {reader->site,
             Severity::Warning,
             codes::missingWait,
             PipelineText::tr("%1 is read while the T.%2 on line %3 may still be writing it. Put %4 between them.")
                 .arg(program.bufferOf(*start.written()).name, start.name, lineMark(start.site), wait),
             {{start.site, PipelineText::tr("this returns before its work is done")}}});
    }
}

void checkLoweredWaits(const Program& lowered, Findings& findings)
{
    if (std::ranges::count(findings, codes::missingWait, &Finding::code) > 0)
        return;
    // Only the first copy into a buffer is followed: later ones fill other stages while this one is read.
    QHash<QString, const Operation*> running;
    QSet<QString> seen;
    for (const Operation& operation : lowered.operations) {
        if (operation.name.contains("wait"))
            running.clear();
        for (const Access& access : operation.accesses) {
            const Program::Buffer& buffer = lowered.bufferOf(access);
            if (buffer.scope != MemoryScope::Shared)
                continue;
            if (operation.name == "ptx_cp_async" && !seen.contains(buffer.name))
                running.insert(buffer.name, &operation);
            seen.insert(buffer.name);
            const Operation* copy = running.value(buffer.name);
            const bool reads = access.reads || access.via.value(0) == "ptx_ldmatrix";
            if (!copy || !reads || lowered.areExclusive(copy->control, operation.control))
                continue;
            running.remove(buffer.name);
            findings.push_back(
                {operation.site,
                 Severity::Warning,
                 codes::missingWait,
                 PipelineText::tr("In the generated code, %1 is read with no wait after the cp.async from line %2. "
                                  "If that is a plain T.copy, the kernel is valid and TileLang mishandles it: "
                                  "move the copy out of the pipelined loop, or set num_stages=0.")
                     .arg(buffer.name, lineMark(copy->site)),
                 {{copy->site, PipelineText::tr("this becomes an asynchronous copy")}}});
        }
    }
}

} // namespace tilescope::tilelang
