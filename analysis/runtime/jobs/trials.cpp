#include "analysis/runtime/jobs/trials.h"

#include "analysis/snapshot/findings.h"

namespace tilescope {
namespace {

constexpr size_t mostTrials = 8;

std::optional<Variant> variantWith(Proposal proposal, const Snapshot& snapshot, const KernelPlan& kernel,
                                   const Surroundings& surroundings)
{
    QByteArray text = snapshot.text().bytes();
    std::ranges::sort(proposal.edits, std::greater<>(), &TextEdit::range);
    for (const TextEdit& edit : proposal.edits)
        text.replace(edit.range.begin, edit.range.end - edit.range.begin, edit.text.toUtf8());
    Options options = snapshot.options;
    options.kernels[kernel.definition.name].arguments.insert(proposal.arguments);

    const StaticAnalysis changed(parseSource(snapshot.path, text, &snapshot.file()), options, surroundings,
                                 snapshot.analysis.get());
    for (const KernelPlan& plan : changed.kernels()) {
        if (plan.definition.name == kernel.definition.name && plan.isCompilable())
            return variantOf(snapshot.path, changed.file(), plan);
    }
    return std::nullopt;
}

} // namespace

Trials::Trials(Compiler& compiler, Compiler::Terms terms, const SnapshotPtr& snapshot, const KernelState& kernel,
               const Surroundings& surroundings, std::function<void()> progressed)
    : m_compiler(compiler), m_terms(std::move(terms)), m_progressed(std::move(progressed))
{
    std::vector<Trial> wanted;
    const std::vector<PlacedFinding> findings = findingsOf(snapshot->file(), kernel);
    for (int index = 0; index < std::ssize(findings); ++index) {
        const PlacedFinding& finding = findings[index];
        if (snapshot->analysis->suppressions().covers(finding.lineOf(finding->site), finding->code))
            continue;
        for (int choice = 0; choice < std::ssize(finding->remedies); ++choice) {
            const Remedy& remedy = finding->remedies[choice];
            const bool isWanted =
                remedy.trial != Stage::None && remedy.trial <= std::max(m_terms.lastStage, Stage::Source);
            if (const auto proposal = isWanted ? finding.proposal(remedy) : std::nullopt)
                wanted.push_back({index, choice, finding->code, remedy.trial, *proposal});
        }
    }
    if (wanted.empty())
        return;
    const auto plan = [wanted, snapshot, own = kernel.plan, surroundings](const std::stop_token& stop) {
        std::deque<Trial> planned;
        for (Trial trial : wanted) {
            if (planned.size() == mostTrials || stop.stop_requested())
                break;
            if (auto variant = variantWith(trial.proposal, *snapshot, *own, surroundings)) {
                trial.variant = std::move(*variant);
                planned.push_back(std::move(trial));
            }
        }
        return planned;
    };
    m_planning.start(plan, [this](std::deque<Trial> planned) {
        m_waiting = std::move(planned);
        goOn();
    });
}

void Trials::stop()
{
    m_planning.cancel();
    m_job.reset();
    m_waiting.clear();
}

void Trials::goOn()
{
    m_job.reset();
    if (!m_waiting.empty()) {
        m_terms.lastStage = m_waiting.front().lastStage;
        m_job.emplace(m_compiler, m_waiting.front().variant).start(m_terms, [this](bool isFinal) {
            if (isFinal) {
                judge(*m_job->result());
                goOn();
            }
        });
    }
    std::function<void()>{m_progressed}(); // a copy, since it may destroy this
}

void Trials::judge(const Compiled& compiled)
{
    const Trial trial = std::move(m_waiting.front());
    m_waiting.pop_front();
    const bool works = !compiled.failure && compiled.findings
                       && std::ranges::count(*compiled.findings, trial.code, &Finding::code) == 0;
    TrialResult& result = m_results[trial.finding];
    if (!works) {
        result.failed.insert(trial.remedy);
        return;
    }
    result.working = trial.remedy;
    if (compiled.launches.size() == 1) {
        result.sharedBytes = compiled.launches.front().dynamicSharedBytes;
        result.resources = compiled.launches.front().resources;
    }
    std::erase_if(m_waiting, [&](const Trial& other) { return other.finding == trial.finding; });
}

} // namespace tilescope
