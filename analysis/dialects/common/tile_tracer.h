#pragma once

#include "analysis/model/dialect.h"

namespace tilescope {

/// What differs between the languages that compute with whole tiles as values.
struct TileLanguage {
    QString module;           ///< Its functions' paths begin with this.
    QString constantType;     ///< The annotation of a compile-time parameter.
    bool hasPointers = false; ///< A tensor argument arrives as a pointer, rather than as an array.
    QString shapeCode;        ///< For a size that is no power of two.
    QString paddingAdvice;    ///< What to do about the elements that rounding a size up adds. `%1` is the old size.
    int defaultWarps = 0;     ///< 0 if the compiler chooses.
};

KernelFacts traceTiles(const TileLanguage& language, const Slice& slice, const KernelDefinition& kernel,
                       const Arguments& arguments, const Target& target);

} // namespace tilescope
