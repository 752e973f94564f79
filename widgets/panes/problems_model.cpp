#include "widgets/panes/problems_model.h"

#include "widgets/style/theme.h"

#include <QFileInfo>

namespace tilescope {

void ProblemsModel::setProblems(std::vector<FileSummary::Problem> problems, const QString& document)
{
    std::ranges::stable_sort(problems, {}, [](const auto& problem) { return problem.diagnostic.severity; });
    QStringList texts;
    std::vector<Row> rows;
    for (size_t index = 0; index < problems.size(); ++index) {
        const auto add = [&](const Location& location, Range range, const QString& text, bool isRelated) {
            const QString line = QString::number(location.line);
            texts.append(location.file == document
                             ? tr("Line %1: %2").arg(line, text)
                             : QStringLiteral("%1:%2: %3").arg(QFileInfo(location.file).fileName(), line, text));
            const bool isHere = location.file == document && problems[index].location.file == document;
            rows.push_back({index, location, isHere ? range.begin : -1, isRelated});
        };
        const Diagnostic& problem = problems[index].diagnostic;
        add(problems[index].location, problem.range, problem.message + " (" + problem.code + ')', false);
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
    const Severity severity = problem(index.row()).diagnostic.severity;
    return icon(severityName(severity), severity == Severity::Error     ? &Theme::error
                                        : severity == Severity::Warning ? &Theme::warning
                                                                        : &Theme::accent);
}

} // namespace tilescope
