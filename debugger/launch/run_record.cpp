#include "debugger/launch/run_record.h"

#include "analysis/runtime/jobs/manifest.h"
#include "analysis/runtime/storage/text_file.h"
#include "analysis/runtime/workspace/recorded_calls.h"

#include <QDir>
#include <QJsonArray>

namespace tilescope {
namespace {

QString scriptOf(const LaunchSettings& settings)
{
    return settings.module.isEmpty() ? QFileInfo(settings.script).absoluteFilePath()
                                     : QDir(settings.workingFolder).absoluteFilePath("-m " + settings.module);
}

/// As a dry run of the same script would. Returns why, if they cannot be stored.
QString storeCalls(const gpu::Log& log, const LaunchSettings& settings, const QDateTime& begun, const RunFiles& files)
{
    if (std::ranges::any_of(log.imports, [&](const QString& path) { return QFileInfo(path).lastModified() > begun; }))
        return {};
    QJsonObject stamps;
    for (const QString& path : log.imports)
        stamps[path] = stampOf(path);
    DryRunOutcome outcome;
    outcome.manifest = {{"files", stamps}, {"own_files", QJsonArray::fromStringList(log.imports)}};
    QSet<std::pair<QString, QJsonObject>> seen;
    for (const probe::Called& call : log.calls) {
        if (const std::pair key(call.file, probe::encode(call)); !seen.contains(key)) {
            seen.insert(key);
            outcome.add(call);
        }
    }
    RecordedCalls records;
    for (const QString& file : outcome.calls.keys()) {
        const DryRunRequest request = DryRunRequest::parse(scriptOf(settings), settings.arguments);
        if (QString error = records.replace(file, *files(file).analysis, request, outcome); !error.isEmpty())
            return error;
    }
    return {};
}

RunReport reportOnGpu(const gpu::Log& log, const LaunchSettings& settings, std::optional<int> status,
                      const RunFiles& files)
{
    const GpuWork& work = *settings.gpu;
    const bool isProfile = work.task == GpuWork::Task::Profile;
    const GpuQuestion question{{scriptOf(settings), 1},
                               isProfile || work.task == GpuWork::Task::Benchmark,
                               isProfile,
                               work.kernel,
                               work.launch};
    RunReport report = reportOf(gpuFindings(log, question, status == 0), files, settings.ignoredCodes);
    report.gpu = log.name;
    for (const gpu::Log::Total& total : log.totals)
        report.gpuLaunches += total.launches;
    report.gpuLaunches =
        std::max<qint64>(report.gpuLaunches, log.totals.empty() ? std::ssize(log.launches) : !log.launches.empty());
    for (const gpu::Log::Sanitized& run : log.sanitized)
        report.sanitizers.append(run.tool);
    return report;
}

} // namespace

RunRecord::RunRecord(const LaunchSettings& settings) : m_settings(settings)
{
    m_report.isSimulated = settings.simulation.has_value();
}

RunRecord::Maker RunRecord::makerFor(simulation::Log log) const
{
    return [log = std::move(log), ignored = m_settings.ignoredCodes](const RunFiles& files) {
        return reportOf(log, files, ignored);
    };
}

void RunRecord::start(Task& task, Maker make, const std::function<void(RunReport)>& then)
{
    const auto work = [make = std::move(make), known = m_files](const std::stop_token&) {
        QHash<QString, SnapshotPtr> files = known;
        RunReport report = make([&files](const QString& path) -> const Snapshot& {
            if (!files.contains(path))
                files.insert(path, std::make_shared<const Snapshot>(staticSnapshot(path, readTextFile(path).utf8)));
            return *files[path];
        });
        return std::pair(std::move(report), std::move(files));
    };
    task.start(work, [this, then](auto result) {
        m_files.insert(result.second);
        then(std::move(result.first));
    });
}

void RunRecord::assemble(std::optional<int> status, const std::function<void()>& then)
{
    m_assembled = m_log.findings.size() + m_log.mismatches.size();
    const auto onGpu = [log = m_gpuLog, settings = m_settings, begun = m_begun, status](const RunFiles& files) {
        RunReport report = reportOnGpu(log, settings, status, files);
        if (const QString error = storeCalls(log, settings, begun, files); !error.isEmpty())
            report.notices.append(error);
        return report;
    };
    start(m_assembling, m_settings.gpu ? onGpu : makerFor(m_log), [=, this](RunReport report) {
        report.isSimulated = m_report.isSimulated;
        report.scriptStatus = status;
        // The lines of a file that was saved meanwhile may not be those that ran.
        std::erase_if(report.countedFiles,
                      [this](const CountedFile& file) { return QFileInfo(file.path).lastModified() > m_begun; });
        m_report = std::move(report);
        then();
    });
}

void RunRecord::describe(const simulation::Finding& finding,
                         const std::function<void(const std::vector<RunProblem>&)>& then)
{
    simulation::Log alone;
    alone.findings = {finding};
    start(m_describing, makerFor(alone), [then](const RunReport& report) { then(report.problems); });
}

} // namespace tilescope
