#include "analysis/ide/gpu_findings.h"

#include "analysis/base/format.h"
#include "analysis/ide/measurements.h"
#include "analysis/ide/sanitizer_findings.h"
#include "analysis/listing/device_listings.h"
#include "analysis/profile/counters.h"
#include "analysis/profile/timeline.h"
#include "analysis/profile/timing.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class GpuFinder {
    Q_DECLARE_TR_FUNCTIONS(GpuFindings)

public:
    GpuFinder(const gpu::Log& log, const GpuQuestion& question)
        : m_log(log), m_question(question), m_tables(readCounters(log.counters))
    {
    }

    GpuFindings find(bool hasSucceeded)
    {
        m_found.refusal = m_log.refusal;
        SanitizerFindings checked = sanitizerFindings(m_log, m_question.script);
        m_found.problems = std::move(checked.problems);
        m_found.notices = checked.gaps + checked.notices;
        m_found.isIncomplete = !checked.gaps.isEmpty();
        for (const gpu::Launch& launch : m_log.launches)
            addLaunch(launch);
        if (!m_log.whyNoCounters.isEmpty())
            m_found.notices.append(
                tr("The GPU's counters cannot be read, so clock stamps were taken: %1.").arg(m_log.whyNoCounters));
        for (const auto& [subject, reason] : m_log.unfollowed)
            m_found.notices.append(tr("Tilescope could not follow %1: %2").arg(subject, reason));
        m_found.notices.removeDuplicates();
        if (hasSucceeded && m_question.wantsLaunch && std::ranges::none_of(m_log.launches, &gpu::Launch::isChosen))
            m_found.refusal = whyNoLaunch();
        return std::move(m_found);
    }

private:
    QString whyNoLaunch() const
    {
        QStringList seen;
        for (const auto& [file, kernel, launches] : m_log.totals)
            seen.append(kernel + " (" + formatCount(launches) + ')');
        if (seen.isEmpty())
            return tr("The script launched no kernel of your own, outside of CUDA graphs and autotuners");
        return tr("There is no launch %1 of %2. The script's launches are: %3")
            .arg(QString::number(m_question.launch), m_question.kernel.isEmpty() ? tr("any kernel") : m_question.kernel,
                 seen.join(", "));
    }

    /// The tables come in the order of the launches, and the script may have had others profiled.
    std::vector<simulation::Counts> countsByNcu(const gpu::Launch& launch)
    {
        const gpu::Code code = m_log.codes.value(launch.code);
        std::vector<Site> sites{Site()};
        auto source = std::make_shared<Listing>();
        for (const Site& site : code.source) {
            source->sites.push_back(static_cast<int>(std::ranges::find(sites, site) - sites.begin()));
            if (source->sites.back() == std::ssize(sites))
                sites.push_back(site);
        }
        const QString home = launch.context.kernel.empty() ? QString() : launch.context.kernel.front().file;
        const LineTable lineTable = code.source.empty() ? intoFiles(home, sites) : throughSource(source);
        const Listing sass = readSass(code.sass, lineTable, readPtx(code.ptx, lineTable));
        std::vector<simulation::Counts> found;
        for (auto table = m_tables.begin(); table != m_tables.end();) {
            const std::vector<int> lines = linesOfRows(**table, sass, false);
            if (lines.empty() || found.size() >= std::max<size_t>(launch.kernels.size(), 1)) {
                ++table;
                continue;
            }
            found.push_back(countsOf(*table, lines, sass, sites));
            table = m_tables.erase(table);
        }
        return found;
    }

    QString whyNoTable() const
    {
        const auto error = QRegularExpression("^==ERROR== (.*?)\\.?$", QRegularExpression::MultilineOption)
                               .match(QString::fromUtf8(m_log.counters));
        return error.hasMatch()   ? error.captured(1)
               : m_tables.empty() ? tr("ncu has counted nothing")
                                  : tr("ncu has counted other code than Tilescope has the lines of. Try --stamps");
    }

    void addLaunch(gpu::Launch launch)
    {
        std::vector<simulation::Counts> counts;
        std::ranges::transform(launch.stamps, std::back_inserter(counts),
                               [](const auto& each) { return countsOf(each); });
        if (launch.code != 0)
            counts = countsByNcu(launch);
        if (launch.code != 0 && counts.empty())
            launch.lacks["profile"] = whyNoTable();
        if (const std::optional<Timing> timing = timingOf(launch.rounds))
            launch.seconds = timing->median;
        judge(launch);

        const auto kept = std::make_shared<const gpu::Launch>(std::move(launch));
        for (size_t index = 0; index < std::max<size_t>(counts.size(), 1); ++index) {
            GpuFindings::Row& row = m_found.rows.emplace_back(kept->context, kept, nullptr, static_cast<int>(index));
            if (index >= counts.size())
                continue;
            counts[index].gpu = m_log.name;
            counts[index].arch = m_log.arch;
            counts[index].grid = index < kept->kernels.size() ? kept->kernels[index].grid : simulation::Numbers();
            row.counts = std::make_shared<const simulation::Counts>(std::move(counts[index]));
        }
    }

    void judge(const gpu::Launch& launch)
    {
        const auto add = [&](const char* code, const QString& message) {
            const Site& site = launch.context.kernel;
            RunProblem& problem = m_found.problems.emplace_back(site.empty() ? m_question.script : site.front(),
                                                                Severity::Error, code, QString(), message);
            if (!launch.context.caller.empty())
                problem.related.push_back({tr("launched here"), {}, launch.context.caller.back()});
        };
        // The sanitizer ends the kernel at its first mistake, and has said more of it.
        if (!launch.fault.isEmpty() && launch.reports.first == launch.reports.second)
            add(codes::gpuFault, tr("The GPU has faulted in this launch or before it: %1. To find the line, run with "
                                    "--sanitize memcheck, or on the simulator")
                                     .arg(launch.fault));
        if (const QString disagreement = describeDisagreement(launch); !disagreement.isEmpty())
            add(codes::differsFromBaseline, disagreement);
        const bool isUncompared = !launch.baselineRounds.empty() && agreementOf(launch.compared) == Agreement::Unknown;
        const QStringList lacks = launch.lacks.keys();
        const auto isNeeded = [this](const QString& part) {
            return part != "work" && (part != "time" || !m_question.wantsLines);
        };
        m_found.isIncomplete = m_found.isIncomplete || isUncompared || std::ranges::any_of(lacks, isNeeded)
                               || (m_question.wantsLines && launch.code == 0 && launch.stamps.empty());
    }

    const gpu::Log& m_log;
    const GpuQuestion& m_question;
    std::vector<std::shared_ptr<const CounterTable>> m_tables;
    GpuFindings m_found;
};

} // namespace

GpuFindings gpuFindings(const gpu::Log& log, const GpuQuestion& question, bool hasSucceeded)
{
    return GpuFinder(log, question).find(hasSucceeded);
}

} // namespace tilescope
