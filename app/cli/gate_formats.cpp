#include "app/cli/gate_formats.h"

#include <QDir>
#include <QJsonArray>
#include <QUrl>

namespace tilescope {
namespace {

QString escaped(QString text, bool isProperty)
{
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    return isProperty ? text.replace(':', "%3A").replace(',', "%2C") : text;
}

QJsonObject sarifLocation(const QString& path, const QJsonObject& region)
{
    const QString near = nearbyPath(path);
    const QString uri =
        (near.startsWith('/') ? "file://" : "") + QString::fromLatin1(QUrl::toPercentEncoding(near, "/"));
    return {{"physicalLocation", QJsonObject{{"artifactLocation", QJsonObject{{"uri", uri}}}, {"region", region}}}};
}

/// Brackets would make a link.
QJsonObject sarifMessage(QString text)
{
    return {{"text", text.replace("](", "] (")}};
}

} // namespace

QString githubAnnotation(const Reported& reported)
{
    const Diagnostic& diagnostic = reported.diagnostic;
    const Position position = reported.snapshot->text().positionAt(diagnostic.range.begin);
    return QStringLiteral("::%1 file=%2,line=%3,col=%4,title=%5::%6")
        .arg(diagnostic.severity == Severity::Note ? "notice" : severityName(diagnostic.severity),
             escaped(nearbyPath(reported.snapshot->path), true), QString::number(position.line),
             QString::number(position.column), diagnostic.code, escaped(diagnostic.message, false));
}

QJsonObject sarifLog(const std::vector<Reported>& all, bool isComplete)
{
    QJsonArray results;
    QMap<QString, QJsonObject> rules;
    for (const auto& [snapshot, file, diagnostic] : all) {
        const Position begin = snapshot->text().positionAt(diagnostic.range.begin);
        const Position end = snapshot->text().positionAt(diagnostic.range.end);
        const QJsonObject region{
            {"startLine", begin.line}, {"startColumn", begin.column}, {"endLine", end.line}, {"endColumn", end.column}};
        QJsonArray related;
        for (const RelatedPlace& place : diagnostic.related) {
            QJsonObject location = sarifLocation(place.location.file, {{"startLine", place.location.line}});
            location["id"] = related.size();
            location["message"] = sarifMessage(place.message);
            related.append(location);
        }
        rules[diagnostic.code] = {{"id", diagnostic.code}};
        results.append(QJsonObject{{"ruleId", diagnostic.code},
                                   {"level", severityName(diagnostic.severity)},
                                   {"message", sarifMessage(diagnostic.message)},
                                   {"locations", QJsonArray{sarifLocation(snapshot->path, region)}},
                                   {"relatedLocations", related}});
    }
    QJsonArray ruleList;
    std::ranges::copy(rules, std::back_inserter(ruleList));
    const QJsonObject driver{{"name", "Tilescope"}, {"version", TILESCOPE_VERSION}, {"rules", ruleList}};
    const QJsonObject run{{"tool", QJsonObject{{"driver", driver}}},
                          {"columnKind", "unicodeCodePoints"},
                          {"invocations", QJsonArray{QJsonObject{{"executionSuccessful", isComplete}}}},
                          {"results", results}};
    return {
        {"version", "2.1.0"}, {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"runs", QJsonArray{run}}};
}

} // namespace tilescope
