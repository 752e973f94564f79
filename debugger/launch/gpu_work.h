#pragma once

#include <QJsonObject>
#include <QMap>

#include <functional>

namespace tilescope {

/// What is done with a script's launches on a real GPU: docs/gpu.md.
struct GpuWork {
    static QStringList allSanitizers() { return {"memcheck", "racecheck", "initcheck", "synccheck"}; }

    enum class Task { Run, Benchmark, Profile, Sanitize, Sweep };

    Task task = Task::Run;
    QString kernel{};     ///< The one to time or profile. If it is empty, each.
    QString kernelFile{}; ///< If not empty, the kernel is defined there.
    int launch = 1;       ///< Which of its launches, not counting an autotuner's trials.
    bool wantsStamps = false;
    QStringList sanitizers{};
    /// For a benchmark that is compared: the earlier texts of the files that have changed, by their paths.
    std::optional<QMap<QString, QString>> baseline{};

    /// For the launcher. `there` gives a path of this machine as the launcher will see it.
    QJsonObject toJson(const std::function<QString(const QString&)>& there) const;
};

} // namespace tilescope
