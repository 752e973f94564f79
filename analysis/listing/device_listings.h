#pragma once

#include "analysis/model/compiled.h"

#include <functional>

namespace tilescope {

/// Where an instruction comes from: a line of the generated source, or 0, and the user's site.
struct Provenance {
    int sourceLine = 0;
    int site = 0;
};

/// Reads a line table's chain of inlining, which has the outermost frame first.
using LineTable = std::function<Provenance(const Site& chain)>;

/// For a table that names lines of the generated `source`, whose own sites lead on to Python.
LineTable throughSource(std::shared_ptr<const Listing> source);
/// For one that names the user's files. It adds to `sites`.
LineTable intoFiles(const QString& document, std::vector<Site>& sites);

/// Whether a line table's file belongs to the system or to an installed package.
bool isInstalled(const QString& file);

/// The tables leave the text.
Listing readPtx(const QByteArray& ptx, const LineTable& table);
/// The site of a line of `ptx` as nvcc wrote it, which is how ptxas counts.
int siteOfPtxLine(const QByteArray& ptx, int line, const LineTable& table);
/// `sass` is what `nvdisasm -gi` prints.
Listing readSass(const QByteArray& sass, const LineTable& table, const Listing& ptx);

/// What `ptxas -v` prints, by kernel symbol.
QHash<QString, Resources> readResources(const QString& log);

} // namespace tilescope
