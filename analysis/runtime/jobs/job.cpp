#include "analysis/runtime/jobs/job.h"

#include "analysis/runtime/jobs/manifest.h"

namespace tilescope {

bool Job::extendTo(Stage stage)
{
    if (stage <= m_asked || m_progress == Progress::Cancelled || (m_result && m_result->failure))
        return false;
    m_compiler.cancel(std::exchange(m_ticket, 0));
    m_progress = Progress::Waiting;
    return true;
}

void Job::start(const Compiler::Terms& terms, Listener listener)
{
    m_progress = Progress::Running;
    m_asked = terms.lastStage;
    m_hasLostListings = false;
    m_editedMeanwhile.clear();
    m_ticket = m_compiler.compile(
        m_variant, terms,
        [this, listener = std::move(listener)](std::shared_ptr<const Compiled> compiled, bool isFinal) {
            // A compile that goes on from an earlier, shorter one starts from the beginning again.
            if (!m_result || compiled->stage >= m_result->stage || compiled->failure)
                m_result = std::move(compiled);
            if (isFinal) {
                m_ticket = 0;
                m_progress = Progress::Done;
            }
            listener(isFinal);
        });
}

void Job::cancel()
{
    m_compiler.cancel(std::exchange(m_ticket, 0));
    if (m_progress != Progress::Done)
        m_progress = Progress::Cancelled;
}

void Job::keepListings(bool keeps)
{
    if (keeps && m_hasLostListings)
        m_progress = Progress::Waiting; // the cache has them
    if (keeps || m_hasLostListings || m_progress != Progress::Done)
        return;
    auto lean = std::make_shared<Compiled>(*m_result);
    lean->listings.clear();
    lean->manifest = packManifest(lean->manifest);
    for (CompiledLaunch& launch : lean->launches) {
        launch.traced.reset();
        launch.accesses = std::vector<GlobalAccess>();
    }
    m_result = std::move(lean);
    m_hasLostListings = true;
}

bool Job::isOutdatedBy(const QString& edited)
{
    if (m_progress == Progress::Running && !edited.isEmpty())
        m_editedMeanwhile.insert(edited);
    return m_result && restsOnChange(m_result->manifest, edited);
}

bool Job::isOutrun() const
{
    return std::ranges::any_of(m_editedMeanwhile,
                               [this](const QString& edited) { return restsOnChange(m_result->manifest, edited); });
}

} // namespace tilescope
