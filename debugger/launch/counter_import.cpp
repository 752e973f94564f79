#include "debugger/launch/counter_import.h"

#include "analysis/ide/kernel_summary.h"
#include "analysis/profile/counters.h"
#include "analysis/runtime/hosts/host.h"
#include "analysis/runtime/hosts/interpreter.h"
#include "analysis/runtime/storage/text_file.h"
#include "debugger/launch/launch.h"

#include <QCoreApplication>
#include <QDir>
#include <QTextStream>
#include <QTimer>

namespace tilescope {
namespace {

class ImportText {
    Q_DECLARE_TR_FUNCTIONS(CounterImport)
};

constexpr auto sourcePage = "--page source --print-source sass --csv";

void askNcu(const QString& program, const QString& path, const QString& options, QObject* owner,
            const std::function<void(const QByteArray&)>& then)
{
    const QStringList arguments = QStringList{"--import", QFileInfo(path).absoluteFilePath()} + options.split(' ');
    auto* ncu = new Process(
        Host::local(), {.program = program, .arguments = arguments, .streams = ProcessSpec::Streams::Merged}, owner);
    QObject::connect(ncu, &Process::ended, owner, [=] {
        ncu->deleteLater();
        then(ncu->output().readAll());
    });
}

CounterReport reportIn(const QByteArray& csv, const QString& path)
{
    CounterReport report{readCounters(csv)};
    const auto complaint = QRegularExpression("==ERROR== (.*)").match(QString::fromUtf8(csv.left(1 << 16)));
    if (report.tables.empty())
        report.error =
            complaint.hasMatch()
                ? ImportText::tr("ncu cannot read %1: %2").arg(path, complaint.captured(1))
                : ImportText::tr("%1 has no counts for instructions. Profile with ncu's --section "
                                 "SourceCounters or --set full, and give the .ncu-rep, or what it prints with %2")
                      .arg(path, sourcePage);
    return report;
}

} // namespace

void readCounterReport(const QString& path, const Options& options, const QString& script, QObject* owner,
                       const std::function<void(const CounterReport&)>& then)
{
    const auto answer = [=](const CounterReport& report) { QTimer::singleShot(0, owner, [=] { then(report); }); };
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly))
        return answer({.error = ImportText::tr("Cannot read the report %1").arg(path)});
    if (!file.peek(4).startsWith("NVR") && !path.contains(".ncu-rep"))
        return answer(reportIn(QTextStream(&file).readAll().toUtf8(), path));
    const QString python =
        options.mayRun ? findInterpreter(options.python, script, options.environmentHomes) : QString();
    const QString ncu =
        findCudaTool("ncu", python, options.project ? options.project->environment : QMap<QString, QString>());
    if (ncu.isEmpty())
        return answer({.error = ImportText::tr("Reading %1 needs ncu, which was not found. Or import what this prints "
                                               "where there is one: ncu --import REPORT %2")
                                    .arg(path, sourcePage)});
    askNcu(ncu, path, sourcePage, owner, [=](const QByteArray& csv) {
        askNcu(ncu, path, "--page raw", owner, [=](const QByteArray& raw) {
            const auto attribute = [text = QString::fromUtf8(raw)](const QString& name) {
                return QRegularExpression("device__attribute_" + name + " +(.*\\S)").match(text).captured(1);
            };
            CounterReport report = reportIn(csv, path);
            report.gpu = attribute("display_name");
            const QString arch = "sm_" + attribute("compute_capability_major") + attribute("compute_capability_minor");
            report.arch = findArchitecture(arch) ? arch : QString();
            then(report);
        });
    });
}

RunReport importCounters(const CounterReport& report, const std::vector<SnapshotPtr>& documents)
{
    GpuFindings findings;
    QStringList compiled;
    QStringList unmatched;
    for (const auto& table : report.tables) {
        const size_t before = findings.rows.size();
        for (const SnapshotPtr& document : documents) {
            for (const KernelState& kernel : document->kernels) {
                const auto sass =
                    kernel.current && !kernel.current.isStale() ? kernel.current->listing("sass") : nullptr;
                const Target& target = kernel.plan->target.target;
                if (!sass || !target.hardware() || findings.rows.size() > before)
                    continue;
                compiled.append(ImportText::tr("%1 for %2").arg(kernel.plan->definition.name, target.shortName()));
                const std::vector<int> lines = linesOfRows(*table, *sass, true);
                std::vector<Site> sites;
                for (int site = 0; site < std::ssize(kernel.current->sites); ++site)
                    sites.push_back(kernel.current.site(site));
                // One listing of a C++ file has all its kernels.
                const auto isItsOwn = [&](int line) {
                    return document->kernelAt(
                               document->text()
                                   .trimmedLine(std::max(kernel.current.lineOf(sass->sites[line - 1]), 1))
                                   .begin)
                           == &kernel;
                };
                if (lines.empty() || (isCppPath(document->path) && std::ranges::none_of(lines, isItsOwn)))
                    continue;
                if (const QStringList arguments = describeArguments(document->text(), *kernel.plan);
                    !arguments.isEmpty())
                    findings.notices.append(ImportText::tr("It matches %1 with %2.")
                                                .arg(kernel.plan->definition.name, arguments.join(", ")));
                simulation::Counts counts = countsOf(table, lines, *sass, sites);
                counts.arch = target.hardware()->name;
                counts.gpu = report.gpu.isEmpty() ? counts.arch : report.gpu;
                const Location place{document->path, document->text().lineAt(kernel.plan->definition.nameRange.begin)};
                findings.rows.push_back({{table->kernel, {place}, {}, {}},
                                         nullptr,
                                         std::make_shared<const simulation::Counts>(std::move(counts))});
            }
        }
        if (findings.rows.size() == before)
            unmatched.append(table->kernel.section('(', 0, 0).left(60));
    }
    findings.notices.removeDuplicates();
    compiled.removeDuplicates();
    unmatched.removeDuplicates();
    if (compiled.isEmpty())
        findings.refusal =
            ImportText::tr("No kernel here is compiled to SASS, so there is nothing to join the report to");
    else if (findings.rows.empty())
        findings.refusal =
            ImportText::tr(
                "The report is of other code: its %1 is not %2 as that is compiled here. The "
                "text, the arguments, the target and the compilers' releases must be the same, and the report whole")
                .arg(unmatched.mid(0, 5).join(", "), compiled.mid(0, 5).join(", "));
    else if (!unmatched.isEmpty())
        findings.notices.append(
            ImportText::tr("Left out, being of other code: %1.").arg(unmatched.mid(0, 5).join(", ")));

    QHash<QString, SnapshotPtr> files;
    for (const SnapshotPtr& document : documents)
        files.insert(document->path, document);
    const auto fileAt = [&files](const QString& path) -> const Snapshot& {
        if (!files.contains(path))
            files.insert(path, std::make_shared<const Snapshot>(staticSnapshot(path, readTextFile(path).utf8)));
        return *files[path];
    };
    RunReport imported = reportOf(findings, fileAt, {});
    imported.gpu = report.gpu;
    imported.scriptStatus = 0;
    imported.isImported = true;
    return imported;
}

} // namespace tilescope
