#include "analysis/model/gpu_log.h"

#include "analysis/base/data_file.h"

#include <QJsonDocument>

namespace tilescope::gpu {
namespace {

using simulation::numbersIn;
using simulation::siteIn;

Rounds roundsIn(const QJsonValue& json)
{
    return readEach(json, [](const QJsonValue& round) {
        return readEach(round, [](const QJsonValue& seconds) { return seconds.toDouble(); });
    });
}

std::optional<qint64> countIn(const QJsonValue& json)
{
    return json.isDouble() ? std::optional(json.toInteger()) : std::nullopt;
}

Work workIn(const QJsonValue& json)
{
    Work work{{}, countIn(json["bytes"]), toStringList(json["whole"])};
    if (json["flops"].isObject())
        work.flops.emplace();
    for (const QString& pipe : json["flops"].toObject().keys())
        work.flops->insert(pipe, json["flops"][pipe].toInteger());
    return work;
}

Stamps stampsIn(const QJsonValue& json)
{
    const auto readStretch = [](const QJsonValue& each) {
        const qsizetype kind = QStringList{"math", "load", "store", "wait", "barrier"}.indexOf(each["kind"].toString());
        return Stamps::Stretch{siteIn(each["place"]), static_cast<Stamps::Kind>(kind + 1), each["cycles"].toInteger()};
    };
    Stamps stamps{readEach(json["stretches"], readStretch), json["blocks"].toInteger(), json["is_cut"].toBool(),
                  json["block"].toInteger(), readEach(json["warps"], [](const QJsonValue& warp) {
                      return Stamps::Warp{numbersIn(warp["stretches"]), numbersIn(warp["times"])};
                  })};
    const auto isKnown = [&stamps](qint64 index) { return index >= 0 && index < std::ssize(stamps.stretches); };
    for (Stamps::Warp& warp : stamps.warps) {
        if (warp.times.size() != warp.stretches.size() + 1 || !std::ranges::all_of(warp.stretches, isKnown))
            warp = {{}, {0}};
    }
    return stamps;
}

Launch launchIn(const QJsonValue& json)
{
    QMap<QString, QString> lacks;
    for (const QString& part : json["lacks"].toObject().keys())
        lacks[part] = json["lacks"][part].toString();
    const auto readKernel = [](const QJsonValue& each) {
        return Launch::Kernel{each["symbol"].toString(), numbersIn(each["grid"])};
    };
    const auto readCompared = [](const QJsonValue& each) {
        return ComparedTensor{each["name"].toString(), each["is_output"].toBool(), countIn(each["count"]),
                              each["largest"].toDouble()};
    };
    const auto readTensor = [](const QJsonValue& each) {
        return Tensor{each["name"].toString(), each["address"].toInteger(), numbersIn(each["shape"]),
                      numbersIn(each["strides"]), std::max<qint64>(each["element_bytes"].toInteger(), 1)};
    };
    return {.context = simulation::contextIn(json.toObject()),
            .kernels = readEach(json["kernels"], readKernel),
            .isFaulted = json["status"] == "faulted",
            .fault = json["reason"].toString(),
            .seconds = json["seconds"].isDouble() ? std::optional(json["seconds"].toDouble()) : std::nullopt,
            .lacks = lacks,
            .isChosen = json["is_chosen"].toBool(),
            .rounds = roundsIn(json["rounds"]),
            .work = json["work"].isObject() ? std::optional(workIn(json["work"])) : std::nullopt,
            .baselineRounds = roundsIn(json["baseline"]),
            .compared = readEach(json["outputs"], readCompared),
            .code = json["code"].toInteger(),
            .stamps = readEach(json["stamps"]["kernels"], stampsIn),
            .unstampedRounds = roundsIn(json["stamps"]["without"]),
            .stampedRounds = roundsIn(json["stamps"]["with"]),
            .sanitizer = json["tool"].toString(),
            .reports = {json["reports"][0].toInteger(), json["reports"][1].toInteger()},
            .tensors = readEach(json["tensors"], readTensor),
            .source = readEach(json["source"], siteIn)};
}

} // namespace

void Log::read(const QByteArray& event)
{
    const QJsonValue json = QJsonDocument::fromJson(event).object();
    const QString kind = json["event"].toString();
    const auto text = [&json](const char* key) { return json[key].toString(); };
    if (kind == "gpu") {
        name = text("name");
        arch = text("arch");
    } else if (kind == "gpu-launch") {
        launches.push_back(launchIn(json));
    } else if (kind == "code") {
        codes[json["number"].toInteger()] = {text("ptx").toUtf8(), text("sass").toUtf8(),
                                             readEach(json["source"], siteIn)};
    } else if (kind == "counters") {
        counters = text("csv").toUtf8();
    } else if (kind == "no-counters") {
        whyNoCounters = text("reason");
    } else if (kind == "sanitized") {
        sanitized.push_back({text("tool"), text("xml").toUtf8(), text("log")});
    } else if (kind == "call") {
        calls.push_back(probe::decodeCall(json));
        imports += toStringList(json["imports"]);
        imports.removeDuplicates();
    } else if (kind == "unfollowed") {
        unfollowed.emplaceBack(text("subject"), text("reason"));
    } else if (kind == "refusal") {
        refusal = text("reason");
    } else if (kind == "end") {
        totals = readEach(json["launches"], [](const QJsonValue& each) {
            return Total{each["file"].toString(), each["name"].toString(), each["count"].toInteger()};
        });
    }
}

} // namespace tilescope::gpu
