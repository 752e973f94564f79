#include "analysis/ide/explanations.h"
#include "analysis/ide/report.h"
#include "app/cli/inputs.h"
#include "app/cli/text_report.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

ExitStatus printListing(const Snapshot& snapshot, const QString& wanted, const Console& console)
{
    const KernelState* kernel = snapshot.selected();
    if (!kernel)
        return console.fail(whyMissing(snapshot, nullptr, Stage::None));
    const Target& target = kernel->plan->target.target;
    const auto kind = findListingKind(*kernel->plan->definition.dialect, target, wanted);
    if (!kind)
        return console.fail(describeListingKinds(*kernel->plan, wanted));
    const auto listing = kernel->current ? kernel->current->listing(kind->id) : nullptr;
    if (!listing)
        return console.fail(
            Inputs::tr("No %1 for %2. %3")
                .arg(kind->title, kernel->plan->definition.name, whyMissing(snapshot, kernel, kind->stage)),
            ExitKernelErrors);
    if (snapshot.kernels.size() > 1 && snapshot.options.selectedKernel.isEmpty())
        console.fail(Inputs::tr("This is %1, one of %2 kernels; --kernel picks another")
                         .arg(kernel->plan->definition.name)
                         .arg(snapshot.kernels.size()));
    console.out << QString::fromUtf8(listing->text) << '\n';
    return ExitFine;
}

} // namespace

ExitStatus runInspect(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    Inputs inputs(commandLine, compiler, console);
    if (inputs.hasMistake())
        return ExitBadUsage;
    inputs.analyse();
    const Inputs::File& file = inputs.files().front();
    if (commandLine.writesDirectives && !inputs.hasMistake())
        inputs.writeDirectives(file);
    if (inputs.hasMistake())
        return ExitBadUsage;

    const SnapshotPtr snapshot = inputs.snapshot(file);
    const std::vector<Diagnostic> found = reportedDiagnostics(*snapshot, isAboutOne(commandLine));
    if (commandLine.wantsJson) {
        QJsonObject report = jsonReport(*snapshot, file.name, isAboutOne(commandLine), commandLine.wantsListings);
        report["other_files"] = otherFilesReport(*snapshot, commandLine.wantsListings);
        console.out << QString::fromUtf8(QJsonDocument(report).toJson(QJsonDocument::Compact)) << '\n';
    } else if (commandLine.listing.isEmpty()) {
        printKernels(console.out, *snapshot, file.name, isAboutOne(commandLine));
        printDiagnostics(console.out, snapshot, file.name, found);
    } else {
        printDiagnostics(console.err, snapshot, file.name, found);
        if (const ExitStatus status = printListing(*snapshot, commandLine.listing, console); status != ExitFine)
            return std::max(status, statusOf(found));
    }
    return inputs.hasFailedRun() ? ExitBadUsage : statusOf(found);
}

} // namespace tilescope
