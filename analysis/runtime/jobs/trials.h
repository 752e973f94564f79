#pragma once

#include "analysis/runtime/jobs/job.h"
#include "analysis/runtime/jobs/task.h"

#include <deque>

namespace tilescope {

/// Makes a variant of each remedy of one kernel's findings, and compiles them one after another until each finding
/// has one that works.
class Trials {
public:
    /// `terms` are those of the compile that gave the findings. `progressed` is never called from inside the
    /// constructor, and may destroy this object.
    Trials(Compiler& compiler, Compiler::Terms terms, const SnapshotPtr& snapshot, const KernelState& kernel,
           const Surroundings& surroundings, std::function<void()> progressed);

    bool isRunning() const { return m_planning.isRunning() || !m_waiting.empty(); }
    const TrialResults& results() const { return m_results; }
    void stop();

private:
    struct Trial {
        int finding = 0;
        int remedy = 0;
        QString code;
        Stage lastStage = Stage::None;
        Proposal proposal;
        Variant variant{};
    };

    void goOn();
    void judge(const Compiled& compiled);

    Compiler& m_compiler;
    Compiler::Terms m_terms;
    std::function<void()> m_progressed;
    Task m_planning;
    std::deque<Trial> m_waiting;
    std::optional<Job> m_job; ///< Of the first that waits.
    TrialResults m_results;
};

} // namespace tilescope
