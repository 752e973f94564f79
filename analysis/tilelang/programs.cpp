#include "analysis/model/data_file.h"
#include "analysis/model/dtype.h"
#include "analysis/tilelang/checks/checks.h"
#include "analysis/tilelang/tilelang.h"

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Control = Program::Control;
using Operation = Program::Operation;

Formula readFormula(const QJsonValue& value)
{
    return Formula(value.toString());
}

Program::Buffer readBuffer(const QJsonValue& value)
{
    const QString scope = value["scope"].toString();
    const QString dtype = value["dtype"].toString();
    return {value["name"].toString(),
            value["site"].toInt(),
            readShape(value["shape"]),
            canonicalDtype(dtype).isEmpty() ? dtype : canonicalDtype(dtype),
            scopeOf(scope),
            value["storage"].toInt(),
            scope == "local.reducer" || scope.contains("descriptor"),
            scope == "local.var",
            value["own_padding"].toBool(),
            readLayout(value["layout"])};
}

Control readControl(const QJsonValue& value)
{
    static const QHash<QString, Control::Form> forms{
        {"parallel", Control::Form::Parallel}, {"vector", Control::Form::Vector}, {"branch", Control::Form::Branch}};
    return {forms.value(value["form"].toString(), Control::Form::Serial),
            value["site"].toInt(),
            value["parent"].toInt(),
            value["variable"].toString(),
            readFormula(value["start"]),
            readFormula(value["extent"]),
            readFormula(value["condition"]),
            value["other"].toInt(Program::top),
            value["stages"].toInt(),
            value["form"] == "while" || value["reordered"].toBool(),
            false,
            readLayout(value["layout"])};
}

Access readAccess(const QJsonValue& value)
{
    const QString form = value["form"].toString();
    return {value["buffer"].toInt(),
            form == "tile"      ? Access::Form::Tile
            : form == "element" ? Access::Form::Element
                                : Access::Form::Pointer,
            readEach(value["start"], readFormula),
            readEach(value["extent"], readFormula),
            value["reads"].toBool(),
            value["writes"].toBool(),
            readEach(value["guards"], readFormula),
            value["bits"].toInt(),
            toStringList(value["via"])};
}

Operation readOperation(const QJsonValue& value)
{
    return {value["name"].toString(),
            value["site"].toInt(),
            value["control"].toInt(),
            readEach(value["accesses"], readAccess),
            toStringList(value["calls"]),
            toStringList(value["arguments"]),
            readEach(value["inputs"], readFormula)};
}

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

std::optional<Layout> readLayout(const QJsonValue& value)
{
    if (!value.isObject())
        return std::nullopt;
    return Layout{readShape(value["shape"]),
                  readEach(value["index"], readFormula),
                  readShape(value["index_shape"]),
                  value["thread"].isString() ? std::optional(readFormula(value["thread"])) : std::nullopt,
                  value["threads"].toInt(),
                  value["first_thread"].toInt(),
                  value["replicas"].toInt(1)};
}

Program readProgram(const QJsonValue& value)
{
    Program program{value["site"].toInt(),
                    readShape(value["grid"]),
                    value["block"].isArray() ? readShape(value["block"])
                                             : Shape{Size::of(defaultThreads), Size::of(1), Size::of(1)},
                    readEach(value["buffers"], readBuffer),
                    readEach(value["controls"], readControl),
                    readEach(value["operations"], readOperation)};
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
