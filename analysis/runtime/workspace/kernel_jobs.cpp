#include "analysis/runtime/workspace/kernel_jobs.h"

namespace tilescope {

std::vector<KernelOrder> ordersFor(const QString& path, const StaticAnalysis& analysis, const Options& options)
{
    const Stage ofOthers = options.isInteractive && analysis.kernels().size() > mostKernelsCompiled
                               ? Stage::None
                               : options.lastStageOfOthers;
    std::vector<KernelOrder> orders;
    for (const KernelPlan& kernel : analysis.kernels()) {
        const bool isSelected = std::ssize(orders) == analysis.selected();
        const Stage own = options.kernels.value(kernel.definition.name).lastStage;
        KernelOrder& order = orders.emplace_back();
        order.stage = options.mayRun ? std::max(isSelected ? options.lastStage : ofOthers, own) : Stage::None;
        order.wantsListings = options.keepsAllListings || isSelected || own != Stage::None;
        if (order.stage != Stage::None && kernel.awaitsRun) {
            order.identity = QByteArray::number(kernel.runDigest);
        } else if (order.stage != Stage::None && kernel.isCompilable()) {
            order.variant = variantOf(path, analysis.file(), kernel);
            order.identity = order.variant->identity() + (options.host ? options.host->key() : options.python).toUtf8()
                             + (options.project ? options.project->digest : QByteArray());
            order.stage = std::min(order.stage, order.variant->finalStage());
        }
    }
    return orders;
}

void KernelJobs::take(Compiler& compiler, KernelOrder order)
{
    if (order.identity != m_identity) {
        outdate();
        m_identity = order.identity;
        if (order.variant)
            m_job = std::make_unique<Job>(compiler, std::move(*order.variant));
        else if (!m_identity.isEmpty())
            m_progressOfRun = Progress::Waiting;
    } else if (m_job) {
        m_job->follow(std::move(*order.variant));
    }
    m_wanted = order.stage;
    m_wantsListings = order.wantsListings;
    if (!m_job)
        return;
    if (m_job->extendTo(m_wanted))
        m_trials.reset();
    m_job->keepListings(m_wantsListings);
}

void KernelJobs::outdate()
{
    // While keys come faster than nvcc finishes, the last full set of listings is the one worth keeping.
    if (m_job && m_job->result() && (!m_previous || m_job->result()->stage >= m_previous->stage))
        m_previous = m_job->result();
    m_identity.clear();
    m_progressOfRun = Progress::Static;
    m_job.reset();
    m_trials.reset();
}

void KernelJobs::cancel()
{
    if (m_job)
        m_job->cancel();
    if (m_trials)
        m_trials->stop();
    if (m_progressOfRun == Progress::Waiting)
        m_progressOfRun = Progress::Cancelled;
}

void KernelJobs::conclude(std::unique_ptr<Trials> trials)
{
    if (!m_job->result()->failure)
        m_previous = nullptr;
    m_trials = std::move(trials);
    m_job->keepListings(m_wantsListings);
}

KernelState KernelJobs::state(const KernelPlan& plan) const
{
    return {&plan,
            m_trials && m_trials->isRunning() ? Progress::Trying : progress(),
            m_wanted,
            {m_job ? m_job->result() : nullptr, plan.slice.marks, false},
            {m_previous, plan.slice.marks, true},
            m_trials ? m_trials->results() : TrialResults()};
}

} // namespace tilescope
