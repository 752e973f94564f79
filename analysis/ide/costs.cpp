#include "analysis/ide/costs.h"

#include "analysis/base/format.h"
#include "analysis/base/number_lists.h"
#include "analysis/ide/measurements.h"
#include "analysis/ide/stalls.h"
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
    return (counts.isSample() ? CostText::tr("Bound on %1, by the sample: at least %2, at its peak of %3.")
                              : CostText::tr("Bound on %1: at least %2, at its peak of %3."))
        .arg(counts.gpu, formatLeast(bound->seconds), describeRate(*bound));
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

double timeShare(const LineCost& cost, const LineCost& total)
{
    return static_cast<double>(cost[Measure::Time]) / static_cast<double>(std::max<qint64>(total[Measure::Time], 1));
}

/// Of the time, what is on no line of the user's.
double unplacedShare(const Counts& counts)
{
    LineCost unplaced;
    for (const auto& [site, cost] : counts.sites)
        unplaced += site.empty() ? cost : LineCost();
    return timeShare(unplaced, counts.total());
}

QString formatMeasure(Measure measure, const LineCost& cost, const LineCost& total)
{
    return measure == Measure::Time ? formatShare(timeShare(cost, total)) : formatCount(cost[measure]);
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
    return std::array{CostText::tr("Instructions"),   CostText::tr("Divergent"), CostText::tr("FLOPs"),
                      CostText::tr("Global bytes"),   CostText::tr("Sectors"),   CostText::tr("Excess sectors"),
                      CostText::tr("Bank conflicts"), CostText::tr("Time")}
        .at(static_cast<size_t>(measure));
}

QString describeCost(const LineCost& cost, const Counts& counts)
{
    const LineCost total = counts.total();
    QStringList parts;
    for (const Measure measure : counts.measures) {
        if (cost[measure] > 0)
            parts.append(measureTitle(measure) + ": " + formatMeasure(measure, cost, total));
        if (const std::optional<Stall> stall = mainStall(cost); stall && measure == Measure::Time && !parts.isEmpty())
            parts.last() = CostText::tr("%1, most of all %2").arg(parts.last(), stallTitle(*stall));
    }
    return parts.join('\n');
}

QString describeGrid(const simulation::Numbers& grid)
{
    return CostText::tr("grid %1").arg(formatAxes(shapeOfSizes(grid)));
}

QString describeCounted(const Counts& counts)
{
    QStringList parts;
    if (!counts.grid.empty())
        parts.append(describeGrid(counts.grid));
    if (!counts.isSimulated())
        parts.append(counts.table ? CostText::tr("by Nsight Compute") : CostText::tr("by clock stamps"));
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
    std::ranges::transform(counts.measures, std::back_inserter(rows.front()), measureTitle);
    rows.front().append(QString());
    const LineCost total = counts.total();
    const auto addRow = [&](const QString& head, const LineCost& cost, const QString& source) {
        QStringList& row = rows.emplaceBack(QStringList{head});
        for (const Measure measure : counts.measures)
            row.append(cost[measure] == 0 ? "-" : formatMeasure(measure, cost, total));
        row.append(source);
    };
    constexpr qsizetype longestSource = 60;
    for (const auto& [location, source, cost] : lines)
        addRow(QStringLiteral("%1:%2:").arg(nameOf(location.file), QString::number(location.line)), cost,
               source.size() > longestSource ? source.first(longestSource - 3) + "..." : source);
    addRow(CostText::tr("Total"), total, {});

    QStringList text = aligned(rows);
    if (const double unplaced = unplacedShare(counts); unplaced >= 0.01)
        text.append(CostText::tr("The compiler names no line for %1 of the time, which is on the kernel's own.")
                        .arg(formatShare(unplaced)));
    if (const std::optional<double> intensity = arithmeticIntensity(counts))
        text.append(CostText::tr("Arithmetic intensity: %1 FLOP/B, over %2 of distinct sectors.")
                        .arg(QString::number(*intensity, *intensity < 100 ? 'g' : 'f', *intensity < 100 ? 3 : 0),
                             formatBytes(counts.distinctBytes)));
    text << describeHottest(lines, total, nameOf) << describeBound(counts) << describeFirstFootprint(counts);
    text.removeAll(QString());
    return text;
}

QJsonObject costsJson(const Counts* counts, const std::vector<CountedLine>& lines,
                      const std::function<QString(const QString&)>& nameOf)
{
    QJsonArray rows;
    const LineCost total = counts ? counts->total() : LineCost();
    const auto reasonFor = [](const LineCost& cost) {
        const std::optional<Stall> stall = mainStall(cost);
        return stall ? stallKey(*stall) : QJsonValue();
    };
    for (const auto& [location, source, cost] : lines) {
        QJsonObject row{{"file", nameOf(location.file)}, {"line", location.line}, {"reason", reasonFor(cost)}};
        for (size_t index = 0; counts && index < measureKeys.size(); ++index) {
            const auto measure = static_cast<Measure>(index);
            row[measureKeys.at(index)] = !counts->has(measure)      ? QJsonValue()
                                         : measure == Measure::Time ? QJsonValue(timeShare(cost, total))
                                                                    : QJsonValue(cost[measure]);
        }
        rows.append(row);
    }
    QJsonObject json{{"lines", rows}, {"reason", reasonFor(total)}, {"unplaced_share", {}}};
    for (const char* key : {"sample", "distinct_bytes", "arithmetic_intensity", "bound"})
        json[key] = QJsonValue();
    json["after_sample"] = counts && counts->isAfterSample;
    if (!counts)
        return json;
    if (!counts->isSimulated()) {
        json["unplaced_share"] = unplacedShare(*counts);
        return json;
    }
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
