#pragma once

#include "analysis/runtime/jobs/compiler.h"
#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// The work on one variant. It keeps the result, a failure too, and is cancelled when it goes.
class Job {
public:
    /// Called after each stage, and never from inside `start`. It may destroy the job.
    using Listener = std::function<void(bool isFinal)>;

    Job(Compiler& compiler, Variant variant) : m_compiler(compiler), m_variant(std::move(variant)) {}
    Q_DISABLE_COPY_MOVE(Job)
    ~Job() { m_compiler.cancel(m_ticket); }

    const Variant& variant() const { return m_variant; }
    /// Takes a variant of the same identity, whose statements may stand on other lines, for the next start.
    void follow(Variant variant) { m_variant = std::move(variant); }
    Progress progress() const { return m_progress; }
    /// Null until a stage has ended.
    const std::shared_ptr<const Compiled>& result() const { return m_result; }

    /// Returns whether it must now be started again, to get that far. A failed or cancelled job never must.
    bool extendTo(Stage stage);
    void start(const Compiler::Terms& terms, Listener listener);
    void cancel();

    /// A finished job that is not to keep them frees its listings, and one that wants them back waits for a start.
    void keepListings(bool keeps);
    /// Whether the result rests on the document `edited`, or if that is empty, on files that have changed on disk.
    /// What a compile under way imports is not known yet, so `isOutrun` answers for it once it has ended.
    bool isOutdatedBy(const QString& edited);
    bool isOutrun() const;

private:
    Compiler& m_compiler;
    Variant m_variant;
    Progress m_progress = Progress::Waiting;
    Stage m_asked = Stage::None;
    qint64 m_ticket = 0;
    std::shared_ptr<const Compiled> m_result;
    QSet<QString> m_editedMeanwhile;
    bool m_hasLostListings = false;
};

} // namespace tilescope
