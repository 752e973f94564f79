#include "analysis/ide/findings.h"

#include "analysis/base/format.h"
#include "analysis/snapshot/findings.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class FindingText {
    Q_DECLARE_TR_FUNCTIONS(Findings)
};

QString describeOutcome(const PlacedFinding& finding, const Proposal& proposal, const TrialResult& result)
{
    if (result.resources && result.resources->spillStoreBytes == 0)
        return FindingText::tr("With %1 it uses %2 registers and spills nothing.")
            .arg(proposal.label)
            .arg(result.resources->registers);
    if (finding->code == codes::sharedLimit && result.sharedBytes)
        return FindingText::tr("With %1 it needs %2.").arg(proposal.label, formatCount(*result.sharedBytes));
    return FindingText::tr("With %1 it compiles.").arg(proposal.label);
}

void addRemedy(const PlacedFinding& finding, const TrialResult& result, Diagnostic& diagnostic)
{
    for (int index = 0; index < std::ssize(finding->remedies); ++index) {
        const Remedy& remedy = finding->remedies[index];
        const bool isGuess = remedy.trial != Stage::None;
        const bool isOpen = result.working < 0 && !result.failed.contains(index) && !remedy.expectation.isEmpty();
        const auto proposal = !isGuess || isOpen || result.working == index ? finding.proposal(remedy) : std::nullopt;
        if (!proposal)
            continue;
        if (isGuess)
            diagnostic.message += ' '
                                  + (isOpen ? proposal->label + ' ' + remedy.expectation + '.'
                                            : describeOutcome(finding, *proposal, result));
        // The kernel's other calls may have other dtypes.
        const bool suitsAllCalls = std::ranges::count(remedy.changes, Change::Form::Dtype, &Change::form) == 0;
        if (proposal->fix)
            diagnostic.fixes.push_back({isGuess ? FindingText::tr("Set %1").arg(proposal->label) : proposal->label,
                                        *proposal->fix, suitsAllCalls && (!isGuess || !isOpen)});
        return;
    }
}

bool standsFor(const PlacedFinding& finding, const Failure& failure, int failingLine)
{
    const bool isBeingLocated = failure.cause == Failure::Cause::Compiler && !failure.isLocated;
    return finding->explainsFailure
           || (finding->failsBefore != Stage::None && (isBeingLocated || finding.lineOf(finding->site) == failingLine));
}

} // namespace

Range firstLineOf(const SourceFile& file, int line)
{
    const Range physical = file.text().trimmedLine(line);
    return {physical.begin, std::max(physical.begin, std::min(file.statementOn(line).end, physical.end))};
}

void placeInside(Diagnostic& diagnostic, const CompiledView& view, const Location& statement)
{
    if (statement.line <= 0)
        return;
    diagnostic.inside = statement;
    diagnostic.insideText = view->otherFiles[statement.file];
    if (std::ranges::count(diagnostic.related, statement, &RelatedPlace::location) == 0)
        diagnostic.related.push_back({FindingText::tr("which leads here"), {}, statement});
}

Diagnostic seenFromInside(Diagnostic diagnostic, const Snapshot& home, const SourceFile& file)
{
    const Location inside = std::exchange(diagnostic.inside, {});
    const Location call{home.path, home.text().lineAt(diagnostic.range.begin)};
    std::erase_if(diagnostic.related, [&inside](const RelatedPlace& place) { return place.location == inside; });
    diagnostic.related.push_back({FindingText::tr("called from here"), {}, call});
    for (RelatedPlace& place : diagnostic.related)
        place.range = place.location.file == inside.file ? firstLineOf(file, place.location.line) : Range();
    diagnostic.range = firstLineOf(file, file.statementLine(file.statementOn(inside.line).begin));
    diagnostic.fixes.clear();
    return diagnostic;
}

KernelFindings describeFindings(const SourceFile& file, const KernelState& kernel)
{
    const Failure* failure = kernel.current && kernel.current->failure ? &*kernel.current->failure : nullptr;
    const int failingLine = failure ? kernel.current.lineOf(failure->site) : 0;
    KernelFindings result;
    int index = 0;
    for (const PlacedFinding& finding : findingsOf(file, kernel)) {
        const int line = finding.lineOf(finding->site);
        Diagnostic diagnostic{line > 0 ? firstLineOf(file, line) : kernel.plan->definition.nameRange, finding->severity,
                              finding->code, finding.message()};
        diagnostic.conflict = finding->conflict;
        placeInside(diagnostic, kernel.current, finding.endElsewhere(finding->site));
        QSet<int> mentioned{0, line};
        for (const Finding::Related& related : finding->related) {
            if (const Location end = finding.endElsewhere(related.site); end.line > 0 && end != diagnostic.inside)
                diagnostic.related.push_back({related.message, {}, end});
            else if (const int at = finding.lineOf(related.site); !mentioned.contains(at))
                diagnostic.related.push_back({related.message, firstLineOf(file, *mentioned.insert(at))});
        }
        addRemedy(finding, kernel.trials.value(index++), diagnostic);
        if (failure && result.explanation.isEmpty() && standsFor(finding, *failure, failingLine)) {
            diagnostic.detail = failure->detail;
            result.explanation = diagnostic.message;
        }
        result.diagnostics.push_back(std::move(diagnostic));
    }
    return result;
}

} // namespace tilescope
