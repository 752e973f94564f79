#pragma once

#include "analysis/model/run_log.h"

namespace tilescope {

/// One record of compute-sanitizer's XML.
struct SanitizerReport {
    enum class Kind { OutOfBounds, Misaligned, Uninitialized, Race, Barrier, Trap, Other };
    struct Access {
        QString function;
        Site frames; ///< As the binary's line table has them, the outermost first.
        bool isWrite = false;
    };

    Kind kind = Kind::Other;
    bool isWarning = false;
    QString text; ///< In the tool's words.
    Access access;
    std::vector<Access> others; ///< Of a race.
    simulation::Numbers thread; ///< Empty if it names none.
    simulation::Numbers block;
    QString space; ///< `global`, `shared` or `local`.
    qint64 address = 0;
    qint64 bytes = 0;
};

/// Empty if the XML is not whole.
std::optional<std::vector<SanitizerReport>> readSanitizerReports(const QByteArray& xml);

} // namespace tilescope
