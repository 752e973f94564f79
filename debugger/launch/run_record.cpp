#include "debugger/launch/run_record.h"

#include "analysis/runtime/storage/text_file.h"

#include <QFileInfo>

namespace tilescope {

RunRecord::RunRecord(const LaunchSettings& settings) : m_ignoredCodes(settings.ignoredCodes)
{
    m_report.isSimulated = settings.simulation.has_value();
}

void RunRecord::start(Task& task, simulation::Log log, const std::function<void(RunReport)>& then)
{
    const auto work = [log = std::move(log), known = m_files, ignored = m_ignoredCodes](const std::stop_token&) {
        QHash<QString, SnapshotPtr> files = known;
        const auto fileAt = [&files](const QString& path) -> const Snapshot& {
            if (!files.contains(path))
                files.insert(path, std::make_shared<const Snapshot>(staticSnapshot(path, readTextFile(path).utf8)));
            return *files[path];
        };
        RunReport report = reportOf(log, fileAt, ignored);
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
    start(m_assembling, m_log, [=, this](RunReport report) {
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
    start(m_describing, alone, [then](const RunReport& report) { then(report.problems); });
}

} // namespace tilescope
