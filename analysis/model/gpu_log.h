#pragma once

#include "analysis/model/messages.h"
#include "analysis/model/run_log.h"

/// What a script's run on a GPU has said so far. probe/gpu is the other side of these events.
namespace tilescope::gpu {

using simulation::Numbers;
/// The seconds of each repeat, round by round.
using Rounds = std::vector<std::vector<double>>;

/// PTX and SASS with their line tables.
struct Code {
    QByteArray ptx;
    QByteArray sass;
    /// If the tables name a generated source: the user's place for each of its lines.
    std::vector<Site> source;
};

struct Work {
    std::optional<QMap<QString, qint64>> flops; ///< By the pipes of resources/data/peak_rates.json.
    std::optional<qint64> bytes;
    QStringList wholeTensors; ///< TMA moves them, so all their bytes are counted.
};

/// A tensor after a launch, against the same after the baseline's.
struct ComparedTensor {
    QString name;
    bool isOutput = false;
    std::optional<qint64> differing; ///< Empty if they are not the same, and cannot be compared by element.
    double largestDifference = 0;
};

/// The clock stamps of one kernel.
struct Stamps {
    enum class Kind { Other, Math, Load, Store, Wait, Barrier };
    /// Instructions that stand together, of one line and one kind.
    struct Stretch {
        Site place;
        Kind kind = Kind::Other;
        qint64 cycles = 0; ///< Summed over the warps of the blocks that have logged.
    };
    /// The stretch that it entered at each time, and last the time at which that ended.
    struct Warp {
        Numbers stretches;
        Numbers times;
    };

    std::vector<Stretch> stretches;
    qint64 blocks = 0;
    bool isCut = false; ///< A log was full before its warp had ended.
    qint64 block = 0;   ///< The one that `warps` are of, counted along x first.
    std::vector<Warp> warps;
};

struct Tensor {
    QString name;
    qint64 address = 0;
    Numbers shape;
    Numbers strides;
    qint64 elementBytes = 1;
};

/// One call of the user's, which may launch several kernels.
struct Launch {
    struct Kernel {
        QString symbol;
        Numbers grid;
    };

    simulation::Context context;
    std::vector<Kernel> kernels; ///< Empty if they are not known.
    bool isFaulted = false;
    QString fault; ///< What the driver said, at the first launch that has it.
    std::optional<double> seconds;
    /// Why a part could not be had: `time`, `work`, `comparison`, `profile` or `check`.
    QMap<QString, QString> lacks;

    bool isChosen = false;
    Rounds rounds;
    std::optional<Work> work;
    Rounds baselineRounds;
    std::vector<ComparedTensor> compared;
    qint64 code = 0;
    std::vector<Stamps> stamps; ///< For each of `kernels`.
    Rounds unstampedRounds;
    Rounds stampedRounds;

    QString sanitizer;
    std::pair<qint64, qint64> reports; ///< Of that tool's, those from the first up to the second are its.
    std::vector<Tensor> tensors;
    std::vector<Site> source;
};

struct Log {
    struct Sanitized {
        QString tool;
        QByteArray xml;
        QString log; ///< Its end.
    };
    struct Total {
        QString file;
        QString kernel;
        qint64 launches = 0;
    };

    QString name; ///< The GPU's.
    QString arch;
    std::vector<Launch> launches;
    std::vector<Total> totals; ///< Once the script has ended.
    QHash<qint64, Code> codes;
    QByteArray counters; ///< What ncu has printed.
    QString whyNoCounters;
    std::vector<Sanitized> sanitized;
    std::vector<probe::Called> calls;
    QStringList imports;                           ///< The user's modules that those calls came after.
    QList<std::pair<QString, QString>> unfollowed; ///< What, and why.
    QString refusal;

    void read(const QByteArray& event);
};

} // namespace tilescope::gpu
