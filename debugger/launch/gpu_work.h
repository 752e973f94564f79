#pragma once

#include <QJsonObject>
#include <QMap>

#include <functional>

namespace tilescope {

/// What is done with a script's launches on a real GPU: docs/gpu.md.
struct GpuWork {
    enum class Task { Run, Benchmark, Profile, Sanitize };

    Task task = Task::Run;
    QString kernel{};     ///< The one to time or profile. If it is empty, the script's first.
    QString kernelFile{}; ///< If not empty, the kernel is defined there.
    int launch = 1;       ///< Which of its launches, not counting an autotuner's trials.
    bool wantsStamps = false;
    QStringList sanitizers{};
    QMap<QString, QString> baseline{}; ///< The texts that a benchmark is compared with, by their paths.

    /// For the launcher. `there` gives a path of this machine as the launcher will see it.
    QJsonObject toJson(const std::function<QString(const QString&)>& there) const;
};

} // namespace tilescope
