#include "analysis/ide/explanations.h"

#include "analysis/ide/findings.h"

#include <QCoreApplication>
#include <QFileInfo>

namespace tilescope {
namespace {

using Cause = Failure::Cause;

struct Explanations {
    Q_DECLARE_TR_FUNCTIONS(Explanations)
};

} // namespace

QString describeMissingArguments(const Snapshot& snapshot, const KernelState& kernel)
{
    const KernelPlan& plan = *kernel.plan;
    const QString source = plan.invocations.empty() ? QString() : plan.invocations[plan.invocation].source;
    const QString cause = !source.isEmpty() ? Explanations::tr("What %1 passes cannot be written down.").arg(source)
                          : !kernel.whyNotFound.isEmpty() ? kernel.whyNotFound
                          : !snapshot.file().python()->uses(plan.definition.path.front())
                              ? Explanations::tr("Nothing in this file calls it.")
                          : plan.invocations.empty()
                              ? Explanations::tr("The script does not reach a call of it.")
                              : Explanations::tr("The text alone does not show what its callers pass.");
    const QString remedy = snapshot.lastDryRun.isEmpty()
                               ? Explanations::tr("Write a <typecheck> directive, set them by hand, or make a dry run.")
                               : Explanations::tr("Nor did a dry run supply them. %1").arg(snapshot.lastDryRun);
    return Explanations::tr("%1 needs a value for %2. %3 %4")
        .arg(plan.definition.name, plan.facts.missingArguments.join(", "), cause, remedy);
}

QString describeUnsettled(const KernelPlan& plan)
{
    QStringList names = plan.unsettled;
    names.removeIf([](const QString& name) { return name.startsWith('<'); });
    return Explanations::tr(
               "%1 is not compiled, since the script changes %2 before the call, and no dry run has seen to what. "
               "Make a dry run that reaches the call, or set an argument by hand to compile the file as it is "
               "imported.")
        .arg(plan.definition.name, names.isEmpty() ? Explanations::tr("its modules") : names.join(", "));
}

QString describeFailure(const Failure& failure)
{
    constexpr int longestMessage = 600;
    QString message = failure.message.section("\n\n", 0, 0).simplified();
    if (message.size() > longestMessage)
        message = message.left(longestMessage) + "...";
    switch (failure.cause) {
    case Cause::Crash:
        return Explanations::tr(
                   "The compiler crashed (%1). Undo the last change or try another target; the details have "
                   "its last output")
            .arg(message);
    case Cause::Timeout:
        return Explanations::tr(
                   "%1, so the compile was stopped. Look for an endless loop or a huge unroll, or raise the time limit")
            .arg(message);
    case Cause::Refused:
        return Explanations::tr("%1, so the compile stopped. The setting compile/writable can allow more places")
            .arg(message);
    default:
        return message;
    }
}

QString describeListingKinds(const KernelPlan& plan, const QString& wanted)
{
    QStringList ids;
    std::ranges::transform(plan.definition.dialect->listingKinds(plan.target.target), std::back_inserter(ids),
                           &ListingKind::id);
    return Explanations::tr("%1 has no %2 listing; it has %3")
        .arg(plan.target.target.shortName(), wanted, ids.join(", "));
}

QString describeProgress(const KernelState& kernel)
{
    if (kernel.plan->awaitsRun)
        return Explanations::tr("Dry-running the script to see its call");
    if (!kernel.soughtIn.isEmpty() && kernel.progress != Progress::Running)
        return Explanations::tr("Looking for its calls in %1").arg(kernel.soughtIn);
    if (kernel.progress == Progress::Trying)
        return Explanations::tr("Trying a remedy");
    if (kernel.current && kernel.current->failure)
        return Explanations::tr("Looking for the statement that fails");
    switch (kernel.current && kernel.progress == Progress::Running ? kernel.current->stage : Stage::None) {
    case Stage::None:
        return Explanations::tr("Tracing the kernel");
    case Stage::Shapes:
        return Explanations::tr("Inferring layouts");
    case Stage::Layouts:
        return Explanations::tr("Generating source");
    case Stage::Source:
        return kernel.plan->definition.dialect->abilities().generatesSource ? Explanations::tr("Running nvcc")
                                                                            : Explanations::tr("Making PTX");
    case Stage::Ptx:
        return Explanations::tr("Running ptxas");
    default:
        return Explanations::tr("Disassembling");
    }
}

QString whyMissing(const Snapshot& snapshot, const KernelState* kernel, Stage stage)
{
    if (snapshot.isUnread)
        return Explanations::tr("Reading %1...").arg(QFileInfo(snapshot.path).fileName());
    if (snapshot.isVisitor(kernel))
        return whyMissing(*snapshot.visitor->home, snapshot.visitor->atHome, stage);
    if (!kernel && snapshot.file().python() && snapshot.hasDeviceCode())
        return Explanations::tr(
                   "%1 has macros or helpers, which are compiled as part of a kernel. Open a kernel that uses "
                   "them, and its code is shown here too")
            .arg(QFileInfo(snapshot.path).fileName());
    if (!kernel)
        return Explanations::tr("No kernel in %1. Tilescope looks for @tilelang.jit, @T.prim_func, @ct.kernel, "
                                "@triton.jit, @cute.kernel and __global__")
            .arg(QFileInfo(snapshot.path).fileName());
    if (kernel->current && kernel->current->stage >= stage)
        return {};
    if (snapshot.isDryRunning)
        return Explanations::tr("Waiting for the dry run...");
    if (kernel->plan->slice.hasSyntaxError)
        return Explanations::tr("%1 has a syntax error, so it is not compiled").arg(kernel->plan->definition.name);
    if (!kernel->plan->definition.obstacle.isEmpty())
        return kernel->plan->definition.obstacle;
    if ((kernel->plan->awaitsRun || !kernel->soughtIn.isEmpty()) && kernel->isBusy())
        return describeProgress(*kernel) + "...";
    if (!kernel->plan->facts.missingArguments.isEmpty())
        return describeMissingArguments(snapshot, *kernel);
    if (!snapshot.options.mayRun)
        return Explanations::tr("Compiling runs the file's code, and that has not been allowed");
    if (!kernel->plan->unsettled.isEmpty())
        return describeUnsettled(*kernel->plan);
    if (kernel->current && kernel->current->failure) {
        const QString explanation = describeFindings(snapshot.file(), *kernel).explanation;
        return explanation.isEmpty() ? describeFailure(*kernel->current->failure) : explanation;
    }
    if (kernel->progress == Progress::Cancelled)
        return Explanations::tr("The compile was cancelled");
    return kernel->isBusy() ? describeProgress(*kernel) + "..."
                            : Explanations::tr("The compile was asked to stop before this stage");
}

QString whyMissingInShort(const Snapshot& snapshot, const KernelState* kernel, Stage stage)
{
    QString reason = whyMissing(snapshot, kernel, stage);
    if (reason.isEmpty() || snapshot.isUnread || snapshot.isDryRunning || (kernel && kernel->isBusy()))
        return reason;
    return !kernel           ? Explanations::tr("No kernel is selected")
           : kernel->current ? Explanations::tr("The compile did not get this far")
                             : Explanations::tr("The kernel is not compiled");
}

} // namespace tilescope
