#include "analysis/runtime/projects/call_search.h"

#include "analysis/runtime/jobs/cache.h"
#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/probe/probe_process.h"

#include <QCryptographicHash>

namespace tilescope {

CallSearch::CallSearch(ProbePool& pool, ProjectPtr project, bool watches)
    : m_pool(pool), m_indexer(std::move(project), watches)
{
    m_soon.setSingleShot(true);
    connect(&m_soon, &QTimer::timeout, this, &CallSearch::startAndStop);
    connect(&m_indexer, &Indexer::refreshed, this, &CallSearch::adoptIndex);
}

CallSearch::~CallSearch()
{
    for (const auto& [key, run] : m_runs)
        m_pool.cancel(run.ticket);
}

void CallSearch::refresh(const probe::Texts& unsaved, std::chrono::milliseconds delay)
{
    m_unsaved = unsaved;
    m_indexer.refresh(unsaved, delay);
}

void CallSearch::forgetAccidents()
{
    std::erase_if(m_runs, [](const auto& entry) { return entry.second.wasAccident; });
}

void CallSearch::adoptIndex()
{
    m_index = m_indexer.index();
    std::erase_if(m_runs, [this](const auto& entry) {
        return entry.second.isDone && !entry.second.wasAccident && !entry.second.seen.isCurrent(*m_index);
    });
    emit progressed();
    emit indexed();
}

std::vector<CallSearch::Answer> CallSearch::ask(const QString& asker, const std::vector<Query>& queries)
{
    for (auto& [key, run] : m_runs)
        run.askers.remove(asker);
    std::vector<Answer> answers;
    for (const Query& query : queries)
        answers.push_back(m_index && !m_indexer.isBusy() ? answer(asker, query) : Answer{{}, tr("the project")});
    // While the index is being refreshed nobody knows which runs are still wanted.
    if (queries.empty() || !m_indexer.isBusy())
        m_soon.start(0);
    return answers;
}

CallSearch::Answer CallSearch::answer(const QString& asker, const Query& query)
{
    const Project& project = m_index->project();
    const auto callsIn = [&](const Run& run) {
        return run.seen.invocationsOf(query.file, query.kernel.join('.'), project.relative(run.caller.file));
    };
    QStringList tried;
    QString problem;
    for (const Caller* caller : m_index->callersOf(query.file, query.kernel)) {
        Run& run = runFor(*caller, query);
        tried.append(project.relative(caller->file));
        if (!run.isDone)
            run.askers.insert(asker);
        if (std::vector<Invocation> calls = callsIn(run); !calls.empty() || !run.isDone)
            return {std::move(calls), run.isDone ? QString() : tried.back()};
        if (run.obstacle)
            return {{}, {}, tr("%1 could not be run.").arg(tried.back()), run.obstacle};
        if (problem.isEmpty() && !run.seen.problem.isEmpty())
            problem = tried.back() + ": " + run.seen.problem;
    }
    // The index cannot see every way to a kernel.
    const Run* meeting = nullptr;
    for (const auto& [key, run] : m_runs) {
        if (!run.isDone && !run.askers.isEmpty())
            return {{}, project.relative(run.caller.file)};
        if (run.isDone && run.query.target == query.target && (!meeting || run.caller.file < meeting->caller.file)
            && !callsIn(run).empty())
            meeting = &run;
    }
    if (meeting)
        return {callsIn(*meeting)};
    if (tried.isEmpty())
        return {{}, {}, tr("No test or script of the project leads to it.")};
    return {{},
            {},
            (tr("Dry runs of %1 did not call it.").arg(tried.join(", ")) + ' ' + problem
             + (problem.isEmpty() || problem.endsWith('.') ? "" : "."))
                .trimmed()};
}

CallSearch::Run& CallSearch::runFor(const Caller& caller, const Query& query)
{
    static const QByteArray probe =
        QCryptographicHash::hash(probeSources() + TILESCOPE_VERSION, QCryptographicHash::Md5);
    QStringList parts{caller.file, query.dialect->name(), query.target.spelling(), query.target.gpu};
    for (const auto* tests : {&caller.sought, &caller.remote}) {
        for (const auto& [test, kernels] : tests->asKeyValueRange())
            parts += QStringList{test} + kernels;
    }
    parts += caller.twins.keys() + caller.twins.values() + query.interpreter.importRoots;
    const QString plan = parts.join('\n').remove(m_index->project().root) + query.interpreter.key();
    const QByteArray key =
        QCryptographicHash::hash(probe + plan.toUtf8() + compilerEnvironment(), QCryptographicHash::Sha256).toHex();

    const auto [entry, isNew] = m_runs.try_emplace(key, Run{caller, query});
    if (auto stored = isNew && query.usesCache ? SeenCalls::load(key, *m_index) : std::nullopt) {
        entry->second.seen = std::move(*stored);
        entry->second.isDone = true;
    }
    return entry->second;
}

void CallSearch::startAndStop()
{
    const auto isUnwanted = [this](const auto& entry) {
        const Run& run = entry.second;
        if (!run.isDone && run.askers.isEmpty())
            m_pool.cancel(run.ticket);
        return !run.isDone && run.askers.isEmpty();
    };
    const bool hasStopped = std::erase_if(m_runs, isUnwanted) > 0;
    for (auto& [key, run] : m_runs) {
        if (!run.isDone && run.ticket == 0)
            start(key, run);
    }
    if (hasStopped)
        emit progressed();
}

void CallSearch::start(const QByteArray& key, Run& run)
{
    const auto finish = [this, key, index = m_index](const DryRunOutcome& outcome) {
        Run& ended = m_runs.at(key);
        ended.ticket = 0;
        ended.isDone = true;
        ended.wasAccident = isAccident(outcome.failure) || outcome.manifest.isEmpty();
        using enum Failure::Cause;
        if (outcome.failure && (outcome.failure->cause == MissingCompiler || outcome.failure->cause == MissingTool))
            ended.obstacle = outcome.failure;
        ended.seen = SeenCalls::of(outcome, *index);
        if (ended.query.usesCache && !ended.wasAccident)
            ended.seen.store(key, index->project());
        if (index != m_index && !ended.wasAccident && !ended.seen.isCurrent(*m_index))
            m_runs.erase(key);
        emit progressed();
    };
    const auto see = [this, key](const probe::Called& call) {
        SeenCalls& seen = m_runs.at(key).seen;
        // Only a kernel's first call is worth a compile before the end.
        const auto isSame = [&call](const probe::Called& other) {
            return other.file == call.file && other.kernel == call.kernel;
        };
        if (!call.isProvisional && std::ranges::none_of(seen.calls, isSame)) {
            seen.add(call, *m_index);
            emit progressed();
        }
    };
    const Caller& caller = run.caller;
    run.ticket = startDryRun(m_pool, run.query.interpreter, *run.query.dialect,
                             {caller.file,
                              caller.isTest ? std::optional(QString()) : std::nullopt,
                              {},
                              run.query.target,
                              m_unsaved,
                              {},
                              caller.sought,
                              caller.remote,
                              caller.twins},
                             finish, see);
}

} // namespace tilescope
