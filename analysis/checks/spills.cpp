#include "analysis/checks/spills.h"

#include "analysis/base/format.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class SpillText {
    Q_DECLARE_TR_FUNCTIONS(Spills)
};

Finding explainSpill(const RegisterDemand& demand, const Resources* resources)
{
    const int allowed = resources ? resources->registers : demand.limit;
    QString message;
    if (demand.needed > demand.limit)
        message = SpillText::tr("%1 needs %2 registers per thread, and the limit is %3")
                      .arg(demand.largest, formatCount(demand.needed))
                      .arg(demand.limit);
    else if (!demand.largest.isEmpty())
        message = SpillText::tr("The kernel needs more than its %1 registers per thread, of which %2 takes %3")
                      .arg(allowed)
                      .arg(demand.largest)
                      .arg(demand.needed);
    else
        message = SpillText::tr("The kernel needs more than its %1 registers per thread").arg(allowed);
    message +=
        resources
            ? SpillText::tr("; ptxas reports %1 bytes of spill stores.").arg(formatCount(resources->spillStoreBytes))
            : SpillText::tr(", so it will spill to local memory.");
    const bool isToBlame = demand.largestSite != 0 && 4 * demand.needed >= allowed;
    Finding finding{isToBlame ? demand.largestSite : demand.launchSite, Severity::Warning, codes::spills, message};
    if (isToBlame)
        finding.related = {{demand.launchSite, SpillText::tr("%1 threads share it").arg(demand.threads)}};
    return finding;
}

} // namespace

std::optional<Finding> findSpill(const CompiledLaunch* launch, const std::optional<RegisterDemand>& demand)
{
    const Resources* resources = launch && launch->resources ? &*launch->resources : nullptr;
    if (resources ? resources->spillStoreBytes == 0 : !demand || demand->needed <= demand->limit)
        return std::nullopt;
    if (demand)
        return explainSpill(*demand, resources);
    const QString message =
        SpillText::tr(
            "It needs more than its %1 registers per thread, and spills %2 bytes. Give each thread less to hold.")
            .arg(QString::number(resources->registers), formatCount(resources->spillStoreBytes));
    return Finding{.site = launch->grid.empty() ? launch->site : 0,
                   .severity = Severity::Warning,
                   .code = codes::spilled,
                   .message = message,
                   .kernel = launch->kernel};
}

} // namespace tilescope
