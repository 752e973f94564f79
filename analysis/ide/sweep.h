#pragma once

#include "analysis/arguments/space.h"
#include "analysis/snapshot/snapshot.h"

#include <QJsonObject>

namespace tilescope {

/// What is known of one variant of a sweep.
struct SweepRow {
    enum class Status { Waiting, Refused, Failed, Unlaunchable, Compiled };
    enum class Result { NotRun, Right, Wrong, Unknown };

    probe::Configuration point;
    Status status = Status::Waiting;
    QString reason{}; ///< Why it is not compiled, cannot launch, or is not known to be right.
    bool lacksTools = false;
    Target target{};
    QJsonObject report{}; ///< `arguments`, `launches` and `diagnostics`, as `inspect` has them.

    // The worst of its launches.
    std::optional<qint64> registers{};
    std::optional<qint64> spillBytes{};
    std::optional<qint64> sharedBytes{};
    std::optional<qint64> blocksPerSm{};
    std::optional<double> waves{};
    std::optional<qint64> conflictDegree{};
    QStringList errors{}; ///< Their codes.
    QStringList warnings{};

    QByteArray code{}; ///< A digest of its code and its launches.
    int twin = -1;     ///< The first row with the same, if that is another.

    Result result = Result::NotRun;
    bool failsAsCalled = false; ///< In the script's launch, even if another grid or other arguments might suit it.
    std::optional<double> seconds{};
    QString gpu{}; ///< That it was timed on.

    bool isViable() const
    {
        return status == Status::Compiled && errors.isEmpty() && result != Result::Wrong && !failsAsCalled;
    }
};

struct SweepTable {
    SnapshotPtr base; ///< Its selected kernel is the one that is swept.
    QStringList names{};
    std::vector<SweepRow> rows{};
    bool isRun = false; ///< So it has results.
    bool isTimed = false;
    std::vector<probe::Configuration> configurations{}; ///< The kernel's own, as far as they have been sought.

    const KernelPlan& kernel() const { return *base->selected()->plan; }
};

/// Why those are not the kernel's to vary, if so.
QString whyNoAxes(const Snapshot& base, const std::vector<Axis>& axes);
/// Of a tuner's, the one that the kernel's arguments are nearest to, with the values that those give it.
probe::Configuration configurationInUse(const KernelPlan& kernel, const std::vector<probe::Configuration>& all);
/// The configuration that a tuned script's own launch gets, to compare the variants with. It is one of the file's own,
/// and if a row shows that one can launch, that. Empty for the tuner's first.
probe::Texts referenceOf(const SweepTable& table, const Target& target);
/// What a launch must have been given, for the figures of a sweep over those names to be about it.
probe::Texts callOf(const KernelPlan& kernel, const QStringList& varied);
/// Whether only a dry run of its caller can tell that variant's grid.
bool lacksGrid(const KernelPlan& kernel, const probe::Configuration& point);
/// The options with which the document shows that variant.
Options optionsFor(const Snapshot& base, Options options, const probe::Configuration& point);
/// What its text says. Any thread may ask.
Snapshot analyseVariant(const Snapshot& base, Surroundings surroundings, const probe::Configuration& point);
/// Fills in all but the point and what a run tells. It is left waiting if it is worth a compile and has had none.
SweepRow summariseVariant(const Snapshot& variant);

} // namespace tilescope
