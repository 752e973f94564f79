#include "analysis/ide/costs.h"

#include "analysis/base/format.h"
#include "analysis/base/number_lists.h"
#include "analysis/profile/bound.h"
#include "analysis/profile/touched.h"

#include <QCoreApplication>
#include <QJsonArray>

namespace tilescope {
namespace {

using simulation::Counts;

class CostText {
    Q_DECLARE_TR_FUNCTIONS(Costs)
};

/// Rounded down to three figures, so that a bound stays one.
QString formatLeast(double seconds)
{
    const int thousands = std::clamp(static_cast<int>(std::ceil(-std::log10(seconds) / 3)), 0, 3);
    const double value = seconds * std::pow(1e3, thousands);
    const double step = std::pow(10, std::floor(std::log10(value)) - 2);
    return QString::number(std::floor(value / step) * step) + ' ' + QStringList{"s", "ms", "µs", "ns"}[thousands];
}

QString describeBound(const Counts& counts)
{
    const std::optional<Bound> bound = boundOf(counts);
    if (!bound)
        return {};
    const QString teraflops = QString::number(bound->rate / 1e12);
    const QString limit =
        bound->dtype.isEmpty()   ? CostText::tr("%1 GB/s of memory").arg(formatCount(qRound64(bound->rate / 1e9)))
        : bound->isOnTensorCores ? CostText::tr("%1 TFLOP/s of %2 on tensor cores").arg(teraflops, bound->dtype)
                                 : CostText::tr("%1 TFLOP/s of %2").arg(teraflops, bound->dtype);
    return (counts.isSample() ? CostText::tr("Bound on %1, by the sample: at least %2, at its peak of %3.")
                              : CostText::tr("Bound on %1: at least %2, at its peak of %3."))
        .arg(counts.gpu, formatLeast(bound->seconds), limit);
}

QString describeFirstFootprint(const Counts& counts)
{
    constexpr size_t mostBoxes = 3;
    if (counts.followedBlocks.empty())
        return {};
    const BlockIndex block = placeInGrid(counts, counts.followedBlocks.front());
    std::array<QStringList, 2> uses;
    for (const Footprint& footprint : footprintsInRun(counts, block).value_or(std::vector<Footprint>())) {
        for (const bool isWrite : {false, true}) {
            const std::vector<Box>& boxes = isWrite ? footprint.writes : footprint.reads;
            QStringList& parts = uses.at(isWrite ? 1 : 0);
            if (!boxes.empty() && (footprint.isUpperBound || boxes.size() > mostBoxes))
                parts.append(CostText::tr("parts of %1").arg(footprint.tensor));
            else
                for (const Box& box : boxes)
                    parts.append(describeBox(footprint, box));
        }
    }
    const auto listed = [](const QStringList& parts) {
        return parts.isEmpty() ? CostText::tr("nothing") : parts.join(", ");
    };
    return CostText::tr("Of the launch's tensors, block (%1, %2, %3) reads %4 and writes %5.")
        .arg(QString::number(block[0]), QString::number(block[1]), QString::number(block[2]), listed(uses[0]),
             listed(uses[1]));
}

QStringList aligned(const QList<QStringList>& rows)
{
    QList<qsizetype> widths(rows.front().size());
    for (const QStringList& row : rows) {
        for (qsizetype column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], row[column].size());
    }
    QStringList lines;
    for (QStringList row : rows) {
        for (qsizetype column = 0; column + 1 < row.size(); ++column)
            row[column] = column == 0 ? row[0].leftJustified(widths[0]) : row[column].rightJustified(widths[column]);
        lines.append(row.last().isEmpty() ? row.first(row.size() - 1).join("  ") : row.join("  "));
    }
    return lines;
}

} // namespace

QString measureTitle(Measure measure)
{
    return std::array{CostText::tr("Instructions"),  CostText::tr("Divergent"), CostText::tr("FLOPs"),
                      CostText::tr("Global bytes"),  CostText::tr("Sectors"),   CostText::tr("Excess sectors"),
                      CostText::tr("Bank conflicts")}
        .at(static_cast<size_t>(measure));
}

QString describeCost(const LineCost& cost)
{
    QStringList parts;
    for (size_t index = 0; index < cost.sums.size(); ++index) {
        if (cost.sums.at(index) > 0)
            parts.append(measureTitle(static_cast<Measure>(index)) + ": " + formatCount(cost.sums.at(index)));
    }
    return parts.join('\n');
}

QString describeCounted(const Counts& counts)
{
    QStringList parts{CostText::tr("grid %1").arg(formatAxes(shapeOfSizes(counts.grid)))};
    if (counts.isSample())
        parts.append(CostText::tr("scaled from a sample of %1 of its %2 blocks")
                         .arg(formatCount(counts.countedBlocks), formatCount(counts.blocks())));
    if (counts.isAfterSample)
        parts.append(CostText::tr("after a sample, so on inputs that may be unfinished"));
    return parts.join(", ");
}

QStringList costTable(const Counts& counts, const std::vector<CountedLine>& lines,
                      const std::function<QString(const QString&)>& nameOf)
{
    QList<QStringList> rows{{QString()}};
    for (size_t index = 0; index < measureKeys.size(); ++index)
        rows.front().append(measureTitle(static_cast<Measure>(index)));
    rows.front().append(QString());
    const auto addRow = [&rows](const QString& head, const LineCost& cost, const QString& source) {
        QStringList& row = rows.emplaceBack(QStringList{head});
        for (const qint64 sum : cost.sums)
            row.append(sum == 0 ? "-" : formatCount(sum));
        row.append(source);
    };
    constexpr qsizetype longestSource = 60;
    for (const auto& [location, source, cost] : lines)
        addRow(QStringLiteral("%1:%2:").arg(nameOf(location.file), QString::number(location.line)), cost,
               source.size() > longestSource ? source.first(longestSource - 3) + "..." : source);
    addRow(CostText::tr("Total"), counts.total(), {});

    QStringList text = aligned(rows);
    if (const std::optional<double> intensity = arithmeticIntensity(counts))
        text.append(CostText::tr("Arithmetic intensity: %1 FLOP/B, over %2 of distinct sectors.")
                        .arg(QString::number(*intensity, *intensity < 100 ? 'g' : 'f', *intensity < 100 ? 3 : 0),
                             formatBytes(counts.distinctBytes)));
    text << describeBound(counts) << describeFirstFootprint(counts);
    text.removeAll(QString());
    return text;
}

QJsonObject costsJson(const Counts* counts, const std::vector<CountedLine>& lines,
                      const std::function<QString(const QString&)>& nameOf)
{
    QJsonArray rows;
    for (const CountedLine& line : lines) {
        QJsonObject row{{"file", nameOf(line.location.file)}, {"line", line.location.line}, {"time_share", {}}};
        for (size_t index = 0; index < measureKeys.size(); ++index)
            row[measureKeys.at(index)] = line.cost.sums.at(index);
        rows.append(row);
    }
    QJsonObject json{{"lines", rows}};
    for (const char* key : {"sample", "distinct_bytes", "arithmetic_intensity", "bound"})
        json[key] = QJsonValue();
    json["after_sample"] = counts && counts->isAfterSample;
    if (!counts)
        return json;
    json["distinct_bytes"] = counts->distinctBytes;
    if (counts->isSample())
        json["sample"] = QJsonObject{{"blocks", counts->countedBlocks}, {"of", counts->blocks()}};
    if (const std::optional<double> intensity = arithmeticIntensity(*counts))
        json["arithmetic_intensity"] = *intensity;
    if (const std::optional<Bound> bound = boundOf(*counts))
        json["bound"] = QJsonObject{{"gpu", counts->gpu}, {"seconds", bound->seconds}, {"limited_by", bound->limit}};
    return json;
}

} // namespace tilescope
