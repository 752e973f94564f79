#include "widgets/project/kernels_model.h"

#include "analysis/base/format.h"
#include "widgets/style/notices.h"
#include "widgets/style/theme.h"

namespace tilescope {
namespace {

using KernelRow = FileSummary::Kernel;

std::optional<qint64> figureOf(const KernelRow& kernel, int column)
{
    switch (column) {
    case KernelsModel::State:
        return static_cast<qint64>(kernel.state);
    case KernelsModel::Registers:
        return kernel.registers;
    case KernelsModel::Spills:
        return kernel.spillBytes;
    case KernelsModel::Shared:
        return kernel.sharedBytes;
    default:
        return (qint64{kernel.errors} << 32) + kernel.warnings;
    }
}

QColor Theme::*emphasisOf(const KernelRow& kernel, int column)
{
    switch (column) {
    case KernelsModel::File:
        return &Theme::muted;
    case KernelsModel::State:
        return kernel.state == KernelRow::State::Failed     ? &Theme::error
               : kernel.state == KernelRow::State::Compiled ? &Theme::good
                                                            : &Theme::muted;
    case KernelsModel::Spills:
        return kernel.spillBytes > 0 ? &Theme::warning : &Theme::muted;
    case KernelsModel::Problems:
        return kernel.errors > 0 ? &Theme::error : kernel.warnings > 0 ? &Theme::warning : &Theme::muted;
    default:
        return &Theme::text;
    }
}

} // namespace

void KernelsModel::setFiles(const QString& root, const QMap<QString, FileSummary>& files)
{
    std::vector<Row> rows;
    for (const auto& [path, summary] : files.asKeyValueRange()) {
        for (const KernelRow& kernel : summary.kernels)
            rows.push_back({path, kernel});
    }
    // Only the rows that come or go are announced as such, so that the selection and the scrolling stay.
    const auto isSame = [](const Row& one, const Row& other) { return one.path == other.path; };
    const auto first = static_cast<int>(std::ranges::mismatch(rows, m_rows, isSame).in1 - rows.begin());
    const auto growth = static_cast<int>(std::ssize(rows) - std::ssize(m_rows));
    if (growth > 0)
        beginInsertRows({}, first, first + growth - 1);
    else if (growth < 0)
        beginRemoveRows({}, first, first - growth - 1);
    m_root = root;
    m_rows = std::move(rows);
    if (growth > 0)
        endInsertRows();
    else if (growth < 0)
        endRemoveRows();
    if (!m_rows.empty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
}

int KernelsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
}

int KernelsModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QString KernelsModel::textOf(const Row& row, int column) const
{
    const KernelRow& kernel = row.kernel;
    const std::optional<qint64> figure = figureOf(kernel, column);
    QStringList counts;
    switch (column) {
    case Name:
        return kernel.name;
    case File:
        return row.path.mid(m_root.size() + 1);
    case State: // in the order of its values
        return QStringList{tr("failed"), tr("not compiled"), tr("compiling"), tr("waiting"), tr("compiled")}[*figure];
    case Problems:
        if (kernel.errors > 0)
            counts.append(kernel.errors == 1 ? tr("1 error") : tr("%1 errors").arg(kernel.errors));
        if (kernel.warnings > 0)
            counts.append(kernel.warnings == 1 ? tr("1 warning") : tr("%1 warnings").arg(kernel.warnings));
        return counts.isEmpty() && kernel.state == KernelRow::State::Compiled ? tr("none") : counts.join(", ");
    default:
        return !figure ? QString() : column == Registers || figure == 0 ? formatCount(*figure) : formatBytes(*figure);
    }
}

QVariant KernelsModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const Row& row = m_rows[index.row()];
    const int column = index.column();
    switch (role) {
    case Qt::DisplayRole:
        return textOf(row, column);
    case sortRole:
        return column <= File ? QVariant(textOf(row, column)) : figureOf(row.kernel, column).value_or(-1);
    case Qt::ToolTipRole:
        return toolTipText(column <= File ? textOf(row, column) : row.kernel.reason);
    case Qt::ForegroundRole:
        return theme().*emphasisOf(row.kernel, column);
    case Qt::TextAlignmentRole:
        return headerData(column, Qt::Horizontal, role);
    default:
        return {};
    }
}

QVariant KernelsModel::headerData(int section, Qt::Orientation /*orientation*/, int role) const
{
    const bool isFigure = section >= Registers && section <= Shared;
    if (role == Qt::TextAlignmentRole)
        return QVariant::fromValue(Qt::AlignVCenter | (isFigure ? Qt::AlignRight : Qt::AlignLeft));
    if (role == Qt::InitialSortOrderRole)
        return section >= Registers ? Qt::DescendingOrder : Qt::AscendingOrder;
    if (role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Kernel"), tr("File"),   tr("State"),   tr("Registers"),
                       tr("Spills"), tr("Shared"), tr("Problems")}
        .value(section);
}

QString describeSurvey(const QMap<QString, FileSummary>& files)
{
    QMap<KernelRow::State, int> counts;
    int all = 0;
    for (const FileSummary& file : files) {
        for (const KernelRow& kernel : file.kernels) {
            ++counts[kernel.state];
            ++all;
        }
    }
    const int toGo = counts[KernelRow::State::Waiting] + counts[KernelRow::State::Working];
    const QString done = KernelsModel::tr("%1 of %2 kernels compiled").arg(counts[KernelRow::State::Compiled]).arg(all);
    return toGo == 0 ? done : KernelsModel::tr("%1, %2 to go").arg(done).arg(toGo);
}

} // namespace tilescope
