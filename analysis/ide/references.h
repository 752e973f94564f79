#pragma once

#include "analysis/ide/definition.h"

#include <QRegularExpression>

#include <stop_token>

namespace tilescope {

/// A place that a search has found.
struct Match {
    QString path;
    int line = 0;
    int column = 0;        ///< In bytes, from 1.
    QString text;          ///< Its line, without the indentation.
    bool isUnsure = false; ///< It has the name, on an object whose class the text does not tell.
};

/// A search ends once it has this many.
inline constexpr size_t mostMatches = 5000;

/// A file's present text; empty if there is none.
using TextReader = std::function<QByteArray(const QString& path)>;

std::vector<Match> searchText(const QRegularExpression& pattern, const QStringList& files, const TextReader& read,
                              const std::stop_token& stop = {});

/// Where the name at `offset` is bound and used, in the document and in `files`. For a name that leads to no
/// definition, and in C++, it goes by the spelling, and every match is unsure.
std::vector<Match> referencesAt(const Snapshot& snapshot, int offset, const QStringList& files, const TextReader& read,
                                const std::stop_token& stop = {});

/// Parses what `read` gives.
FileReader parsing(const TextReader& read);

} // namespace tilescope
