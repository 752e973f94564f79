#include "analysis/ide/kernel_summary.h"
#include "analysis/ide/sweep_table.h"
#include "analysis/runtime/hosts/host_names.h"
#include "analysis/runtime/hosts/own_streams.h"
#include "app/cli/inputs.h"
#include "app/cli/place.h"
#include "app/cli/text_report.h"
#include "debugger/launch/sweep_runs.h"

#include <QEventLoop>
#include <QFileInfo>

namespace tilescope {
namespace {

class SweepCommand {
    Q_DECLARE_TR_FUNCTIONS(Sweep)
};

using Machines = std::vector<SweepRuns::Machine>;

/// Those of `--on` that can be had. A host that cannot is left out, and the console is told.
Machines reachMachines(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    const QString path = QFileInfo(commandLine.paths.front()).absoluteFilePath();
    const ProjectPtr project = readProject(projectFolderOf(path), true);
    const QString python = commandLine.options.isPythonUsual ? QString() : commandLine.options.python;
    const bool simulates = commandLine.places.contains("simulator");
    Machines machines;
    for (const QString& place : commandLine.places) {
        const SweepMachine host = resolveHost(namedHost(place, python), project.get());
        if (const QString error = host ? reachHost(*host, {path}) : QString(); !error.isEmpty()) {
            console.fail(error);
            continue;
        }
        const std::optional<Target> gpu = host             ? RemoteHost::of(host)->facts().gpu
                                          : place == "gpu" ? localGpu()
                                                           : std::nullopt;
        if (place == "gpu" && !gpu)
            console.fail(SweepCommand::tr("This machine has no GPU. Use --on simulator."));
        else if (std::ranges::count(machines, host, &SweepRuns::Machine::host) == 0)
            machines.push_back({host, simulates ? std::nullopt : gpu, compiler.pool().workersOn(host)});
    }
    return machines;
}

void printRows(const SweepTable& table, const Console& console)
{
    const std::vector<SweepColumn> columns = columnsOf(table);
    QList<int> order = allRows(table);
    std::ranges::stable_sort(order, {}, [&table](int row) { return table.rows[row].seconds.value_or(HUGE_VAL); });
    const QList<int> kept = pruned(table, order);
    QList<QStringList> lines{{QString()}};
    std::ranges::transform(columns, std::back_inserter(lines.front()), &SweepColumn::title);
    for (const int row : order) {
        QStringList& line = lines.emplace_back(QStringList{std::ranges::binary_search(kept, row) ? "*" : ""});
        for (const SweepColumn& column : columns)
            line.append(column.cell(table.rows[row]).text);
        while (line.back().isEmpty())
            line.removeLast();
    }
    printTable(console.out, lines);
}

ExitStatus statusOf(const SweepTable& table)
{
    const auto any = [&table](auto holds) { return std::ranges::any_of(table.rows, holds); };
    if (any([&table](const SweepRow& row) {
            return row.status == SweepRow::Status::Waiting || row.result == SweepRow::Result::Unknown
                   || (table.isRun && row.isViable() && row.result != SweepRow::Result::Right);
        }))
        return ExitIncomplete;
    return any(std::mem_fn(&SweepRow::isViable)) ? ExitFine : ExitKernelErrors;
}

/// Ctrl+C stops it, and what is known by then is kept.
template<typename Work>
bool awaitEnd(Work& work, const Console& console)
{
    QEventLoop waiting;
    bool isInterrupted = false;
    QObject::connect(&work, &Work::finished, &waiting, &QEventLoop::quit);
    QObject::connect(&work, &Work::noticed, &waiting, [&console](const QString& text) { console.fail(text); });
    catchInterrupts(
        [&](int /*signal*/) {
            isInterrupted = true;
            work.stop();
        },
        [&waiting] { waiting.exec(); });
    if (isInterrupted)
        console.fail(SweepCommand::tr("Stopped. The same command goes on from here"));
    return !isInterrupted;
}

} // namespace

ExitStatus runSweep(CommandLine commandLine, Compiler& compiler, const Console& console)
{
    Machines machines = reachMachines(commandLine, compiler, console);
    if (machines.empty() && !commandLine.places.isEmpty())
        return ExitBadUsage;
    // The kernel's arguments and its default target come from a machine with a GPU, if there is one.
    std::ranges::stable_partition(machines, [](const SweepRuns::Machine& each) { return each.gpu.has_value(); });
    commandLine.place = !machines.empty() && machines.front().host ? machines.front().host->name : QString();
    Inputs inputs(commandLine, compiler, console);
    if (!inputs.hasMistake())
        inputs.analyse();
    if (inputs.hasMistake())
        return ExitBadUsage;

    const Inputs::File& file = inputs.files().front();
    SweepRequest request{inputs.snapshot(file),
                         inputs.workspace().surroundingsOf(file.path),
                         {},
                         commandLine.axes,
                         commandLine.usesConfigurations};
    std::ranges::transform(machines, std::back_inserter(request.machines), &SweepRuns::Machine::host);
    if (request.base->selected())
        request.caller = commandLine.dryRun.value_or(callerOf(*request.base));
    request.caller.script = request.caller.script.isEmpty() ? file.path : request.caller.script;
    if (request.base->kernels.size() > 1 && commandLine.options.selectedKernel.isEmpty())
        console.fail(SweepCommand::tr("This is %1, one of %2 kernels; --kernel picks another")
                         .arg(request.base->selected()->plan->definition.name)
                         .arg(request.base->kernels.size()));

    Sweep sweep(compiler, request);
    SweepTable& table = sweep.table();
    table.isRun = !machines.empty() && commandLine.runsVariants;
    table.isTimed = table.isRun && machines.front().gpu;
    if (console.showsProgress)
        QObject::connect(&sweep, &Sweep::changed,
                         [&] { console.err << "\r\033[K" << describeSweep(table).left(78) << Qt::flush; });
    if (awaitEnd(sweep, console) && sweep.error().isEmpty() && table.isRun) {
        // A host with no GPU has helped to compile.
        std::erase_if(machines, [&table](const SweepRuns::Machine& each) { return table.isTimed && !each.gpu; });
        SweepRuns runs(sweep, machines, compiler.pool().limits().time);
        if (awaitEnd(runs, console) && request.caller.test && !commandLine.dryRun && statusOf(table) == ExitIncomplete)
            console.fail(
                SweepCommand::tr("The variants were tried in %1; --test names another test").arg(*request.caller.test));
    }
    console.err << (console.showsProgress ? "\r\033[K" : "") << Qt::flush;
    if (table.rows.empty())
        return sweep.error().isEmpty() ? ExitIncomplete : console.fail(sweep.error());

    if (const QString format = commandLine.wantsJson ? "json" : commandLine.format;
        format.isEmpty() || format == "text") {
        console.out << table.kernel().definition.name << '(' << describeCommon(table) << ')';
        if (!table.names.contains(targetAxis))
            console.out << ", " << describeTarget(table.base->text(), table.kernel());
        console.out << '\n';
        printRows(table, console);
    } else {
        console.out << QString::fromUtf8(exportSweep(table, allRows(table), format));
    }
    console.out.flush();
    if (!commandLine.wantsJson)
        console.err << describeSweep(table) << Qt::endl;
    if (!sweep.error().isEmpty())
        return console.fail(sweep.error());
    return inputs.hasFailedRun() ? ExitBadUsage : statusOf(table);
}

} // namespace tilescope
