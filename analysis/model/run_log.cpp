#include "analysis/model/run_log.h"

#include "analysis/model/counts.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace tilescope::simulation {

Site siteIn(const QJsonValue& frames)
{
    Site site;
    for (const QJsonValue frame : frames.toArray())
        site.push_back({frame[0].toString(), frame[1].toInt()});
    return site;
}

Numbers numbersIn(const QJsonValue& list)
{
    Numbers numbers;
    for (const QJsonValue number : list.toArray())
        numbers.push_back(number.toInteger());
    return numbers;
}

Context contextIn(const QJsonObject& event)
{
    return {event["symbol"].toString(), siteIn(event["kernel"]), siteIn(event["caller"]), event["test"].toString()};
}

namespace {

template<typename Enum>
Enum among(const QJsonValue& name, const char* names)
{
    return static_cast<Enum>(std::max<qsizetype>(QString(names).split(' ').indexOf(name.toString()), 0));
}

Finding findingOf(const QJsonObject& json, Context context)
{
    return {.kind = among<Finding::Kind>(
                json["kind"],
                "out-of-bounds out-of-view misaligned overflow uninitialized not-finite race early-result "
                "waits-at-barrier waits-at-mbarrier waits-for-lanes spins skipped-barrier no-mbarrier trap "
                "unwritten-output"),
            .context = std::move(context),
            .place = siteIn(json["place"]),
            .other = siteIn(json["other"]),
            .hoisted = siteIn(json["hoisted"]),
            .reader = siteIn(json["reader"]),
            .generated = json["generated"].toString(),
            .text = json["text"].toString(),
            .space = among<Finding::Space>(json["space"], "global shared local parameters variable nowhere"),
            .buffer = json["buffer"].toString(),
            .shape = numbersIn(json["shape"]),
            .strides = numbersIn(json["strides"]),
            .index = numbersIn(json["index"]),
            .first = json["first"].toInteger(),
            .farthest = json["farthest"].toInteger(),
            .bounds = numbersIn(json["bounds"]),
            .block = numbersIn(json["block"]),
            .otherBlock = numbersIn(json["other_block"]),
            .thread = json["thread"].toInteger(),
            .otherThread = json["other_thread"].toInteger(),
            .bytes = json["bytes"].toInteger(),
            .count = json["count"].toInteger(),
            .expected = json["expected"].toInteger(),
            .arrived = json["arrived"].toInteger(),
            .isWrite = json["is_write"].toInt() != 0,
            .isOtherWrite = json["is_other_write"].toInt() != 0,
            .isOtherAsync = json["is_other_async"].toInt() != 0};
}

Launch launchIn(const QJsonObject& event)
{
    return {contextIn(event),
            among<Launch::Status>(event["status"], "ran faulted incomplete"),
            event["seconds"].toDouble(),
            event["done"].toInteger(),
            event["total"].toInteger(),
            event["reason"].toString(),
            siteIn(event["place"]),
            countsIn(event["counts"])};
}

Mismatch mismatchIn(const QJsonObject& json)
{
    std::vector<Mismatch::Writer> writers;
    for (const QJsonValue each : json["writers"].toArray())
        writers.push_back({each["launch"].toInteger(), each["symbol"].toString(), numbersIn(each["block"]),
                           siteIn(each["place"]), each["count"].toInteger(), numbersIn(each["first"]),
                           each["element"].toString(), each["buffer"].toInt(), each["offset"].toInteger()});
    const QJsonValue map = json["map"];
    return {.place = siteIn(json["place"]),
            .tensor = json["tensor"].toString(),
            .shape = numbersIn(json["shape"]),
            .count = json["count"].toInteger(),
            .traced = json["traced"].toInteger(),
            .untraced = json["untraced"].toInteger(),
            .first = numbersIn(json["first"]),
            .actual = json["actual"].toString(),
            .expected = json["expected"].toString(),
            .map = {map["columns"].toInteger(1),
                    {map["patch"][0].toInteger(), map["patch"][1].toInteger()},
                    QByteArray::fromBase64(map["cells"].toString().toLatin1())},
            .blocks = json["blocks"].toInteger(),
            .writers = std::move(writers),
            .isView = json["is_view"].toBool(),
            .isChanged = json["is_changed"].toBool(),
            .seed = json["seed"].toString()};
}

/// One line of Python is many of the PTX, and a race is seen from both of its sides.
void addFinding(std::vector<Finding>& findings, Finding found)
{
    const auto known = std::ranges::find_if(findings, [&found](const Finding& each) {
        const bool isThere = (each.place == found.place && each.other == found.other)
                             || (each.place == found.other && each.other == found.place);
        return each.kind == found.kind && each.buffer == found.buffer && isThere
               && (!found.place.empty() || each.context.kernel == found.context.kernel);
    });
    if (known == findings.end())
        return findings.push_back(std::move(found));
    if (known->shape == found.shape && std::abs(found.farthest) > std::abs(known->farthest))
        known->farthest = found.farthest;
}

} // namespace

Finding findingIn(const QJsonObject& json)
{
    return findingOf(json, contextIn(json));
}

void Log::read(const QByteArray& event)
{
    const QJsonObject json = QJsonDocument::fromJson(event).object();
    const QString kind = json["event"].toString();
    if (kind == "progress") {
        running = launchIn(json);
    } else if (kind == "launch") {
        running.reset();
        launches.push_back(launchIn(json));
        for (const QJsonValue found : json["findings"].toArray())
            addFinding(findings, findingOf(found.toObject(), launches.back().context));
    } else if (kind == "finding") {
        addFinding(findings, findingIn(json));
    } else if (kind == "mismatch") {
        mismatches.push_back(mismatchIn(json));
    } else if (kind == "unsupported") {
        unsupported.emplace_back(json["subject"].toString(), siteIn(json["place"]));
    } else if (kind == "notice") {
        (json["subject"] == "timing"   ? hasFakeTimes
         : json["subject"] == "tuning" ? hasTunedLess
         : json["subject"] == "sample" ? hasSample
                                       : hasOlderTarget) = true;
    }
}

} // namespace tilescope::simulation
