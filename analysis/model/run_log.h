#pragma once

#include "analysis/model/diagnostic.h"
#include "analysis/model/mismatch.h"

/// What a script's run on the simulator has said so far. probe/simulation is the other side of these events.
namespace tilescope::simulation {

/// Which launch it is.
struct Context {
    QString symbol;
    Site kernel;
    Site caller;
    QString test; ///< pytest's name for it, if it is in one.
};

struct Finding {
    /// As debugger/simulator/machine/launch.h has them, and then one that only the script's world can see.
    enum class Kind {
        OutOfBounds,
        OutOfView,
        Misaligned,
        Overflow,
        Uninitialized,
        NotFinite,
        Race,
        EarlyResult,
        WaitsAtBarrier,
        WaitsAtMbarrier,
        WaitsForLanes,
        Spins,
        SkippedBarrier,
        NoMbarrier,
        Trap,
        UnwrittenOutput,
    };
    enum class Space { Global, Shared, Local, Parameters, Variable, Nowhere };

    Kind kind = Kind::Trap;
    Context context;
    Site place;
    Site other;
    Site hoisted;      ///< Where the compiler has warned that it moved a barrier.
    Site reader;       ///< Of an unwritten output.
    QString generated; ///< With no place: the line of the generated source.
    QString text;      ///< Of an assertion.

    Space space = Space::Nowhere;
    QString buffer; ///< If it has no name, the places are in bytes, and else in elements.
    Numbers shape;
    Numbers strides;
    Numbers index; ///< Empty if the element is none of the buffer's.
    qint64 first = 0;
    qint64 farthest = 0;
    Numbers bounds; ///< Of what is unwritten: the start and the end along each dimension.

    Numbers block;
    Numbers otherBlock;
    qint64 thread = 0;
    qint64 otherThread = 0; ///< The first of its warp.
    qint64 bytes = 0;
    qint64 count = 0;
    qint64 expected = 0;
    qint64 arrived = 0;
    bool isWrite = false;
    bool isOtherWrite = false;
    bool isOtherAsync = false;
};

struct Counts;

struct Launch {
    enum class Status { Ran, Faulted, Incomplete };

    Context context;
    Status status = Status::Ran;
    double seconds = 0;
    qint64 blocksRun = 0; ///< So far, while it runs.
    qint64 blocks = 0;
    QString reason; ///< What is not modelled.
    Site place;
    std::shared_ptr<const Counts> counts{}; ///< Null unless it was counted to its end.
};

struct Log {
    std::vector<Launch> launches;
    std::vector<Finding> findings; ///< Each once, however many launches repeat it.
    std::vector<Mismatch> mismatches;
    std::vector<std::pair<QString, Site>> unsupported;
    std::optional<Launch> running;
    bool hasFakeTimes = false;
    bool hasTunedLess = false;
    bool hasOlderTarget = false;
    bool hasSample = false;

    void read(const QByteArray& event);
};

/// Pairs of a file and a line.
Site siteIn(const QJsonValue& frames);
Numbers numbersIn(const QJsonValue& list);
/// From among the keys of an event.
Context contextIn(const QJsonObject& event);
/// With its launch among its own keys, if it has one.
Finding findingIn(const QJsonObject& json);

} // namespace tilescope::simulation

namespace tilescope {

/// A diagnostic from a run, about a file as it was then.
struct RunProblem {
    Location location;
    Severity severity = Severity::Error;
    QString code;
    QString kind; ///< As the report spells it; empty if none fits.
    QString message;
    std::vector<RelatedPlace> related{};
    int column = 1;
    quint64 statement = 0; ///< Its hash.
    size_t text = 0;       ///< The file's.
};

} // namespace tilescope
