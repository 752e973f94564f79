#include "analysis/ide/mismatches.h"

#include "analysis/base/arithmetic.h"
#include "analysis/base/format.h"
#include "analysis/base/number_lists.h"

#include <QCoreApplication>
#include <QJsonArray>

namespace tilescope {
namespace {

using simulation::Mismatch;
using simulation::Numbers;

class MismatchText {
    Q_DECLARE_TR_FUNCTIONS(Mismatch)
};

QString drawnMap(const Mismatch::Map& map)
{
    constexpr qint64 mostColumns = 64;
    constexpr qint64 mostRows = 16;
    const qint64 rows = map.cells.size() / map.columns;
    const qint64 across = ceilDiv(map.columns, mostColumns);
    const qint64 down = ceilDiv(rows, mostRows);
    QString text = "  "
                   + MismatchText::tr("Each mark is %1 x %2 elements: # all are wrong, + some, . none")
                         .arg(down * map.patch.at(0))
                         .arg(across * map.patch.at(1))
                   + '\n';
    for (qint64 top = 0; top < rows; top += down) {
        text += "    ";
        for (qint64 left = 0; left < map.columns; left += across) {
            QByteArray shares;
            for (qint64 row = top; row < std::min(top + down, rows); ++row)
                shares += map.cells.mid(row * map.columns + left, std::min(across, map.columns - left));
            text += shares.count('\0') == shares.size() ? '.' : shares.count('\xff') == shares.size() ? '#' : '+';
        }
        text += '\n';
    }
    return text;
}

} // namespace

QString formatBlock(const Numbers& block)
{
    return block.size() == 1 ? QString::number(block.front()) : '(' + describeElement(block).mid(1).chopped(1) + ')';
}

QString summarise(const Mismatch& mismatch)
{
    const qint64 size = std::accumulate(mismatch.shape.begin(), mismatch.shape.end(), qint64{1}, std::multiplies());
    QString text = MismatchText::tr("Wrong elements in %1: %2 of %3. The first, at %4, is %5 and should be %6.")
                       .arg(mismatch.isView ? MismatchText::tr("a view of %1").arg(mismatch.tensor) : mismatch.tensor,
                            formatCount(mismatch.count), formatCount(size), describeElement(mismatch.first),
                            mismatch.actual, mismatch.expected);
    if (mismatch.traced < mismatch.count)
        text += ' ' + MismatchText::tr("The writers are those of a sample of %1.").arg(formatCount(mismatch.traced));
    if (mismatch.untraced > 0 && mismatch.isChanged)
        text += ' '
                + MismatchText::tr("The script changed the tensor after the launch, so the writer of %1 is not known.")
                      .arg(formatCount(mismatch.untraced));
    else if (mismatch.untraced > 0)
        text += ' ' + MismatchText::tr("Written by no recent launch: %1.").arg(formatCount(mismatch.untraced));
    return text;
}

QJsonObject destinationOf(const Mismatch& mismatch, const Mismatch::Writer& writer)
{
    Numbers block = writer.block;
    block.resize(3);
    return {{"launch", writer.launch}, {"block", numbersToJson(block)}, {"buffer", writer.buffer},
            {"offset", writer.offset}, {"seed", mismatch.seed},         {"label", writer.element}};
}

QString mismatchText(const Mismatch& mismatch, const std::function<QString(const QString&)>& nameOf)
{
    constexpr qsizetype mostBlocks = 6;
    const auto headed = [&nameOf](const Site& site) {
        return site.empty() ? QString() : nameOf(site.back().file) + ':' + QString::number(site.back().line) + ": ";
    };
    std::map<std::pair<QString, QString>, QStringList> blocks;
    for (const Mismatch::Writer& writer : mismatch.writers)
        blocks[{headed(writer.place), writer.symbol}].append(formatBlock(writer.block));
    QString text = headed(mismatch.place) + summarise(mismatch) + '\n' + drawnMap(mismatch.map);
    for (const auto& [where, names] : blocks) {
        const QString listed = names.mid(0, mostBlocks).join(", ") + (names.size() > mostBlocks ? ", ..." : "");
        text += "  " + where.first
                + MismatchText::tr("written here by these blocks of %1: %2").arg(where.second, listed) + '\n';
    }
    return text;
}

QJsonObject mismatchJson(const Mismatch& mismatch, const std::function<QString(const QString&)>& nameOf)
{
    const auto placed = [&nameOf](const Site& site, QJsonObject object) {
        object["file"] = site.empty() ? QJsonValue() : nameOf(site.back().file);
        object["line"] = site.empty() ? QJsonValue() : site.back().line;
        return object;
    };
    QJsonArray writers;
    for (const Mismatch::Writer& writer : mismatch.writers)
        writers.append(placed(writer.place, {{"launch", writer.launch},
                                             {"block", numbersToJson(writer.block)},
                                             {"count", writer.count},
                                             {"first", numbersToJson(writer.first)},
                                             {"stop_at", destinationOf(mismatch, writer)}}));
    return placed(mismatch.place, {{"tensor", mismatch.tensor},
                                   {"shape", numbersToJson(mismatch.shape)},
                                   {"count", mismatch.count},
                                   {"traced", mismatch.traced},
                                   {"first", numbersToJson(mismatch.first)},
                                   {"blocks", mismatch.blocks},
                                   {"writers", writers}});
}

} // namespace tilescope
