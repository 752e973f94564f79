#include "analysis/project/definitions.h"

#include "analysis/arguments/unused_parameters.h"

namespace tilescope {
namespace {

/// Where short names clash, the whole path tells kernels apart, and failing that their order.
void nameKernels(std::vector<KernelDefinition>& kernels)
{
    QHash<QString, int> uses;
    for (const KernelDefinition& kernel : kernels)
        ++uses[kernel.name];
    QHash<QString, int> seen;
    for (KernelDefinition& kernel : kernels) {
        if (uses[kernel.name] > 1)
            kernel.name = kernel.launcher.end > 0 ? kernel.path.front() + '.' + kernel.name : kernel.path.join('.');
        if (const int count = ++seen[kernel.name]; count > 1)
            kernel.name += '#' + QString::number(count);
    }
}

} // namespace

Definitions findDefinitions(const PythonFile& file, std::span<const Dialect* const> dialects)
{
    Definitions found;
    for (const Dialect* dialect : dialects) {
        if (!dialect->mayBeIn(file.text().bytes()))
            continue;
        for (KernelDefinition& definition : dialect->findDefinitions(file))
            (definition.isHelper ? found.helpers : found.kernels).push_back(std::move(definition));
    }
    std::ranges::stable_sort(found.kernels, {}, &KernelDefinition::range);
    nameKernels(found.kernels);
    std::ranges::for_each(found.kernels, markUnusedParameters);
    return found;
}

} // namespace tilescope
