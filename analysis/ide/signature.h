#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

struct Signature {
    /// One parameter. Its ends are indices in the label.
    struct Part {
        QString name; ///< With its stars.
        qsizetype begin = 0;
        qsizetype end = 0;
    };

    QString label;
    QString summary{};
    std::vector<Part> parameters{};
    int active = -1; ///< The parameter that the cursor's argument goes to, if any.
};

/// Of the innermost call around `offset`, if that is of the API or of one of the kernels or macros in the file.
std::optional<Signature> signatureAt(const Snapshot& snapshot, int offset);

} // namespace tilescope
