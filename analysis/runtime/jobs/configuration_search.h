#pragma once

#include "analysis/runtime/jobs/compiler.h"
#include "analysis/runtime/jobs/dry_run.h"

namespace tilescope {

/// Finds a kernel's autotune configurations: those of its own decorator, or those that a dry run of its caller meets.
class ConfigurationSearch : public QObject {
public:
    /// With none, `reason` may say what went wrong.
    using Then = std::function<void(const std::vector<probe::Configuration>& found, const QString& reason)>;

    /// It is for the selected kernel. `then` is called from the event loop. With `points`, it gets a configuration for
    /// each, which has only the grid that the caller would give that one, if that is known.
    ConfigurationSearch(Compiler& compiler, const Snapshot& snapshot, const probe::Texts& unsaved,
                        const DryRunRequest& caller, const std::vector<probe::Texts>& points, Then then);
    ~ConfigurationSearch() override { m_compiler.pool().cancel(m_ticket); }

private:
    struct Attempt {
        probe::Request request;
        QByteArray key; ///< Empty if it is not cached.
    };

    void goOn();
    void receive(const probe::Event& event);

    Compiler& m_compiler;
    Interpreter m_interpreter;
    Then m_then;
    std::vector<Attempt> m_attempts;
    qint64 m_ticket = 0;
    CompileCache::Entry m_entry;
    QString m_reason;
};

} // namespace tilescope
