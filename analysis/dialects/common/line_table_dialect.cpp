#include "analysis/dialects/common/line_table_dialect.h"

#include "analysis/algebra/algebra.h"
#include "analysis/checks/spills.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

class LineTableText {
    Q_DECLARE_TR_FUNCTIONS(LineTableDialect)
};

MemoryScope scopeNamed(const QString& name)
{
    using enum MemoryScope;
    for (const MemoryScope scope : {Global, Shared, Fragment, Local, TensorMemory, Layout}) {
        if (scopeName(scope) == name)
            return scope;
    }
    return Tile;
}

void readLayouts(const probe::StageReached& event, Compiled& compiled)
{
    for (const probe::Buffer& told : event.buffers) {
        for (CompiledBuffer& buffer : compiled.buffers) {
            if (buffer.site != told.site || buffer.name != told.name)
                continue;
            if (const auto* linear = std::get_if<probe::LinearLayout>(&told.layout))
                buffer.layout = linearLayout(buffer.shape, linear->registers, linear->lanes, linear->warps);
            else if (const auto* strided = std::get_if<probe::StridedLayout>(&told.layout))
                buffer.layout = stridedLayout(strided->shape, strided->stride);
        }
    }
}

CompiledLaunch readLaunch(const probe::Launch& told)
{
    const auto axes = [](const Shape& sizes) { return sizes.empty() ? sizes : threeAxes(sizes); };
    CompiledLaunch launch{.site = told.site,
                          .grid = axes(told.grid),
                          .tracedBlock = axes(told.block),
                          .block = axes(told.block),
                          .symbol = told.symbol,
                          .dynamicSharedBytes = told.dynamicSharedBytes,
                          .resources = told.resources,
                          .kernel = told.kernel,
                          .demands = {.tensorColumns = told.tensorColumns}};
    for (const probe::SharedBuffer& array : told.shared)
        launch.shared.push_back({array.name, array.bytes.value_or(0), {}});
    return launch;
}

} // namespace

void LineTableDialect::readStage(const probe::StageReached& event, Compiled& compiled) const
{
    if (event.stage == Stage::Shapes) {
        compiled.macros = event.macros;
        compiled.buffers.clear();
        for (const probe::Buffer& told : event.buffers)
            compiled.buffers.push_back({.name = told.name,
                                        .site = told.site,
                                        .shape = told.shape,
                                        .dtype = told.dtype,
                                        .scope = scopeNamed(told.scope),
                                        .isParameter = told.isParameter,
                                        .label = told.label});
    } else if (event.stage == Stage::Layouts) {
        readLayouts(event, compiled);
    } else {
        std::ranges::transform(event.launches, std::back_inserter(compiled.launches), readLaunch);
        for (const probe::Instructions& made : event.instructions)
            compiled.instructions.insert(made.site, made.label);
    }
}

std::optional<std::vector<Finding>> LineTableDialect::check(const Compiled& compiled, const Target& /*target*/) const
{
    std::vector<Finding> findings;
    for (const CompiledLaunch& launch : compiled.launches) {
        if (auto finding = findSpill(&launch, std::nullopt))
            findings.push_back(std::move(*finding));
    }
    return findings;
}

std::vector<ListingKind> LineTableDialect::withAssembly(std::vector<ListingKind> kinds, const Target& target)
{
    if (target.kind == "hip")
        kinds.push_back({"amdgcn", LineTableText::tr("AMDGCN"), "AMDGCN", Stage::Source, true});
    else
        kinds.insert(kinds.end(), {{"ptx", LineTableText::tr("PTX"), "PTX", Stage::Ptx, true},
                                   {"sass", LineTableText::tr("SASS"), "SASS", Stage::Sass, true}});
    return kinds;
}

} // namespace tilescope
