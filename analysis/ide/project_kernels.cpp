#include "analysis/ide/project_kernels.h"

#include <QDir>
#include <QJsonArray>

namespace tilescope {

std::vector<ProjectKernel> kernelsIn(const ProjectIndex& index, const QString& path)
{
    std::vector<ProjectKernel> found;
    for (const auto& [file, module] : index.modules().asKeyValueRange()) {
        for (const Module::Kernel& kernel : module->kernels) {
            if (kernel.isHelper || !(file + '/').startsWith(path + '/'))
                continue;
            ProjectKernel& entry = found.emplace_back(ProjectKernel{file, kernel});
            for (const Caller* caller : index.callersOf(file, kernel.path)) {
                for (const auto& [test, kernels] : caller->sought.asKeyValueRange()) {
                    if (kernels.contains(file + "::" + kernel.path.join('.')))
                        entry.callers.emplace_back(caller->file, test);
                }
            }
        }
    }
    return found;
}

QJsonObject kernelsReport(const ProjectIndex& index, const QString& path, const QString& base)
{
    const QDir from(base);
    QJsonArray all;
    for (const auto& [file, kernel, callers] : kernelsIn(index, path)) {
        QJsonArray places;
        for (const auto& [caller, test] : callers)
            places.append(from.relativeFilePath(caller) + (test.isEmpty() ? QString() : "::" + test));
        all.append(QJsonObject{{"name", kernel.name},
                               {"dialect", kernel.dialect->name()},
                               {"file", from.relativeFilePath(file)},
                               {"line", kernel.line},
                               {"callers", places}});
    }
    return {{"version", 1}, {"root", index.project().root}, {"kernels", all}};
}

} // namespace tilescope
