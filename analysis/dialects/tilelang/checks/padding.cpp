#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/layout/instances.h"

#include <QCoreApplication>
#include <QSet>

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Operation = Program::Operation;

/// Zeros that TileLang has put where a read passed the edge of a tensor.
struct Padding {
    int axis = 0;
    qint64 first = 0; ///< They run from here to the end of the axis.
    int site = 0;     ///< Of the read.
    QString origin;   ///< Says which elements they were then.
};

using Paddings = std::vector<Padding>;

std::vector<int> longAxes(const Access& access)
{
    std::vector<int> axes;
    for (size_t axis = 0; axis < access.extent.size(); ++axis) {
        if (access.extent[axis].constant() != 1)
            axes.push_back(static_cast<int>(axis));
    }
    return axes;
}

/// Follows padding through copies, plain arithmetic and products. Any other write is taken to mask it.
class PaddingCheck {
    Q_DECLARE_TR_FUNCTIONS(PaddingCheck)

public:
    PaddingCheck(const Program& program, Findings& findings) : m_program(program), m_findings(findings)
    {
        for (int buffer = 0; buffer < std::ssize(program.buffers); ++buffer)
            m_buffersOfStorage[program.buffers[buffer].storage].append(buffer);
        for (const Operation& operation : program.operations) {
            if (operation.name == "bind" && !operation.calls.isEmpty())
                m_choosingControls.insert(operation.control);
        }
    }

    void run()
    {
        for (const Operation& operation : m_program.operations) {
            Paddings result;
            if (m_program.isDoubtful(operation))
                result = {};
            else if (operation.name.endsWith("copy") && operation.tile(1))
                result = copied(operation);
            else if (operation.name == "store" && operation.written())
                result = stored(operation);
            else if (const auto gemm = Gemm::of(operation))
                result = multiplied(operation, *gemm);
            else if (operation.name == "reduce" && operation.tile(1))
                reduced(operation);

            if (operation.mayWriteAnything)
                m_padded.clear();
            for (const Access& access : operation.accesses) {
                if (!access.mayWrite())
                    continue;
                for (const int buffer : m_buffersOfStorage.value(m_program.storageOf(access)))
                    m_padded.remove(buffer);
                m_isZero[access.buffer] = operation.name == "fill" && operation.arguments.value(1) == "0";
                if (access.writes && m_program.bufferOf(access).scope != MemoryScope::Global)
                    m_padded[access.buffer] = result;
            }
        }
    }

private:
    Padding fresh(const Operation& operation, const Access& from, int fromAxis, const Access& to, int axis,
                  qint64 first) const
    {
        const Program::Buffer& tile = m_program.bufferOf(to);
        const Program::Buffer& tensor = m_program.bufferOf(from);
        const qsizetype fromEnd = std::ssize(tile.shape) - axis;
        const QString what = tile.shape.size() == 1 ? tr("Elements")
                             : fromEnd == 1         ? tr("Columns")
                             : fromEnd == 2         ? tr("Rows")
                                                    : tr("Along axis %1, indices").arg(axis);
        return {axis, first, operation.site,
                tr("%1 %2..%3 of %4 lie past the edge of %5 (%6) and are filled with 0")
                    .arg(what, QString::number(first), QString::number(tile.shape[axis].value.value_or(0) - 1),
                         tile.name, tensor.name, tensor.shape[fromAxis].text)};
    }

    /// Where a global tensor ends along an axis; 0 if it has no edge that pads with zeros.
    qint64 edgeOf(const Access& access, int axis) const
    {
        const Program::Buffer& buffer = m_program.bufferOf(access);
        const bool pads = buffer.scope == MemoryScope::Global && !buffer.hasOwnPadding;
        return pads && access.start.size() == buffer.shape.size() ? buffer.shape[axis].value.value_or(0) : 0;
    }

    Paddings copied(const Operation& copy) const
    {
        const Access& from = *copy.tile(0);
        const Access& to = *copy.tile(1);
        const std::vector<int> fromAxes = longAxes(from);
        const std::vector<int> toAxes = longAxes(to);
        Paddings result;
        for (size_t i = 0; fromAxes.size() == toAxes.size() && i < fromAxes.size(); ++i) {
            const int axis = fromAxes[i];
            const auto extent = from.extent[axis].constant();
            if (!extent || extent != to.extent[toAxes[i]].constant() || to.start[toAxes[i]].constant() != 0
                || to.start.size() != m_program.bufferOf(to).shape.size())
                continue;
            for (Padding padding : m_padded.value(from.buffer)) {
                if (padding.axis == axis && from.start[axis].constant() == 0 && padding.first < extent) {
                    padding.axis = toAxes[i];
                    result.push_back(padding);
                }
            }
            const qint64 edge = edgeOf(from, axis);
            if (edge == 0)
                continue;
            Instances instances(m_program, copy.control, from.guards);
            const CompiledFormula start = instances.use(from.start[axis]);
            qint64 inside = 0;
            const auto straddles = [&](Point point) {
                inside = edge - std::max<qint64>(start.at(point).value_or(edge), -edge);
                return inside > 0 && inside < extent;
            };
            if (instances.any(straddles, 512))
                result.push_back(fresh(copy, from, axis, to, toAxes[i], inside));
        }
        return result;
    }

    bool isPlainArithmetic(const Operation& store, const Access& read, const QStringList& variables) const
    {
        // A second operand along the same axis may be a mask, or the value itself being squared.
        const auto mayMask = [&](const Access& other) {
            return &other != &read && other.reads
                   && (other.buffer == read.buffer || other.buffer != store.written()->buffer)
                   && std::ranges::any_of(other.start, [&](const Formula& index) { return usesAny(index, variables); });
        };
        return read.guards.empty() && std::ranges::none_of(store.accesses, mayMask)
               && !m_choosingControls.contains(store.control);
    }

    static bool usesAny(const Formula& formula, const QStringList& names)
    {
        return std::ranges::any_of(names, [&](const QString& name) { return formula.uses(name); });
    }

    Paddings stored(const Operation& store)
    {
        const Access& write = *store.written();
        const bool isUpdate = std::ranges::any_of(
            store.accesses, [&](const Access& read) { return read.reads && read.buffer == write.buffer; });
        const bool isExtreme = isUpdate && !m_isZero.value(write.buffer)
                               && (store.calls == QStringList{"max"} || store.calls == QStringList{"min"});
        Paddings result;
        if (!store.calls.isEmpty() && !isExtreme)
            return result;
        for (const Access& read : store.accesses) {
            if (!read.reads || read.form != Access::Form::Element || (isExtreme && read.buffer == write.buffer))
                continue;
            Paddings candidates = m_padded.value(read.buffer);
            for (int axis = 0; axis < std::ssize(read.start); ++axis) {
                if (edgeOf(read, axis) > 0)
                    candidates.push_back({axis, edgeOf(read, axis), 0, {}});
            }
            for (const Padding& padding : candidates)
                follow(store, read, padding, isExtreme, result);
        }
        return result;
    }

    void follow(const Operation& store, const Access& read, Padding padding, bool isExtreme, Paddings& result)
    {
        const Access& write = *store.written();
        QStringList variables = read.start[padding.axis].names();
        variables.removeIf([](const QString& name) { return name.startsWith("blockIdx"); });
        Instances instances(m_program, store.control, read.guards);
        const auto reach = instances.bounds(read.start[padding.axis]);
        if (!reach || reach->high < padding.first || !isPlainArithmetic(store, read, variables))
            return;
        const auto kept =
            std::ranges::find_if(write.start, [&](const Formula& index) { return usesAny(index, variables); });
        const CompiledFormula from = instances.use(read.start[padding.axis]);
        const CompiledFormula to = instances.use(kept == write.start.end() ? Formula("0") : *kept);
        std::optional<qint64> first;
        instances.any([&](Point point) {
            if (const auto index = to.at(point); index && from.at(point) >= padding.first)
                first = std::min(*index, first.value_or(*index));
            return false;
        });
        if (!first || write.start.size() != m_program.bufferOf(write).shape.size())
            return;

        if (kept != write.start.end()) {
            const auto axis = static_cast<int>(kept - write.start.begin());
            result.push_back(padding.site == 0 ? fresh(store, read, padding.axis, write, axis, *first)
                                               : Padding{axis, *first, padding.site, padding.origin});
        } else if (isExtreme && !variables.isEmpty() && !usesAny(read.start[padding.axis], {"threadIdx.x"})) {
            if (padding.site == 0)
                padding = {
                    0, 0, store.site,
                    tr("Past the edge of %1 (%2), the values of %3 are filled with 0")
                        .arg(m_program.bufferOf(read).name, QString::number(padding.first), m_program.describe(read))};
            report(padding, store, "T." + store.calls.front());
        }
    }

    Paddings multiplied(const Operation& operation, const Gemm& gemm) const
    {
        const bool startsFromZero =
            m_isZero.value(gemm.c->buffer) || operation.arguments.value(gemmArgument::clear) == "1";
        Paddings result;
        for (const auto& [operand, from, to] :
             {std::tuple{gemm.a, gemm.mOfA, gemm.mOfC}, {gemm.b, gemm.nOfB, gemm.nOfC}}) {
            for (const Padding& padding : m_padded.value(operand->buffer)) {
                if (startsFromZero && padding.axis == from && operand->start[from].constant() == 0
                    && padding.first < operand->extent[from].constant())
                    result.push_back({to, padding.first, padding.site, padding.origin});
            }
        }
        return result;
    }

    void reduced(const Operation& reduction)
    {
        const QString kind = reduction.arguments.value(reduceArgument::kind);
        const Access& input = *reduction.tile(0);
        const bool startsFromZero =
            reduction.arguments.value(reduceArgument::clear) == "0" && m_isZero.value(reduction.tile(1)->buffer);
        for (const Padding& padding : m_padded.value(input.buffer)) {
            if ((kind == "max" || kind == "min") && !startsFromZero && padding.axis == reducedAxis(reduction)
                && input.start[padding.axis].constant() == 0 && padding.first < input.extent[padding.axis].constant())
                report(padding, reduction, "T.reduce_" + kind);
        }
    }

    void report(const Padding& padding, const Operation& sink, const QString& function)
    {
        const bool isMax = function.endsWith("max");
        m_findings.push_back(
            {padding.site,
             Severity::Warning,
             codes::zeroPadding,
             tr("%1, and reach %2 on line %3. The result is wrong when all real values are %4: fill the padding with "
                "%5, using T.if_then_else.")
                 .arg(padding.origin, function, lineMark(sink.site), isMax ? tr("negative") : tr("positive"),
                      isMax ? "-inf" : "+inf"),
             {{sink.site, tr("the zeros take part here")}}});
    }

    const Program& m_program;
    Findings& m_findings;
    QHash<int, QList<int>> m_buffersOfStorage;
    QSet<int> m_choosingControls;  ///< Those that bind a name to the result of a call, which may be a mask.
    QHash<int, Paddings> m_padded; ///< By buffer.
    QHash<int, bool> m_isZero;
};

} // namespace

void checkPadding(const Program& program, Findings& findings)
{
    PaddingCheck(program, findings).run();
}

} // namespace tilescope::tilelang
