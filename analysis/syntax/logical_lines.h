#pragma once

#include "analysis/base/source_text.h"

namespace tilescope {

/// Python itself refuses more.
inline constexpr int deepestBrackets = 200;
inline constexpr int deepestBlocks = 100;

/// One Python statement or block header, which may span several physical lines.
struct LogicalLine {
    enum class Flaw {
        None,
        OpenBracket,
        StrayBracket,
        OpenString,
        NoColon,
        Unfinished,
        BadIndent,
        NoBody,
        DeepBrackets,
        DeepBlocks
    };

    Range range; ///< From the first token to the last.
    int indent = 0;
    int depth = 0;         ///< How many blocks enclose it.
    quint64 hash = 0;      ///< Of its tokens and depth: comments and spacing do not count.
    bool isHeader = false; ///< It starts with `def`, `for`, ... and nothing follows its colon.
    Flaw flaw = Flaw::None;
    int flawAt = 0;
    QByteArray closers;       ///< What would close its open brackets.
    int starredAt = 0;        ///< Where a tuple without brackets starts that unpacks something: `a, *b`.
    std::vector<int> dedents; ///< The lines inside its brackets that start further left than it does.
};

struct LineScan {
    std::vector<LogicalLine> lines;
    std::vector<Range> comments;
};

/// Splits any text, however broken, so that a half-typed statement does not swallow those after it.
LineScan scanLogicalLines(std::string_view text);

std::string_view firstWord(std::string_view statement);

} // namespace tilescope
