#pragma once

#include "analysis/model/run_log.h"
#include "analysis/syntax/slice.h"

namespace tilescope {

/// What is counted for a line: docs/profiling.md. Its time is in samples or cycles, so only its share means anything.
enum class Measure { Instructions, Divergent, Flops, GlobalBytes, Sectors, ExcessSectors, BankConflicts, Time };

/// What a warp spends its time on.
enum class Stall {
    Other,
    Issuing,
    BusyPipe,
    Result,
    GlobalLoad,
    SharedLoad,
    GlobalQueue,
    SharedQueue,
    Barrier,
    Product,
    Copy,
    Stores,
    Fetch,
};

/// By `Measure`, as the probe and the report spell them.
inline constexpr std::array measureKeys{"instructions", "divergent",      "flops",          "global_bytes",
                                        "sectors",      "excess_sectors", "bank_conflicts", "time_share"};

struct LineCost {
    /// What a warp's request needed, and the ideal. Both are 0 if there was none.
    using Request = std::pair<int, int>;

    std::array<qint64, measureKeys.size()> sums{};
    Request worstGlobal{}; ///< In sectors.
    Request worstShared{}; ///< In wavefronts.
    std::array<qint64, static_cast<size_t>(Stall::Fetch) + 1> stalls{};

    qint64& operator[](Measure measure) { return sums.at(static_cast<size_t>(measure)); }
    qint64& operator[](Stall stall) { return stalls.at(static_cast<size_t>(stall)); }
    qint64 operator[](Stall stall) const { return stalls.at(static_cast<size_t>(stall)); }
    qint64 operator[](Measure measure) const { return sums.at(static_cast<size_t>(measure)); }
    LineCost& operator+=(const LineCost& other);
    bool operator==(const LineCost&) const = default;
};

/// What Nsight Compute has counted in one launch, instruction by instruction.
struct CounterTable {
    struct Row {
        QByteArray text;
        LineCost cost;
    };

    QString kernel;
    std::vector<Row> rows;
};

namespace simulation {

/// Of a launch that got to its end. For the simulator's, probe/simulation/counting.py is the other side.
struct Counts {
    struct Tensor {
        QString name;
        Numbers shape;
        Numbers strides;
        qint64 elementBytes = 1;
    };
    /// As debugger/simulator/machine/counts.h has them.
    struct Stripes {
        qint64 block = 0;
        qint64 tensor = 0;
        bool isWrite = false;
        qint64 start = 0;
        qint64 bytes = 0;
        qint64 pitch = 0;
        qint64 count = 0;
    };

    QString gpu;
    Numbers grid;               ///< Empty if it is not known.
    qint64 countedBlocks = 0;   ///< If they are not all, the counts are scaled from them.
    bool isAfterSample = false; ///< So its inputs may be unfinished.
    std::vector<std::pair<Site, LineCost>> sites{};
    QMap<QString, qint64> flops{}; ///< By the pipes of resources/data/peak_rates.json.
    qint64 distinctBytes = 0;

    Numbers followedBlocks{}; ///< Those whose footprints were kept, counted along x first.
    std::vector<Tensor> tensors{};
    std::vector<Stripes> stripes{};

    /// Those that are known, in the order of their columns.
    std::vector<Measure> measures{Measure::Instructions, Measure::Divergent, Measure::Flops,
                                  Measure::GlobalBytes,  Measure::Sectors,   Measure::ExcessSectors,
                                  Measure::BankConflicts};
    QString arch{}; ///< Of a real GPU.
    std::shared_ptr<const CounterTable> table{};

    bool has(Measure measure) const { return std::ranges::count(measures, measure) > 0; }
    bool isSimulated() const { return !has(Measure::Time); }
    qint64 blocks() const { return grid.at(0) * grid.at(1) * grid.at(2); }
    bool isSample() const { return isSimulated() && countedBlocks < blocks(); }
    LineCost total() const;
};

/// Null if the event has none.
std::shared_ptr<const Counts> countsIn(const QJsonValue& json);

} // namespace simulation

/// What a run has counted on the lines of one file.
struct CountedFile {
    struct Launch {
        QString kernel;
        QString symbol; ///< A kernel may launch several.
        Location location;
        std::shared_ptr<const simulation::Counts> counts;
    };

    QString path;    ///< As the run spells it.
    size_t text = 0; ///< Its hash, as it was then.
    StatementMarks marks{};
    std::vector<Launch> launches{}; ///< For each kernel its latest few that differ, in their order.
    bool isOutdated = false;        ///< A file that its kernels rest on has changed.
    /// The one that the heat bar shows, if any.
    std::optional<Measure> shown = Measure::Instructions;
};

} // namespace tilescope
