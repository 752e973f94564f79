#pragma once

#include "analysis/ide/costs.h"
#include "analysis/ide/gpu_findings.h"
#include "analysis/snapshot/snapshot.h"

#include <QJsonObject>

namespace tilescope {

/// What came of running a script: docs/running.md.
struct RunReport {
    struct Launch {
        QString kernel;
        Location location;
        simulation::Launch::Status status = simulation::Launch::Status::Ran;
        std::optional<double> seconds{};
        std::shared_ptr<const simulation::Counts> counts{};
        std::vector<CountedLine> lines{};
        std::shared_ptr<const gpu::Launch> onGpu{};
        int part = 0; ///< Which of that one's kernels it is. The first has the time of all.

        const gpu::Stamps* stamps() const
        {
            return onGpu && part < std::ssize(onGpu->stamps) ? &onGpu->stamps[part] : nullptr;
        }
    };
    using Namer = std::function<QString(const QString& path)>;

    bool isSimulated = true;
    std::optional<int> scriptStatus{}; ///< Empty while it runs, and -1 if it did not get to exit.
    std::vector<Launch> launches{};
    std::vector<RunProblem> problems{};
    std::vector<simulation::Mismatch> mismatches{};
    QStringList notices{};
    bool isIncomplete = false;
    bool hasSample = false; ///< So how the script ended says nothing of its kernels.
    std::vector<CountedFile> countedFiles{};

    QString gpu{};          ///< The real one's name, if that is known.
    qint64 gpuLaunches = 0; ///< Also those that are not listed.
    QStringList sanitizers{};
    QString refusal{}; ///< What was wrong with the usage or the set-up.
    bool isImported = false;

    /// Of `tilescope run`.
    int exitStatus() const;
    QString summary() const;
    /// The problems, a line for each, and then the notices and the summary.
    QString toText(const Namer& nameOf) const;
    /// What was timed or counted of each launch. One that repeats another is only numbered.
    QString profileText(const Namer& nameOf) const;
    QJsonObject toJson(const Namer& nameOf) const;
};

/// Gives the file at a path, as it was run.
using RunFiles = std::function<const Snapshot&(const QString& path)>;

RunReport reportOf(const simulation::Log& log, const RunFiles& files, const QStringList& ignoredCodes);
RunReport reportOf(const GpuFindings& findings, const RunFiles& files, const QStringList& ignoredCodes);

/// For a launch that is under way. The time is empty until a block has finished.
std::optional<double> secondsLeft(const simulation::Launch& launch);
QString describeRunning(const simulation::Launch& launch);
/// Whether the user should be told that it will not finish soon.
bool isTooLarge(const simulation::Launch& launch);

} // namespace tilescope
