#pragma once

#include "analysis/listing/instruction_mix.h"
#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// One figure in the baseline and now; either may be unknown.
struct FigureChange {
    QString name;
    std::optional<qint64> before;
    std::optional<qint64> after;
    int better = 0; ///< The sign of a change for the better; 0 if the figure alone does not say.
};

/// A Python statement whose instructions differ. A line of 0 means that it is not in that version.
struct LineChange {
    int lineBefore = 0;
    int lineAfter = 0;
    QString code;
    int before = 0;
    int after = 0;
    InstructionMix difference; ///< By opcode, the largest change first.
};

struct Comparison {
    QStringList causes; ///< `target: sm_80 -> sm_90a`, each changed argument, and whether the code differs.
    std::vector<FigureChange> figures;
    std::vector<LineChange> lines;
};

/// Compares the selected kernels of two snapshots, by their current facts only.
Comparison compare(const Snapshot& baseline, const Snapshot& present);

/// A unified diff; empty if they are the same. In PTX and SASS, addresses and the numbers of registers and
/// labels do not count, since one added instruction renumbers all that follow.
QByteArray diffListings(const Listing& before, const Listing& after);

/// `+16 HMMA, -8 LDSM`
QString describeDifference(const InstructionMix& difference);

} // namespace tilescope
