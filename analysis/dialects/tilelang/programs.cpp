#include "analysis/base/dtype.h"
#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/dialects/tilelang/tilelang.h"

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Operation = Program::Operation;

/// The last tile is read as well as written, unless the argument says to clear it.
void readUnlessCleared(Operation& operation, int tile, qsizetype argument)
{
    const Access* output = operation.tile(tile);
    if (!output)
        return;
    Access& written = operation.accesses[static_cast<size_t>(output - operation.accesses.data())];
    written.reads = false;
    const Formula clears(operation.arguments.value(argument));
    Access read = written;
    std::swap(read.reads, read.writes);
    if (!clears.constant())
        read.guards.emplace_back('(' + operation.arguments.value(argument, "?") + " == 0)");
    if (clears.constant().value_or(0) == 0)
        operation.accesses.push_back(std::move(read));
}

void normalisePointers(Operation& operation)
{
    bool isFirst = true;
    for (Access& access : operation.accesses) {
        if (access.form != Access::Form::Pointer)
            continue;
        const QString function = access.via.value(0);
        if (function.startsWith("atomic_add") || function.startsWith("atomic_m"))
            access.reads = access.writes = true;
        else if (!access.reads && !access.writes)
            access.writes =
                isFirst && (function == "ptx_cp_async" || function.startsWith("st") || function == "ptx_stmatrix");
        isFirst = false;
    }
}

} // namespace

QString knownDtype(const QString& dtype)
{
    return canonicalDtype(dtype).isEmpty() ? dtype : canonicalDtype(dtype);
}

Program readProgram(const probe::RawProgram& raw)
{
    Program program = raw.program;
    if (program.block.empty())
        program.block = threeAxes({Size::of(defaultThreads)});
    for (qsizetype i = 0; i < raw.scopes.size(); ++i) {
        Program::Buffer& buffer = program.buffers[i];
        buffer.dtype = knownDtype(buffer.dtype);
        buffer.scope = scopeOf(raw.scopes[i]);
        buffer.isManaged = raw.scopes[i] == "local.reducer" || raw.scopes[i].contains("descriptor");
        buffer.isVariable = raw.scopes[i] == "local.var";
    }
    normalise(program);
    return program;
}

void normalise(Program& program)
{
    bool mayHaveReturned = false;
    for (Operation& operation : program.operations) {
        if (isGemm(operation))
            readUnlessCleared(operation, 2, gemmArgument::clear);
        else if (operation.name == "reduce")
            readUnlessCleared(operation, 1, reduceArgument::clear);
        normalisePointers(operation);

        for (Access& access : operation.accesses) {
            if (mayHaveReturned)
                access.guards.emplace_back();
            // TileLang counts an index that is sure to be negative from the end, as Python does.
            const Shape& shape = program.bufferOf(access).shape;
            for (size_t axis = 0; axis < std::min(shape.size(), access.start.size()); ++axis) {
                if (const auto index = access.start[axis].constant(); index && *index < 0 && shape[axis].value)
                    access.start[axis] = Formula(QString::number(*index + *shape[axis].value));
            }
        }
        mayHaveReturned = mayHaveReturned || operation.name == "thread_return";
        if (operation.name == "break_loop" || operation.name == "continue_loop" || operation.name == "loop_break") {
            const std::vector<int> around = program.around(operation.control);
            const auto loop = std::find_if(around.rbegin(), around.rend(),
                                           [&](int control) { return program.controls[control].isLoop(); });
            if (loop != around.rend())
                program.controls[*loop].isIrregular = true;
        }
    }
}

Formula lengthOfSlice(const QString& start, const QString& stop)
{
    Formula length('(' + stop + " - " + start + ')');
    const QStringList names = length.names();
    const CompiledFormula compiled(length, names);
    std::optional<qint64> common;
    // Index arithmetic is linear but for remainders and clamps, which values this far apart show up.
    for (const qint64 seed : {0, 1, 7, 1'000'003}) {
        std::vector<qint64> point(names.size());
        for (size_t i = 0; i < point.size(); ++i)
            point[i] = seed * static_cast<qint64>(2 * i + 1);
        const auto value = names.contains("?") ? std::nullopt : compiled.at(point);
        if (!value || value != common.value_or(*value))
            return length;
        common = value;
    }
    return Formula(QString::number(*common));
}

} // namespace tilescope::tilelang
