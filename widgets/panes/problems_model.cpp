#include "widgets/panes/problems_model.h"

#include "analysis/ide/diagnostics.h"
#include "widgets/style/theme.h"

namespace tilescope {

void ProblemsModel::setSnapshot(const SnapshotPtr& snapshot)
{
    std::vector<Diagnostic> problems = snapshot ? diagnostics(*snapshot) : std::vector<Diagnostic>();
    std::ranges::stable_sort(problems, {}, &Diagnostic::severity);
    QStringList texts;
    for (const Diagnostic& problem : problems)
        texts.append(
            tr("Line %1: %2 (%3)")
                .arg(QString::number(snapshot->text().lineAt(problem.range.begin)), problem.message, problem.code));

    // Each stage of a compile comes through here, and must not take the selection away.
    const bool looksDifferent = texts != m_texts;
    if (looksDifferent)
        beginResetModel();
    m_problems = std::move(problems);
    m_texts = std::move(texts);
    if (looksDifferent)
        endResetModel();
}

int ProblemsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_problems.size());
}

QVariant ProblemsModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    if (role == Qt::DisplayRole)
        return m_texts[index.row()];
    if (role != Qt::DecorationRole)
        return {};
    const Severity severity = problem(index.row()).severity;
    return icon(severityName(severity), severity == Severity::Error     ? &Theme::error
                                        : severity == Severity::Warning ? &Theme::warning
                                                                        : &Theme::accent);
}

} // namespace tilescope
