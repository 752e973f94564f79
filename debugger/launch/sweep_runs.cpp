#include "debugger/launch/sweep_runs.h"

#include "analysis/base/data_file.h"
#include "analysis/base/format.h"
#include "analysis/runtime/hosts/remote_host.h"
#include "analysis/runtime/storage/text_file.h"
#include "debugger/launch/run_settings.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

using Result = SweepRow::Result;

LaunchSettings settingsFor(const SweepRequest& request)
{
    const DryRunRequest& caller = request.caller;
    LaunchSettings settings{.script = caller.script, .arguments = caller.arguments};
    if (caller.test) {
        settings = runningTest(settings, caller.script, *caller.test);
        settings.arguments.front().remove(QRegularExpression("::$"));
        settings.environment.insert("COLUMNS", "300"); // pytest cuts the error's message to that
    }
    return simulatedWith(settings, *request.base);
}

/// What the script's launch must be given to be that variant.
probe::Texts valuesFor(const SweepTable& table, const SweepRow& row)
{
    const Snapshot& base = *table.base;
    probe::Texts values;
    for (const Argument& argument : table.kernel().arguments) {
        if (argument.origin == Origin::User || argument.origin == Origin::Autotune || !base.file().python())
            values[argument.name] = argument.code;
    }
    for (const auto& [name, code] : row.point.values.asKeyValueRange())
        values[name] = withDtypeSpelled(code, *table.kernel().definition.dialect);
    values.insert(optionsFor(base, {}, row.point).arguments);
    values.removeIf([](const auto& each) {
        return each.key() == targetAxis || each.key() == "grid" || each.value().contains("MockTensor(");
    });
    if (row.point.extras.contains("grid"))
        values["grid"] = row.point.extras["grid"];
    return values;
}

QJsonObject jsonOf(const probe::Texts& texts)
{
    QJsonObject object;
    for (const auto& [name, code] : texts.asKeyValueRange())
        object[name] = code;
    return object;
}

/// pytest ends with a count, and has named the test and its error before that.
QString causeIn(const QString& output)
{
    const QStringList lines = output.trimmed().split('\n');
    const QStringList named = lines.filter(QRegularExpression("^(FAILED|ERROR)[ :]"));
    return named.value(0, lines.back()).trimmed().left(300);
}

} // namespace

SweepRuns::SweepRuns(Sweep& sweep, const std::vector<Machine>& machines, std::chrono::seconds patience)
    : m_sweep(sweep), m_journal(sweep)
{
    SweepTable& table = sweep.table();
    for (const Machine& machine : machines) {
        Worker& worker = m_workers.emplace_back();
        worker.machine = machine;
        worker.silence.setSingleShot(true);
        worker.silence.setInterval(patience);
        worker.silence.callOnTimeout(this, [this, &worker, patience] {
            giveUp(std::exchange(worker.current, -1), tr("It had not ended after %1 s").arg(patience.count()));
            worker.run->stop();
        });
    }
    for (int index = 0; index < std::ssize(table.rows); ++index) {
        if (table.rows[index].isViable() && table.rows[index].twin < 0)
            m_waiting.append(index);
    }
    QTimer::singleShot(0, this, &SweepRuns::resume);
}

void SweepRuns::resume()
{
    const std::vector<SweepRow>& rows = m_sweep.table().rows;
    // The script must run for each target even so, to vouch for its own launch.
    QHash<QString, int> lasts;
    for (const int index : std::as_const(m_waiting))
        lasts[rows[index].target.spelling()] = index;
    const qsizetype resumed = m_waiting.removeIf([&](int index) {
        const bool mayResume =
            m_sweep.request().base->options.usesCache && lasts[rows[index].target.spelling()] != index;
        const std::optional<SweepVerdict> verdict = mayResume ? m_journal.find(index) : std::nullopt;
        if (verdict && verdict->isCompared)
            m_compared.append(index);
        if (verdict)
            settle(index, *verdict);
        return verdict.has_value();
    });
    if (resumed > 0)
        emit noticed(tr("Results taken from the sweep that was interrupted: %1.").arg(formatCount(resumed)));
    fill();
}

QList<int> SweepRuns::takeShare(const Worker& worker)
{
    const std::vector<SweepRow>& rows = m_sweep.table().rows;
    const std::optional<Target>& gpu = worker.machine.gpu;
    const auto suits = [&](int index) { return !gpu || rows[index].target.hardware() == gpu->hardware(); };
    const auto first = std::ranges::find_if(m_waiting, suits);
    if (first == m_waiting.end())
        return {};
    // Each share costs a start of the script, and what a lost machine has not finished goes back.
    const Target target = rows[*first].target;
    const auto isLike = [&](int index) { return rows[index].target == target; };
    const auto idle = std::ranges::count_if(m_workers, [](const Worker& each) { return !each.isLost && !each.run; });
    const qsizetype size = (std::ranges::count_if(m_waiting, isLike) + idle - 1) / idle;
    QList<int> share;
    m_waiting.removeIf([&](int index) {
        const bool isTaken = share.size() < size && isLike(index);
        if (isTaken)
            share.append(index);
        return isTaken;
    });
    return share;
}

void SweepRuns::fill()
{
    for (Worker& worker : m_workers) {
        while (m_isRunning && !worker.run && !worker.isLost && !(worker.left = takeShare(worker)).isEmpty())
            start(worker);
    }
    if (!m_isRunning || std::ranges::any_of(m_workers, [](const Worker& worker) { return worker.run != nullptr; }))
        return;
    // A sweep that has ended is run anew the next time, with fresh times.
    if (!std::ranges::all_of(m_workers, &Worker::isLost))
        m_journal.forget();
    finish();
}

void SweepRuns::start(Worker& worker)
{
    const SweepTable& table = m_sweep.table();
    const KernelDefinition& kernel = table.kernel().definition;
    const SweepRow& first = table.rows[worker.left.front()];
    QJsonArray variants;
    for (const int index : worker.left)
        variants.append(QJsonObject{{"number", index}, {"values", jsonOf(valuesFor(table, table.rows[index]))}});
    worker.share = worker.left.size();
    worker.target = first.target.spelling();
    worker.vouches = !m_vouchedTargets.contains(worker.target);
    m_vouchedTargets.insert(worker.target);
    LaunchSettings settings = settingsFor(m_sweep.request());
    settings.host = worker.machine.host;
    settings.sweep = {{"dialect", kernel.dialect->name()},
                      {"files", QJsonArray{table.base->path, QFileInfo(table.base->path).canonicalFilePath()}},
                      {"kernel", table.base->file().python() ? kernel.path.join('.') : kernel.name.section("::", -1)},
                      {"first", jsonOf(referenceOf(table, first.target))},
                      {"call", jsonOf(callOf(table.kernel(), valuesFor(table, first).keys()))},
                      {"variants", variants},
                      {"workers", worker.machine.workers},
                      {"goes_on", worker.vouches}};
    // Counts give the bank conflicts that the compile has not.
    const Simulation simulation{.target = first.target, .counts = !first.conflictDegree};
    settings.simulation = worker.machine.gpu ? std::nullopt : std::optional(simulation);
    settings.gpu = worker.machine.gpu ? std::optional(GpuWork{GpuWork::Task::Sweep}) : std::nullopt;

    worker.output.clear();
    worker.otherCall.clear();
    worker.hasSwept = worker.isRepeatingOwn = false;
    worker.began = QDateTime::currentDateTimeUtc();
    worker.manifest = {};
    worker.run = std::make_unique<Run>();
    connect(worker.run.get(), &Run::swept, this, [this, &worker](const QByteArray& event) { read(worker, event); });
    connect(worker.run.get(), &Run::printed, this,
            [&worker](const QString& text) { worker.output = (worker.output + text).right(4000); });
    connect(
        worker.run.get(), &Run::ended, this, [this, &worker](int status) { end(worker, status); },
        Qt::QueuedConnection);
    if (const QString error = worker.run->start(settings); !error.isEmpty()) {
        worker.run.reset();
        for (const int index : std::exchange(worker.left, {}))
            giveUp(index, error);
    }
}

void SweepRuns::read(Worker& worker, const QByteArray& event)
{
    const QJsonObject json = QJsonDocument::fromJson(event).object();
    if (json["event"] == "read") {
        worker.manifest = m_journal.manifestOf(toStringList(json["files"]), worker.began);
        worker.trial.simulated = {};
    } else if (json["event"] == "passed") {
        worker.otherCall = json["arguments"].toString();
    } else if (json["event"] == "own") {
        worker.isRepeatingOwn = json["begins"].toBool();
    } else if (worker.isRepeatingOwn) {
        return; // those findings are not the variant's
    } else if (json["event"] == "trial") {
        if (const QString error = worker.left.size() == worker.share ? firstErrorIn(reportOfTrial(worker)) : QString();
            !error.isEmpty())
            m_doubt = tr("The script's own launch, which this is compared with, has an error. %1").arg(error);
        worker.left.removeOne(worker.current = json["number"].toInt());
        worker.trial.simulated = {};
        worker.trial.measured.launches.clear();
    } else if (json["event"] == "tried" && worker.current >= 0) {
        worker.trial.tried = json;
        judge(worker);
    } else if (json["event"] == "swept") {
        worker.hasSwept = true;
    } else if (worker.machine.gpu) {
        worker.trial.measured.read(event);
    } else {
        worker.trial.simulated.read(event);
    }
    worker.current >= 0 ? worker.silence.start() : worker.silence.stop();
}

RunReport SweepRuns::reportOfTrial(const Worker& worker)
{
    const auto fileAt = [this](const QString& path) -> const Snapshot& {
        return m_files.contains(path) ? m_files[path] : m_files[path] = staticSnapshot(path, readTextFile(path).utf8);
    };
    return reportOf(worker.trial.simulated, fileAt, m_sweep.request().base->options.ignoredCodes);
}

void SweepRuns::judge(Worker& worker)
{
    const int index = std::exchange(worker.current, -1);
    const SweepVerdict verdict = judgeTrial(worker.trial, reportOfTrial(worker), worker.machine.gpu.has_value());
    if (verdict.isCompared)
        worker.compared.append(index);
    if (m_sweep.request().base->options.usesCache)
        m_journal.store(index, verdict, worker.manifest);
    settle(index, verdict);
}

void SweepRuns::end(Worker& worker, int status)
{
    if (!worker.run)
        return;
    worker.silence.stop();
    worker.run.release()->deleteLater();
    const RemoteHost* host = RemoteHost::of(worker.machine.host);
    worker.isLost = host && host->state() == RemoteHost::State::Failed;
    const QString said = causeIn(worker.output);
    const bool hasBegun = worker.left.size() < worker.share;
    const bool hasCompared = !worker.compared.isEmpty();
    m_compared += std::exchange(worker.compared, {});
    if (const int current = std::exchange(worker.current, -1); current >= 0 && worker.isLost)
        worker.left.prepend(current);
    else if (current >= 0)
        giveUp(current, tr("The script ended while it ran. %1").arg(said));

    if (worker.isLost)
        emit noticed(tr("The sweep goes on without %1. %2").arg(host->spec().name, host->message()));
    if (worker.vouches && worker.hasSwept && !worker.isLost && status != 0 && hasCompared)
        m_doubt = tr("The script fails by itself, so nothing vouches for the outputs that this is compared with. %1")
                      .arg(said);
    if (worker.vouches && (!worker.hasSwept || worker.isLost))
        m_vouchedTargets.remove(worker.target);
    else if (worker.vouches && status == 0)
        m_isVouchedFor = true;
    const QString script = QFileInfo(m_sweep.request().caller.script).fileName();
    const QString whyNotBegun =
        status != 0                  ? tr("The script fails before the kernel's first launch has ended. %1").arg(said)
        : worker.otherCall.isEmpty() ? tr("%1 does not launch the kernel").arg(script)
                                     : tr("%1 launches the kernel only with other arguments, such as %2")
                                           .arg(script, worker.otherCall.left(200));
    for (const int index : std::exchange(worker.left, {})) {
        if (hasBegun || worker.isLost)
            m_waiting.append(index);
        else
            giveUp(index, whyNotBegun);
    }
    fill();
}

void SweepRuns::settle(int row, const SweepVerdict& verdict)
{
    std::vector<SweepRow>& rows = m_sweep.table().rows;
    for (int index = row; index < std::ssize(rows); ++index) {
        if (index != row && rows[index].twin != row)
            continue;
        rows[index].result = verdict.result;
        rows[index].failsAsCalled = verdict.failsAsCalled;
        rows[index].reason = verdict.reason.trimmed();
        rows[index].seconds = verdict.seconds;
        rows[index].gpu = verdict.gpu;
        if (!rows[index].conflictDegree)
            rows[index].conflictDegree = verdict.conflictDegree;
        emit m_sweep.changed(index);
    }
}

void SweepRuns::giveUp(int row, const QString& reason)
{
    const SweepRow& known = m_sweep.table().rows[row];
    settle(row, {.reason = reason, .seconds = known.seconds, .gpu = known.gpu});
}

void SweepRuns::stop()
{
    for (Worker& worker : m_workers) {
        if (worker.run)
            worker.run->readEvents();
        worker.silence.stop();
        worker.run.reset();
        m_compared += std::exchange(worker.compared, {});
    }
    m_waiting.clear();
    if (m_isRunning)
        finish();
}

void SweepRuns::finish()
{
    m_isRunning = false;
    const bool hasMachine = std::ranges::any_of(m_workers, [](const Worker& worker) { return !worker.isLost; });
    for (const int index : std::exchange(m_waiting, {}))
        giveUp(index, hasMachine ? tr("No GPU here runs %1").arg(m_sweep.table().rows[index].target.shortName())
                                 : tr("No host is left to run it"));
    if (m_doubt.isEmpty() && !m_isVouchedFor)
        m_doubt =
            tr("The script did not get to its own checks, which vouch for the outputs that this is compared with");
    for (const int index : m_doubt.isEmpty() ? QList<int>() : m_compared) {
        if (const SweepRow& row = m_sweep.table().rows[index]; row.result != Result::Unknown || row.failsAsCalled)
            giveUp(index, m_doubt);
    }
    emit finished();
}

} // namespace tilescope
