#include "analysis/target/gpus.h"

#include "analysis/base/data_file.h"

#include <QJsonArray>
#include <QRegularExpression>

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
                              row["sm_shared"].toInt(), row["reserved"].toInt(), row["granularity"].toInt(),
                              row["sm_barriers"].toInt(), row["cluster"].toInt(), row["tensor_columns"].toInt()});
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
            result.push_back({row["name"].toString(), findArchitecture(row["arch"].toString()), row["sms"].toInt(),
                              qRound64(row["l2_mib"].toDouble() * (1 << 20)), row["memory_gib"].toInteger() << 30});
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

const Gpu* findGpu(const QString& name)
{
    // What names add that does not change the chip. `PCIe` does for some models, which the table then lists apart.
    static const QRegularExpression decoration(
        R"(\b(nvidia|amd|geforce|tesla|instinct|radeon|jetson|graphics|gpu|generation|blackwell|server|workstation|)"
        R"(edition|max-q|oam|nvl|3e|ac|sxm\d*|hbm\d*e?|\d+gb)\b|[\s/_-])");
    const QString core = name.toLower().remove(decoration);
    for (const QString& wanted : {core, QString(core).remove("pcie")}) {
        const auto found =
            std::ranges::find(gpus(), wanted, [](const Gpu& gpu) { return gpu.name.toLower().remove(' '); });
        if (found != gpus().end())
            return &*found;
    }
    return nullptr;
}

const Gpu* typicalGpu(const Architecture* architecture)
{
    const auto found = std::ranges::find(gpus(), architecture, &Gpu::architecture);
    return found == gpus().end() ? nullptr : &*found;
}

} // namespace tilescope
