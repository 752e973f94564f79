#include "analysis/snapshot/findings.h"

namespace tilescope {

int PlacedFinding::lineOf(int site) const
{
    if (!m_isCompiled)
        return site > 0 ? m_file->statementLine(m_kernel->plan->facts.places[site].begin) : 0;
    const int line = m_kernel->current.lineOf(site);
    return line > 0 ? m_file->text().lineAt(m_file->statementOn(line).begin) : 0;
}

QString PlacedFinding::message() const
{
    QStringList parts = m_finding->message.split(lineMarkEdge);
    for (qsizetype i = 1; i < parts.size(); i += 2) {
        const int site = parts[i].toInt();
        Location place = endElsewhere(site);
        // A finding in another file is read in both.
        if (place.line == 0)
            place = {endElsewhere(m_finding->site).line > 0 ? m_kernel->current->path : QString(), lineOf(site)};
        parts[i] = place.line > 0 ? QString::number(place.line) : "?";
        parts[i] += place.file.isEmpty() ? QString() : " (" + place.file.section('/', -1) + ')';
    }
    return parts.join(QString());
}

std::optional<Proposal> PlacedFinding::proposal(const Remedy& remedy) const
{
    std::vector<Change> changes = remedy.changes;
    for (Change& change : changes)
        change.site = lineOf(change.site);
    const KernelPlan& plan = *m_kernel->plan;
    return plan.definition.dialect->propose(*m_file->python(), plan.definition, plan.arguments, changes);
}

std::vector<PlacedFinding> findingsOf(const SourceFile& file, const KernelState& kernel)
{
    const KernelFacts& facts = kernel.plan->facts;
    const bool isChecked = kernel.current && kernel.current->findings;
    const Stage reached = kernel.current ? kernel.current->stage : Stage::None;
    const QString function = kernel.plan->definition.functionName();
    std::vector<PlacedFinding> result;
    const auto add = [&](std::span<const Finding> findings, bool isCompiled) {
        for (const Finding& finding : findings) {
            if ((finding.failsBefore == Stage::None || reached < finding.failsBefore)
                && (finding.kernel.isEmpty() || finding.kernel == function))
                result.emplace_back(finding, file, kernel, isCompiled);
        }
    };
    // The statement that is being typed may be the very write or wait that seems to be missing.
    if (kernel.plan->slice.hasSyntaxError)
        return result;
    add(std::span(facts.findings).first(isChecked ? facts.textFindings : facts.findings.size()), false);
    if (isChecked)
        add(*kernel.current->findings, true);
    return result;
}

} // namespace tilescope
