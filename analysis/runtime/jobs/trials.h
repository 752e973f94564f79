#pragma once

#include "analysis/runtime/jobs/compiler.h"
#include "analysis/snapshot/snapshot.h"

#include <deque>

namespace tilescope {

CompileRequest requestFor(const QString& path, const SourceFile& file, const KernelPlan& kernel);

/// Compiles the remedies of one kernel's findings, one after another, until each finding has one that works.
class Trials {
public:
    /// `job` is the compile that gave the findings. `progressed` is never called from inside the constructor.
    Trials(Compiler& compiler, const Compiler::Job& job, const Snapshot& snapshot, const KernelState& kernel,
           const Surroundings& surroundings, std::function<void()> progressed);
    Q_DISABLE_COPY_MOVE(Trials)
    ~Trials() { stop(); }

    bool isRunning() const { return !m_waiting.empty(); }
    const TrialResults& results() const { return m_results; }
    void stop();

private:
    struct Trial {
        int finding = 0;
        int remedy = 0;
        QString code;
        Compiler::Job job;
    };

    void startNext();
    void judge(const Compiled& compiled);

    Compiler& m_compiler;
    std::function<void()> m_progressed;
    std::deque<Trial> m_waiting; ///< The first is running.
    TrialResults m_results;
    qint64 m_ticket = 0;
};

} // namespace tilescope
