#include "analysis/runtime/workspace/kernel_jobs.h"

#include <ranges>

namespace tilescope {
namespace {

/// The kernels of a C++ file, which one compile serves.
bool isOfWholeFile(const KernelOrder& order)
{
    return order.variant && order.variant->kernel.isEmpty();
}

/// Each asks for the most that any of its twins does.
void levelTwins(std::vector<KernelOrder>& orders)
{
    QHash<QByteArray, std::pair<Stage, bool>> most;
    for (const KernelOrder& order : orders | std::views::filter(isOfWholeFile)) {
        auto& [stage, wantsListings] = most[order.identity];
        stage = std::max(stage, order.stage);
        wantsListings = wantsListings || order.wantsListings;
    }
    for (KernelOrder& order : orders | std::views::filter(isOfWholeFile))
        std::tie(order.stage, order.wantsListings) = most[order.identity];
}

} // namespace

std::vector<KernelOrder> ordersFor(const QString& path, const StaticAnalysis& analysis, const Options& options)
{
    const Stage ofOthers = options.isInteractive && analysis.kernels().size() > mostKernelsCompiled
                               ? Stage::None
                               : options.lastStageOfOthers;
    std::vector<KernelOrder> orders;
    QHash<QString, QByteArray> ofWholeFile; // by their settings: an identity takes a pass over the text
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
            QByteArray own;
            QByteArray& identity = isOfWholeFile(order) ? ofWholeFile[order.variant->settings()] : own;
            if (identity.isEmpty())
                identity = order.variant->identity();
            order.identity = identity + (options.host ? options.host->key() : options.python).toUtf8()
                             + (options.project ? options.project->digest : QByteArray());
            order.stage = std::min(order.stage, order.variant->finalStage());
        }
    }
    levelTwins(orders);
    return orders;
}

void KernelJobs::take(Compiler& compiler, KernelOrder order, SharedJobs& shared)
{
    if (order.identity != m_identity) {
        outdate();
        m_identity = order.identity;
        if (isOfWholeFile(order) && (m_job = shared.value(m_identity)))
            m_job->follow(std::move(*order.variant));
        else if (order.variant)
            m_job = std::make_shared<Job>(compiler, std::move(*order.variant));
        else if (!m_identity.isEmpty())
            m_progressOfRun = Progress::Waiting;
    } else if (m_job) {
        m_job->follow(std::move(*order.variant));
    }
    m_wanted = order.stage;
    m_wantsListings = order.wantsListings;
    if (!m_job)
        return;
    offerJob(shared);
    if (m_job->extendTo(m_wanted))
        m_trials.reset();
    m_job->keepListings(m_wantsListings);
}

void KernelJobs::offerJob(SharedJobs& shared) const
{
    if (m_job && m_job->variant().kernel.isEmpty())
        shared.insert(m_identity, m_job);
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

CompiledView CompiledViews::of(const std::shared_ptr<const Compiled>& compiled, const StatementMarks& present,
                               bool isStale)
{
    return m_views.try_emplace({compiled.get(), present.constData(), isStale}, compiled, present, isStale)
        .first->second;
}

KernelState KernelJobs::state(const KernelPlan& plan, CompiledViews& views) const
{
    return {&plan,
            m_trials && m_trials->isRunning() ? Progress::Trying : progress(),
            m_wanted,
            views.of(m_job ? m_job->result() : nullptr, plan.slice.marks, false),
            views.of(m_previous, plan.slice.marks, true),
            m_trials ? m_trials->results() : TrialResults()};
}

} // namespace tilescope
