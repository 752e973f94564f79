#pragma once

#include "analysis/ide/sweep.h"
#include "analysis/runtime/jobs/configuration_search.h"
#include "analysis/runtime/jobs/job.h"

#include <deque>
#include <list>

namespace tilescope {

/// This machine, or a host.
using SweepMachine = std::optional<HostSpec>;

struct SweepRequest {
    SnapshotPtr base; ///< It has settled, and its selected kernel is swept.
    Surroundings surroundings;
    probe::Texts unsaved;
    std::vector<Axis> axes;
    bool usesConfigurations = false; ///< As it also does if there are no axes.
    std::vector<SweepMachine> machines{};
    DryRunRequest caller{}; ///< What calls the kernel.
};

/// The test or script whose call the selected kernel has, or else its own file.
DryRunRequest callerOf(const Snapshot& base);

/// Compiles the variants of one kernel, behind all other work, on each machine as many at once as that has workers.
class Sweep : public QObject {
    Q_OBJECT

public:
    /// It starts from the event loop, and ends with this object.
    Sweep(Compiler& compiler, SweepRequest request);

    const SweepRequest& request() const { return m_request; }
    SweepTable& table() { return m_table; }
    const SweepTable& table() const { return m_table; }
    const CompileCache& cache() const { return m_compiler.cache(); }
    /// Those of the user's that the compiles have read.
    const QSet<QString>& ownFiles() const { return m_ownFiles; }
    bool isRunning() const { return m_isRunning; }
    /// Why it could not begin, or go on.
    const QString& error() const { return m_error; }
    void stop();

signals:
    /// The table has its rows.
    void planned();
    void changed(int row);
    void noticed(const QString& text);
    void finished();

private:
    struct Work {
        int row = 0;
        size_t machine = 0; ///< Whose place it takes.
        Task task{};
        std::shared_ptr<Snapshot> snapshot{};
        std::optional<Job> job{};
    };
    using Place = std::list<Work>::iterator;

    void begin();
    void adopt(const std::vector<probe::Configuration>& configurations);
    void seekGrids();
    void fill();
    void plan(Place work);
    void compile(Place work, size_t machine, Stage stage);
    void summarise(Place work, Stage stage);
    void conclude(Place work, SweepRow row);
    void finish(const QString& error);
    Interpreter interpreterOn(size_t machine) const;

    Compiler& m_compiler;
    SweepRequest m_request;
    SweepTable m_table;
    bool m_isRunning = true;
    QString m_error;
    std::optional<ConfigurationSearch> m_search;
    std::optional<ConfigurationSearch> m_gridSearch;
    std::deque<int> m_waiting;
    std::list<Work> m_working;
    QSet<QString> m_ownFiles;
    QSet<size_t> m_lost; ///< Machines.
};

} // namespace tilescope
