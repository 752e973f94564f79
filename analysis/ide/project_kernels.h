#pragma once

#include "analysis/project/index.h"

#include <QJsonObject>

namespace tilescope {

struct ProjectKernel {
    QString file;
    Module::Kernel kernel;
    /// The files that may call it, the most promising first, each with a test or, for a script, with nothing.
    std::vector<std::pair<QString, QString>> callers{};
};

/// Those in a file or below a folder, by their paths.
std::vector<ProjectKernel> kernelsIn(const ProjectIndex& index, const QString& path);
/// What `kernels --json` prints. Paths are given from the folder `base`.
QJsonObject kernelsReport(const ProjectIndex& index, const QString& path, const QString& base);

} // namespace tilescope
