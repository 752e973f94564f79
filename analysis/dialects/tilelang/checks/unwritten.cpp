#include "analysis/base/format.h"
#include "analysis/dialects/tilelang/checks/checks.h"
#include "analysis/layout/instances.h"

#include <QCoreApplication>

namespace tilescope::tilelang {
namespace {

using Access = Program::Access;
using Operation = Program::Operation;
using Form = Program::Control::Form;

bool surelyReads(const Access& access)
{
    // An operation that we do not know may call a region read and written when it only writes it.
    const bool isAtomic = access.via.value(0).startsWith("atomic_");
    return access.reads && (access.form == Access::Form::Pointer ? isAtomic && access.writes : !access.writes);
}

/// `x[i] += y` gives x[i] no first value.
bool onlyUpdates(const Operation& operation, const Access& write)
{
    return std::ranges::any_of(operation.accesses, [&](const Access& read) {
        return surelyReads(read) && read.buffer == write.buffer && read.start == write.start && read.guards.empty();
    });
}

class UnwrittenCheck {
    Q_DECLARE_TR_FUNCTIONS(UnwrittenCheck)

public:
    UnwrittenCheck(const Program& program, Findings& findings) : m_program(program), m_findings(findings)
    {
        for (const Operation& operation : program.operations) {
            for (const Access& access : operation.accesses) {
                if (access.mayWrite() && !onlyUpdates(operation, access))
                    m_writes[program.storageOf(access)].push_back({&operation, &access});
            }
        }
    }

    void run()
    {
        if (std::ranges::any_of(m_program.operations, &Operation::mayWriteAnything))
            return;
        QSet<int> reported;
        for (const Operation& operation : m_program.operations) {
            for (const Access& access : operation.accesses) {
                const Program::Buffer& buffer = m_program.bufferOf(access);
                const bool isOnChip = buffer.scope == MemoryScope::Shared || buffer.scope == MemoryScope::Fragment
                                      || buffer.scope == MemoryScope::Local;
                if (surelyReads(access) && isOnChip && !buffer.isManaged && !buffer.isVariable
                    && !reported.contains(buffer.storage) && !m_program.isDoubtful(operation)
                    && check(operation, access))
                    reported.insert(buffer.storage);
            }
        }
    }

private:
    struct Write {
        const Operation* operation;
        const Access* access;
    };

    bool shareALoop(const Operation& first, const Operation& second) const
    {
        return std::ranges::any_of(m_program.around(first.control), [&](int control) {
            return m_program.controls[control].isLoop() && m_program.isInside(second.control, control);
        });
    }

    bool check(const Operation& reader, const Access& read)
    {
        const Program::Buffer& buffer = m_program.bufferOf(read);
        std::vector<Write> earlier;
        std::vector<Write> looped;
        for (const Write& write : m_writes[buffer.storage]) {
            // Warps that do different work run in no order that the text shows.
            const bool isElsewhere =
                m_program.dependsOnThread(write.operation->control) && write.operation->control != reader.control;
            if (write.operation < &reader || (isElsewhere && buffer.scope == MemoryScope::Shared))
                earlier.push_back(write);
            else if (shareALoop(reader, *write.operation))
                looped.push_back(write);
        }
        if (!earlier.empty()) {
            earlier.insert(earlier.end(), looped.begin(), looped.end());
            return checkCoverage(reader, read, earlier);
        }

        Instances instances(m_program, reader.control, read.guards,
                            looped.empty() ? Instances::Unknown::Holds : Instances::Unknown::Fails);
        if (!looped.empty() || !read.guards.empty())
            instances.keepToFirstIterations();
        if (!instances.any([](Point) { return true; }))
            return false;
        report(reader, read);
        return true;
    }

    void report(const Operation& reader, const Access& read)
    {
        const Program::Buffer& buffer = m_program.bufferOf(read);
        Finding finding{reader.site,
                        Severity::Warning,
                        codes::unwritten,
                        tr("%1 (%2 %3, line %4) is read before anything writes it, so it holds garbage.")
                            .arg(buffer.name, formatExtents(buffer.shape), buffer.dtype, lineMark(buffer.site)),
                        {{buffer.site, tr("%1 is allocated here").arg(buffer.name)}}};
        if (const std::vector<Write>& writes = m_writes[buffer.storage]; !writes.empty())
            finding.related.push_back({writes.front().operation->site, tr("the first write comes only here")});

        const Access* written = reader.written();
        const QString reduction = reader.name == "reduce" ? reader.arguments.value(reduceArgument::kind) : QString();
        const bool seeksExtreme = reader.calls.contains("max") || reader.calls.contains("min")
                                  || reader.calls.contains("atomic_max") || reduction == "max" || reduction == "min";
        if (written && written->buffer == read.buffer && seeksExtreme) {
            finding.message += ' ' + tr("Fill it first, with T.fill and an infinity.");
        } else if (written && written->buffer == read.buffer) {
            std::vector<int> loops = m_program.around(reader.control);
            std::erase_if(loops, [this](int control) { return m_program.controls[control].form != Form::Serial; });
            finding.message +=
                ' '
                + (loops.empty() ? tr("Add T.clear(%1) before it.") : tr("Add T.clear(%1) before the loop."))
                      .arg(buffer.name);
            // In a nest of loops only the author knows which of them the sum is meant to span.
            const int before = reader.control == Program::top
                                   ? reader.site
                                   : m_program.controls[m_program.around(reader.control).front()].site;
            if (loops.size() <= 1 && m_writes[buffer.storage].empty() && (isGemm(reader) || reduction == "sum"))
                finding.remedies = {{{{Change::Form::Clear, before, buffer.name}}}};
        }
        m_findings.push_back(std::move(finding));
    }

    /// Looks for an element that is read outside the box around all writes.
    bool checkCoverage(const Operation& reader, const Access& read, const std::vector<Write>& writes)
    {
        const Program::Buffer& buffer = m_program.bufferOf(read);
        if ((read.form != Access::Form::Element && reader.name != "reduce") || read.start.size() != buffer.shape.size())
            return false;
        Box hull;
        for (const Write& write : writes) {
            const auto box = regionOf(m_program, *write.operation, *write.access, std::nullopt);
            if (!box || write.access->buffer != read.buffer || box->size() != read.start.size())
                return false;
            hull.resize(box->size(), {std::numeric_limits<qint64>::max(), 0});
            for (size_t axis = 0; axis < hull.size(); ++axis)
                hull[axis] = {std::min(hull[axis].low, (*box)[axis].low), std::max(hull[axis].high, (*box)[axis].high)};
        }
        for (size_t axis = 0; axis < hull.size(); ++axis) {
            const qint64 size = buffer.shape[axis].value.value_or(0);
            if (hull[axis].low < 0 || (hull[axis].low == 0 && hull[axis].high >= size - 1))
                continue;
            Instances instances(m_program, reader.control, read.guards);
            const CompiledFormula start = instances.use(read.start[axis]);
            const qint64 extent = read.extent[axis].constant().value_or(1);
            qint64 index = 0;
            const auto isUnwritten = [&](Point point) {
                const auto first = start.at(point);
                index = !first ? -1 : *first < hull[axis].low ? *first : *first + std::min(extent, size) - 1;
                return index >= 0 && index < size && (index < hull[axis].low || index > hull[axis].high);
            };
            if (!instances.any(isUnwritten))
                continue;
            m_findings.push_back(
                {reader.site,
                 Severity::Warning,
                 codes::unwritten,
                 tr("%1 reads index %2 of axis %3, but only %4..%5 have been written, so it gets garbage.")
                     .arg(m_program.describe(read))
                     .arg(index)
                     .arg(axis)
                     .arg(hull[axis].low)
                     .arg(hull[axis].high),
                 {{writes.front().operation->site, tr("%1 is written here").arg(buffer.name)}}});
            return true;
        }
        return false;
    }

    const Program& m_program;
    Findings& m_findings;
    QHash<int, std::vector<Write>> m_writes; ///< By storage: those that can give it a first value.
};

} // namespace

void checkUnwritten(const Program& program, Findings& findings)
{
    UnwrittenCheck(program, findings).run();
}

} // namespace tilescope::tilelang
