#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// What is kept of a file's analysis for a table of the whole project.
struct FileSummary {
    struct Kernel {
        enum class State { Failed, NotCompiled, Working, Waiting, Compiled };

        QString name;
        int line = 0;
        State state = State::Waiting;
        QString reason{}; ///< Why it is not compiled.
        /// The most of any of its launches.
        std::optional<qint64> registers{};
        std::optional<qint64> spillBytes{};
        std::optional<qint64> sharedBytes{};
        int errors = 0;
        int warnings = 0;
    };

    struct Problem {
        Location location;
        Diagnostic diagnostic;
    };

    std::vector<Kernel> kernels;
    std::vector<Problem> problems; ///< Errors and warnings.
    bool isChecked = false;        ///< If not, this is only what the index knows.
};

FileSummary summariseFile(const Snapshot& snapshot);

} // namespace tilescope
