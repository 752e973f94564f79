#include "analysis/target/gpus.h"

#include "analysis/model/data_file.h"

#include <QJsonArray>

namespace tilescope {

QString Architecture::computeCapability() const
{
    return isNvidia() ? name.mid(3).chopped(1) + '.' + name.back() : QString();
}

const std::vector<Architecture>& architectures()
{
    static const auto table = [] {
        std::vector<Architecture> result;
        for (const QJsonValue row : readDataFile("targets").value("architectures").toArray()) {
            result.push_back({row["name"].toString(), row["family"].toString(), row["suffixes"].toString(),
                              row["warp"].toInt(), row["block_threads"].toInt(), row["sm_threads"].toInt(),
                              row["sm_blocks"].toInt(), row["sm_registers"].toInt(), row["block_shared"].toInt(),
                              row["sm_shared"].toInt(), row["reserved"].toInt(), row["granularity"].toInt()});
        }
        return result;
    }();
    return table;
}

const std::vector<Gpu>& gpus()
{
    static const auto table = [] {
        std::vector<Gpu> result;
        for (const QJsonValue row : readDataFile("targets").value("gpus").toArray())
            result.push_back({row[0].toString(), findArchitecture(row[1].toString()), row[2].toInt()});
        return result;
    }();
    return table;
}

const Architecture* findArchitecture(const QString& name)
{
    const auto found = std::ranges::find_if(architectures(), [&name](const Architecture& candidate) {
        return name == candidate.name
               || (!name.isEmpty() && name.chopped(1) == candidate.name && candidate.suffixes.contains(name.back()));
    });
    return found == architectures().end() ? nullptr : &*found;
}

} // namespace tilescope
