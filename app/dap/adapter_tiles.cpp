#include "app/dap/adapter.h"
#include "debugger/session/commands.h"

#include <QJsonArray>

namespace tilescope {

void Adapter::listSources(const Respond& respond)
{
    listTiles(m_session, [=, this](const std::vector<TileSource>& sources, const QString& error) {
        QJsonArray list;
        for (const TileSource& source : sources)
            list.append(leaf(source.title(), source.type(),
                             reference([=, this](const Respond& answer) { listTile(source, answer); })));
        respond({{"variables", list}}, error);
    });
}

void Adapter::listTile(const TileSource& source, const Respond& respond)
{
    readTile(m_session, source, [=, this](LiveTile read, const QString& error) {
        if (!error.isEmpty())
            return respond({}, error);
        const QString key = tileKey(m_session.stop(), source);
        m_tiles.insert(key, read);
        const auto tile = std::make_shared<const LiveTile>(std::move(read));
        const qint64 columns = tile->layout.sizes.back();
        const auto elements = [=, this](qint64 row) {
            const LiveTile earlier = m_earlierTiles.value(key);
            QJsonArray list;
            for (qint64 element = row * columns; element < (row + 1) * columns; ++element) {
                QJsonObject json = leaf(describeElement(tile->indexOf(element)), tile->valueOf(element));
                json["evaluateName"] = tile->placeOf(element).label;
                json["type"] = tile->describe(element).section(": ", 1)
                               + (tile->differsFrom(earlier, element) ? tr(", changed") : QString());
                list.append(json);
            }
            return list;
        };

        QJsonArray list{leaf(tr("summary"), tile->summary())};
        if (!tile->warning.isEmpty())
            list.append(leaf(tr("warning"), tile->warning));
        constexpr qint64 valuesPreviewed = 8;
        for (qint64 row = 0; row < tile->layout.count() / columns; ++row) {
            QStringList preview;
            for (qint64 column = 0; column < std::min(columns, valuesPreviewed); ++column)
                preview.append(formatNumber(tile->values[row * columns + column], tile->dtype));
            Element leading = tile->indexOf(row * columns);
            leading.pop_back();
            const int number = reference([=](const Respond& answer) { answer({{"variables", elements(row)}}, {}); });
            m_rowStarts[number] = tile->name + '[' + (tile->stage ? QString::number(*tile->stage) + ", " : QString());
            list.append(leaf(leading.empty() ? "[:]" : describeElement(leading),
                             preview.join(", ") + (columns > valuesPreviewed ? ", ..." : ""), number));
        }
        respond({{"variables", list}}, {});
    });
}

void Adapter::dataBreakpointInfo(const QJsonObject& arguments, const Respond& respond)
{
    const QString start = m_rowStarts.value(arguments["variablesReference"].toInt());
    const QString name = start.isEmpty() ? arguments["name"].toString() : start + arguments["name"].toString().mid(1);
    if (!m_session.replay())
        return respond({{"dataId", QJsonValue()}, {"description", tr("That needs a stop on the simulator")}}, {});
    findElement(m_session, name, [=](const NamedElement&, const QString& error) {
        respond({{"dataId", error.isEmpty() ? name : QJsonValue()},
                 {"description", error.isEmpty() ? name : error},
                 {"accessTypes", QJsonArray{"write"}}},
                {});
    });
}

void Adapter::setDataBreakpoints(const QJsonObject& arguments, const Respond& respond)
{
    const QJsonArray wanted = arguments["breakpoints"].toArray();
    const Answer<QString> finish = [=, this](const QString& text, const QString& error) {
        QJsonArray described;
        for (qsizetype at = 1; at <= wanted.size(); ++at) {
            const QString problem = at < wanted.size() ? tr("Only the latest element is watched") : error;
            described.append(QJsonObject{
                {"id", ++m_lastId}, {"verified", problem.isEmpty()}, {"message", problem.isEmpty() ? text : problem}});
        }
        respond({{"breakpoints", described}}, {});
    };
    if (wanted.isEmpty())
        return watchElement(m_session, std::nullopt, false, finish);
    const QString condition = wanted.last()["condition"].toString().trimmed().toLower();
    findElement(m_session, wanted.last()["dataId"].toString(),
                [=, this](const NamedElement& found, const QString& error) {
                    const QString problem =
                        condition.isEmpty() || condition == "nan" ? error : tr("The only condition is \"nan\"");
                    if (problem.isEmpty())
                        watchElement(m_session, found.tile.placeOf(found.element), condition == "nan", finish);
                    else
                        watchElement(m_session, std::nullopt, false,
                                     [=](const QString&, const QString&) { finish({}, problem); });
                });
}

} // namespace tilescope
