#include "analysis/ide/stalls.h"

#include "analysis/base/format.h"
#include "analysis/ide/measurements.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class StallText {
    Q_DECLARE_TR_FUNCTIONS(Stalls)
};

struct StallWords {
    const char* key;
    QString title;
    QString advice;
};

StallWords wordsFor(Stall stall)
{
    switch (stall) {
    case Stall::Issuing:
        return {"issuing", StallText::tr("issuing instructions"),
                StallText::tr("Only fewer instructions would make it faster.")};
    case Stall::BusyPipe:
        return {"busy-pipe", StallText::tr("waiting for a busy arithmetic unit"),
                StallText::tr("Less or cheaper arithmetic would help.")};
    case Stall::Result:
        return {"result", StallText::tr("waiting for the result of the instruction before"),
                StallText::tr("More warps, or more independent work in each thread, would hide that.")};
    case Stall::GlobalLoad:
        return {"global-load", StallText::tr("waiting for a load from global memory"),
                StallText::tr(
                    "That shows on the line that first uses the value. Unless the bandwidth is near its peak, have "
                    "more loads under way at once.")};
    case Stall::SharedLoad:
        return {"shared-load", StallText::tr("waiting for shared memory, a shuffle or a function such as exp"),
                StallText::tr("Look for bank conflicts, and keep values in registers.")};
    case Stall::GlobalQueue:
        return {"global-queue", StallText::tr("waiting for room in the queue to global memory"),
                StallText::tr("Fewer and wider accesses would help, and so would having no spills.")};
    case Stall::SharedQueue:
        return {"shared-queue", StallText::tr("waiting for room in the queue to shared memory"),
                StallText::tr("Look for bank conflicts, and make fewer and wider accesses.")};
    case Stall::Barrier:
        return {"barrier", StallText::tr("waiting at a barrier"),
                StallText::tr("Give the warps equal work before it, or have fewer barriers.")};
    case Stall::Product:
        return {
            "tensor-cores", StallText::tr("waiting for the tensor cores"),
            StallText::tr("If the arithmetic is far from its peak, try larger tiles, or more warps that multiply.")};
    case Stall::Copy:
        return {"pipeline", StallText::tr("waiting for the other side of a pipeline"),
                StallText::tr("A producer that waits is ahead, which is well. If the math waits, try more stages.")};
    case Stall::Stores:
        return {"stores", StallText::tr("waiting for stores to finish"),
                StallText::tr("More work for each block would hide that.")};
    case Stall::Fetch:
        return {"fetch", StallText::tr("waiting for instructions or constants to be fetched"),
                StallText::tr("That is usual in a very short launch. Otherwise unroll less.")};
    case Stall::Other:
        break;
    }
    return {"other", {}, {}};
}

double shareOf(qint64 part, const LineCost& whole)
{
    return static_cast<double>(part) / static_cast<double>(whole[Measure::Time]);
}

} // namespace

std::optional<Stall> mainStall(const LineCost& cost)
{
    const auto stall = static_cast<Stall>(std::ranges::max_element(cost.stalls) - cost.stalls.begin());
    return stall == Stall::Other || cost[stall] == 0 ? std::nullopt : std::optional(stall);
}

QString stallKey(Stall stall)
{
    return wordsFor(stall).key;
}

QString stallTitle(Stall stall)
{
    return wordsFor(stall).title;
}

QStringList describeHottest(const std::vector<CountedLine>& lines, const LineCost& total,
                            const std::function<QString(const QString&)>& nameOf)
{
    constexpr size_t mostLines = 3;
    if (total[Measure::Time] <= 0)
        return {};
    std::vector<CountedLine> hottest = lines;
    std::ranges::stable_sort(hottest, std::greater(), [](const CountedLine& line) { return line.cost[Measure::Time]; });
    hottest.resize(std::min(hottest.size(), mostLines));
    QStringList text{StallText::tr("The hottest lines:")};
    for (const auto& [location, source, cost] : hottest) {
        const std::optional<Stall> stall = mainStall(cost);
        const QString share = formatShare(shareOf(cost[Measure::Time], total));
        if (cost[Measure::Time] > 0)
            text.append(QStringLiteral("  %1:%2: %3")
                            .arg(nameOf(location.file), QString::number(location.line),
                                 stall ? StallText::tr("%1, most of all %2").arg(share, stallTitle(*stall)) : share));
    }
    if (const std::optional<Stall> stall = mainStall(total))
        text.append(StallText::tr("The main reason: the warps spend %1 of their time %2. %3")
                        .arg(formatShare(shareOf(total[*stall], total)), stallTitle(*stall), wordsFor(*stall).advice));
    return text;
}

} // namespace tilescope
