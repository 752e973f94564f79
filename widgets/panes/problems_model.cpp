#include "widgets/panes/problems_model.h"

#include "analysis/ide/diagnostics.h"
#include "widgets/style/theme.h"
#include <QFileInfo>

namespace tilescope {

void ProblemsModel::setSnapshot(const SnapshotPtr& snapshot)
{
    std::vector<Diagnostic> problems = snapshot ? diagnostics(*snapshot) : std::vector<Diagnostic>();
    std::ranges::stable_sort(problems, {}, &Diagnostic::severity);
    QStringList texts;
    std::vector<Row> rows;
    for (size_t index = 0; index < problems.size(); ++index) {
        const auto add = [&](const Location& location, Range range, const QString& text, bool isRelated) {
            const QString line = QString::number(location.line);
            texts.append(location.file == snapshot->path
                             ? tr("Line %1: %2").arg(line, text)
                             : QStringLiteral("%1:%2: %3").arg(QFileInfo(location.file).fileName(), line, text));
            rows.push_back({index, location, range.begin, isRelated});
        };
        const Diagnostic& problem = problems[index];
        add({snapshot->path, snapshot->text().lineAt(problem.range.begin)}, problem.range,
            problem.message + " (" + problem.code + ')', false);
        for (const RelatedPlace& related : problem.related)
            add(related.location, related.range, related.message, true);
    }

    // Each stage of a compile comes through here, and must not take the selection away.
    const bool looksDifferent = texts != m_texts;
    if (looksDifferent)
        beginResetModel();
    m_problems = std::move(problems);
    m_rows = std::move(rows);
    m_texts = std::move(texts);
    if (looksDifferent)
        endResetModel();
}

int ProblemsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

QVariant ProblemsModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    if (role == Qt::DisplayRole)
        return m_texts[index.row()];
    const bool isRelated = m_rows[index.row()].isRelated;
    if (role == Qt::ForegroundRole && isRelated)
        return theme().muted;
    if (role != Qt::DecorationRole)
        return {};
    if (isRelated)
        return QColor(Qt::transparent); // which indents it
    const Severity severity = problem(index.row()).severity;
    return icon(severityName(severity), severity == Severity::Error     ? &Theme::error
                                        : severity == Severity::Warning ? &Theme::warning
                                                                        : &Theme::accent);
}

} // namespace tilescope
