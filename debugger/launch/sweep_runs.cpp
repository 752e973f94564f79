#include "debugger/launch/sweep_runs.h"

#include "analysis/base/format.h"
#include "analysis/profile/timing.h"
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
    }
    return simulatedWith(settings, *request.base);
}

/// What the script's launch must be given to be that variant.
QJsonObject valuesFor(const SweepTable& table, const SweepRow& row)
{
    const Snapshot& base = *table.base;
    QMap<QString, QString> values;
    for (const Argument& argument : table.kernel().arguments) {
        if (argument.origin == Origin::User || argument.origin == Origin::Autotune || !base.file().python())
            values[argument.name] = argument.code;
    }
    const QJsonObject compiled = row.report["arguments"].toObject();
    for (const auto& [name, code] : row.point.values.asKeyValueRange()) {
        // A bare dtype has been spelled as the dialect has it.
        const bool isBare = canonicalDtype(code) == code && compiled.contains(name);
        values[name] = isBare ? compiled[name].toString() : code;
    }
    values.insert(optionsFor(base, {}, row.point).arguments);
    QJsonObject object;
    for (const auto& [name, code] : values.asKeyValueRange()) {
        if (name != targetAxis && name != "grid" && !code.contains("MockTensor("))
            object[name] = code;
    }
    if (row.point.extras.contains("grid"))
        object["grid"] = row.point.extras["grid"];
    return object;
}

QString lastLineOf(const QString& output)
{
    return output.trimmed().section('\n', -1).trimmed().left(300);
}

} // namespace

SweepRuns::SweepRuns(Sweep& sweep, const std::vector<Machine>& machines, std::chrono::seconds patience) : m_sweep(sweep)
{
    SweepTable& table = sweep.table();
    for (const Machine& machine : machines) {
        Worker& worker = m_workers.emplace_back();
        worker.machine = machine;
        worker.silence.setSingleShot(true);
        worker.silence.setInterval(patience);
        worker.silence.callOnTimeout(this, [this, &worker, patience] {
            settle(std::exchange(worker.current, -1), Result::Unknown,
                   tr("It had not ended after %1 s").arg(patience.count()));
            worker.run->stop();
        });
    }
    for (int index = 0; index < std::ssize(table.rows); ++index) {
        if (table.rows[index].isViable() && table.rows[index].twin < 0)
            m_waiting.append(index);
    }
    QTimer::singleShot(0, this, &SweepRuns::fill);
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
    if (m_isRunning && std::ranges::none_of(m_workers, [](const Worker& worker) { return worker.run != nullptr; }))
        finish();
}

void SweepRuns::start(Worker& worker)
{
    const SweepTable& table = m_sweep.table();
    const KernelDefinition& kernel = table.kernel().definition;
    const SweepRow& first = table.rows[worker.left.front()];
    QJsonArray variants;
    for (const int index : worker.left)
        variants.append(QJsonObject{{"number", index}, {"values", valuesFor(table, table.rows[index])}});
    worker.share = worker.left.size();
    worker.target = first.target.spelling();
    worker.vouches = !m_vouchedTargets.contains(worker.target);
    m_vouchedTargets.insert(worker.target);
    LaunchSettings settings = settingsFor(m_sweep.request());
    settings.host = worker.machine.host;
    settings.sweep = {{"dialect", kernel.dialect->name()},
                      {"files", QJsonArray{table.base->path, QFileInfo(table.base->path).canonicalFilePath()}},
                      {"kernel", table.base->file().python() ? kernel.path.join('.') : kernel.name.section("::", -1)},
                      {"first", valuesFor(table, *std::ranges::find_if(table.rows,
                                                                       [&](const SweepRow& row) {
                                                                           return row.isViable()
                                                                                  && row.target == first.target;
                                                                       }))},
                      {"variants", variants},
                      {"workers", worker.machine.workers},
                      {"goes_on", worker.vouches}};
    settings.simulation =
        worker.machine.gpu ? std::nullopt : std::optional(Simulation{.target = first.target, .counts = false});
    settings.gpu = worker.machine.gpu ? std::optional(GpuWork{GpuWork::Task::Sweep}) : std::nullopt;

    worker.output.clear();
    worker.hasSwept = false;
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
            settle(index, Result::Unknown, error);
    }
}

void SweepRuns::read(Worker& worker, const QByteArray& event)
{
    const QJsonObject json = QJsonDocument::fromJson(event).object();
    if (json["event"] == "trial") {
        worker.left.removeOne(worker.current = json["number"].toInt());
        worker.simulated = {};
        worker.measured.launches.clear();
    } else if (json["event"] == "tried" && worker.current >= 0) {
        judge(worker, json);
    } else if (json["event"] == "swept") {
        worker.hasSwept = true;
    } else if (worker.machine.gpu) {
        worker.measured.read(event);
    } else {
        worker.simulated.read(event);
    }
    worker.current >= 0 ? worker.silence.start() : worker.silence.stop();
}

void SweepRuns::judge(Worker& worker, const QJsonObject& tried)
{
    const int index = std::exchange(worker.current, -1);
    const auto fileAt = [this](const QString& path) -> const Snapshot& {
        return m_files.contains(path) ? m_files[path] : m_files[path] = staticSnapshot(path, readTextFile(path).utf8);
    };
    const RunReport report = reportOf(worker.simulated, fileAt, m_sweep.request().base->options.ignoredCodes);
    const auto found = std::ranges::find(report.problems, Severity::Error, &RunProblem::severity);
    QStringList differing;
    bool isCompared = tried.contains("status");
    bool hasGap = false;
    for (const QJsonValue output : tried["outputs"].toArray()) {
        if (output["count"].toInteger() > 0)
            differing.append(
                tr("%1 in %2 elements").arg(output["name"].toString(), formatCount(output["count"].toInteger())));
        hasGap = hasGap || output["count"].isNull();
        isCompared = isCompared || output["changes"].toBool();
    }
    const bool hasFaulted =
        tried["faulted"].toBool()
        || std::ranges::any_of(worker.measured.launches, [](const gpu::Launch& each) { return each.isFaulted; });
    const QString fault =
        found != report.problems.end() ? found->code + ": " + found->message
        : hasFaulted                   ? tr("The GPU has faulted. %1").arg(tried["error"].toString())
        : !differing.isEmpty()
            ? tr("Its outputs differ from those of the script's own launch: %1").arg(differing.join(", "))
        : tried["status"].toInt() != 0 && !report.isIncomplete
            ? tr("The program has failed with status %1").arg(tried["status"].toInt())
            : QString();
    if (!fault.isEmpty() && tried["keeps_grid"].toBool())
        return settle(index, Result::Unknown,
                      tr("The script's grid does not follow its values. With that grid: %1").arg(fault));
    if (tried["wavers"].toBool() && found == report.problems.end())
        return settle(index, Result::Unknown, tr("The script's own launch gives other outputs each time"));
    if (found == report.problems.end() && !hasFaulted && !tried.contains("status"))
        worker.compared.append(index);
    if (!fault.isEmpty())
        return settle(index, Result::Wrong, fault);
    if (tried.contains("error") || report.isIncomplete)
        return settle(index, Result::Unknown,
                      tried["error"].toString(report.problems.empty() ? QString() : report.problems.front().message));

    SweepRow& row = m_sweep.table().rows[index];
    for (const gpu::Launch& launch : worker.measured.launches) {
        if (const std::optional<Timing> timing = timingOf(launch.rounds))
            row.seconds = row.seconds.value_or(0) + timing->median;
    }
    row.gpu = row.seconds ? worker.measured.name : QString();
    if (hasGap || !isCompared)
        return settle(index, Result::Unknown,
                      hasGap ? tr("Its outputs have another form, or no known type")
                             : tr("The launch changes none of its tensors"));
    settle(index, Result::Right, worker.machine.gpu && !row.seconds ? tr("It could not be timed") : QString());
}

void SweepRuns::end(Worker& worker, int status)
{
    if (!worker.run)
        return;
    worker.silence.stop();
    worker.run.release()->deleteLater();
    const RemoteHost* host = RemoteHost::of(worker.machine.host);
    worker.isLost = host && host->state() == RemoteHost::State::Failed;
    const QString said = lastLineOf(worker.output);
    const bool hasBegun = worker.left.size() < worker.share;
    const bool hasCompared = !worker.compared.isEmpty();
    m_compared += std::exchange(worker.compared, {});
    if (const int current = std::exchange(worker.current, -1); current >= 0 && worker.isLost)
        worker.left.prepend(current);
    else if (current >= 0)
        settle(current, Result::Unknown, tr("The script ended while it ran. %1").arg(said));

    if (worker.isLost)
        emit noticed(tr("The sweep goes on without %1. %2").arg(host->spec().name, host->message()));
    if (worker.vouches && worker.hasSwept && !worker.isLost && status != 0 && hasCompared)
        m_doubt = tr("The script fails by itself, so nothing vouches for the outputs that this is compared with. %1")
                      .arg(said);
    if (worker.vouches && (!worker.hasSwept || worker.isLost))
        m_vouchedTargets.remove(worker.target);
    else if (worker.vouches && status == 0)
        m_isVouchedFor = true;
    for (const int index : std::exchange(worker.left, {})) {
        if (hasBegun || worker.isLost)
            m_waiting.append(index);
        else
            settle(index, Result::Unknown,
                   status == 0
                       ? tr("%1 does not launch the kernel").arg(QFileInfo(m_sweep.request().caller.script).fileName())
                       : tr("The script fails before the kernel's first launch has ended. %1").arg(said));
    }
    fill();
}

void SweepRuns::settle(int row, Result result, const QString& reason)
{
    std::vector<SweepRow>& rows = m_sweep.table().rows;
    for (int index = row; index < std::ssize(rows); ++index) {
        if (index != row && rows[index].twin != row)
            continue;
        rows[index].result = result;
        rows[index].reason = reason.trimmed();
        rows[index].seconds = rows[row].seconds;
        rows[index].gpu = rows[row].gpu;
        emit m_sweep.changed(index);
    }
}

void SweepRuns::stop()
{
    for (Worker& worker : m_workers) {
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
        settle(index, Result::Unknown,
               hasMachine ? tr("No GPU here runs %1").arg(m_sweep.table().rows[index].target.shortName())
                          : tr("No host is left to run it"));
    if (m_doubt.isEmpty() && !m_isVouchedFor)
        m_doubt =
            tr("The script did not get to its own checks, which vouch for the outputs that this is compared with");
    for (const int index : m_doubt.isEmpty() ? QList<int>() : m_compared) {
        if (m_sweep.table().rows[index].result != Result::Unknown)
            settle(index, Result::Unknown, m_doubt);
    }
    emit finished();
}

} // namespace tilescope
