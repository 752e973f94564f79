#include "analysis/ide/run_report.h"

#include "analysis/base/format.h"
#include "analysis/ide/measurements.h"
#include "analysis/ide/mismatches.h"
#include "analysis/ide/run_findings.h"
#include "analysis/ide/timelines.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QJsonArray>
#include <QThread>

#include <set>

namespace tilescope {
namespace {

using LaunchStatus = simulation::Launch::Status;

class RunReporter {
    Q_DECLARE_TR_FUNCTIONS(RunReport)

public:
    RunReporter(const RunFiles& files, const QStringList& ignoredCodes) : m_files(files), m_ignoredCodes(ignoredCodes)
    {
    }

    RunReport report(const simulation::Log& log)
    {
        for (const simulation::Launch& launch : log.launches)
            addLaunch(launch);
        for (const simulation::Finding& finding : log.findings) {
            Site others = finding.place;
            others.insert(others.end(), finding.other.begin(), finding.other.end());
            add(describeFinding(finding), others);
        }
        for (const auto& [subject, site] : log.unsupported) {
            m_report.isIncomplete = true;
            addGap(site, tr("The simulator does not run %1, so the script was stopped here").arg(subject));
        }
        m_report.mismatches = log.mismatches;
        if (log.hasFakeTimes)
            m_report.notices.append(tr("Benchmarks ran their function once. The times that they gave mean nothing."));
        if (log.hasTunedLess)
            m_report.notices.append(tr("Autotuners tried two of their configurations. The others are not checked."));
        if (log.hasOlderTarget)
            m_report.notices.append(
                tr("cuTile kernels were compiled for sm_89, so their code for TMA is not checked."));
        if (m_report.hasSample = log.hasSample; log.hasSample)
            m_report.notices.append(tr("A sample leaves its launch's outputs unfinished. Later launches were not "
                                       "checked, and the script's own checks mean nothing."));
        std::ranges::stable_sort(m_report.problems, {}, &RunProblem::severity);
        return m_report;
    }

    RunReport report(const GpuFindings& findings)
    {
        for (const auto& [context, launch, counts, kernel] : findings.rows) {
            RunReport::Launch row = rowFor(context);
            row.status = launch && launch->isFaulted ? LaunchStatus::Faulted : LaunchStatus::Ran;
            row.seconds = launch && kernel == 0 ? launch->seconds : std::nullopt;
            row.counts = counts;
            row.onGpu = launch;
            row.part = kernel;
            if (counts)
                addCounts(row, context.symbol + QString::number(kernel));
            m_report.launches.push_back(row);
        }
        for (const RunProblem& problem : findings.problems) {
            Site others;
            for (const RelatedPlace& place :
                 problem.code == codes::ranIntoRace ? problem.related : std::vector<RelatedPlace>())
                others.push_back(place.location);
            add(problem, others);
        }
        std::ranges::stable_sort(m_report.problems, {}, &RunProblem::severity);
        m_report.isSimulated = false;
        m_report.notices = findings.notices;
        m_report.isIncomplete = findings.isIncomplete;
        m_report.refusal = findings.refusal;
        return m_report;
    }

private:
    RunReport::Launch rowFor(const simulation::Context& context) const
    {
        const Site& site = context.kernel.empty() ? context.caller : context.kernel;
        RunReport::Launch row{context.symbol, site.empty() ? Location() : site.front()};
        const Snapshot& file = m_files(row.location.file);
        if (const KernelState* kernel = context.kernel.empty() ? nullptr : file.kernelAt(rangeOf(row.location).begin)) {
            row.kernel = kernel->plan->definition.name;
            row.location.line = file.text().lineAt(kernel->plan->definition.nameRange.begin);
        }
        return row;
    }

    void addLaunch(const simulation::Launch& launch)
    {
        RunReport::Launch row = rowFor(launch.context);
        row.status = launch.status;
        row.seconds = launch.seconds;
        row.counts = launch.counts;
        if (row.counts)
            addCounts(row, launch.context.symbol);
        m_report.launches.push_back(row);
        m_report.isIncomplete =
            m_report.isIncomplete || launch.status == LaunchStatus::Incomplete || launch.blocksRun < launch.blocks;
        if (launch.status == LaunchStatus::Incomplete && !launch.reason.isEmpty())
            addGap(launch.place.empty() ? Site{row.location} : launch.place,
                   tr("The simulator could not finish %1: %2").arg(row.kernel, launch.reason));
        else if (launch.blocksRun < launch.blocks)
            addGap({row.location}, tr("Only the chosen blocks of %1 ran: %2 of %3")
                                       .arg(row.kernel, formatCount(launch.blocksRun), formatCount(launch.blocks)));
    }

    void addCounts(RunReport::Launch& launch, const QString& symbol)
    {
        std::map<std::tuple<bool, QString, int>, LineCost> costs;
        QSet<QString> paths{launch.location.file};
        for (const auto& [site, cost] : launch.counts->sites) {
            const Location& place = site.empty() ? launch.location : site.back();
            costs[{place.file != launch.location.file, place.file, place.line}] += cost;
            for (const Location& frame : site)
                paths.insert(frame.file);
        }
        for (const auto& [place, cost] : costs) {
            const Location location{std::get<QString>(place), std::get<int>(place)};
            const Range range = rangeOf(location);
            const QByteArray source = m_files(location.file).text().bytes().mid(range.begin, range.end - range.begin);
            launch.lines.push_back({location, QString::fromUtf8(source), cost});
        }
        std::vector<CountedFile>& files = m_report.countedFiles;
        for (const QString& path : paths) {
            auto file = std::ranges::find(files, path, &CountedFile::path);
            if (file == files.end())
                file = files.insert(file, {path, qHash(m_files(path).text().bytes()), marksOf(m_files(path).file())});
            constexpr int mostOfKernel = 16;
            const auto isOfKernel = [&](const CountedFile::Launch& earlier) {
                return earlier.location == launch.location && earlier.symbol == symbol;
            };
            std::erase_if(file->launches, [&](const CountedFile::Launch& earlier) {
                return isOfKernel(earlier) && earlier.counts->grid == launch.counts->grid
                       && earlier.counts->sites == launch.counts->sites;
            });
            if (std::ranges::count_if(file->launches, isOfKernel) == mostOfKernel)
                file->launches.erase(std::ranges::find_if(file->launches, isOfKernel));
            file->launches.push_back({launch.kernel, symbol, launch.location, launch.counts});
        }
    }

    void addGap(const Site& site, const QString& message)
    {
        add({site.empty() ? Location() : site.back(), Severity::Warning, codes::notSimulated, {}, message}, {});
    }

    Range rangeOf(const Location& location) const
    {
        const SourceText& text = m_files(location.file).text();
        return text.trimmedLine(std::clamp(location.line, 1, text.lineCount()));
    }

    void add(RunProblem problem, Site others)
    {
        others.push_back(problem.location);
        const auto suppresses = [&](const Location& place) {
            const Snapshot& file = m_files(place.file);
            return file.analysis->suppressions().covers(file.file().statementLine(rangeOf(place).begin), problem.code);
        };
        if (std::ranges::any_of(others, suppresses) || isIgnored(problem.code, m_ignoredCodes)
            || !m_said.emplace(problem.location.file, problem.location.line, problem.message).second)
            return;
        const Snapshot& file = m_files(problem.location.file);
        const Range range = rangeOf(problem.location);
        problem.column = file.text().positionAt(range.begin).column;
        problem.text = qHash(file.text().bytes());
        for (const LogicalLine& line : file.file().linesIn(file.file().statementOn(file.text().lineAt(range.begin))))
            problem.statement = line.hash;
        m_report.problems.push_back(std::move(problem));
    }

    const RunFiles& m_files;
    const QStringList& m_ignoredCodes;
    RunReport m_report;
    std::set<std::tuple<QString, int, QString>> m_said;
};

} // namespace

RunReport reportOf(const simulation::Log& log, const RunFiles& files, const QStringList& ignoredCodes)
{
    return RunReporter(files, ignoredCodes).report(log);
}

RunReport reportOf(const GpuFindings& findings, const RunFiles& files, const QStringList& ignoredCodes)
{
    return RunReporter(files, ignoredCodes).report(findings);
}

int RunReport::exitStatus() const
{
    return !refusal.isEmpty()                                                         ? 2
           : std::ranges::count(problems, Severity::Error, &RunProblem::severity) > 0 ? 1
           : isIncomplete                                                             ? 3
           : scriptStatus == 0                                                        ? 0
                                                                                      : 1;
}

QString RunReport::summary() const
{
    const auto count = [this](Severity severity) {
        return std::ranges::count(problems, severity, &RunProblem::severity);
    };
    const QString script = hasSample && scriptStatus >= 0
                               ? RunReporter::tr("The script ended with status %1.").arg(*scriptStatus)
                           : scriptStatus == 0 && count(Severity::Error) > 0
                               ? RunReporter::tr("The script ran to its end, but errors were found.")
                           : scriptStatus == 0 ? RunReporter::tr("The script succeeded.")
                           : scriptStatus > 0  ? RunReporter::tr("The script failed with status %1.").arg(*scriptStatus)
                                               : RunReporter::tr("The script was stopped.");
    if (!refusal.isEmpty())
        return refusal + '.';
    if (isImported)
        return RunReporter::tr("The report is of this code. Nothing was run.");
    if (!isSimulated) {
        const QString seen = gpu.isEmpty() ? RunReporter::tr("No launch of your own kernels was seen.")
                                           : RunReporter::tr("Launches on %1: %2.").arg(gpu, formatCount(gpuLaunches));
        const QString checked = sanitizers.isEmpty() ? RunReporter::tr("Their accesses were not checked.")
                                                     : RunReporter::tr("Checked by %1. Errors: %2. Warnings: %3.")
                                                           .arg(sanitizers.join(", "))
                                                           .arg(count(Severity::Error))
                                                           .arg(count(Severity::Warning));
        return script + ' ' + seen + (gpu.isEmpty() ? QString() : ' ' + checked)
               + (isIncomplete ? ' ' + RunReporter::tr("Not all that was asked for could be done.") : QString());
    }
    if (launches.empty() && problems.empty())
        return script + ' ' + RunReporter::tr("No launch reached the simulator, so nothing was checked.");
    return script + ' '
           + RunReporter::tr("Launches on the simulator: %1. Errors: %2. Warnings: %3.")
                 .arg(launches.size())
                 .arg(count(Severity::Error))
                 .arg(count(Severity::Warning))
           + (isIncomplete ? ' ' + RunReporter::tr("Not all was run, so this is no pass.") : QString());
}

QString RunReport::toText(const Namer& nameOf) const
{
    QString text;
    for (const RunProblem& problem : problems) {
        text +=
            QStringLiteral("%1:%2:%3: %4 %5: %6")
                .arg(nameOf(problem.location.file), QString::number(problem.location.line),
                     QString::number(problem.column), severityName(problem.severity), problem.code, problem.message);
        for (const auto& [message, range, place] : problem.related)
            text += QStringLiteral("\n  %1:%2: %3").arg(nameOf(place.file), QString::number(place.line), message);
        text += '\n';
    }
    for (const simulation::Mismatch& mismatch : mismatches)
        text += mismatchText(mismatch, nameOf);
    return text + (notices + QStringList{summary()}).join('\n') + '\n';
}

QString RunReport::profileText(const Namer& nameOf) const
{
    using Table = std::pair<QString, QString>;
    std::vector<Table> distinct;
    QHash<Table, int> times;
    for (const Launch& launch : launches) {
        const std::vector<gpu::Launch::Kernel> none;
        const auto& kernels = launch.onGpu ? launch.onGpu->kernels : none;
        QStringList head{launch.kernel};
        if (launch.counts && kernels.size() > 1 && launch.part < std::ssize(kernels))
            head.append(kernels[launch.part].symbol);
        if (launch.counts || kernels.size() == 1)
            head.append(launch.counts ? describeCounted(*launch.counts) : describeGrid(kernels.front().grid));
        QStringList lines = launch.onGpu && launch.part == 0 ? describeMeasured(*launch.onGpu, gpu) : QStringList();
        if (launch.counts)
            lines += costTable(*launch.counts, launch.lines, nameOf);
        if (const gpu::Stamps* stamps = launch.stamps())
            lines += timelineText(*launch.onGpu, *stamps);
        if (lines.isEmpty())
            continue;
        const Table table{
            QStringLiteral("%1:%2: %3")
                .arg(nameOf(launch.location.file), QString::number(launch.location.line), head.join(", ")),
            lines.join("\n  ")};
        if (++times[table] == 1)
            distinct.push_back(table);
    }
    QString text;
    for (const Table& table : distinct) {
        const int count = times[table];
        text +=
            (count > 1 ? RunReporter::tr("%1, each of %2 launches").arg(table.first, formatCount(count)) : table.first)
            + "\n  " + table.second + "\n\n";
    }
    return text;
}

QJsonObject RunReport::toJson(const Namer& nameOf) const
{
    const auto placed = [&nameOf](const Location& place, QJsonObject object) {
        object["file"] = nameOf(place.file);
        object["line"] = place.line;
        return object;
    };
    QJsonArray rows;
    for (const Launch& launch : launches) {
        QJsonObject row = placed(launch.location, costsJson(launch.counts.get(), launch.lines, nameOf));
        row["kernel"] = launch.kernel;
        row["status"] = std::array{"ran", "faulted", "incomplete"}.at(static_cast<size_t>(launch.status));
        row["seconds"] = launch.seconds ? QJsonValue(*launch.seconds) : QJsonValue();
        row["stamps"] = launch.stamps() ? stampsJson(*launch.onGpu, *launch.stamps()) : QJsonValue();
        const QJsonObject measured = measuredJson(launch.part == 0 ? launch.onGpu.get() : nullptr, gpu);
        for (const QString& key : measured.keys())
            row[key] = measured[key];
        rows.append(row);
    }
    QJsonArray found;
    for (const RunProblem& problem : problems) {
        QJsonArray related;
        for (const RelatedPlace& each : problem.related)
            related.append(placed(each.location, {{"message", each.message}}));
        found.append(placed(problem.location, {{"severity", severityName(problem.severity)},
                                               {"code", problem.code},
                                               {"kind", problem.kind.isEmpty() ? QJsonValue() : problem.kind},
                                               {"message", problem.message},
                                               {"related", related}}));
    }
    QJsonArray wrong;
    for (const simulation::Mismatch& mismatch : mismatches)
        wrong.append(mismatchJson(mismatch, nameOf));
    return {{"version", 1},
            {"on", isSimulated ? "simulator" : "gpu"},
            {"gpu", gpu.isEmpty() ? QJsonValue() : gpu},
            {"exit_code", exitStatus()},
            {"script_exit_code", scriptStatus >= 0 ? QJsonValue(*scriptStatus) : QJsonValue()},
            {"launches", rows},
            {"diagnostics", found},
            {"mismatches", wrong}};
}

std::optional<double> secondsLeft(const simulation::Launch& launch)
{
    if (launch.blocksRun == 0)
        return std::nullopt;
    return launch.seconds * static_cast<double>(launch.blocks - launch.blocksRun)
           / static_cast<double>(launch.blocksRun);
}

bool isTooLarge(const simulation::Launch& launch)
{
    // If no block has ended, each takes at least this long, on every core.
    const double least = launch.seconds * static_cast<double>(launch.blocks) / QThread::idealThreadCount();
    return launch.seconds >= 1 && std::max(launch.seconds, secondsLeft(launch).value_or(least)) >= 30;
}

QString describeRunning(const simulation::Launch& launch)
{
    const Site& site = launch.context.kernel;
    const QString name = site.empty() ? launch.context.symbol
                                      : QStringLiteral("%1 (%2:%3)")
                                            .arg(launch.context.symbol, QFileInfo(site.front().file).fileName(),
                                                 QString::number(site.front().line));
    const QString done = RunReporter::tr("%1 has run %2 of its %3 blocks")
                             .arg(name, formatCount(launch.blocksRun), formatCount(launch.blocks));
    const std::optional<double> left = secondsLeft(launch);
    return !left         ? RunReporter::tr("%1 after %2 s").arg(done).arg(qRound64(launch.seconds))
           : *left < 100 ? RunReporter::tr("%1, and needs about %2 s more").arg(done).arg(std::ceil(*left))
           : *left < 6000
               ? RunReporter::tr("%1, and needs about %2 min more").arg(done).arg(qRound64(*left / 60))
               : RunReporter::tr("%1, and needs about %2 h more").arg(done, formatCount(qRound64(*left / 3600)));
}

} // namespace tilescope
