#include "analysis/profile/sanitizer.h"

#include <QXmlStreamReader>

namespace tilescope {
namespace {

struct XmlNode {
    QString name;
    QString text{};
    std::vector<XmlNode> children{};

    const XmlNode& operator[](const char* child) const
    {
        static const XmlNode none;
        const auto found = std::ranges::find(children, child, &XmlNode::name);
        return found == children.end() ? none : *found;
    }
};

XmlNode readNode(QXmlStreamReader& reader, int depth)
{
    constexpr int deepest = 16;
    XmlNode element{reader.name().toString()};
    if (depth > deepest)
        reader.raiseError();
    while (!reader.atEnd() && reader.readNext() != QXmlStreamReader::EndElement) {
        if (reader.isStartElement())
            element.children.push_back(readNode(reader, depth + 1));
        else if (reader.isCharacters())
            element.text += reader.text();
    }
    return element;
}

SanitizerReport::Access accessIn(const XmlNode& element, const XmlNode& direction)
{
    SanitizerReport::Access access{element["where"]["func"].text, {}, direction.text.toLower() == "write"};
    std::vector<XmlNode> frames = element["deviceStack"].children;
    frames.insert(frames.begin(), element["where"]);
    for (const XmlNode& frame : frames) {
        access.function = frame["func"].text;
        if (frame["line"].text.toInt() > 0)
            access.frames.insert(access.frames.begin(), {frame["path"].text, frame["line"].text.toInt()});
    }
    return access;
}

simulation::Numbers indexIn(const XmlNode& element)
{
    simulation::Numbers index;
    for (const XmlNode& axis : element.children)
        index.push_back(axis.text.toLongLong());
    while (index.size() > 1 && index.back() == 0)
        index.pop_back();
    return index;
}

SanitizerReport reportIn(const XmlNode& record)
{
    using enum SanitizerReport::Kind;
    const XmlNode& what = record["what"];
    const QString source = record["kind"].text;
    QStringList words{what["text"].text, what["type"].text, what["exception"].text};
    words.removeAll(QString());
    const QString text = words.join(": ");
    const auto says = [&text](const char* part) { return text.contains(part, Qt::CaseInsensitive); };
    const bool isRace = !what["source"].children.empty();
    SanitizerReport report{
        .kind = isRace                                                                     ? Race
                : source == "Initcheck"                                                    ? Uninitialized
                : source == "Synccheck" || says("deadlock")                                ? Barrier
                : says("misaligned")                                                       ? Misaligned
                : says("out of bounds") || says("out-of-range") || says("illegal address") ? OutOfBounds
                : says("trap") || says("assert")                                           ? Trap
                                                                                           : Other,
        .isWarning = record["level"].text.startsWith("Warn"),
        .text = text,
        .access = isRace ? accessIn(what["source"], what["source"]["direction"]) : accessIn(record, what["direction"]),
        .others = {},
        .thread = indexIn(record["who"]["threadIdx"]),
        .block = indexIn(record["who"]["blockIdx"]),
        .space = source == "Initcheck" && says("__global__") ? "global" : QString(what["space"].text).remove('_'),
        .address = what["address"].text.toLongLong(nullptr, 0),
        .bytes = what["size"].text.toLongLong()};
    for (const XmlNode& other : what.children) {
        if (other.name == "destination")
            report.others.push_back(accessIn(other, other["direction"]));
    }
    return report;
}

} // namespace

std::optional<std::vector<SanitizerReport>> readSanitizerReports(const QByteArray& xml)
{
    QXmlStreamReader reader(xml);
    std::vector<SanitizerReport> reports;
    if (!reader.readNextStartElement())
        return std::nullopt;
    while (reader.readNextStartElement()) {
        if (const XmlNode element = readNode(reader, 0); element.name == "record")
            reports.push_back(reportIn(element));
    }
    return reader.hasError() ? std::nullopt : std::optional(reports);
}

} // namespace tilescope
