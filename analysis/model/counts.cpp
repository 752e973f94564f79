#include "analysis/model/counts.h"

#include "analysis/base/data_file.h"

namespace tilescope {

LineCost& LineCost::operator+=(const LineCost& other)
{
    const auto waste = [](Request request) {
        return std::pair(request.second == 0 ? 0 : double(request.first) / request.second, request.first);
    };
    std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
    std::ranges::transform(stalls, other.stalls, stalls.begin(), std::plus());
    worstGlobal = std::ranges::max(worstGlobal, other.worstGlobal, {}, waste);
    worstShared = std::ranges::max(worstShared, other.worstShared, {}, waste);
    return *this;
}

namespace simulation {

LineCost Counts::total() const
{
    LineCost sum;
    for (const auto& [site, cost] : sites)
        sum += cost;
    return sum;
}

std::shared_ptr<const Counts> countsIn(const QJsonValue& json)
{
    Counts counts{json["gpu"].toString(), numbersIn(json["grid"]), json["counted"].toInteger(),
                  json["after_sample"].toBool()};
    if (counts.grid.size() != 3)
        return nullptr;
    counts.sites = readEach(json["lines"], [](const QJsonValue& line) {
        const auto request = [&line](const char* key) { return std::pair(line[key][0].toInt(), line[key][1].toInt()); };
        LineCost cost{{}, request("worst_global"), request("worst_shared")};
        std::ranges::transform(measureKeys, cost.sums.begin(),
                               [&line](const char* key) { return line[key].toInteger(); });
        return std::pair(siteIn(line["place"]), cost);
    });
    for (const QString& pipe : json["flops"].toObject().keys())
        counts.flops[pipe] = json["flops"][pipe].toInteger();
    counts.distinctBytes = json["distinct_bytes"].toInteger();
    counts.followedBlocks = numbersIn(json["followed"]);
    counts.tensors = readEach(json["tensors"], [](const QJsonValue& tensor) {
        return Counts::Tensor{tensor["name"].toString(), numbersIn(tensor["shape"]), numbersIn(tensor["strides"]),
                              tensor["element_bytes"].toInteger(1)};
    });
    counts.stripes = readEach(json["stripes"], [](const QJsonValue& row) {
        return Counts::Stripes{row[0].toInteger(), row[1].toInteger(), row[2].toInt() != 0, row[3].toInteger(),
                               row[4].toInteger(), row[5].toInteger(), row[6].toInteger()};
    });
    return std::make_shared<const Counts>(std::move(counts));
}

} // namespace simulation
} // namespace tilescope
