#pragma once

#include "analysis/syntax/source_file.h"
#include "analysis/syntax/tree.h"

namespace tilescope {

struct Parse {
    std::unique_ptr<Tree> tree;
    std::vector<SyntaxError> errors;
};

/// Parses Python with each broken statement completed or masked first. tree-sitter's own recovery
/// loses many intact statements after one open bracket.
Parse parseMending(std::string_view text, const std::vector<LogicalLine>& lines, const Tree* previous);

} // namespace tilescope
