#pragma once

#include "analysis/snapshot/snapshot.h"

namespace tilescope {

/// The word around `offset`.
Range wordAt(const SourceText& text, int offset);
/// `a.b` before the word `c` of `a.b.c`.
QString qualifierOf(const SourceText& text, Range word);
/// The comment that `offset` is in or at the end of.
std::optional<Range> commentAt(const SourceFile& file, int offset);

/// A bracket that is open at the cursor.
struct OpenBracket {
    QString callee;    ///< The dotted name before it, if it is a call's.
    int argument = 0;  ///< How many commas it holds so far.
    QString keyword{}; ///< `name`, if the last argument has begun with `name=`.
};

struct Nesting {
    std::vector<OpenBracket> brackets; ///< The outermost first.
    int string = -1;                   ///< Where the text of the string around the cursor begins.
};

/// It reads the statement's text up to `offset`, since the tree of a half-typed call is only a guess.
Nesting nestingAt(const SourceFile& file, int offset);

/// The reference entry for a name as the file spells it: `T.gemm`.
std::optional<ApiEntry> lookUpApi(const Snapshot& snapshot, const QString& dotted);
/// What may follow the module `path` and a dot: what the installed compiler has, or else what our tables have.
std::vector<ApiEntry> membersOf(const Snapshot& snapshot, const QString& path);
/// What a name may stand for, as the dialects' paths. For C++ the empty name is the file's dialect.
QStringList pathsOf(const Snapshot& snapshot, const QString& dotted);

} // namespace tilescope
