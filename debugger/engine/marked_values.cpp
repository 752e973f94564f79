#include "debugger/engine/marked_values.h"

#include "analysis/base/data_file.h"

#include <QFileInfo>
#include <QtEndian>

namespace tilescope {

MarkTable MarkTable::fromJson(const QJsonObject& json)
{
    const auto assignment = [](const QJsonValue& each) {
        return Assignment{each["dtype"].toString(),
                          readEach(each["shape"], [](const QJsonValue& size) { return size.toInteger(); }),
                          each["count"].toInt(), each["stride"].toInt()};
    };
    const auto variable = [&assignment](const QJsonValue& each) {
        return Variable{each["name"].toString(),
                        each["file"].toString(),
                        {each["first"].toInt(), each["last"].toInt()},
                        each["word"].toInteger(),
                        readEach(each["assignments"], assignment)};
    };
    return {static_cast<quint32>(json["id"].toInteger()), readEach(json["variables"], variable)};
}

std::vector<MarkTable::Assigned> MarkTable::assigned(const QByteArray& header, const Site& frames) const
{
    std::vector<Assigned> found;
    QSet<QString> names;
    for (size_t depth = frames.size(); depth-- > 0;) {
        const Location& frame = frames[depth];
        for (int number = 0; number < std::ssize(variables); ++number) {
            const Variable& variable = variables[number];
            const quint32 latest = wordAt(header, 1 + number);
            if (latest == 0 || latest > variable.assignments.size() || frame.line < variable.lines.low
                || frame.line > variable.lines.high || names.contains(variable.name)
                || QFileInfo(frame.file) != QFileInfo(variable.file))
                continue;
            names.insert(variable.name);
            found.push_back({number, variable.assignments[latest - 1]});
        }
    }
    return found;
}

MarkedTile gather(const MarkTable::Assignment& assignment, const std::vector<int>& threads, const QByteArrayList& words)
{
    const auto count = static_cast<size_t>(
        std::accumulate(assignment.sizes.begin(), assignment.sizes.end(), qint64{1}, std::multiplies()));
    MarkedTile tile{{assignment.sizes}, std::vector<std::optional<quint64>>(count)};
    std::vector<std::vector<Owner>> owners(count);
    for (qsizetype at = 0; at < std::min<qsizetype>(words.size(), std::ssize(threads)); ++at) {
        const qint64 whole = std::min<qint64>(assignment.count, words[at].size() / 4 / assignment.stride);
        for (int slot = 0; slot < whole; ++slot) {
            const qint64 first = qint64{slot} * assignment.stride;
            const quint32 element = wordAt(words[at], first);
            if (element >= count)
                continue;
            const quint64 high = assignment.stride > 2 ? wordAt(words[at], first + 2) : 0;
            tile.bits[element] = tile.bits[element].value_or(high << 32 | wordAt(words[at], first + 1));
            owners[element].push_back({threads[at], slot});
        }
    }
    tile.layout.replicas =
        std::max(static_cast<int>(std::ranges::max(owners, {}, &std::vector<Owner>::size).size()), 1);
    for (std::vector<Owner>& each : owners) {
        each.resize(static_cast<size_t>(tile.layout.replicas), each.empty() ? Owner() : each.front());
        tile.layout.owners.insert(tile.layout.owners.end(), each.begin(), each.end());
    }
    return tile;
}

quint32 wordAt(const QByteArray& words, qint64 index)
{
    return 4 * index + 4 <= words.size() ? qFromLittleEndian<quint32>(words.constData() + 4 * index) : 0;
}

} // namespace tilescope
