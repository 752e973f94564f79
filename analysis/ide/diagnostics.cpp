#include "analysis/ide/diagnostics.h"

#include "analysis/base/format.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/findings.h"
#include "analysis/ide/obstacles.h"
#include "analysis/listing/device_listings.h"

#include <QCoreApplication>
#include <QFileInfo>

#include <set>

namespace tilescope {
namespace {

using Cause = Failure::Cause;

class Diagnoser {
    Q_DECLARE_TR_FUNCTIONS(Diagnostics)

public:
    explicit Diagnoser(const Snapshot& snapshot) : m_snapshot(snapshot) {}

    std::vector<Diagnostic> run()
    {
        if (isTextPath(m_snapshot.path) && !m_snapshot.hasDeviceCode()) {
            addProjectProblems();
            return finish();
        }
        for (const SyntaxError& error : m_snapshot.file().errors())
            add({error.range, Severity::Error, codes::syntax, error.message});
        for (const Diagnostic& problem : m_snapshot.analysis->directiveProblems())
            add(problem);
        for (const Diagnostic& problem : m_snapshot.analysis->suppressions().problems())
            add(problem);
        for (const Diagnostic& diagnostic : m_snapshot.analysis->fileFacts().diagnostics)
            addSuppressible(diagnostic);
        for (const KernelState& kernel : m_snapshot.kernels)
            addKernel(kernel);
        addVisitor();
        addProjectProblems();
        for (const RunNote& note : m_snapshot.runNotes)
            addRunNote(note);
        for (const RunProblem& problem : m_snapshot.runProblems)
            addRunProblem(problem);
        return finish();
    }

    std::vector<Diagnostic> runForVisitor()
    {
        addVisitor();
        return finish();
    }

private:
    std::vector<Diagnostic> finish()
    {
        for (Diagnostic& diagnostic : m_result) {
            for (RelatedPlace& related : diagnostic.related) {
                if (related.location.file.isEmpty())
                    related.location = {m_snapshot.path, m_snapshot.text().lineAt(related.range.begin)};
            }
        }
        std::ranges::stable_sort(m_result, {}, [](const Diagnostic& diagnostic) { return diagnostic.range.begin; });
        return std::move(m_result);
    }

    void addKernel(const KernelState& kernel)
    {
        const KernelDefinition& definition = kernel.plan->definition;
        if (kernel.plan->isForeign)
            return add({definition.nameRange, Severity::Note, codes::notReached, definition.obstacle}, true);
        if ((!kernel.plan->awaitsRun || kernel.progress == Progress::Static) && kernel.soughtIn.isEmpty())
            addMissingArguments(kernel);
        addRuns(kernel);
        addTarget(kernel);
        addObstacles(kernel);
        addLimits(kernel);
        if (kernel.plan->facts.isCutShort)
            add({definition.nameRange, Severity::Note, codes::pastLimit,
                 tr("%1 is too long or too deeply nested to be followed to its end, so some of its hints and "
                    "checks need a compile")
                     .arg(definition.name)});
        const KernelFindings findings = describeFindings(m_snapshot.file(), kernel);
        const size_t before = m_result.size();
        for (const Diagnostic& diagnostic : findings.diagnostics)
            addSuppressible(diagnostic);
        for (const char* code : {codes::gemmPrecision, codes::tilePrecision})
            sayOnce(code, before);
        if (!kernel.current)
            return;
        if (kernel.current->failure && findings.explanation.isEmpty())
            addFailure(kernel, *kernel.current->failure);
        for (const QString& message : kernel.current->degraded)
            add({definition.nameRange, Severity::Note, codes::degraded, message}, true);
    }

    void addVisitor()
    {
        const Visitor* visitor = m_snapshot.visitor.get();
        if (!visitor || !visitor->state.current)
            return;
        Diagnoser atHome(*visitor->home);
        atHome.addKernel(*visitor->atHome);
        for (const Diagnostic& diagnostic : atHome.finish()) {
            if (diagnostic.inside.file == m_snapshot.path)
                addSuppressible(seenFromInside(diagnostic, *visitor->home, m_snapshot.file()));
        }
    }

    static bool isSuppressedInside(const Diagnostic& diagnostic)
    {
        if (!diagnostic.insideText.contains("tilescope"))
            return false;
        const SourceFilePtr file = parseSource(diagnostic.inside.file, diagnostic.insideText);
        return Suppressions(*file).covers(file->statementLine(file->statementOn(diagnostic.inside.line).begin),
                                          diagnostic.code);
    }

    void addRefusal(const Range& range, const QString& message)
    {
        add({range, Severity::Note, codes::refused,
             tr("%1. Tilescope runs code with no network, and lets it write only to scratch space and to what the "
                "setting compile/writable names")
                 .arg(message)});
    }

    /// Where the statement that stood on `before` is now, if it is still there.
    std::optional<int> lineOfStatement(quint64 hash, int before) const
    {
        std::optional<int> nearest;
        for (const LogicalLine& line : m_snapshot.file().linesIn({0, m_snapshot.text().size()})) {
            const int number = m_snapshot.text().lineAt(line.range.begin);
            if (line.hash == hash && (!nearest || std::abs(number - before) < std::abs(*nearest - before)))
                nearest = number;
        }
        return nearest;
    }

    void addRunNote(const RunNote& note)
    {
        if (const auto line = lineOfStatement(note.hash, note.line))
            addRefusal(firstLineOf(m_snapshot.file(), *line), note.message);
    }

    void addRunProblem(const RunProblem& problem)
    {
        const bool isCurrent = problem.text == qHash(m_snapshot.text().bytes());
        const auto line = isCurrent ? problem.location.line : lineOfStatement(problem.statement, problem.location.line);
        const auto rangeOf = [this](int number) {
            return firstLineOf(m_snapshot.file(), std::clamp(number, 1, m_snapshot.text().lineCount()));
        };
        if (!line)
            return;
        Diagnostic diagnostic{rangeOf(*line), problem.severity, problem.code,
                              isCurrent ? problem.message : tr("Before your last edits: %1").arg(problem.message)};
        for (RelatedPlace related : problem.related) {
            const bool isHere = QFileInfo(related.location.file) == QFileInfo(m_snapshot.path);
            if (isHere)
                related = {related.message, rangeOf(related.location.line)};
            if (isCurrent || !isHere)
                diagnostic.related.push_back(related);
        }
        addSuppressible(diagnostic);
    }

    void addRuns(const KernelState& kernel)
    {
        const KernelPlan& plan = *kernel.plan;
        const Range name = plan.definition.nameRange;
        if (!plan.outdatedRun().isEmpty() && !m_snapshot.isDryRunning)
            add({name, Severity::Note, codes::outdatedRun,
                 tr("The arguments of %1 come from a dry run that was made before its script changed. Make it again")
                     .arg(plan.definition.name)});
        if (!kernel.soughtIn.isEmpty())
            return;
        if (!plan.isCompilable() && plan.runFailure) {
            const Cause cause = plan.runFailure->cause;
            if (cause == Cause::MissingCompiler || cause == Cause::MissingTool)
                add({name, Severity::Warning, codes::missingTool, describeFailure(*plan.runFailure),
                     plan.runFailure->detail},
                    true);
            else
                add({name, Severity::Warning, codes::unsettled,
                     tr("%1 is not checked, since a dry run of the script stopped before calling it: %2")
                         .arg(plan.definition.name, plan.runFailure->message.section('\n', 0, 0).left(600)),
                     plan.runFailure->detail});
        } else if (!plan.unsettled.isEmpty() && m_snapshot.options.mayRun) {
            add({name, Severity::Warning, codes::unsettled, describeUnsettled(plan)});
        }

        const bool isStopped =
            kernel.current && kernel.current->failure && kernel.current->failure->cause == Cause::Refused;
        for (const auto& [message, site] :
             kernel.current && !isStopped ? kernel.current->refusals : Compiled().refusals) {
            const auto frame = std::ranges::find(site.rbegin(), site.rend(), m_snapshot.path, &Location::file);
            const int line =
                frame == site.rend() ? 0 : LineMap(kernel.current->marks, plan.slice.marks).map(frame->line);
            addRefusal(line > 0 ? firstLineOf(m_snapshot.file(), line) : name,
                       describeRefusal(message, site, m_snapshot.path));
        }
    }

    /// What is wrong with the set-up is said once for the file, not for each kernel.
    void add(const Diagnostic& diagnostic, bool isAboutSetUp = false)
    {
        const int line = m_snapshot.file().statementLine(diagnostic.range.begin);
        if (!isIgnored(diagnostic.code, m_snapshot.options.ignoredCodes)
            && m_seen.emplace(isAboutSetUp ? -1 : diagnostic.range.begin, diagnostic.inside.line, diagnostic.message)
                   .second
            && !m_snapshot.analysis->suppressions().covers(line, diagnostic.code) && !isSuppressedInside(diagnostic))
            m_result.push_back(diagnostic);
    }

    void addSuppressible(Diagnostic diagnostic)
    {
        const int line = m_snapshot.file().statementLine(diagnostic.range.begin);
        if (diagnostic.severity == Severity::Warning)
            diagnostic.fixes.push_back({tr("Ignore %1 here").arg(diagnostic.code),
                                        suppressionFor(m_snapshot.file(), line, diagnostic.code), false});
        add(diagnostic);
    }

    static void softenIfTunerSkipsIt(const KernelPlan& plan, Diagnostic& diagnostic)
    {
        if (plan.definition.skipsUnfit && plan.invocations.size() > 1
            && std::ranges::none_of(plan.arguments, &Argument::isByHand)) {
            diagnostic.severity = Severity::Warning;
            diagnostic.message =
                tr("The autotuner passes over this configuration, so choose another call to see the kernel: %1")
                    .arg(diagnostic.message);
        }
    }

    void addObstacles(const KernelState& kernel)
    {
        const Architecture* architecture = kernel.plan->target.target.hardware();
        if (!architecture)
            return;
        const KernelDefinition& definition = kernel.plan->definition;
        for (const LaunchSummary& launch : summariseLaunches(m_snapshot.file(), kernel, Staleness::Excluded)) {
            const bool isWhole = launch.line == 0 || (launch.declared && launch.declared->range == definition.range);
            for (const Obstacle& obstacle : obstaclesTo(launch, *architecture)) {
                if (const QString code = definition.dialect->obstacleCode(obstacle.isAboutShared); !code.isEmpty()) {
                    Diagnostic diagnostic{isWhole ? definition.nameRange : firstLineOf(m_snapshot.file(), launch.line),
                                          Severity::Error, code, obstacle.message};
                    if (obstacle.isAboutShared)
                        softenIfTunerSkipsIt(*kernel.plan, diagnostic);
                    add(diagnostic);
                }
            }
        }
    }

    /// Of those with that code from `first` on, the later become related lines of the earliest.
    void sayOnce(const QString& code, size_t first)
    {
        const auto begin = m_result.begin() + static_cast<qsizetype>(first);
        const auto kept = std::ranges::find(begin, m_result.end(), code, &Diagnostic::code);
        if (kept == m_result.end())
            return;
        const auto others = std::ranges::stable_partition(
            kept + 1, m_result.end(), [&code](const Diagnostic& each) { return each.code != code; });
        for (const Diagnostic& other : others)
            kept->related.push_back({tr("so does this"), other.range, other.inside});
        m_result.erase(others.begin(), others.end());
    }

    void addProjectProblems()
    {
        const ProjectPtr& project = m_snapshot.options.project;
        if (!project || m_snapshot.kernels.empty())
            return;
        for (const auto& [line, message] : project->problems)
            add({.range = m_snapshot.kernels.front().plan->definition.nameRange,
                 .code = codes::badProject,
                 .message = tr("The project's settings have a mistake on line %1").arg(line),
                 .related = {{message, {}, {project->file, line}}}});
    }

    void addLimits(const KernelState& kernel)
    {
        const ProjectPtr& project = m_snapshot.options.project;
        if (!project || project->limits.isEmpty())
            return;
        for (const LaunchSummary& launch : summariseLaunches(m_snapshot.file(), kernel, Staleness::Excluded)) {
            const auto& used = launch.resources;
            for (const auto& [name, figure] : {std::pair{"registers", used ? used->registers : qint64{0}},
                                               {"spill_bytes", used ? used->spillStoreBytes : 0},
                                               {"shared_bytes", launch.launch ? launch.sharedBytes.value_or(0) : 0}}) {
                if (const qint64 limit = project->limits.value(name, figure); figure > limit)
                    add({kernel.plan->definition.nameRange, Severity::Error, codes::pastProjectLimit,
                         tr("%1 has %2 = %3 on %4, and the project's limit is %5")
                             .arg(kernel.plan->definition.name, name, formatCount(figure),
                                  kernel.plan->target.target.shortName(), formatCount(limit))});
            }
        }
    }

    /// Returns whether the compiler rejects it.
    bool addSpelling(const KernelState& kernel, const TargetSpelling& spelling)
    {
        const QHash<QString, QString> verdicts =
            kernel.current ? kernel.current->targetVerdicts : QHash<QString, QString>();
        const QString verdict = verdicts.value(spelling.code);
        if (verdicts.contains(spelling.code) ? verdict.isEmpty()
                                             : !kernel.plan->definition.dialect->rejectsTarget(spelling.code))
            return false;
        Diagnostic diagnostic{spelling.range, Severity::Error, codes::badTarget,
                              tr("%1 rejects the target %2, so the script will stop here.")
                                  .arg(kernel.plan->definition.dialect->title(), spelling.code),
                              verdict};
        const ParsedTarget parsed = parseTarget(spelling.code);
        if (!parsed.error.isEmpty()) {
            diagnostic.message += ' ' + parsed.error;
        } else if (!spelling.code.startsWith('{')) {
            const QString dictionary = parsed.target.toPython();
            diagnostic.message += ' ' + tr("Write target=%1").arg(dictionary);
            if (spelling.isLiteral)
                diagnostic.fixes = {{tr("Write target=%1").arg(dictionary), {spelling.range, dictionary}}};
        }
        add(diagnostic);
        return true;
    }

    void addMissingArguments(const KernelState& kernel)
    {
        const KernelPlan& plan = *kernel.plan;
        const auto explainsIt = [&plan](const Diagnostic& problem) {
            return problem.severity == Severity::Error && plan.definition.range.contains(problem.range.begin);
        };
        if (plan.facts.missingArguments.isEmpty()
            || std::ranges::any_of(m_snapshot.analysis->directiveProblems(), explainsIt))
            return;
        if (kernel.searchObstacle)
            add({plan.definition.nameRange, Severity::Warning, codes::missingTool,
                 describeFailure(*kernel.searchObstacle)},
                true);
        std::vector<std::pair<QString, QString>> settings;
        for (const QString& name : plan.facts.missingArguments)
            settings.emplace_back(name, QString());
        const TextEdit edit = writeDirective(m_snapshot.file(), plan.definition,
                                             plan.ownDirective ? &*plan.ownDirective : nullptr, settings);
        add({plan.definition.nameRange,
             Severity::Note,
             codes::missingArgument,
             describeMissingArguments(m_snapshot, kernel),
             {},
             {{tr("Add %1 to a <typecheck> directive").arg(plan.facts.missingArguments.join(", ")), edit, false}}});
    }

    void addTarget(const KernelState& kernel)
    {
        const TargetChoice& choice = kernel.plan->target;
        bool isRejected = false;
        for (const TargetSpelling& spelling : kernel.plan->targetSpellings)
            isRejected = addSpelling(kernel, spelling) || isRejected;
        if (choice.problem && !isRejected)
            add(*choice.problem);
        if (choice.origin == Origin::Assumed && kernel.progress != Progress::Static) {
            const QString message = tr("No target is named and no GPU was found, so this is compiled for %1")
                                        .arg(choice.target.shortName());
            add({kernel.plan->definition.nameRange, Severity::Note, codes::assumedTarget, message}, true);
        }
    }

    void addFailure(const KernelState& kernel, const Failure& failure)
    {
        const KernelPlan& plan = *kernel.plan;
        Diagnostic diagnostic{plan.definition.nameRange, Severity::Error, codes::compileAborted,
                              describeFailure(failure), failure.detail};
        if (const int line = kernel.current.lineOf(failure.site); line > 0)
            diagnostic.range = firstLineOf(m_snapshot.file(), line);
        for (const Location& frame : kernel.current.site(failure.site)) {
            if (frame.file != m_snapshot.path) {
                if (frame.line > 0 && !isInstalled(frame.file))
                    diagnostic.related.push_back({tr("which leads here"), {}, frame});
            } else if (frame.line > 0
                       && frame.line != kernel.current.lineOf(failure.site)
                       // Tracing passes through the kernel's own decorator, which tells nobody anything.
                       && !m_snapshot.text().text(m_snapshot.text().trimmedLine(frame.line)).startsWith('@')) {
                diagnostic.related.push_back({tr("called from here"), firstLineOf(m_snapshot.file(), frame.line)});
            }
        }
        placeInside(diagnostic, kernel.current, kernel.current.endElsewhere(failure.site));

        switch (failure.cause) {
        case Cause::Python:
            diagnostic.code = codes::pythonException;
            break;
        case Cause::Argument:
            diagnostic.code = codes::badArgument;
            if (plan.definition.configurations && failure.argument.isEmpty())
                diagnostic.severity = Severity::Note; // a value is lacking that the tuner was expected to give
            for (const Argument& argument : plan.arguments) {
                if (argument.range.end > 0 && argument.name == failure.argument)
                    diagnostic.range = argument.range;
                // Our own reading of a call is no mistake of the user's.
                if ((diagnostic.range == argument.range && argument.origin != Origin::Directive)
                    || (argument.name == failure.argument && argument.origin == Origin::DryRun))
                    diagnostic.severity = Severity::Note;
            }
            break;
        case Cause::NotReached:
            diagnostic.code = codes::notReached;
            diagnostic.severity = Severity::Note;
            break;
        case Cause::Target:
            diagnostic.code = codes::badTarget;
            break;
        case Cause::StaticAssert:
            softenIfTunerSkipsIt(plan, diagnostic);
            [[fallthrough]];
        case Cause::Compiler:
            diagnostic.code = plan.definition.dialect->compilerErrorCode();
            break;
        case Cause::DeviceCompiler:
            diagnostic.code = codes::deviceCompiler;
            break;
        case Cause::Refused:
            diagnostic.code = codes::refused;
            break;
        case Cause::MissingCompiler:
        case Cause::MissingTool:
            diagnostic.code = codes::missingTool;
            diagnostic.severity = Severity::Warning;
            break;
        default:
            break;
        }
        add(diagnostic, diagnostic.code == codes::missingTool);
    }

    const Snapshot& m_snapshot;
    std::vector<Diagnostic> m_result;
    std::set<std::tuple<int, int, QString>> m_seen;
};

} // namespace

std::vector<Diagnostic> diagnostics(const Snapshot& snapshot)
{
    return Diagnoser(snapshot).run();
}

std::vector<Diagnostic> visitorsDiagnostics(const Snapshot& snapshot)
{
    return Diagnoser(snapshot).runForVisitor();
}

bool preventsChecking(const Diagnostic& diagnostic)
{
    return diagnostic.code == codes::missingTool || diagnostic.code == codes::badProject
           || diagnostic.code == codes::unsettled
           || (diagnostic.code == codes::refused && diagnostic.severity == Severity::Error);
}

std::vector<TextEdit> cures(const Snapshot& snapshot)
{
    std::vector<TextEdit> edits;
    for (const Diagnostic& diagnostic : diagnostics(snapshot)) {
        const auto cure = std::ranges::find(diagnostic.fixes, true, &Fix::isCure);
        const auto overlaps = [&cure](const TextEdit& other) {
            return other.range.begin <= cure->edit.range.end && cure->edit.range.begin <= other.range.end;
        };
        // Several cures for one mistake are a choice, which is the user's.
        if (std::ranges::count(diagnostic.fixes, true, &Fix::isCure) == 1 && std::ranges::none_of(edits, overlaps))
            edits.push_back(cure->edit);
    }
    return edits;
}

std::optional<Diagnostic> stoppingProblem(const Snapshot& snapshot, const KernelState* kernel)
{
    if (!kernel || snapshot.isVisitor(kernel) || kernel->isBusy())
        return std::nullopt;
    const QString reason = whyMissing(snapshot, kernel, Stage::Sass);
    for (Diagnostic& diagnostic : reason.isEmpty() ? std::vector<Diagnostic>() : diagnostics(snapshot)) {
        if (diagnostic.severity != Severity::Note && diagnostic.message.contains(reason))
            return std::move(diagnostic);
    }
    return std::nullopt;
}

} // namespace tilescope
