#include "analysis/ide/file_summary.h"

#include "analysis/ide/diagnostics.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/kernel_summary.h"

namespace tilescope {

FileSummary summariseFile(const Snapshot& snapshot)
{
    using State = FileSummary::Kernel::State;
    FileSummary summary{{}, {}, snapshot.isSettled()};
    for (const KernelState& kernel : snapshot.kernels) {
        const KernelDefinition& definition = kernel.plan->definition;
        const QString outer = definition.path.value(0);
        FileSummary::Kernel row{definition.name.contains(outer) ? definition.name : outer + '.' + definition.name,
                                snapshot.text().lineAt(definition.nameRange.begin)};
        row.state = kernel.isBusy()                                            ? State::Working
                    : kernel.current && kernel.current->failure                ? State::Failed
                    : kernel.current && kernel.current->stage >= Stage::Source ? State::Compiled
                                                                               : State::NotCompiled;
        row.reason = row.state == State::Compiled ? QString() : whyMissing(snapshot, &kernel, Stage::Sass);
        for (const LaunchSummary& launch : summariseLaunches(snapshot.file(), kernel, Staleness::Excluded)) {
            row.sharedBytes = std::max(row.sharedBytes, launch.sharedBytes);
            if (launch.resources) {
                row.registers = std::max<qint64>(row.registers.value_or(0), launch.resources->registers);
                row.spillBytes = std::max<qint64>(row.spillBytes.value_or(0), launch.resources->spillStoreBytes);
            }
        }
        summary.kernels.push_back(std::move(row));
    }
    for (Diagnostic& diagnostic : diagnostics(snapshot)) {
        if (diagnostic.severity == Severity::Note)
            continue;
        if (const KernelState* kernel = snapshot.kernelAt(diagnostic.range.begin)) {
            FileSummary::Kernel& row = summary.kernels[kernel - snapshot.kernels.data()];
            ++(diagnostic.severity == Severity::Error ? row.errors : row.warnings);
        }
        diagnostic.insideText.clear();
        summary.problems.push_back(
            {{snapshot.path, snapshot.text().lineAt(diagnostic.range.begin)}, std::move(diagnostic)});
    }
    return summary;
}

} // namespace tilescope
