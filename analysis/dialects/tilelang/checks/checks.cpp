#include "analysis/dialects/tilelang/checks/checks.h"

#include "analysis/checks/bounds.h"

namespace tilescope::tilelang {

void checkOperations(const Program& program, const Target& target, Findings& findings)
{
    checkGemms(program, target, findings);
    checkBounds(program, findings);
    checkFragmentIndices(program, findings);
    checkUnwritten(program, findings);
    checkPadding(program, findings);
    checkPipelines(program, target, findings);
    checkWaits(program, findings);
}

void checkThreads(const Program& laidOut, const Program& traced, Findings& findings)
{
    checkFragmentOwners(laidOut, findings);
    checkRaces(laidOut, traced, findings);
}

bool isGemm(const Program::Operation& operation)
{
    return operation.name == "gemm" || operation.name == "wgmma_gemm" || operation.name == "tcgen05_gemm";
}

bool isLoad(const Program& program, const Program::Operation& operation)
{
    return operation.name.endsWith("copy") && operation.tile(1)
           && program.bufferOf(*operation.tile(0)).scope == MemoryScope::Global
           && program.bufferOf(*operation.tile(1)).scope == MemoryScope::Shared;
}

int reducedAxis(const Program::Operation& reduction)
{
    const auto axis = Formula(reduction.arguments.value(reduceArgument::axis)).constant();
    const qint64 rank = reduction.tile(1) ? std::ssize(reduction.tile(0)->start) : 0;
    return axis && *axis >= -rank && *axis < rank ? static_cast<int>((*axis + rank) % rank) : -1;
}

int smVersion(const Target& target)
{
    const Architecture* architecture = target.architecture();
    return architecture && architecture->isNvidia() ? architecture->name.mid(3).toInt() : 0;
}

std::optional<Gemm> Gemm::of(const Program::Operation& operation)
{
    if (!isGemm(operation) || !operation.tile(2))
        return std::nullopt;
    const auto transposeA = Formula(operation.arguments.value(gemmArgument::transposeA)).constant();
    const auto transposeB = Formula(operation.arguments.value(gemmArgument::transposeB)).constant();
    if (!transposeA || !transposeB)
        return std::nullopt;
    const auto axis = [&](int tile, bool isLast) {
        return static_cast<int>(operation.tile(tile)->extent.size()) - (isLast ? 1 : 2);
    };
    if (std::min({axis(0, false), axis(1, false), axis(2, false)}) < 0)
        return std::nullopt;
    return Gemm{operation.tile(0),
                operation.tile(1),
                operation.tile(2),
                axis(0, *transposeA != 0),
                axis(0, *transposeA == 0),
                axis(1, *transposeB != 0),
                axis(1, *transposeB == 0),
                axis(2, false),
                axis(2, true)};
}

} // namespace tilescope::tilelang
