#include "analysis/runtime/jobs/trials.h"

#include "analysis/snapshot/findings.h"

namespace tilescope {
namespace {

constexpr size_t mostTrials = 8;

std::optional<CompileRequest> requestWith(Proposal proposal, const Snapshot& snapshot, const KernelPlan& kernel,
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
            return requestFor(snapshot.path, changed.file(), plan);
    }
    return std::nullopt;
}

} // namespace

CompileRequest requestFor(const QString& path, const SourceFile& file, const KernelPlan& kernel)
{
    CompileRequest request{kernel.definition.dialect,
                           path,
                           kernel.definition.path,
                           file.python() ? runnableText(*file.python(), kernel.slice) : file.text().bytes(),
                           kernel.slice.marks,
                           {},
                           {},
                           kernel.target.target};
    for (const TargetSpelling& spelling : kernel.targetSpellings) {
        // What a bare kind or `auto` means depends on the GPU that the script finds.
        if (const Target named = parseTarget(spelling.code).target;
            !named.arch.isEmpty() || !named.options.isEmpty()
            || kernel.definition.dialect->rejectsTarget(spelling.code))
            request.targetSpellings.append(spelling.code);
    }
    for (const Argument& argument : kernel.arguments) {
        const auto parameter = std::ranges::find(kernel.definition.parameters, argument.name, &Parameter::name);
        if (argument.origin != Origin::Default && parameter->role != Parameter::Role::Grid)
            request.arguments.insert(argument.name, argument.code);
    }
    // The compiler reads a size off the first tensor that has it, and ours may have come from another.
    for (const Parameter& parameter : kernel.definition.parameters) {
        const QString size = kernel.facts.foldedArguments.value(parameter.name);
        if (parameter.role == Parameter::Role::Size && !size.isEmpty() && !request.arguments.contains(parameter.name))
            request.arguments.insert(parameter.name, size);
    }
    for (const Parameter& parameter : kernel.definition.parameters) {
        if (parameter.role == Parameter::Role::Unused && !request.arguments.contains(parameter.name))
            request.unused.append(parameter.name);
    }
    request.state = kernel.slice.state;
    if (!kernel.invocations.empty())
        request.options = kernel.invocations[kernel.invocation].options;
    return request;
}

Trials::Trials(Compiler& compiler, const Compiler::Job& job, const Snapshot& snapshot, const KernelState& kernel,
               const Surroundings& surroundings, std::function<void()> progressed)
    : m_compiler(compiler), m_progressed(std::move(progressed))
{
    const std::vector<PlacedFinding> findings = findingsOf(snapshot.file(), kernel);
    for (int index = 0; index < std::ssize(findings); ++index) {
        const PlacedFinding& finding = findings[index];
        if (snapshot.analysis->suppressions().covers(finding.lineOf(finding->site), finding->code))
            continue;
        for (int choice = 0; choice < std::ssize(finding->remedies) && m_waiting.size() < mostTrials; ++choice) {
            const Remedy& remedy = finding->remedies[choice];
            const bool isWanted = remedy.trial != Stage::None && remedy.trial <= std::max(job.lastStage, Stage::Source);
            const auto proposal = isWanted ? finding.proposal(remedy) : std::nullopt;
            if (auto request = proposal ? requestWith(*proposal, snapshot, *kernel.plan, surroundings) : std::nullopt)
                m_waiting.push_back(
                    {index,
                     choice,
                     finding->code,
                     {std::move(*request), job.python, job.unsavedTexts, remedy.trial, false, job.usesCache}});
        }
    }
    startNext();
}

void Trials::stop()
{
    m_compiler.cancel(std::exchange(m_ticket, 0));
    m_waiting.clear();
}

void Trials::startNext()
{
    if (m_waiting.empty())
        return;
    m_ticket = m_compiler.compile(m_waiting.front().job, [this](const auto& compiled, bool isFinal) {
        if (!isFinal)
            return;
        m_ticket = 0;
        judge(*compiled);
        startNext();
        std::function<void()>{m_progressed}(); // a copy, since it may destroy this
    });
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
