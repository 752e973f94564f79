#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// Plain text throughout: whoever shows it must escape it.
struct Hover {
    Range range;
    QString title; ///< Code.
    QStringList paragraphs{};
};

std::optional<Hover> hoverAt(const Snapshot& snapshot, int offset);

} // namespace tilescope
