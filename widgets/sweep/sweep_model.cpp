#include "widgets/sweep/sweep_model.h"

#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace tilescope {
namespace {

QColor Theme::*emphasisOf(const SweepRow& row, const QString& key)
{
    using Result = SweepRow::Result;
    if (key == "result")
        return row.result == Result::Right   ? &Theme::good
               : row.result == Result::Wrong ? &Theme::error
                                             : &Theme::warning;
    if (key == "status" && row.status != SweepRow::Status::Waiting && row.status != SweepRow::Status::Compiled)
        return &Theme::error;
    if (!row.isViable() || key == "notes")
        return &Theme::muted;
    const bool isWasteful =
        key == "spill_bytes" ? row.spillBytes > 0 : key == "bank_conflict_degree" && row.conflictDegree > 1;
    return isWasteful ? &Theme::warning : &Theme::text;
}

/// As a column may show it.
std::optional<double> figureIn(const QString& text)
{
    static const QRegularExpression figure(R"(^([-+]?[\d.]+(?:e[-+]?\d+)?)(.*)$)");
    static const QHash<QString, double> units{{"", 1},      {"b", 1},      {"-way", 1},      {"k", 1024},
                                              {"kb", 1024}, {"kib", 1024}, {"mib", 1 << 20}, {"s", 1},
                                              {"ms", 1e-3}, {"us", 1e-6},  {"µs", 1e-6},     {"ns", 1e-9}};
    const auto match = figure.match(text.toLower());
    bool isNumber = false;
    const double number = match.captured(1).toDouble(&isNumber);
    return isNumber && units.contains(match.captured(2)) ? std::optional(number * units[match.captured(2)])
                                                         : std::nullopt;
}

QString explain(const SweepRow& row)
{
    QStringList lines;
    for (const QJsonValue each : row.report["diagnostics"].toArray())
        lines.append(each["code"].toString() + ": " + each["message"].toString());
    return row.reason.isEmpty() ? lines.join('\n') : row.reason;
}

} // namespace

void SweepModel::setTable(const SweepTable* table)
{
    beginResetModel();
    m_table = table;
    m_columns = table ? columnsOf(*table) : std::vector<SweepColumn>();
    endResetModel();
}

void SweepModel::refresh()
{
    if (m_table && columnsOf(*m_table).size() != m_columns.size())
        setTable(m_table);
    else if (rowCount() > 0)
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

int SweepModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() || !m_table ? 0 : static_cast<int>(m_table->rows.size());
}

int SweepModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

QVariant SweepModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const SweepRow& row = m_table->rows[index.row()];
    switch (role) {
    case Qt::DisplayRole:
        return cellAt(index.row(), index.column()).text;
    case Qt::ToolTipRole:
        return toolTipText(explain(row).isEmpty() ? cellAt(index.row(), index.column()).text : explain(row));
    case Qt::ForegroundRole:
        return theme()
               .*emphasisOf(row, index.column() < m_table->names.size() ? QString() : m_columns[index.column()].key);
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    default:
        return {};
    }
}

QVariant SweepModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const
{
    if (section < 0 || section >= columnCount())
        return {};
    if (role == Qt::TextAlignmentRole)
        return QVariant::fromValue(Qt::AlignVCenter | (m_columns[section].isFigure ? Qt::AlignRight : Qt::AlignLeft));
    return role == Qt::DisplayRole ? m_columns[section].title : QVariant();
}

void SweepFilter::setTerms(const QString& text)
{
    static const QRegularExpression spaced(R"(\s*([<>!]=|[<>=])\s*)");
    static const QRegularExpression beforeUnit(R"((?<=\d) +(?=([km]i?b|[kb]|[muµn]?s)(?![\w=<>!])))",
                                               QRegularExpression::CaseInsensitiveOption);
    static const QRegularExpression between(R"(,*\s+|,(?=[^\s,]*[<>=])|,$)");
    m_terms = QString(text)
                  .replace(spaced, "\\1")
                  .remove(beforeUnit)
                  .remove(QRegularExpression(R"((?<=,) +(?=\d))"))
                  .split(between, Qt::SkipEmptyParts);
    invalidateFilter();
}

QString SweepFilter::unreadableTerm() const
{
    const auto found = std::ranges::find_if(
        m_terms, [this](const QString& term) { return m_model.rowCount() > 0 && !holds(term, 0).has_value(); });
    return found == m_terms.end() ? QString() : *found;
}

QList<int> SweepFilter::shownRows() const
{
    QList<int> rows;
    for (int row = 0; row < rowCount(); ++row)
        rows.append(mapToSource(index(row, 0)).row());
    return rows;
}

std::optional<bool> SweepFilter::holds(const QString& term, int row) const
{
    static const QRegularExpression condition(R"(^(.+?)([<>!]=|[<>=])(.*)$)");
    const auto match = condition.match(term);
    const std::vector<SweepColumn>& columns = m_model.columns();
    if (!match.hasMatch())
        return std::ranges::any_of(columns, [&](const SweepColumn& column) {
            return column.cell(m_model.table()->rows[row]).text.contains(term, Qt::CaseInsensitive);
        });
    const QString name = match.captured(1);
    auto column = std::ranges::find(columns, name, &SweepColumn::key);
    if (column == columns.end())
        column = std::ranges::find_if(columns, [&name](const SweepColumn& each) {
            return each.key.startsWith(name, Qt::CaseInsensitive) || each.title.startsWith(name, Qt::CaseInsensitive);
        });
    const QString relation = match.captured(2);
    const QStringList values = match.captured(3).split(',', Qt::SkipEmptyParts);
    if (column == columns.end())
        return std::nullopt;
    if (values.isEmpty())
        return true; // it is half typed

    const SweepCell cell = column->cell(m_model.table()->rows[row]);
    const auto isEqual = [&](const QString& value) {
        return cell.text.compare(value, Qt::CaseInsensitive) == 0 || (cell.number && figureIn(value) == cell.number);
    };
    const auto isFigure = [](const QString& value) { return !value.at(0).isDigit() || figureIn(value); };
    if (column->isFigure && !std::ranges::all_of(values, isFigure))
        return std::nullopt;
    if (relation == "=" || relation == "!=")
        return !cell.text.isEmpty() && std::ranges::any_of(values, isEqual) == (relation == "=");
    const std::optional<double> bound =
        column->isFigure && values.size() == 1 ? figureIn(values.front()) : std::nullopt;
    if (!bound)
        return std::nullopt;
    return cell.number && relation.contains(cell.number < bound ? '<' : cell.number > bound ? '>' : '=');
}

bool SweepFilter::filterAcceptsRow(int row, const QModelIndex& /*parent*/) const
{
    return std::ranges::all_of(m_terms, [&](const QString& term) { return holds(term, row).value_or(false); });
}

bool SweepFilter::lessThan(const QModelIndex& left, const QModelIndex& right) const
{
    const SweepCell one = m_model.cellAt(left.row(), left.column());
    const SweepCell other = m_model.cellAt(right.row(), right.column());
    const double unknown = sortOrder() == Qt::AscendingOrder ? HUGE_VAL : -HUGE_VAL;
    return m_model.columns()[left.column()].isFigure ? one.number.value_or(unknown) < other.number.value_or(unknown)
                                                     : one.text < other.text;
}

} // namespace tilescope
