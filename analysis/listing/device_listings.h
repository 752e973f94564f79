#pragma once

#include "analysis/model/compiled.h"

namespace tilescope {

/// A binary has one line table, and ours names lines of the generated source. These follow it, through
/// any inlined headers, to `source`, whose own sites lead on to Python. The tables leave the text.
Listing readPtx(const QByteArray& ptx, const Listing& source);
/// The site of a line of `ptx` as nvcc wrote it, which is how ptxas counts.
int siteOfPtxLine(const QByteArray& ptx, int line, const Listing& source);
/// `sass` is what `nvdisasm -gi` prints.
Listing readSass(const QByteArray& sass, const Listing& source, const Listing& ptx);

/// What `ptxas -v` prints, by kernel symbol.
QHash<QString, Resources> readResources(const QString& log);

} // namespace tilescope
