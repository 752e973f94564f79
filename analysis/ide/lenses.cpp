#include "analysis/ide/lenses.h"

#include "analysis/ide/budget.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/tests.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class LensText {
    Q_DECLARE_TR_FUNCTIONS(Lenses)
};

std::pair<QString, Lens::Action> statusOf(const Snapshot& snapshot, const KernelState& kernel)
{
    using enum Lens::Action;
    if (!snapshot.options.mayRun)
        return {LensText::tr("not compiled: the folder is not trusted"), Trust};
    QStringList parts;
    for (const LaunchSummary& launch : summariseLaunches(snapshot.file(), kernel, Staleness::Excluded)) {
        if (const QString resources = describeResources(launch); !resources.isEmpty())
            parts.append(resources);
    }
    if (kernel.isBusy())
        parts.append(LensText::tr("compiling..."));
    else if (kernel.progress == Progress::Cancelled)
        return {LensText::tr("cancelled: compile again"), Recompile};
    else if (kernel.current && kernel.current->failure)
        return {LensText::tr("failed: compile again"), Recompile};
    else if (!kernel.plan->facts.missingArguments.isEmpty() && !kernel.isBusy())
        parts.append(LensText::tr("needs %1").arg(kernel.plan->facts.missingArguments.join(", ")));
    else if (parts.isEmpty())
        parts.append(kernel.current ? LensText::tr("compiled") : LensText::tr("not compiled"));
    return {parts.join("; "), ShowResources};
}

} // namespace

std::vector<Lens> lenses(const Snapshot& snapshot)
{
    using enum Lens::Action;
    std::vector<Lens> result;
    for (const KernelState& kernel : snapshot.kernels) {
        const KernelDefinition& definition = kernel.plan->definition;
        const Target& target = kernel.plan->target.target;
        const auto add = [&](const QString& title, Lens::Action action, const QString& listing = {}) {
            result.push_back({definition.nameRange, title, action, definition.name, listing});
        };
        const auto [status, action] = statusOf(snapshot, kernel);
        add(target.shortName() + ": " + status, action);
        for (const ListingKind& kind : definition.dialect->listingKinds(target)) {
            if (kind.isMain)
                add(kind.title, OpenListing, kind.id);
        }
        if (snapshot.file().python()) {
            add(LensText::tr("Dry run"), DryRun);
            // A file that does not call its kernel has nothing to run.
            kernel.plan->needsCallers ? add(LensText::tr("Run its tests"), RunTests) : add(LensText::tr("Run"), Run);
        }
        add(LensText::tr("Debug"), Debug);
        add(LensText::tr("Open in Tilescope"), OpenWindow);
    }
    for (const Test& test : isFileOfGpuTests(snapshot) ? testsIn(snapshot.file()) : std::vector<Test>()) {
        if (!test.isClass)
            result.push_back({test.nameRange, LensText::tr("Debug this test"), DebugTest, {}});
    }
    return result;
}

QString describeKernel(const Snapshot& snapshot, const KernelState& kernel)
{
    QStringList sentences{
        LensText::tr("%1 for %2").arg(kernel.plan->definition.name, describeTarget(snapshot.text(), *kernel.plan))};
    for (const LaunchSummary& launch : summariseLaunches(snapshot.file(), kernel, Staleness::Excluded)) {
        sentences.append(LensText::tr("Launch: %1").arg(describeLaunch(launch)));
        for (const QStringList& part : describeBudget(budgetOf(launch, kernel.plan->target.target)))
            sentences.append(part.join(": "));
    }
    sentences.append(whyMissing(snapshot, &kernel, std::max(kernel.wanted, Stage::Shapes)));
    sentences.removeAll(QString());
    return sentences.join(". ");
}

} // namespace tilescope
