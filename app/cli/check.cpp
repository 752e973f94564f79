#include "analysis/ide/diagnostics.h"
#include "analysis/ide/report.h"
#include "app/cli/gate_formats.h"
#include "app/cli/inputs.h"
#include "app/cli/text_report.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace tilescope {
namespace {

class Check {
    Q_DECLARE_TR_FUNCTIONS(Check)

public:
    Check(const CommandLine& commandLine, const Console& console) : m_commandLine(commandLine), m_console(console) {}

    /// `target` is named in what only that one gives, if there are several.
    void add(const Inputs::File& file, const SnapshotPtr& snapshot, const QString& target)
    {
        const bool isOne = isAboutOne(m_commandLine);
        for (const Diagnostic& diagnostic : reportedDiagnostics(*snapshot, isOne)) {
            const Reported reported = reportedAs(snapshot, file.name, diagnostic);
            auto& [home, targets] = m_sources[describeDiagnostic(reported)];
            if (targets.isEmpty())
                m_found.push_back(reported);
            home = file.name;
            targets.append(target);
        }
        ++m_rounds[file.name];
        for (const KernelState& kernel : snapshot->kernels) {
            if (isOne && &kernel != snapshot->selected())
                continue;
            QString& reason = m_reasons[file.name + '\n' + kernel.plan->definition.name];
            if (reason.isEmpty() && (!kernel.current || kernel.current->stage < kernel.wanted))
                reason = whyNotCompiled(*snapshot, kernel);
            const ProjectPtr& project = snapshot->options.project;
            const bool isLimited =
                project && (project->limits.contains("registers") || project->limits.contains("spill_bytes"));
            m_skipsLimits =
                m_skipsLimits || (isLimited && reason.isEmpty() && snapshot->options.lastStage < Stage::Resources);
            m_hasGap = m_hasGap || (!reason.isEmpty() && !kernel.plan->isForeign);
            if (reason.isEmpty() && m_rounds[file.name] == 1)
                m_otherCalls += std::max<qsizetype>(std::ssize(kernel.plan->invocations) - 1, 0);
        }
        if (m_commandLine.wantsJson)
            m_reports.append(jsonReport(*snapshot, file.name, isOne, m_commandLine.wantsListings));
    }

    ExitStatus finish(ExitStatus status)
    {
        std::vector<Diagnostic> all;
        for (Reported& reported : m_found) {
            const auto [home, targets] = m_sources[describeDiagnostic(reported)];
            if (targets.size() < m_rounds[home] && reported.diagnostic.code != codes::pastProjectLimit)
                reported.diagnostic.message += tr(" (on %1)").arg(targets.join(", "));
            all.push_back(reported.diagnostic);
        }
        const auto count = [&all](Severity severity) {
            return std::ranges::count(all, severity, &Diagnostic::severity);
        };
        const qsizetype compiled = std::ranges::count(m_reasons, QString());
        status = std::max(status, statusOf(all));
        if (m_commandLine.isStrict && (count(Severity::Warning) > 0 || m_hasGap || m_skipsLimits))
            status = std::max(status, ExitKernelErrors);

        print(status);
        m_console.out.flush();
        if (m_commandLine.wantsJson)
            return status;
        m_console.err << tr("Files: %1. Kernels: %2, of which compiled: %3. Errors: %4. Warnings: %5.")
                             .arg(m_rounds.size())
                             .arg(m_reasons.size())
                             .arg(compiled)
                             .arg(count(Severity::Error))
                             .arg(count(Severity::Warning))
                      << '\n';
        if (compiled < m_reasons.size())
            m_console.err << tr("Not compiled, so checked only as far as the text goes: %1 (%2).")
                                 .arg(m_reasons.size() - compiled)
                                 .arg(commonestReasons())
                          << '\n';
        if (m_skipsLimits)
            m_console.err << tr("Not checked: the project's limits on registers and spills, which --up-to ends before.")
                          << '\n';
        if (m_otherCalls > 0)
            m_console.err
                << tr("Each kernel is compiled for one call. Other calls and configurations, for --call N: %1.")
                       .arg(m_otherCalls)
                << '\n';
        return status;
    }

private:
    static QString whyNotCompiled(const Snapshot& snapshot, const KernelState& kernel)
    {
        const KernelPlan& plan = *kernel.plan;
        if (plan.isForeign)
            return tr("for another maker's compiler");
        if (!snapshot.options.mayRun)
            return "--static";
        if (kernel.current && kernel.current->failure)
            return isAccident(kernel.current->failure) ? tr("the compiler could not run or finish")
                                                       : tr("the compile failed");
        if (plan.slice.hasSyntaxError)
            return tr("a syntax error");
        if (!plan.definition.obstacle.isEmpty())
            return tr("it cannot be compiled by itself");
        return plan.runFailure ? tr("its script failed") : tr("no call gives its arguments");
    }

    QString commonestReasons() const
    {
        QMap<QString, int> counts;
        for (const QString& reason : m_reasons)
            counts[reason] += 1;
        counts.remove({});
        QStringList reasons = counts.keys();
        std::ranges::stable_sort(reasons, std::greater(), [&counts](const QString& reason) { return counts[reason]; });
        for (QString& reason : reasons)
            reason = QStringLiteral("%1: %2").arg(reason).arg(counts[reason]);
        return reasons.join("; ");
    }

    void print(ExitStatus status)
    {
        QTextStream& out = m_console.out;
        if (m_commandLine.wantsJson) {
            out << QString::fromUtf8(QJsonDocument(m_reports).toJson(QJsonDocument::Compact)) << '\n';
        } else if (m_commandLine.format == "sarif") {
            out << QString::fromUtf8(QJsonDocument(sarifLog(m_found, status != ExitBadUsage)).toJson());
        } else {
            for (const Reported& each : m_found)
                out << (m_commandLine.format == "github" ? githubAnnotation(each) : describeDiagnostic(each)) << '\n';
        }
    }

    const CommandLine& m_commandLine;
    const Console& m_console;
    std::vector<Reported> m_found;
    /// By a diagnostic's text: the kernel's file, and the targets that give it.
    QHash<QString, std::pair<QString, QStringList>> m_sources;
    QHash<QString, int> m_rounds;      ///< How many targets each file has.
    QHash<QString, QString> m_reasons; ///< By file and kernel; empty if it was compiled for all.
    QJsonArray m_reports;
    qsizetype m_otherCalls = 0;
    bool m_hasGap = false; ///< A kernel is not compiled that was meant to be.
    bool m_skipsLimits = false;
};

} // namespace

ExitStatus runCheck(const CommandLine& commandLine, Compiler& compiler, const Console& console)
{
    Inputs inputs(commandLine, compiler, console);
    if (inputs.hasBadProject())
        return ExitBadUsage;
    inputs.analyse();
    if (commandLine.appliesFixes)
        inputs.applyFixes();

    Check check(commandLine, console);
    std::vector<Inputs::File> files = inputs.files();
    for (size_t round = 1; !files.empty(); ++round) {
        QHash<QString, Target> next;
        for (const Inputs::File& file : files) {
            const SnapshotPtr snapshot = inputs.snapshot(file);
            const Options& options = snapshot->options;
            check.add(file, snapshot, options.target ? options.target->shortName() : QString());
            if (!commandLine.options.target && options.project && round < options.project->targets.size())
                next.insert(file.path, options.project->targets[round]);
        }
        std::erase_if(files, [&next](const Inputs::File& file) { return !next.contains(file.path); });
        inputs.retarget(next);
    }
    return check.finish(inputs.hasMistake() || inputs.hasFailedRun() ? ExitBadUsage : ExitFine);
}

} // namespace tilescope
