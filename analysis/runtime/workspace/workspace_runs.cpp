// The dry runs of a workspace: those that the user asks for, and those that kernels need.

#include "analysis/base/data_file.h"
#include "analysis/dialects/dialects.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/runtime/storage/trust.h"
#include "analysis/runtime/workspace/workspace.h"

#include <QFileInfo>

namespace tilescope {
namespace {

using namespace std::chrono_literals;

/// What a run that nobody asked for saw of its own file.
CompileCache::Entry entryOf(const DryRunOutcome& outcome, const QString& path, const StaticAnalysis& analysis)
{
    QJsonObject uncalled;
    for (const auto& [kernel, state] : outcome.uncalled.asKeyValueRange())
        uncalled[kernel] = probe::encode(probe::Called{{}, {}, {}, {}, {}, {}, state});
    QJsonArray refusals;
    for (const auto& [message, site] : outcome.refusals) {
        QJsonArray frames;
        for (const Location& frame : site)
            frames.append(QJsonArray{frame.file, frame.line});
        refusals.append(QJsonArray{message, frames});
    }
    const auto& failure = outcome.failure;
    const QJsonArray failed =
        failure ? QJsonArray{static_cast<int>(failure->cause), failure->message, failure->detail} : QJsonArray();
    return {{},
            Stage::None,
            outcome.manifest,
            {usedParts(outcome.callsIn(path), analysis), uncalled, refusals, failed},
            failure || !refusals.isEmpty() || !outcome.manifest["complete"].toBool()};
}

DryRunOutcome outcomeIn(const CompileCache::Entry& entry, const QString& path)
{
    DryRunOutcome outcome;
    outcome.calls[path] = readEach(entry.events[0], probe::decodeCall);
    const QJsonObject uncalled = entry.events[1].toObject();
    for (auto kernel = uncalled.begin(); kernel != uncalled.end(); ++kernel)
        outcome.uncalled.insert(kernel.key(), probe::decodeCall(*kernel).state);
    for (const QJsonValue refusal : entry.events[2].toArray()) {
        const auto readFrame = [](const QJsonValue& frame) { return Location{frame[0].toString(), frame[1].toInt()}; };
        outcome.refusals.emplace_back(refusal[0].toString(), readEach(refusal[1], readFrame));
    }
    if (const QJsonValue failed = entry.events[3]; !failed.toArray().isEmpty())
        outcome.failure = {static_cast<Failure::Cause>(failed[0].toInt()), failed[1].toString(), failed[2].toString()};
    outcome.manifest = entry.manifest;
    return outcome;
}

} // namespace

void Workspace::dryRun(const QString& path, const DryRunRequest& request)
{
    if (snapshot(path) && options(path).mayRun && !m_documents[path].isDryRunning() && !isCppPath(path)) {
        m_documents[path].waitingDryRun = request;
        needHost(path);
        m_pause.start(0ms);
        publish(path);
    }
}

QString Workspace::forgetDryRuns(const QString& path)
{
    QString error = m_records.forget(path);
    if (snapshot(path))
        analyse(path);
    return error;
}

void Workspace::rereadRecordedCalls()
{
    m_records.reread();
    for (const auto& [path, document] : m_documents)
        analyse(path);
}

Surroundings Workspace::surroundingsOf(const QString& path)
{
    const Document& document = m_documents[path];
    Surroundings surroundings{gpuOf(document), m_records.of(path), document.options.mayRun && canConfine(document),
                              document.macros};
    for (const auto& [kernel, own] : document.ownRuns)
        surroundings.recorded[kernel].push_back(own.run);
    for (const auto& [kernel, answer] : document.found.asKeyValueRange())
        surroundings.found[kernel] = answer.calls;
    surroundings.otherBackEnd = document.options.project ? document.options.project->otherBackEndOf(path) : QString();
    return surroundings;
}

void Workspace::noteRefusals(const QString& path, const StaticAnalysis& analysis, const DryRunOutcome& outcome)
{
    std::vector<RunNote>& notes = m_documents[path].runNotes;
    notes.clear();
    for (const auto& [message, site] : outcome.refusals) {
        const auto frame = std::ranges::find(site.rbegin(), site.rend(), path, &Location::file);
        const SourceFile& file = analysis.file();
        for (const LogicalLine& line : file.linesIn(file.statementOn(frame == site.rend() ? 0 : frame->line))) {
            if (frame != site.rend())
                notes.push_back({line.hash, frame->line, describeRefusal(message, site, path)});
            break;
        }
    }
}

void Workspace::startDryRun(const QString& path)
{
    Document& document = m_documents[path];
    DryRunRequest run = *std::exchange(document.waitingDryRun, std::nullopt);
    run.script = run.script.isEmpty() ? path : run.script;
    Analyses open;
    for (const auto& [other, each] : m_documents)
        open[other] = each.analysis;

    const auto finish = [this, path, run, open](const DryRunOutcome& outcome) {
        QStringList files = outcome.calls.keys();
        if (!outcome.failure && outcome.callsIn(path).empty())
            files.append(path); // what an earlier run saw there no longer happens
        const auto analyseAll = [files, open](const std::stop_token&) {
            Analyses found;
            for (const QString& file : files) {
                const auto same =
                    std::ranges::find(open, QFileInfo(file), [](const auto& entry) { return QFileInfo(entry.first); });
                found[file] =
                    same != open.end() ? same->second : staticSnapshot(file, readTextFile(file).utf8).analysis;
            }
            return found;
        };
        m_documents[path].dryRunTicket = 0;
        m_documents[path].recording.start(
            analyseAll, [=, this](const Analyses& found) { recordDryRun(path, run, outcome, found, open); });
    };
    const KernelState* kernel = document.snapshot->selected();
    const Target target = kernel ? kernel->plan->target.target : gpuOf(document).value_or(defaultTarget());
    document.dryRunTicket =
        tilescope::startDryRun(m_compiler.pool(), interpreterFor(document.options, path),
                               *(kernel ? kernel->plan->definition.dialect : dialects().front()),
                               {run.script, run.test, run.arguments, target, unsavedTexts(), {}}, finish);
}

void Workspace::recordDryRun(const QString& path, const DryRunRequest& run, DryRunOutcome outcome,
                             const Analyses& files, const Analyses& open)
{
    for (const auto& [file, analysis] : files) {
        const QString error = m_records.replace(file, *analysis, run, outcome);
        outcome.storageError = error.isEmpty() ? outcome.storageError : error;
    }
    Document& document = m_documents[path];
    document.lastDryRun = outcome.summary();
    noteRefusals(path, *open.at(path), outcome);
    watch(outcome.manifest, document);
    for (const auto& [other, analysis] : open) {
        if (snapshot(other)
            && (other == path || std::ranges::count(files, analysis, &Analyses::value_type::second) > 0))
            analyse(other);
    }
    emit dryRunFinished(path, outcome);
}

void Workspace::renewOutdatedRun(const QString& path)
{
    Document& document = m_documents[path];
    for (const KernelPlan& kernel : document.analysis->kernels()) {
        const QString name = kernel.outdatedRun();
        const std::optional<DryRunRequest> request = name.isEmpty() ? std::nullopt : m_records.requestOf(path, name);
        if (!request || document.isDryRunning() || !canConfine(document)
            || document.kernels[kernel.definition.name].wanted() == Stage::None || kernel.awaitsRun
            || !isInside(request->script, document.options.environmentHomes) || !QFileInfo(request->script).isFile())
            continue;
        // Once for each text, since a run that fails leaves the record as it is.
        const QString attempt = name + QString::number(document.analysis->scriptDigest());
        if (!document.renewed.contains(attempt)) {
            document.renewed.insert(attempt);
            document.waitingDryRun = request;
        }
    }
}

void Workspace::stopOwnRun(Document& document)
{
    m_compiler.pool().cancel(std::exchange(document.ownRunTicket, 0));
    document.ownRunDigests.clear();
}

void Workspace::startOwnRun(const QString& path)
{
    Document& document = m_documents[path];
    const auto awaits = [&document](const KernelPlan& kernel) {
        return kernel.awaitsRun && document.kernels[kernel.definition.name].progress() == Progress::Waiting;
    };
    const std::vector<KernelPlan>& kernels = document.analysis->kernels();
    const auto isServed = [&document](const KernelPlan& kernel) {
        return document.ownRunDigests.value(kernel.definition.path.join('.')) == kernel.runDigest;
    };
    if (std::ranges::any_of(kernels, [&](const KernelPlan& kernel) { return awaits(kernel) && isServed(kernel); }))
        return;
    stopOwnRun(document);

    const KernelPlan* selected = kernels.empty() ? nullptr : &kernels[document.analysis->selected()];
    const auto first = selected && awaits(*selected) ? kernels.begin() + document.analysis->selected()
                                                     : std::ranges::find_if(kernels, awaits);
    // The user is waiting for the selected kernel, and not for the others.
    if (first == kernels.end()
        || (&*first != selected && document.kernels[selected->definition.name].progress() == Progress::Running))
        return;
    for (const KernelPlan& kernel : kernels) {
        if (awaits(kernel) && kernel.definition.dialect == first->definition.dialect
            && kernel.runTarget == first->runTarget)
            document.ownRunDigests.insert(kernel.definition.path.join('.'), kernel.runDigest);
    }

    const auto finish = [this, path, analysis = document.analysis](const DryRunOutcome& outcome) {
        Document& own = m_documents[path];
        own.ownRunTicket = 0;
        const std::vector<probe::Called> calls = outcome.callsIn(path);
        const QHash<QString, quint64> digests = std::exchange(own.ownRunDigests, {});
        for (const auto& [kernel, digest] : digests.asKeyValueRange()) {
            RecordedRun run{
                {}, digest, true, true, {}, outcome.uncalled.value(kernel), outcome.failure, !outcome.refusals.empty()};
            for (const probe::Called& call : calls) {
                if (call.kernel == kernel)
                    run.calls.push_back(invocationOf(call));
            }
            own.ownRuns[kernel] = {run, ownPartOf(outcome.manifest, path)};
        }
        noteRefusals(path, *analysis, outcome);
        watch(outcome.manifest, own);
        analyse(path);
    };
    QStringList subject{path, first->runTarget.spelling(), first->runTarget.gpu};
    for (const auto& [kernel, digest] : document.ownRunDigests.asKeyValueRange())
        subject.append(kernel + ' ' + QString::number(digest));
    subject.sort();
    const Interpreter interpreter = interpreterFor(document.options, path);
    const probe::Texts unsaved = unsavedTexts();
    const QByteArray key = document.options.usesCache && unsaved.isEmpty()
                               ? CompileCache::keyFor(subject.join('\n').toUtf8(), interpreter)
                               : QByteArray();
    if (const auto entry = key.isEmpty() ? std::nullopt : m_compiler.cache().find(key, Stage::None, false);
        entry && !(entry->hasFailed && document.options.isInteractive))
        return finish(outcomeIn(*entry, path));
    document.ownRunTicket = tilescope::startDryRun(
        m_compiler.pool(), interpreter, *first->definition.dialect,
        {path, {}, {}, first->runTarget, unsaved, document.ownRunDigests.keys()},
        [=, this, analysis = document.analysis](const DryRunOutcome& outcome) {
            if (!key.isEmpty() && !isAccident(outcome.failure) && outcome.manifest["complete_but_for_clock"].toBool())
                m_compiler.cache().store(key, entryOf(outcome, path, *analysis));
            finish(outcome);
        });
}

} // namespace tilescope
