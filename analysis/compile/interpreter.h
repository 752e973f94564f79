#pragma once

#include <QString>

namespace tilescope {

/// The Python to compile `file` with: `preferred` if it is not empty, else that of the active virtual or
/// conda environment, of a `.venv` above the file, or `python3`. A folder stands for the environment in it.
QString findInterpreter(const QString& preferred, const QString& file);

} // namespace tilescope
