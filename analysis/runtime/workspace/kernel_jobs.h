#pragma once

#include "analysis/runtime/jobs/trials.h"

namespace tilescope {

/// What a revision asks of one of its kernels.
struct KernelOrder {
    Stage stage = Stage::None;
    bool wantsListings = true;
    std::optional<Variant> variant{}; ///< Absent if there is nothing to compile.
    QByteArray identity{};            ///< Of the variant with its interpreter, or of the run that it awaits.
};

/// One for each of the analysis' kernels.
std::vector<KernelOrder> ordersFor(const QString& path, const StaticAnalysis& analysis, const Options& options);

/// The kernels of a C++ file share the job of each identity.
using SharedJobs = QHash<QByteArray, std::shared_ptr<Job>>;

/// While one snapshot is made, the kernels that share a result and its statements also share their view of it.
class CompiledViews {
public:
    CompiledView of(const std::shared_ptr<const Compiled>& compiled, const StatementMarks& present, bool isStale);

private:
    std::map<std::tuple<const Compiled*, const StatementMark*, bool>, CompiledView> m_views;
};

/// The jobs of one kernel, which outlive revisions: that of its present variant, and those of its remedies.
class KernelJobs {
public:
    /// Keeps the job if the variant is the same as before.
    void take(Compiler& compiler, KernelOrder order, SharedJobs& shared);
    void offerJob(SharedJobs& shared) const;
    /// Ends the jobs. The result stays, as a stale one.
    void outdate();
    void cancel();
    /// After the job's last stage.
    void conclude(std::unique_ptr<Trials> trials);

    /// Null if there is nothing to compile, or a run of the script is awaited.
    Job* job() const { return m_job.get(); }
    Stage wanted() const { return m_wanted; }
    Progress progress() const { return m_job ? m_job->progress() : m_progressOfRun; }
    KernelState state(const KernelPlan& plan, CompiledViews& views) const;

private:
    QByteArray m_identity;
    Stage m_wanted = Stage::None;
    bool m_wantsListings = true;
    Progress m_progressOfRun = Progress::Static;
    std::shared_ptr<Job> m_job;
    std::unique_ptr<Trials> m_trials;
    std::shared_ptr<const Compiled> m_previous;
};

} // namespace tilescope
