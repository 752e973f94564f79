#include "analysis/runtime/jobs/sweep.h"

#include "analysis/ide/explanations.h"
#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/storage/trust.h"

#include <QDir>
#include <QTimer>

namespace tilescope {
namespace {

/// Only the SASS tells whether ptxas has merged accesses.
bool conflictsMayChange(const Compiled& compiled)
{
    return std::ranges::any_of(compiled.memoryAccesses, [](const MemoryAccess& access) {
        return std::ranges::any_of(access.mergedDegrees, [&](int degree) { return degree != access.conflictDegree; });
    });
}

QString whyNoConfigurations(const Snapshot& base, const QString& reason)
{
    const KernelState& kernel = *base.selected();
    if (!kernel.plan->facts.missingArguments.isEmpty())
        return describeMissingArguments(base, kernel);
    return (Sweep::tr("No autotune configurations of %1 were found. Name the values to try, such as bm=64,128.")
                .arg(kernel.plan->definition.name)
            + ' ' + reason)
        .trimmed();
}

} // namespace

DryRunRequest callerOf(const Snapshot& base)
{
    const KernelPlan& kernel = *base.selected()->plan;
    const Invocation call = kernel.invocations.empty() ? Invocation() : kernel.invocations[kernel.invocation];
    if (const DryRunRequest stored = DryRunRequest::parse(call.recordedBy);
        QFileInfo::exists(stored.script) && isInside(stored.script, base.options.environmentHomes))
        return stored;
    return call.source.isEmpty() || !base.options.project
               ? DryRunRequest{base.path}
               : DryRunRequest::parse(QDir(base.options.project->root).filePath(call.source));
}

Sweep::Sweep(Compiler& compiler, SweepRequest request)
    : m_compiler(compiler), m_request(std::move(request)), m_table{m_request.base}
{
    if (m_request.machines.empty())
        m_request.machines = {m_request.base->options.host};
    QTimer::singleShot(0, this, &Sweep::begin);
}

void Sweep::begin()
{
    const Snapshot& base = *m_request.base;
    if (!m_isRunning)
        return;
    if (!base.selected() || !base.options.mayRun)
        return finish(whyMissing(base, base.selected(), Stage::Shapes));
    if (const QString error = whyNoAxes(base, m_request.axes); !error.isEmpty())
        return finish(error);
    const bool wantsAll = m_request.usesConfigurations || m_request.axes.empty();
    if (!wantsAll && !m_table.kernel().definition.configurations)
        return adopt({});
    m_search.emplace(m_compiler, base, m_request.unsaved, m_request.caller, std::vector<probe::Texts>(),
                     [this, wantsAll](const auto& found, const QString& reason) {
                         if (!m_isRunning)
                             return;
                         if (found.empty() && wantsAll)
                             return finish(whyNoConfigurations(*m_request.base, reason));
                         m_table.configurations = found;
                         adopt(wantsAll || found.empty() ? found
                                                         : std::vector{configurationInUse(m_table.kernel(), found)});
                     });
}

void Sweep::adopt(const std::vector<probe::Configuration>& configurations)
{
    Space space = spaceOf(configurations, m_request.axes);
    if (!space.error.isEmpty())
        return finish(space.error);
    // As the kernel has them, with those of the user's in the order that they were named.
    const std::vector<Parameter>& parameters = m_table.kernel().definition.parameters;
    std::ranges::stable_sort(space.names.begin(), space.names.end() - std::ssize(m_request.axes), {},
                             [&](const QString& name) {
                                 return std::ranges::find(parameters, name, &Parameter::name) - parameters.begin();
                             });
    const QStringList lacking = m_table.kernel().facts.missingArguments;
    if (std::ranges::any_of(lacking, [&space](const QString& name) { return !space.names.contains(name); }))
        return finish(describeMissingArguments(*m_request.base, *m_request.base->selected()));
    m_table.names = space.names;
    for (probe::Configuration& point : space.points) {
        m_waiting.push_back(static_cast<int>(m_table.rows.size()));
        m_table.rows.push_back({std::move(point)});
    }
    emit planned();
    seekGrids();
}

void Sweep::seekGrids()
{
    probe::Texts byHand;
    for (const Argument& argument : m_table.kernel().arguments) {
        if (argument.isByHand())
            byHand[argument.name] = argument.code;
    }
    std::vector<SweepRow*> lacking;
    std::vector<probe::Texts> points;
    for (SweepRow& row : m_table.rows) {
        if (lacksGrid(m_table.kernel(), row.point)) {
            lacking.push_back(&row);
            points.emplace_back(byHand).insert(row.point.values);
            points.back().remove(targetAxis);
        }
    }
    if (points.empty())
        return fill();
    m_gridSearch.emplace(m_compiler, *m_request.base, m_request.unsaved, m_request.caller, points,
                         [this, lacking](const auto& found, const QString& /*reason*/) {
                             for (size_t at = 0; at < std::min(found.size(), lacking.size()); ++at)
                                 lacking[at]->point.extras.insert(found[at].extras);
                             fill();
                         });
}

Interpreter Sweep::interpreterOn(size_t machine) const
{
    Options options = m_request.base->options;
    options.host = m_request.machines[machine];
    options.isBackground = true;
    return interpreterFor(options, m_request.base->path);
}

void Sweep::fill()
{
    for (bool hasRoom = true; hasRoom && m_isRunning;) {
        hasRoom = false;
        for (size_t machine = 0; machine < m_request.machines.size() && !m_waiting.empty(); ++machine) {
            // One more is being planned or summed up, so that no worker waits for that.
            if (!m_lost.contains(machine)
                && std::ranges::count(m_working, machine, &Work::machine)
                       <= m_compiler.pool().workersOn(m_request.machines[machine])) {
                hasRoom = true;
                const auto work = m_working.emplace(m_working.end());
                work->row = m_waiting.front();
                work->machine = machine;
                m_waiting.pop_front();
                plan(work);
            }
        }
    }
    if (m_working.empty() && m_isRunning)
        finish({});
}

void Sweep::plan(Place work)
{
    struct Plan {
        Snapshot snapshot;
        SweepRow row;
        std::optional<Variant> variant{};
        size_t machine = 0;
    };
    std::map<size_t, Interpreter> others;
    for (size_t machine = 0; machine < m_request.machines.size() && m_request.base->options.usesCache; ++machine) {
        if (machine != work->machine && !m_lost.contains(machine))
            others[machine] = interpreterOn(machine);
    }
    const auto make = [base = m_request.base, surroundings = m_request.surroundings,
                       point = m_table.rows[work->row].point, cache = m_compiler.cache(), others,
                       own = work->machine](const std::stop_token&) {
        Plan made{analyseVariant(*base, surroundings, point), {}, {}, own};
        made.row = summariseVariant(made.snapshot);
        if (made.row.status != SweepRow::Status::Waiting)
            return made;
        made.variant = variantOf(base->path, base->file(), *made.snapshot.selected()->plan);
        // An earlier sweep may have given it to another machine.
        for (const auto& [machine, interpreter] : others) {
            if (made.machine == own
                && cache.find(CompileCache::keyFor(*made.variant, interpreter), Stage::Source, true))
                made.machine = machine;
        }
        return made;
    };
    work->task.start(make, [this, work](Plan made) {
        if (!made.variant)
            return conclude(work, std::move(made.row));
        work->snapshot = std::make_shared<Snapshot>(std::move(made.snapshot));
        work->job.emplace(m_compiler, std::move(*made.variant));
        compile(work, made.machine, std::min(Stage::Resources, work->job->variant().finalStage()));
    });
}

void Sweep::compile(Place work, size_t machine, Stage stage)
{
    const Compiler::Terms terms{interpreterOn(machine), m_request.unsaved, stage, false,
                                m_request.base->options.usesCache};
    work->job->start(terms, [=, this](bool isFinal) {
        const Compiled& compiled = *work->job->result();
        const RemoteHost* host = RemoteHost::of(m_request.machines[machine]);
        if (!isFinal)
            return;
        if (isAccident(compiled.failure) && host && host->state() == RemoteHost::State::Failed) {
            const bool isNews = !m_lost.contains(machine);
            m_lost.insert(machine);
            m_waiting.push_front(work->row);
            m_working.erase(work);
            if (m_lost.size() == std::ssize(m_request.machines))
                return finish(host->message());
            if (isNews)
                emit noticed(tr("The sweep goes on without %1. %2").arg(host->spec().name, host->message()));
            return fill();
        }
        if (!compiled.failure && stage < work->job->variant().finalStage() && conflictsMayChange(compiled))
            return compile(work, machine, Stage::Sass);
        summarise(work, stage);
    });
}

void Sweep::summarise(Place work, Stage stage)
{
    for (const QJsonValue file : work->job->result()->manifest["own_files"].toArray())
        m_ownFiles.insert(file.toString());
    Snapshot& snapshot = *work->snapshot;
    KernelState& kernel = snapshot.kernels[snapshot.analysis->selected()];
    kernel = {kernel.plan, Progress::Done, stage, {work->job->result(), kernel.plan->slice.marks, false}};
    work->task.start([variant = work->snapshot](const std::stop_token&) { return summariseVariant(*variant); },
                     [this, work](SweepRow row) { conclude(work, std::move(row)); });
}

void Sweep::conclude(Place work, SweepRow row)
{
    const int index = work->row;
    m_working.erase(work);
    row.point = std::move(m_table.rows[index].point);
    m_table.rows[index] = std::move(row);
    emit changed(index);
    // Every other variant would meet the same end.
    if (const SweepRow& kept = m_table.rows[index]; kept.lacksTools && !m_table.names.contains(targetAxis))
        return finish(kept.reason);
    fill();
}

void Sweep::stop()
{
    if (m_isRunning)
        finish({});
}

void Sweep::finish(const QString& error)
{
    m_error = error;
    m_isRunning = false;
    m_working.clear();
    QHash<QByteArray, int> firsts;
    for (int index = 0; index < std::ssize(m_table.rows); ++index) {
        SweepRow& row = m_table.rows[index];
        row.twin = row.code.isEmpty() ? -1 : firsts.value(row.code, -1);
        if (row.twin < 0)
            firsts.insert(row.code, index);
    }
    emit finished();
}

} // namespace tilescope
