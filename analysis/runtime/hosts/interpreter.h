#pragma once

#include "analysis/snapshot/options.h"

namespace tilescope {

/// The Python to compile `file` with: `preferred` if it is not empty, else that of the active virtual or
/// conda environment, of a `.venv` above the file, or `python3`. A folder stands for the environment in it.
/// A `.venv` is code too, so one that lies outside all of `homes` is passed over.
QString findInterpreter(const QString& preferred, const QString& file, const QStringList& homes = {"/"});

inline QString interpreterFor(const Options& options, const QString& file)
{
    return findInterpreter(options.python, file, options.environmentHomes);
}

} // namespace tilescope
