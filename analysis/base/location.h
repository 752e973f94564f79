#pragma once

#include "analysis/base/source_text.h"

namespace tilescope {

/// A line of any file.
struct Location {
    QString file;
    int line = 0;

    bool operator==(const Location&) const = default;
};

} // namespace tilescope
