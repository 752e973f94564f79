#include "analysis/ide/timelines.h"

#include "analysis/base/format.h"
#include "analysis/ide/measurements.h"
#include "analysis/profile/timing.h"

#include <QCoreApplication>
#include <QJsonArray>

namespace tilescope {
namespace {

class TimelineText {
    Q_DECLARE_TR_FUNCTIONS(Timelines)
};

std::optional<double> overheadOf(const gpu::Launch& launch)
{
    const std::optional<Speedup> speedup = speedupOf(launch.unstampedRounds, launch.stampedRounds);
    return speedup ? std::optional(speedup->ratio - 1) : std::nullopt;
}

} // namespace

QString roleTitle(const TimelineRole& role)
{
    QStringList runs;
    for (size_t first = 0, last = 0; first < role.warps.size(); first = ++last) {
        while (last + 1 < role.warps.size() && role.warps[last + 1] == role.warps[last] + 1)
            ++last;
        runs.append(QString::number(role.warps[first]) + (last > first ? '-' + QString::number(role.warps[last]) : ""));
    }
    const QString name = std::array{TimelineText::tr("All"), TimelineText::tr("Producer"), TimelineText::tr("Consumer"),
                                    TimelineText::tr("Idle")}
                             .at(static_cast<size_t>(role.name));
    return (role.warps.size() == 1 ? TimelineText::tr("%1, warp %2") : TimelineText::tr("%1, warps %2"))
        .arg(name, runs.join(','));
}

QString kindTitle(gpu::Stamps::Kind kind)
{
    return std::array{TimelineText::tr("other work"),
                      TimelineText::tr("tensor cores"),
                      TimelineText::tr("issuing loads"),
                      TimelineText::tr("issuing stores"),
                      TimelineText::tr("waiting in the pipeline"),
                      TimelineText::tr("at a barrier")}
        .at(static_cast<size_t>(kind));
}

QString describeStamps(const gpu::Launch& launch, const gpu::Stamps& stamps)
{
    QStringList sentences{stamps.blocks == 1
                              ? TimelineText::tr("The shares are from clock stamps in 1 block.")
                              : TimelineText::tr("The shares are from clock stamps in %1 blocks.").arg(stamps.blocks)};
    if (const std::optional<double> overhead = overheadOf(launch))
        sentences.append(TimelineText::tr("The stamps change the launch's time by %1.")
                             .arg((*overhead >= 0 ? "+" : "") + formatShare(*overhead)));
    if (stamps.isCut)
        sentences.append(TimelineText::tr("Those blocks ran so long that only their first part was stamped."));
    return sentences.join(' ');
}

QString describeOverlap(const gpu::Stamps& stamps)
{
    constexpr double mostIfHidden = 0.2;
    for (const TimelineRole& role : rolesOf(stamps)) {
        if (role.share(gpu::Stamps::Kind::Math) == 0 || role.share(gpu::Stamps::Kind::Wait) == 0)
            continue;
        // With no producer, a warp waits for its own copies, and then at a barrier for those of the others.
        const double waiting = role.share(gpu::Stamps::Kind::Wait)
                               + (role.name == TimelineRole::Name::All ? role.share(gpu::Stamps::Kind::Barrier) : 0);
        return (waiting <= mostIfHidden
                    ? TimelineText::tr("The loads overlap the math: the warps that multiply wait for %1 of their time.")
                    : TimelineText::tr(
                        "The loads hold up the math: the warps that multiply wait for %1 of their time."))
            .arg(formatShare(waiting));
    }
    return {};
}

QStringList timelineText(const gpu::Launch& launch, const gpu::Stamps& stamps)
{
    constexpr int columns = 80;
    const QString letters = "+MLS.|";
    const double step = static_cast<double>(lengthOf(stamps)) / columns;
    QStringList lines{
        describeStamps(launch, stamps),
        TimelineText::tr("Block %1 takes %2 cycles:").arg(formatCount(stamps.block), formatCount(lengthOf(stamps)))};
    for (const TimelineRole& role : rolesOf(stamps)) {
        QString strip;
        for (int column = 0; column < columns; ++column) {
            const auto* stretch = stretchDuring(stamps, role.warps.front(), column * step, (column + 1) * step);
            strip += stretch ? letters[static_cast<int>(stretch->kind)] : ' ';
        }
        lines.append("  " + strip + "  " + roleTitle(role));
    }
    QStringList legend;
    for (int kind = 0; kind < letters.size(); ++kind)
        legend.append(letters[kind] + (' ' + kindTitle(static_cast<gpu::Stamps::Kind>(kind))));
    lines << "  " + legend.join("   ") << describeOverlap(stamps);
    lines.removeAll(QString());
    return lines;
}

QJsonObject stampsJson(const gpu::Launch& launch, const gpu::Stamps& stamps)
{
    QJsonArray roles;
    for (const TimelineRole& role : rolesOf(stamps)) {
        QJsonArray warps;
        std::ranges::copy(role.warps, std::back_inserter(warps));
        QJsonObject row{{"role", std::array{"all", "producer", "consumer", "idle"}.at(static_cast<size_t>(role.name))},
                        {"warps", warps}};
        for (size_t kind = 0; kind < role.shares.size(); ++kind)
            row[std::array{"other", "math", "load", "store", "wait", "barrier"}.at(kind)] = role.shares.at(kind);
        roles.append(row);
    }
    const std::optional<double> overhead = overheadOf(launch);
    return {{"overhead", overhead ? QJsonValue(*overhead) : QJsonValue()}, {"blocks", stamps.blocks}, {"roles", roles}};
}

} // namespace tilescope
