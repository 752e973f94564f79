#include "analysis/ide/budget.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/format.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class BudgetText {
    Q_DECLARE_TR_FUNCTIONS(Budget)
};

QString describeOccupancy(const Occupancy& occupancy)
{
    // In the order of Occupancy::Limit.
    const QStringList phrases{BudgetText::tr("threads allow %1"), BudgetText::tr("registers %1"),
                              BudgetText::tr("shared memory %1"), BudgetText::tr("the SM at most %1"),
                              BudgetText::tr("barriers %1")};
    QStringList parts;
    for (size_t limit = 0; limit < occupancy.allowed.size(); ++limit) {
        if (const auto blocks = occupancy.allowed.at(limit))
            parts.append(phrases[static_cast<qsizetype>(limit)].arg(*blocks));
    }
    return QStringLiteral("%1, %2 (%3)")
        .arg(occupancy.blocksPerSm)
        .arg(describeLimit(occupancy.limitedBy), parts.join(", "));
}

} // namespace

std::optional<double> Budget::waves() const
{
    if (!gpu || !blocks || !occupancy || occupancy->blocksPerSm == 0)
        return std::nullopt;
    return static_cast<double>(*blocks) / (gpu->smCount * occupancy->blocksPerSm);
}

Budget budgetOf(const LaunchSummary& launch, const Target& target)
{
    Budget budget{
        {}, launch.sharedBytes, {}, launch.resources, {}, launch.occupancy, target.model(), elementCount(launch.grid)};
    if (const Architecture* architecture = target.hardware()) {
        budget.sharedLimit = architecture->sharedPerBlock;
        if (const auto threads = elementCount(launch.block); threads && architecture->isNvidia())
            budget.registerLimit = mostRegistersPerThread(*threads, *architecture);
    }
    for (const SharedAllocation& allocation : launch.launch ? launch.launch->shared : std::vector<SharedAllocation>()) {
        const std::vector<CompiledBuffer>& buffers = launch.compiled->buffers;
        const CompiledBuffer* buffer = bufferOf(allocation, buffers);
        const qint64 stages = stagesOf(allocation, buffers);
        budget.shared.push_back({allocation.name, buffer ? launch.compiled.lineOf(buffer->site) : 0,
                                 allocation.bytes / stages, stages, allocation.offset, allocation.isStatic});
    }
    std::ranges::stable_sort(budget.shared, {}, [](const Budget::Item& item) {
        return std::pair{!item.offset, item.offset};
    });
    return budget;
}

QString describeItem(const Budget::Item& item)
{
    const QString size = item.stages > 1
                             ? BudgetText::tr("%1 stages x %2 bytes").arg(item.stages).arg(formatCount(item.bytes))
                             : BudgetText::tr("%1 bytes").arg(formatCount(item.bytes));
    return item.offset     ? BudgetText::tr("%1 at %2").arg(size, formatCount(*item.offset))
           : item.isStatic ? BudgetText::tr("%1, static").arg(size)
                           : size;
}

QList<QStringList> describeBudget(const Budget& budget)
{
    QList<QStringList> rows;
    if (budget.sharedBytes && budget.sharedLimit)
        rows.append({BudgetText::tr("shared memory"),
                     BudgetText::tr("%1 of %2 bytes (%3%)")
                         .arg(formatCount(*budget.sharedBytes), formatCount(*budget.sharedLimit))
                         .arg(qRound(100.0 * double(*budget.sharedBytes) / double(*budget.sharedLimit)))});
    if (const auto& resources = budget.resources; resources && budget.registerLimit) {
        rows.append({BudgetText::tr("registers"),
                     BudgetText::tr("%1 of %2 a thread").arg(resources->registers).arg(*budget.registerLimit)});
        rows.append({BudgetText::tr("spills"),
                     resources->spillStoreBytes == 0 ? BudgetText::tr("none")
                     : !resources->spillLoadBytes
                         ? BudgetText::tr("%1 bytes stored").arg(formatCount(resources->spillStoreBytes))
                         : BudgetText::tr("%1 bytes stored, %2 loaded")
                               .arg(formatCount(resources->spillStoreBytes), formatCount(*resources->spillLoadBytes))});
    }
    if (budget.occupancy)
        rows.append({BudgetText::tr("blocks per SM"), describeOccupancy(*budget.occupancy)});
    if (const auto waves = budget.waves(); waves > 0) {
        const qint64 atOnce = qint64{budget.gpu->smCount} * budget.occupancy->blocksPerSm;
        const qint64 last = *budget.blocks - (ceilDiv(*budget.blocks, atOnce) - 1) * atOnce;
        rows.append(
            {BudgetText::tr("waves"), BudgetText::tr("%1 on the %2 SMs of the %3; the last has %4 of %5 blocks")
                                          .arg(QString::number(*waves, 'f', 2), QString::number(budget.gpu->smCount),
                                               budget.gpu->name, formatCount(last), formatCount(atOnce))});
    }
    return rows;
}

} // namespace tilescope
