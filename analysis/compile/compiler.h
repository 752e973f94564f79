#pragma once

#include "analysis/compile/probe_pool.h"
#include "analysis/compile/request.h"

namespace tilescope {

/// Turns requests into compiled facts, stage by stage. Workspaces may share one, and with it the import.
class Compiler : public QObject {
    Q_OBJECT

public:
    struct Job {
        CompileRequest request;
        QString python;
        Stage lastStage = Stage::Sass;
        bool isUrgent = false;
        bool usesCache = true;
    };
    /// Called after each stage with all the facts so far, and never from inside `compile`.
    using Listener = std::function<void(std::shared_ptr<const Compiled> compiled, bool isFinal)>;

    /// Its limits come from the settings.
    explicit Compiler(QObject* parent = nullptr);

    /// Returns a ticket for `cancel`, which is never 0.
    qint64 compile(const Job& job, Listener listener);
    /// Does nothing for 0 or a finished compile.
    void cancel(qint64 ticket);

    /// Overrides the settings' time limit; 0 goes back to it.
    void limitTime(int seconds);
    ProbePool& pool() { return m_pool; }

private:
    ProbePool m_pool;
};

} // namespace tilescope
