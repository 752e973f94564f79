#include "app/cli/text_report.h"

#include "analysis/ide/budget.h"
#include "analysis/ide/explanations.h"
#include "analysis/ide/findings.h"
#include "analysis/ide/hints.h"
#include "analysis/ide/kernel_summary.h"
#include "analysis/snapshot/visits.h"
#include "app/cli/commands.h"

#include <QCoreApplication>
#include <QDir>

namespace tilescope {
namespace {

class TextReport {
    Q_DECLARE_TR_FUNCTIONS(TextReport)

public:
    TextReport(QTextStream& out, const Snapshot& snapshot) : m_out(out), m_snapshot(snapshot), m_text(snapshot.text())
    {
        for (const Hint& hint : hints(snapshot))
            m_labels[m_text.lineAt(hint.offset)].append(hint.label);
    }

    void print(const KernelState& kernel, const QString& file)
    {
        const KernelPlan& plan = *kernel.plan;
        m_out << plan.definition.name << "  " << file << ':' << m_text.lineAt(plan.definition.nameRange.begin) << '\n';
        QList<QStringList> rows{{{}, tr("status"), statusName(kernel)},
                                {{}, tr("target"), describeTarget(m_text, plan)}};
        if (statusName(kernel) != "compiled" && m_snapshot.options.mayRun)
            rows.front().back() += ": " + whyMissing(m_snapshot, &kernel, Stage::Sass);
        QString heading = tr("arguments");
        for (const QString& argument : describeArguments(m_text, plan))
            rows.append({{}, std::exchange(heading, {}), argument});
        if (plan.invocations.size() > 1)
            rows.append({{},
                         tr("calls"),
                         tr("this is call %1 of %2; --call picks another")
                             .arg(plan.invocation + 1)
                             .arg(plan.invocations.size())});
        for (const LaunchSummary& launch : summariseLaunches(m_snapshot.file(), kernel, Staleness::Excluded)) {
            rows.append({{}, tr("launch"), describeLaunch(launch)});
            if (const QString resources = describeResources(launch); !resources.isEmpty())
                rows.append(
                    {{},
                     tr("resources"),
                     resources
                         + (launch.occupancy ? " (" + describeLimit(launch.occupancy->limitedBy) + ')' : QString())});
            const Budget budget = budgetOf(launch, plan.target.target);
            for (const QStringList& row : describeBudget(budget))
                rows.append(QStringList{QString()} + row);
            heading = tr("shared buffers");
            for (const Budget::Item& item : budget.shared)
                rows.append({{}, std::exchange(heading, {}), item.name + ": " + describeItem(item)});
        }
        printTable(m_out, rows);
        m_out << '\n';
        for (const TopLevel* statement : plan.slice.statements)
            printCode(statement->range, statement->range.contains(plan.definition.range.begin));
        if (plan.slice.statements.empty())
            printCode(plan.definition.range, true);
    }

    void printVisited()
    {
        const KernelPlan& plan = m_snapshot.visitor->plan;
        if (std::ranges::any_of(plan.slice.statements, [this](const TopLevel* each) { return hasHints(each->range); }))
            m_out << tr("%1, as %2 uses it").arg(nearbyPath(m_snapshot.path), plan.definition.name) << "\n\n";
        for (const TopLevel* statement : plan.slice.statements)
            printCode(statement->range, false);
    }

private:
    bool hasHints(Range statement) const
    {
        const auto labelled = m_labels.lowerBound(m_text.lineAt(statement.begin));
        return labelled != m_labels.end() && labelled.key() <= m_text.lineAt(statement.end);
    }

    /// Helpers are shown if they have hints, and once only.
    void printCode(Range statement, bool isKernel)
    {
        constexpr qsizetype widestAligned = 72;
        const int first = m_text.lineAt(statement.begin);
        const int last = m_text.lineAt(statement.end);
        if ((!isKernel && !hasHints(statement)) || m_printed.contains(first))
            return;
        m_printed.insert(first);
        for (int line = first; line <= last; ++line) {
            QString code = m_text.text(m_text.lineRange(line)).replace('\t', "    ");
            if (m_labels.contains(line))
                code = code.leftJustified(widestAligned) + "  " + m_snapshot.file().commentMarker() + ' '
                       + m_labels[line].join("; ");
            m_out << QString::number(line).rightJustified(5) << (code.isEmpty() ? "" : "  ") << code << '\n';
        }
        m_out << '\n';
    }

    QTextStream& m_out;
    const Snapshot& m_snapshot;
    const SourceText& m_text;
    QMap<int, QStringList> m_labels;
    QSet<int> m_printed;
};

} // namespace

void printKernels(QTextStream& out, const Snapshot& snapshot, const QString& file, bool selectedOnly)
{
    TextReport report(out, snapshot);
    for (const KernelState& kernel : snapshot.kernels) {
        if (!selectedOnly || &kernel == snapshot.selected())
            report.print(kernel, file);
    }
    for (const Snapshot& other : visitedFiles(snapshot))
        TextReport(out, other).printVisited();
    if (snapshot.kernels.empty())
        out << whyMissing(snapshot, nullptr, Stage::None) << '\n';
}

Reported reportedAs(const SnapshotPtr& snapshot, const QString& file, const Diagnostic& diagnostic)
{
    // An exception of Python's is as often the caller's doing.
    if (diagnostic.inside.line == 0 || diagnostic.code == codes::pythonException)
        return {snapshot, file, diagnostic};
    const auto other = std::make_shared<const Snapshot>(staticSnapshot(diagnostic.inside.file, diagnostic.insideText));
    return {other, nearbyPath(other->path), seenFromInside(diagnostic, *snapshot, other->file())};
}

QString nearbyPath(const QString& path)
{
    const QString relative = QDir::current().relativeFilePath(path);
    return relative.startsWith("../") ? path : relative;
}

QString describeDiagnostic(const Reported& reported)
{
    const auto& [shared, file, diagnostic] = reported;
    const Snapshot& snapshot = *shared;
    const Position position = snapshot.text().positionAt(diagnostic.range.begin);
    QString text = QStringLiteral("%1:%2:%3: %4 %5: %6")
                       .arg(file, QString::number(position.line), QString::number(position.column),
                            severityName(diagnostic.severity), diagnostic.code, diagnostic.message);
    // Scripts count on one line for each.
    for (const auto& [message, range, location] : diagnostic.related) {
        const QString line = QString::number(location.line);
        text += location.file == snapshot.path
                    ? TextReport::tr(" [line %1: %2]").arg(line, message)
                    : QStringLiteral(" [%1:%2: %3]").arg(nearbyPath(location.file), line, message);
    }
    return text;
}

void printDiagnostics(QTextStream& out, const SnapshotPtr& snapshot, const QString& file,
                      const std::vector<Diagnostic>& diagnostics)
{
    for (const Diagnostic& diagnostic : diagnostics)
        out << describeDiagnostic(reportedAs(snapshot, file, diagnostic)) << '\n';
}

} // namespace tilescope
