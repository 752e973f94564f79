#include "debugger/launch/gpu_work.h"

#include <QJsonArray>

namespace tilescope {

QJsonObject GpuWork::toJson(const std::function<QString(const QString&)>& there) const
{
    QJsonObject texts;
    for (const auto& [path, text] : baseline.value_or(QMap<QString, QString>()).toStdMap())
        texts[there(path)] = text;
    return {{"task", std::array{"run", "benchmark", "profile", "sanitize", "sweep"}.at(static_cast<size_t>(task))},
            {"kernel", kernel},
            {"file", kernelFile.isEmpty() ? kernelFile : there(kernelFile)},
            {"launch", launch},
            {"stamps", wantsStamps},
            {"sanitizers", QJsonArray::fromStringList(sanitizers)},
            {"compares", baseline.has_value()},
            {"baseline", texts}};
}

} // namespace tilescope
