#include "analysis/checks/bounds.h"

#include "analysis/layout/instances.h"

#include <QCoreApplication>

namespace tilescope {
namespace {

using Access = Program::Access;

class BoundsCheck {
    Q_DECLARE_TR_FUNCTIONS(BoundsCheck)

public:
    BoundsCheck(const Program& program, const Program::Operation& operation, const Access& access)
        : m_program(program), m_operation(operation), m_access(access), m_buffer(program.bufferOf(access))
    {
    }

    std::optional<Finding> run() const
    {
        // Bounds that ignore the conditions are cheap, and clear nearly every access.
        const Instances all(m_program, m_operation.control, m_access.guards);
        for (size_t axis = 0; axis < m_buffer.shape.size(); ++axis) {
            const qint64 size = m_buffer.shape[axis].value.value_or(0);
            const auto start = all.bounds(m_access.start[axis]);
            const auto extent = all.bounds(m_access.extent[axis]);
            const bool isInside = start && extent && start->low >= 0 && start->high <= size - extent->high;
            const bool countsFromEnd = start && start->high < 0 && start->low >= -size;
            if (size <= 0 || isInside || countsFromEnd || m_access.start[axis].uses("?"))
                continue;
            if (auto finding = search(all, axis, size))
                return finding;
        }
        return std::nullopt;
    }

private:
    std::optional<Finding> search(Instances instances, size_t axis, qint64 size) const
    {
        const CompiledFormula start = instances.use(m_access.start[axis]);
        const CompiledFormula extent = instances.use(m_access.extent[axis]);
        std::optional<Interval> covered;
        std::optional<Interval> worst;
        QString where;
        bool isAlwaysOutside = true;
        const auto excess = [size](Interval span) { return std::max(-span.low, span.high - size + 1); };
        const auto isOutside = [size](Interval span) { return span.high < 0 || span.low >= size; };
        instances.any([&](Point point) {
            const auto first = start.at(point);
            const auto count = extent.at(point);
            if (!first || !count || *count <= 0 || std::max(std::abs(*first), *count) > (qint64{1} << 60))
                return false;
            const Interval span{*first, *first + *count - 1};
            covered = covered ? Interval{std::min(covered->low, span.low), std::max(covered->high, span.high)} : span;
            isAlwaysOutside = isAlwaysOutside && isOutside(span);
            if (excess(span) > (worst ? excess(*worst) : 0)) {
                worst = span;
                where = instances.describe(point, {m_access.start[axis], m_access.extent[axis]});
            }
            return false;
        });
        if (!worst)
            return std::nullopt;

        const bool isTile = m_access.form == Access::Form::Tile;
        const bool isGlobal = m_buffer.scope == MemoryScope::Global;
        // TileLang guards the edges of a global tensor, and ragged tiles rely on that. What nobody means is a tile that
        // misses the tensor, or indices that span the whole dimension but are shifted off it.
        const bool isShifted = covered->high - covered->low + 1 == size && !m_access.start[axis].uses("?");
        if (isGlobal && !isAlwaysOutside && !isShifted && !(isTile && isOutside(*worst)))
            return std::nullopt;
        return describe(axis, worst->low < 0 ? worst->low : worst->high, where);
    }

    Finding describe(size_t axis, qint64 index, const QString& where) const
    {
        const qint64 size = *m_buffer.shape[axis].value;
        const bool isGlobal = m_buffer.scope == MemoryScope::Global;
        const bool isClipped = isGlobal || m_operation.name.endsWith("copy");
        QString message = where.isEmpty()
                              ? tr("%1 reaches index %2").arg(m_program.describe(m_access)).arg(index)
                              : tr("%1 reaches index %2 at %3").arg(m_program.describe(m_access)).arg(index).arg(where);
        message += m_buffer.shape.size() == 1
                       ? tr(", but %1 has %2 elements (0..%3).").arg(m_buffer.name).arg(size).arg(size - 1)
                       : tr(", but axis %1 of %2 has %3 elements (0..%4).")
                             .arg(axis)
                             .arg(m_buffer.name)
                             .arg(size)
                             .arg(size - 1);
        if (isClipped)
            message +=
                ' '
                + (m_access.writes ? tr("What falls outside is not written.") : tr("What falls outside reads as 0."));
        return {m_operation.site,
                isClipped ? Severity::Warning : Severity::Error,
                codes::outOfBounds,
                message,
                {{m_buffer.site, tr("%1 is declared here").arg(m_buffer.name)}}};
    }

    const Program& m_program;
    const Program::Operation& m_operation;
    const Access& m_access;
    const Program::Buffer& m_buffer;
};

} // namespace

void checkBounds(const Program& program, Findings& findings)
{
    for (const Program::Operation& operation : program.operations) {
        QSet<int> reported;
        for (const Access& access : operation.accesses) {
            const Program::Buffer& buffer = program.bufferOf(access);
            const bool isTouched = access.form != Access::Form::Pointer || (access.reads && access.writes);
            if (!isTouched || access.start.size() != buffer.shape.size() || reported.contains(access.buffer)
                || buffer.hasOwnPadding || program.isDoubtful(operation))
                continue;
            if (auto finding = BoundsCheck(program, operation, access).run()) {
                findings.push_back(std::move(*finding));
                reported.insert(access.buffer);
            }
        }
    }
}

} // namespace tilescope
